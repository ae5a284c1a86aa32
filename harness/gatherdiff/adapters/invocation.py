"""One call of a program's function, as a mode sees it when it writes the source around it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Argument:
    # The variable that holds the tensor.
    name: str
    dtype: str
    shape: tuple[int, ...]
    # Whether its gradient is wanted.
    floating: bool
    # The expression to pass: `name`, or a copy of it if the function writes to it.
    passed: str
    # The same in the other input set: that of the warm-up, or of the rest of a stack.
    other: str
    # The axes whose size differs in the warm-up, or is read by the program.
    dynamic: tuple[int, ...] = ()
    # Whether `vmap` leaves it unmapped.
    shared: bool = False
    # In a mode that declares axes: those that can be larger while the other inputs stay the same.
    free: tuple[int, ...] = ()
    # The form in which it is passed, if not as it is.
    form: str = ""
    # In a mode that needs one, the expression for its tangent.
    tangent: str = ""
    # For the form "broadcast", the axes along which it holds the same thing several times.
    repeating: tuple[int, ...] = ()

    def stacked(self, stack: str, along: int) -> "Argument":
        """As a mapped function gets it. `stack` holds three input sets along a new axis."""
        dynamic = tuple(axis + (axis >= along) for axis in self.dynamic)
        shape = (*self.shape[:along], 3, *self.shape[along:])
        return replace(self, shape=shape, passed=stack, other=stack, dynamic=dynamic)


@dataclass(frozen=True)
class Form:
    """One way to pass inputs."""

    lines: Callable[[Sequence[Argument]], Iterable[str]]
    """Sets `passed` for all that are passed so, to new tensors that a write in place may change."""

    rebinds: bool = False
    """Whether `passed` is the input's own variable, so that its gradient is that of the result."""

    later: str = ""
    """Runs for each of them between the passes. `{x}` is what was passed."""

    @classmethod
    def of(cls, made: str | Callable[[Argument], str], **options: Any) -> "Form":
        """From an expression of the input `{x}`."""

        def line(each: Argument) -> str:
            expression = made if isinstance(made, str) else made(each)
            return f"{each.passed} = {expression.format(x=each.name)}"

        return cls(lambda arguments: map(line, arguments), **options)


@dataclass(frozen=True)
class Invocation:
    arguments: tuple[Argument, ...]
    # Whether the function must be called on `others` first. If not, they are the inputs again.
    warm_up: bool = False
    # The `variant` of each spelling in the function.
    variants: frozenset[str] = frozenset()
    # The expression for the function, which a driver may have wrapped.
    function: str = "program"
    switches: tuple[str, ...] = ()
    # Whether derivatives will be asked for, as far as the oracle can tell.
    derives: bool = False

    def batch_axis(self, argument: Argument) -> int | None:
        """Along which `vmap` maps it."""
        if argument.shared:
            return None
        rank = len(argument.shape)
        return (
            rank if "last_axis" in self.switches else min(rank, "middle_axis" in self.switches) + 0
        )

    @property
    def tangents(self) -> str:
        return listed(each.tangent for each in self.arguments if each.floating)

    @property
    def inputs(self) -> str:
        return listed(each.passed for each in self.arguments)

    @property
    def others(self) -> str:
        return listed(each.other for each in self.arguments)

    @property
    def floating(self) -> str:
        return listed(each.name for each in self.arguments if each.floating)


Writer = Callable[[Invocation], str]
# Text with the fields `{function}`, `{inputs}`, `{others}`, `{floating}` and `{tangents}`,
# or what writes it.
Source = str | Writer
# Writes its own lines around those of the mode that it is applied to.
Wrapper = Callable[[Writer, Invocation], str]

# The switches that bear on a `vmap`.
MAPPING = dict.fromkeys(("middle_axis", "last_axis", "per_sample"))
CALL = "out = {function}({inputs})"


def written(source: Source, call: Invocation) -> str:
    if callable(source):
        return source(call)
    return source.format(
        function=call.function,
        inputs=call.inputs,
        others=call.others,
        floating=call.floating,
        tangents=call.tangents,
    )


def gradients(backward: Writer, call: Invocation) -> str:
    """The expression that a backward pass of one line gives to `grads`."""
    return backward(call).removeprefix("grads = ")


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))

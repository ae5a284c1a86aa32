"""One call of a program's function, as a mode sees it when it writes the source around it."""

from collections.abc import Iterable
from dataclasses import dataclass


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
    # The same for its companion: in the warm-up, or in the other members of a batch.
    other: str
    # The axes whose size differs in the warm-up, or is read by the program.
    dynamic: tuple[int, ...] = ()
    # Whether `vmap` leaves it unmapped.
    shared: bool = False
    # In a mode that declares axes: those that can be larger while the other inputs stay the same.
    free: tuple[int, ...] = ()


@dataclass(frozen=True)
class Invocation:
    arguments: tuple[Argument, ...]
    # Whether the function must be called on `others` first. If not, they are the inputs again.
    warm_up: bool = False
    # The `variant` of each spelling in the function.
    variants: frozenset[str] = frozenset()

    @property
    def inputs(self) -> str:
        return listed(each.passed for each in self.arguments)

    @property
    def others(self) -> str:
        return listed(each.other for each in self.arguments)

    @property
    def floating(self) -> str:
        return listed(each.name for each in self.arguments if each.floating)


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))

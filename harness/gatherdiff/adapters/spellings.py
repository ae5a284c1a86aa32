"""A spelling: one native way to write one operation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gatherdiff.language.tree import Call, Expression, Items, Slice
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.operations.operators import BITWISE, DIVISIONS, OF_NUMBERS
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.steps import NotKnown, Step

SUBSCRIPTS = ("__getitem__", "__setitem__")


@dataclass(frozen=True)
class Site:
    """One call, for a form that depends on its arguments."""

    step: Step
    call: Call
    # The native source of a part of `call`.
    code: Callable[[Expression], str]

    def parts(self) -> list[tuple[Any, Expression]]:
        """The value and the node of each part of the key."""
        key = self.call["key"]
        if isinstance(key, Items):
            return list(zip(self.step.key, key.items, strict=True))
        return [(self.step.key, key)]

    def bounds(self, node: Expression) -> tuple[str, str, str]:
        assert isinstance(node, Slice)
        return self.code(node.start), self.code(node.stop), self.code(node.step)


@dataclass(frozen=True, eq=False)
class Spelling:
    op: str

    native: str
    """The native function, as an expression. A build that cannot evaluate it lacks the spelling."""

    form: str | Callable[[Site], str]
    """Source with a field for each argument: `{x}`, `{index}`, `{axis}`.

    `{key}` is what stands between brackets, `{parts}` the key as a tuple, and `{sign}` the
    operator of a `+=`. `{x}`, `{v}`, `{update}`, `{a}` and `{b}` are safe before a dot.

    Lines before the last are statements that run first, and the names that they set end in `_`.
    """

    when: Callable[[Step], object] = lambda step: True
    """Whether it can express the call at all, never whether the framework will accept it."""

    modes: tuple[str | None, ...] = (None,)
    """The values of `mode=` that it can express."""

    versions: str = ""

    in_place: bool = False
    """The form is a statement that changes `{x}`. Only a `setitem` can be one."""

    gradients: bool = True
    """False if the native function cuts the gradient by design."""

    variant: str = ""
    """For another form of `native`, what its `via` ends in: `_`, `:out` or `:` and an option.

    The rules of the plain form hold for it too.
    """

    on_request: bool = False
    """Whether it runs only where a `via` names it, as it is dear. The generator sometimes does."""

    only_in: tuple[str, ...] = ()
    not_in: tuple[str, ...] = ()
    """The target's modes that have it, where not all do, or those that lack it."""

    @cached_property
    def via(self) -> str:
        return self.native.rpartition(".")[2] + self.variant

    @cached_property
    def plain_name(self) -> str:
        return self.name.removesuffix(self.variant)

    @cached_property
    def name(self) -> str:
        return f"{self.op}/{self.via}"

    def expresses(self, step: Step) -> bool:
        try:
            return bool(self.when(step))
        except NotKnown:
            return False

    def fits(self, step: Step) -> bool:
        """Whether it can express the call in its `mode`."""
        return step.get("mode") in self.modes and self.expresses(step)

    def edited(self, variant: str, edit: Callable[[str], str], versions: str = "") -> "Spelling":
        """A variant whose source is an edit of this one's, in the releases that have both."""
        form = self.form
        source = edit(form) if isinstance(form, str) else lambda site: edit(form(site))
        both = ",".join(filter(None, (self.versions, versions)))
        return replace(self, form=source, variant=variant, versions=both)

    def on_a_clone(self, versions: str = "") -> "Spelling":
        """The variant that is an in-place method, named with a final `_`."""
        function, method = f"{self.native}({{x}}, ", f"{{x}}.clone().{self.via}_("
        return self.edited("_", lambda form: form.replace(function, method), versions)


def plain_write(step: Step) -> bool:
    return step.reduce is None


def reduces(*reductions: str | None) -> Callable[[Step], bool]:
    """A write with one of these reductions, in which the old value takes part."""
    return lambda step: step.reduce in reductions and keeps_self(step)


def keeps_self(step: Step) -> bool:
    return step.reduce is None or step.get("include_self") is not False


def on_rows(step: Step) -> bool:
    """Along the first axis, with no batch axes."""
    first = step.axis is not None and (step.axis == 0 or step.axis == -step.x.ndim)
    return first and not step.get("batch_dims")


def writes_array(step: Step) -> bool:
    return is_array(step.value)


def puts_by_arrays(step: Step) -> bool:
    """What `index_put` can say: an array, set or added, under a key of arrays alone."""
    parts = as_tuple(step.key)
    by_arrays = bool(parts) and all(map(is_array, parts))
    return step.reduce in (None, "add") and writes_array(step) and by_arrays


def writes_scalar(step: Step) -> bool:
    return isinstance(step.value, int | float | complex)


# What Python's own syntax spells the same way everywhere.
PYTHON = (
    *(Spelling(op, f"np.{op}", f"{{a}} {sign} {{b}}") for op, sign in OF_NUMBERS.items()),
    Spelling("size", "np.shape", "{x}.shape[{axis}]"),
)
PYTHON_ON_INTEGERS = (
    *(Spelling(op, f"np.{op}", f"{{a}} {it} {{b}}") for op, it in (DIVISIONS | BITWISE).items()),
    Spelling("invert", "np.invert", "~{x}"),
)

"""The statements of a program, as trees. Every operation, whatever its syntax, is a `Call`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, get_args

from gatherdiff.operations.record import Draft, Operation
from gatherdiff.operations.registry import INPUTS, OPERATIONS


@dataclass(frozen=True, slots=True)
class Name:
    id: str


@dataclass(frozen=True, slots=True, eq=False)
class Literal:
    """A Python scalar, string, `None`, `...`, or a nested list of scalars."""

    value: Any

    # By text, because `1`, `1.0` and `True` are different programs and `nan` is one program.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Literal) and repr(self.value) == repr(other.value)

    def __hash__(self) -> int:
        return hash(repr(self.value))


@dataclass(frozen=True, slots=True)
class Items:
    """A shape, a tuple of axes, a key of several parts, or the arrays of a `concat`."""

    items: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Slice:
    start: "Expression"
    stop: "Expression"
    step: "Expression"


@dataclass(frozen=True, slots=True)
class Call:
    """`arguments` has one entry for each parameter of the operation, defaults included."""

    op: str
    arguments: tuple["Expression", ...]

    @property
    def operation(self) -> Operation:
        return OPERATIONS[self.op]

    def __getitem__(self, parameter: str) -> "Expression":
        return self.arguments[OPERATIONS[self.op].names.index(parameter)]

    def but(self, **changes: object) -> "Call":
        named = dict(zip(self.operation.names, self.arguments, strict=True))
        return call(self.op, **(named | changes))


Expression = Name | Literal | Items | Slice | Call


@dataclass(frozen=True, slots=True)
class Statement:
    """`y[key] = v` is the statement that assigns a `setitem` call on `y` to `y`."""

    name: str
    value: Expression
    line: int = field(default=0, compare=False)

    @property
    def is_input(self) -> bool:
        return isinstance(self.value, Call) and self.value.op in INPUTS


WARM_UPS = ("data", "sizes")
# The fields of `Calling` that name inputs.
NAMING = ("shared", "in_place")
# The forms in which an input can be passed, and the switches. docs/language.md describes each.
LAYOUTS = ("transposed", "strided", "offset", "channels_last", "broadcast", "packed")
FORMS = (*LAYOUTS, "overwritten", "numpy", "tuple", "range", "split", "split_last", "host")
SWITCHES = (
    *("threads", "deterministic", "donated", "other_dtype", "named_axes", "explicit"),
    *("middle_axis", "last_axis", "per_sample", "no_gradients"),
)


@dataclass(frozen=True, slots=True)
class Calling:
    """How a mode calls the program's function. None of it changes the oracle's answer."""

    # The function is first called on other "data", or on other "sizes" too.
    warm_up: str | None = None
    # The inputs that `vmap` does not map.
    shared: tuple[str, ...] = ()
    # The inputs that are written to without a copy.
    in_place: tuple[str, ...] = ()
    # Inputs, each with one of `FORMS`.
    passed: tuple[tuple[str, str], ...] = ()
    switches: tuple[str, ...] = ()


def expression(value: object) -> Expression:
    """The node for a Python value; tuples, slices and drafts may hold nodes."""
    if type(value) in _NODES:
        return value  # type: ignore[return-value]
    if isinstance(value, tuple):
        return Items(tuple(map(expression, value)))
    if isinstance(value, slice):
        return Slice(expression(value.start), expression(value.stop), expression(value.step))
    if type(value) in _COMMON:
        return _common_literal(value)
    return call(value.op, **value.arguments) if isinstance(value, Draft) else Literal(value)


_NODES = frozenset(get_args(Expression))
# Nodes never change, so programs can share these.
_COMMON = frozenset((int, bool, str, type(None)))
_common_literal = lru_cache(2048, typed=True)(Literal)
_DEFAULTS = {
    name: {parameter.name: Literal(parameter.default) for parameter in operation.parameters}
    for name, operation in OPERATIONS.items()
}


def call(op: str, **given: object) -> Call:
    defaults = _DEFAULTS[op].items()
    return Call(op, tuple([expression(given[n]) if n in given else d for n, d in defaults]))


def children(node: Expression) -> tuple[Expression, ...]:
    if isinstance(node, Call):
        return node.arguments
    if isinstance(node, Items):
        return node.items
    return (node.start, node.stop, node.step) if isinstance(node, Slice) else ()


def with_children(node: Expression, new: tuple[Expression, ...]) -> Expression:
    match node:
        case Call():
            return Call(node.op, new)
        case Items():
            return Items(new)
        case Slice():
            return Slice(*new)
    return node


def walk(node: Expression) -> Iterator[Expression]:
    """Children before their parent."""
    found, waiting = [], [node]
    while waiting:
        found.append(node := waiting.pop())
        if type(node) is not Literal:
            waiting += children(node)
    return reversed(found)


def count_calls(node: Expression) -> int:
    return list(map(type, walk(node))).count(Call)

"""Turning arrays and steps into the statements of a program."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gatherdiff.features.roles import ROLES
from gatherdiff.language.program import Program
from gatherdiff.language.tree import Call, Expression, Name, Statement, call
from gatherdiff.numerics.arrays import Array, Refused, some
from gatherdiff.numerics.inputs import counting
from gatherdiff.operations.record import Draft
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.oracle.interpreter import Expected, Interpreter
from gatherdiff.oracle.steps import Step

_NAMES = {
    "x": ("x", "z"),
    "index": ("i", "j", "k"),
    "mask": ("m",),
    "value": ("v", "u"),
    "result": ("y",),
}


# The arguments that may be or hold an array.
_HOLDERS = Array, tuple, slice

# Gives the expression for an array that has no name yet, from the array and its role.
Presenter = Callable[[Array, str], Expression]


def names_for(role: str) -> Iterator[str]:
    yield from _NAMES[role]
    yield from (f"{_NAMES[role][0]}{number}" for number in itertools.count(2))


def creation(array: Array) -> Call:
    """The shortest input call that makes `array`."""
    shape, dtype = array.shape, array.dtype
    if not array.size or (array.size > 6 and not some(array.data)):
        return call("zeros", shape=shape, dtype=dtype)
    start = _whole(array.data.item(0))
    if array.size > 1 and dtype != "bool" and _counts_up(array, start):
        start = int(start.real) if isinstance(start, complex) and not start.imag else start
        return call("arange", shape=shape, dtype=dtype, start=start)
    values = array.plain().tolist()
    return call("array", values=_whole(values) if array.inexact else values, dtype=dtype)


def _whole(values: Any) -> Any:
    if isinstance(values, list):
        return [_whole(value) for value in values]
    if isinstance(values, complex):
        # No literal has a real part of -0.0.
        return values + 0
    whole = isinstance(values, float) and values.is_integer() and abs(values) < 2**53
    return int(values) if whole else values


def _counts_up(array: Array, start: Any) -> bool:
    try:
        return not some(counting(array.size, array.dtype, start) != array.data.ravel())
    except Refused:
        return False


class Builder:
    """Knows the value of every name, so that the next statement can be made to fit."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        """It gives none of the `reserved` names to a new array."""
        self.statements: list[Statement] = []
        self._interpreter = Interpreter()
        self._taken: set[str] = set(reserved)
        self._named: dict[Array, str] = {}

    def program(self) -> Program:
        return Program(tuple(self.statements))

    def evaluated(self) -> tuple[Program, Expected]:
        """The finished program and its answer, for which nothing is evaluated twice."""
        program = self.program()
        return program, self._interpreter.finish(program)

    def fresh(self, role: str) -> str:
        for name in _NAMES[role]:
            if name not in self._taken:
                return name
        return next(name for name in names_for(role) if name not in self._taken)

    def assign(self, name: str, value: Expression) -> Name:
        self.statements.append(Statement(name, value))
        if name in self._taken:
            self._named = {array: held for array, held in self._named.items() if held != name}
        self._taken.add(name)
        return Name(name)

    def input(self, array: Array, role: str) -> Name:
        name = self.assign(self.fresh(role), creation(array))
        self._named[array] = name.id
        return name

    def value(self, name: Name) -> Any:
        """None if the program so far is invalid or undefined."""
        self._interpreter.advance(self.statements)
        if self._interpreter.stop is not None:
            return None
        value = self._interpreter.names[name.id]
        if isinstance(value, Array):
            self._named[value] = name.id
        return value

    def step(self, step: Step, name: str, present: Presenter | None = None) -> Name:
        """Add the statement for `step`, after the inputs that it needs."""
        made = self.call(step, present)
        written = made["x"] if step.op == "setitem" else Name(name)
        assert isinstance(written, Name)
        return self.assign(written.id, made)

    def glue(self, draft: Draft, name: str) -> Name:
        """Add the statement for `draft`."""
        return self.assign(name, self.expression(draft, "x"))

    def expression(self, draft: Draft, role: str) -> Expression:
        """Its new arrays are plain inputs, named after that role."""

        def node(value: Any) -> Any:
            if isinstance(value, Draft):
                return call(value.op, **{key: node(it) for key, it in value.arguments.items()})
            if isinstance(value, tuple):
                return tuple(map(node, value))
            return self._node(value, role, None) if isinstance(value, Array) else value

        made: Expression = node(draft)
        return made

    def call(self, step: Step, present: Presenter | None = None) -> Call:
        arguments = {
            name: self._node(value, ROLES.get(name, "value"), present)
            if isinstance(value, _HOLDERS)
            else value
            for name, value in step.arguments.items()
        }
        return call(step.op, **arguments)

    def _node(self, value: Any, role: str, present: Presenter | None) -> Any:
        if isinstance(value, Array):
            if value in self._named:
                return Name(self._named[value])
            role = "mask" if role == "index" and value.dtype == "bool" else role
            return (present if present and role != "x" else self.input)(value, role)
        parts = (value.start, value.stop, value.step) if isinstance(value, slice) else value
        nodes = [self._node(p, role, present) if isinstance(p, _HOLDERS) else p for p in parts]
        return slice(*nodes) if isinstance(value, slice) else tuple(nodes)

    def indices(self) -> list[Array]:
        """The inputs that have served as an index or a mask."""
        return [
            array for array, name in self._named.items() if name[0] in "ijkm" and not array.inexact
        ]


def step_of(op: str, **given: Any) -> Step:
    """A step with defaults for the arguments that are not given."""
    return Step(op, OPERATIONS[op].defaults | given)


def drafted(draft: Draft) -> Step:
    """For a draft that holds no other."""
    return Step(draft.op, OPERATIONS[draft.op].defaults | draft.arguments)

"""Turning arrays and steps into the statements of a program."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gatherdiff.language.operations import OPERATIONS
from gatherdiff.language.program import (
    Call,
    Expression,
    Name,
    Program,
    Statement,
    call,
    expression,
)
from gatherdiff.oracle import glue
from gatherdiff.oracle.arrays import Array, Refused
from gatherdiff.oracle.interpreter import Interpreter
from gatherdiff.oracle.steps import Step

_NAMES = {
    "x": ("x", "z"),
    "index": ("i", "j", "k"),
    "mask": ("m",),
    "value": ("v", "u"),
    "result": ("y",),
}

# The role of a parameter's arrays, where it is not "value".
ROLES = {"x": "x", "key": "index", "index": "index", "mask": "mask", "arrays": "x"}

# Gives the expression for an array that has no name yet, from the array and its role.
Presenter = Callable[[Array, str], Expression]


def names_for(role: str) -> Iterator[str]:
    yield from _NAMES[role]
    yield from (f"{_NAMES[role][0]}{number}" for number in itertools.count(2))


def creation(array: Array) -> Call:
    """The shortest input call that makes `array`."""
    shape, dtype = array.shape, array.dtype
    if not array.size or (array.size > 6 and not array.data.any()):
        return call("zeros", shape=shape, dtype=dtype)
    plain = array.plain()
    start = _whole(plain.item(0))
    if array.size > 1 and dtype != "bool" and _counts_up(array, start):
        start = int(start.real) if isinstance(start, complex) and not start.imag else start
        return call("arange", shape=shape, dtype=dtype, start=start)
    return call("array", values=_whole(plain.tolist()), dtype=dtype)


def _whole(values: Any) -> Any:
    if isinstance(values, list):
        return [_whole(value) for value in values]
    whole = isinstance(values, float) and values.is_integer() and abs(values) < 2**53
    return int(values) if whole else values


def _counts_up(array: Array, start: Any) -> bool:
    try:
        with np.errstate(all="ignore"):
            return np.array_equal(glue.arange(array.shape, array.dtype, start).data, array.data)
    except Refused:
        return False


class Builder:
    """Knows the value of every name, so that the next statement can be made to fit."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self._interpreter = Interpreter()
        self._evaluated = 0
        self._named: dict[Array, str] = {}

    def program(self) -> Program:
        return Program(tuple(self.statements))

    def fresh(self, role: str) -> str:
        taken = {statement.name for statement in self.statements}
        return next(name for name in names_for(role) if name not in taken)

    def assign(self, name: str, value: Expression) -> Name:
        self.statements.append(Statement(name, value))
        self._named = {array: held for array, held in self._named.items() if held != name}
        return Name(name)

    def input(self, array: Array, role: str) -> Name:
        name = self.assign(self.fresh(role), creation(array))
        self._named[array] = name.id
        return name

    def value(self, name: Name) -> Any:
        """None if the program so far is invalid or undefined."""
        for statement in self.statements[self._evaluated :]:
            self._interpreter.assign(statement.name, statement.value, is_input=False)
        self._evaluated = len(self.statements)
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

    def call(self, step: Step, present: Presenter | None = None) -> Call:
        def node(value: Any, role: str) -> Any:
            if isinstance(value, tuple):
                return tuple(node(item, role) for item in value)
            if isinstance(value, slice):
                return slice(*node((value.start, value.stop, value.step), role))
            if not isinstance(value, Array):
                return value
            if value in self._named:
                return Name(self._named[value])
            role = "mask" if role == "index" and value.dtype == "bool" else role
            return (present if present and role != "x" else self.input)(value, role)

        arguments = {
            parameter: expression(node(value, ROLES.get(parameter, "value")))
            for parameter, value in step.arguments.items()
        }
        return call(step.op, **arguments)

    def indices(self) -> list[Array]:
        """The inputs that have served as an index or a mask."""
        return [array for array, name in self._named.items() if name[0] in "ijkm"]


def step_of(op: str, **given: Any) -> Step:
    """A step with defaults for the arguments that are not given."""
    defaults = {p.name: p.default for p in OPERATIONS[op].parameters}
    return Step(op, defaults | given)

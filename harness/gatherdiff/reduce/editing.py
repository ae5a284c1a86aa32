"""Programs that differ from a given one at one call."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gatherdiff.execute.trials import Subject
from gatherdiff.features import origins
from gatherdiff.features.facts import MALFORMED, maker
from gatherdiff.features.feature import StepEdit
from gatherdiff.features.resizing import fitted
from gatherdiff.features.roles import roles
from gatherdiff.generate.builder import Builder, creation
from gatherdiff.language.program import Program
from gatherdiff.language.tree import (
    Call,
    Expression,
    Items,
    Literal,
    Name,
    Statement,
    call,
    children,
    expression,
    walk,
    with_children,
)
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.operations.registry import INPUTS
from gatherdiff.oracle.interpreter import holds_missing, is_array
from gatherdiff.oracle.steps import Step
from gatherdiff.reduce.tidying import tidy

_MOST_LISTED = 5000


def working_calls(subject: Subject) -> list[int]:
    """The numbers of the calls that compute an array, or fail to, from arrays that are known."""
    return [
        number
        for number, step in enumerate(subject.expected.steps)
        if step.op not in INPUTS
        and not holds_missing(tuple(step.arguments.values()))
        and is_array(subject.expected.results[number])
    ]


def suspect(subject: Subject) -> int | None:
    """The call that a finding is named after: the last that is no glue, or else the last."""
    numbers, steps = working_calls(subject), subject.expected.steps
    indexing = [n for n in numbers if steps[n].principal]
    selecting = [n for n in indexing if not _only_adds_axes(steps[n])]
    return max(selecting or indexing or numbers, default=None)


def _only_adds_axes(step: Step) -> bool:
    """`y[None]` is a reshape, written as a read."""
    parts = as_tuple(step.key) if step.op == "getitem" else [0]
    return all(
        part is None or part is ... or (isinstance(part, slice) and part == slice(None))
        for part in parts
    )


def bloats(program: Program, model: Program) -> bool:
    """Whether it writes out a large array that `model` computes, and so makes no short script."""
    return _listed(program) > max(_listed(model), _MOST_LISTED)


def _listed(program: Program) -> int:
    given = (it["values"] for it in program.calls() if it.op == "array")
    return sum(np.size(each.value) for each in given if isinstance(each, Literal))


def alone(subject: Subject, step: Step) -> Program:
    """The step by itself, with an input for each of its arrays."""
    builder = Builder()
    builder.step(step, "out")
    return tidy(builder.program(), subject.program)


def _spliced(
    program: Program, number: int, make: Callable[[Call, list[Statement]], Expression]
) -> Program:
    """Replace a call by `make(call, before)`, which may add statements to come before it."""
    count = -1
    statements: list[Statement] = []

    def visit(node: Expression) -> Expression:
        nonlocal count
        node = with_children(node, tuple(map(visit, children(node))))
        count += isinstance(node, Call)
        return make(node, statements) if isinstance(node, Call) and count == number else node

    for statement in program.statements:
        value = visit(statement.value)
        if isinstance(value, Call) and value.op == "setitem" and value["x"] != Name(statement.name):
            statements.append(Statement(statement.name, value["x"]))
            value = value.but(x=Name(statement.name))
        statements.append(replace(statement, value=value))
    return tidy(Program(tuple(statements)), program)


def _input(array: Array, before: list[Statement]) -> Name:
    # No program can hold this name, and `tidy` replaces it.
    before.append(Statement(f"#{len(before)}", creation(array)))
    return Name(before[-1].name)


def cut(subject: Subject, number: int) -> Program | None:
    """The program with a call's result as an input, in place of the call."""
    result = subject.expected.results[number]
    if not isinstance(result, Array):
        return None
    return _spliced(subject.program, number, lambda _, before: _input(result, before))


def bypassed(subject: Subject, number: int) -> Program | None:
    """The program with a call's array in place of the call."""
    step = subject.expected.steps[number]
    name = next((each for each in ("x", "a", "b") if is_array(step.get(each))), None)
    if name is None:
        return None
    return _spliced(subject.program, number, lambda node, _: node[name])


def ending_at(subject: Subject, number: int) -> Program:
    """The program whose output is that call's result."""
    statements = []
    for statement in subject.program.statements:
        calls = [node for node in walk(statement.value) if isinstance(node, Call)]
        if number < len(calls):
            statements.append(replace(statement, value=calls[number]))
            break
        statements.append(statement)
        number -= len(calls)
    return tidy(Program(tuple(statements)), subject.program)


def used_after(subject: Subject, number: int) -> Program | None:
    """The program that ends with the plainest use of that call's result."""
    result, start = subject.expected.results[number], ending_at(subject, number)
    if not isinstance(result, Array) or result.dtype == "bool":
        return None
    use = Statement("#used", call("multiply", a=Name(start.statements[-1].name), b=2))
    return tidy(Program((*start.statements, use)), subject.program)


def without_call(subject: Subject, number: int, calls: list[int]) -> Program | None:
    """The program without one of `calls`. Without the last, it ends at the one before."""
    if number != calls[-1]:
        return cut(subject, number)
    return ending_at(subject, calls[-2]) if calls[:-1] else None


def _is_editable(step: Step) -> bool:
    """Edits work on arrays, and no dtype holds the largest Python ints."""
    parts = (part for value in step.arguments.values() for part in as_tuple(value))
    literals = (np.asarray(part) for part in parts if isinstance(part, list | int))
    return all(each.dtype != object for each in literals)


def edited(step: Step, edit: StepEdit, needs_x: bool = True) -> list[Step]:
    """What `edit` gives, up to the point where it finds the step too malformed to work on."""
    found, fits = [], _is_editable(step) and ("x" in step.arguments or not needs_x)
    with contextlib.suppress(*MALFORMED), np.errstate(all="ignore"):
        for new in filter(None, edit(step) if fits else ()):
            found.append(fitted(step, new))
    return found


def with_step(
    subject: Subject, number: int, new: Step, keep_origin: bool = True, through: Step | None = None
) -> Program:
    """The program with other arguments at one call.

    An array that replaces a view or a computed array arrives as one too. Without
    `keep_origin` it is an input, or else is made as the result of `through` is.
    """
    old = subject.expected.steps[number]

    def argument(name: str, given: Expression, before: list[Statement]) -> Expression:
        was = as_tuple(old.arguments[name])
        items = given.items if isinstance(given, Items) else (given,)
        known = {id(value): node for value, node in zip(was, items, strict=False)}
        makers = (maker(subject.expected, each) for each in was if keep_origin)
        made_by = next(filter(None, makers), through)

        def operand(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(operand, value))
            if isinstance(value, Array | slice) and id(value) in known:
                return known[id(value)]
            return _arriving(value, made_by, before) if isinstance(value, Array) else value

        value = new.arguments[name]
        return given if value is old.arguments[name] else expression(operand(value))

    def make(node: Call, before: list[Statement]) -> Expression:
        return Call(node.op, tuple(argument(n, node[n], before) for n in node.operation.names))

    return _spliced(subject.program, number, make)


def retyped(subject: Subject, number: int, new: Step) -> Program | None:
    """Where `new` is a call in another dtype, the whole chain in that dtype."""
    old = subject.expected.steps[number].get("x")
    if not isinstance(old, Array) or old.dtype in (new.x.dtype, *dtypes.COMPLEX):
        return None
    found, numbers = roles(subject.program), subject.program.input_numbers()
    indices = {numbers[name] for name in numbers if found.get(name) in ("index", "mask")}

    def change(each: int, node: Call) -> Call:
        typed = "dtype" in node.operation.names and node["dtype"] == Literal(old.dtype)
        return node.but(dtype=new.x.dtype) if typed and each not in indices else node

    return tidy(subject.program.map_calls(change), subject.program)


def replaces(old: Step, new: Step, name: str) -> bool:
    """Whether an array in that argument of `old` is gone from `new`."""
    kept = {id(each) for each in as_tuple(new.get(name))}
    return any(isinstance(it, Array) and id(it) not in kept for it in as_tuple(old.get(name)))


def _arriving(array: Array, made_by: Step | None, before: list[Statement]) -> Expression:
    """The plainest expression for `array` that is stored as a result of `made_by` might be."""
    data = array.data
    if made_by is None:
        return _input(array, before)
    kind = origins.kind(made_by)
    if kind == "constant":
        return creation(array)
    if made_by.op == "broadcast_to" and data.size and data.ndim:
        same = [k for k in range(data.ndim) if (data == data.take([0], k)).all()] or [0]
        row = data[tuple(slice(1 if k in same else None) for k in range(data.ndim))]
        return call("broadcast_to", x=_input(Array(row), before), shape=data.shape)
    if kind == "selection" and data.ndim:
        longer = np.concatenate([data, np.zeros((1, *data.shape[1:]), data.dtype)])
        x, mask = _input(Array(longer), before), np.arange(len(longer)) < len(data)
        return call("getitem", x=x, key=_input(Array(mask), before))
    if kind == "view" and made_by.op != "getitem" and data.ndim > 1:
        axes = tuple(reversed(range(data.ndim)))
        return call("transpose", x=_input(Array(data.T.copy()), before), axes=axes)
    if kind == "view" and data.ndim:
        spaced = np.zeros((2 * len(data), *data.shape[1:]), data.dtype)
        spaced[1::2] = data
        return call("getitem", x=_input(Array(spaced), before), key=slice(1, None, 2))
    return call("copy", x=_input(array, before))


def renewed(
    subject: Subject, number: int, name: str, keep_origin: bool = True, through: Step | None = None
) -> Program:
    """The program with the arrays in one argument of a call written anew, as `with_step` does."""
    step = subject.expected.steps[number]
    value = step.arguments[name]
    copies = tuple(Array(it.data) if isinstance(it, Array) else it for it in as_tuple(value))
    new = step.but(**{name: copies if isinstance(value, tuple) else copies[0]})
    return with_step(subject, number, new, keep_origin, through)

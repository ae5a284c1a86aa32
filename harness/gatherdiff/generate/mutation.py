"""Programs near a given one. No mutation knows an operation, or keeps a program valid."""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.features.roles import roles
from gatherdiff.generate import layouts
from gatherdiff.generate.builder import Builder, creation
from gatherdiff.generate.chain import extended
from gatherdiff.generate.repertoire import Repertoire
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.language.program import Program, ProgramError
from gatherdiff.language.tree import (
    Call,
    Expression,
    Items,
    Literal,
    Name,
    Slice,
    children,
    expression,
    with_children,
)
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array, Data, Refused
from gatherdiff.operations.parameters import Kind, Parameter
from gatherdiff.oracle.interpreter import Expected, evaluate

_SIZES = (0, 1, 1, 2, 3, 5, 8, 16, 17, 33, 130)
_MOST_ELEMENTS, _MOST_STATEMENTS = 1200, 24
# Gets the data of an input and its role.
_Edit = Callable[[Data, str], Data]


def mutants(
    draw: Choices, parent: Program, repertoire: Repertoire, tries: int
) -> Iterator[tuple[Program, Expected]]:
    """Each is one mutation away from the last valid one, or from the parent."""
    program = parent.map_calls(lambda _, it: it.but(via=None) if it.operation.options else it)
    program = Program(program.statements)
    expected, seen = evaluate(program), {program}
    if any(each.size > _MOST_ELEMENTS for each in expected.inputs.values()):
        return
    for _ in range(tries):
        with contextlib.suppress(Refused, ProgramError):
            with np.errstate(all="ignore"):
                other = draw.weighted(_MUTATIONS)(draw, program, expected, repertoire)
            if other not in seen and len(other.statements) <= _MOST_STATEMENTS:
                seen.add(other)
                yield other, (answer := evaluate(other))
                if answer.output is not None:
                    program, expected = other, answer


def neighbour(draw: Choices, parent: Program, repertoire: Repertoire) -> Program:
    """Up to three sizes, indices or values away, in the same spellings and called alike."""
    program = parent
    for _ in range(draw.integer(1, 3)):
        with contextlib.suppress(Refused, ProgramError), np.errstate(all="ignore"):
            mutation = draw.pick((_resized, _revalued, _shifted))
            other = mutation(draw, program, evaluate(program), repertoire)
            program = other if evaluate(other).output is not None or draw.chance(15) else program
    return replace(program, calling=parent.calling)


def _shifted(draw: Choices, program: Program, _: Expected, __: Repertoire) -> Program:
    """Some of the ints in a key move by one."""

    def moved(node: Expression) -> Expression:
        if isinstance(node, Literal) and type(node.value) is int and draw.chance(50):
            return Literal(node.value + draw.pick((-1, 1)))
        return (
            node if isinstance(node, Call) else with_children(node, (*map(moved, children(node)),))
        )

    return program.map_calls(
        lambda _, it: it.but(key=moved(it["key"])) if "key" in it.operation.names else it
    )


def _with_inputs(program: Program, expected: Expected, edit: _Edit) -> Program:
    statements, served = list(program.statements), roles(program)
    for position, name in program.input_names().items():
        if (old := expected.inputs.get(name)) is not None:
            data = edit(old.data, served.get(statements[position].name, "x"))
            if data is not old.data and data.size <= _MOST_ELEMENTS:
                statements[position] = replace(statements[position], value=creation(Array(data)))
    return Program(tuple(statements))


def _resized(draw: Choices, program: Program, expected: Expected, _: Repertoire) -> Program:
    """Most axes of one size get another. Indices stay on their axis, and may reach its new end."""
    old = draw.pick([size for each in expected.inputs.values() for size in each.shape] or [0])
    new = draw.pick((*_SIZES, old + 1, max(old - 1, 0)))

    def edit(data: Data, role: str) -> Data:
        for axis, size in enumerate(data.shape):
            if size == old and 0 < data.size <= _MOST_ELEMENTS and draw.chance(85):
                data = data.take(np.arange(new), axis, mode="wrap")
        if role == "index" and data.dtype.kind == "i" and 0 < new <= np.iinfo(data.dtype).max:
            return np.where(data == old - 1, new - 1, data).astype(data.dtype)
        if role == "x" and data.dtype.kind == "f" and np.isfinite(data).all():
            return np.arange(1, data.size + 1).reshape(data.shape).astype(data.dtype)
        return data

    return _with_inputs(program, expected, edit)


def _retyped(draw: Choices, program: Program, expected: Expected, _: Repertoire) -> Program:
    """The indices get another dtype, or the data do."""
    of_indices = draw.chance(35)
    kind = dtypes.NUMPY[draw.pick(dtypes.INTEGER if of_indices else dtypes.ALL)]

    if any(
        it.dtype in dtypes.COMPLEX or not np.isfinite(it.wide()).all()
        for it in expected.inputs.values()
    ):
        return program

    def edit(data: Data, role: str) -> Data:
        return data if role == "mask" or (role == "index") != of_indices else data.astype(kind)

    return _with_inputs(program, expected, edit)


def _revalued(draw: Choices, program: Program, expected: Expected, _: Repertoire) -> Program:
    """One element of some inputs, or all, becomes another of them or a number at an edge."""
    sizes = [size for each in expected.inputs.values() for size in each.shape] or [1]

    def edit(data: Data, role: str) -> Data:
        if not data.size or draw.chance(50):
            return data
        edges: list[Any] = [0, 1, data.flat[draw.integer(0, data.size - 1)]]
        if role == "index" and data.dtype.kind == "i":
            size = draw.pick(sizes)
            edges += [-1, size - 1, -size, size, -size - 1]
        elif role == "value" and data.dtype.kind == "f":
            edges += [-1, math.nan, math.nan, math.inf, -math.inf]
        new = data.copy()
        where = slice(None) if draw.chance(20) else draw.integer(0, data.size - 1)
        new.flat[where] = np.array(draw.pick(edges)).astype(data.dtype)
        return new

    return _with_inputs(program, expected, edit)


def _laid_out(draw: Choices, program: Program, expected: Expected, _: Repertoire) -> Program:
    """Some inputs arrive in another way."""
    builder, inputs = Builder(each.name for each in program.statements), program.input_names()
    served = roles(program)
    for position, statement in enumerate(program.statements):
        value, array = statement.value, expected.inputs.get(inputs.get(position, ""))
        if array is not None and draw.chance(50):
            array = Array(array.data)
            if array.size > 1 and draw.chance(15):
                array = layouts.flattened(draw, array)
            role = served.get(statement.name, "x")
            value = layouts.standing(layouts.present(draw, builder, array, role, depth=1))
        builder.assign(statement.name, value)
    return builder.program()


def _with_argument(draw: Choices, program: Program, _: Expected, __: Repertoire) -> Program:
    """One call that is no glue gets another option, number or key."""
    calls = [number for number, each in enumerate(program.calls()) if each.operation.options]
    chosen = draw.pick(calls or [-1])

    def change(number: int, node: Call) -> Call:
        if number != chosen:
            return node
        offers = {
            each.name: other
            for each in node.operation.parameters
            if (other := _other(draw, each, node[each.name])) is not None
        }
        if not offers:
            return node
        name = "key" if "key" in offers and draw.chance(60) else draw.pick([*offers])
        return node.but(**{name: offers[name]})

    # A subscript has no way to write some options.
    return parse(show(program.map_calls(change)))


def _other(draw: Choices, parameter: Parameter, given: Expression) -> Expression | None:
    if parameter.name == "key":
        return _other_key(draw, given)
    if parameter.choices:
        return Literal(draw.pick((*[None] * (Kind.NONE in parameter.kinds), *parameter.choices)))
    value = given.value if isinstance(given, Literal) else None
    if type(value) is bool:
        return Literal(not value)
    return Literal(draw.pick((value + 1, value - 1, -value - 1))) if type(value) is int else None


def _other_key(draw: Choices, key: Expression) -> Expression:
    parts = list(key.items if isinstance(key, Items) else (key,))
    at = draw.integer(0, len(parts))
    way = draw.weighted({"insert": 4, "replace": 3, "move": 2, "bound": 3})
    part = draw.pick((None, ..., slice(None), True, 0, -1, [0], [[0]], [0, -1], slice(1, None)))
    if way == "insert" or at == len(parts):
        parts.insert(at, expression(part))
    elif way == "move":
        parts.insert(draw.integer(0, len(parts) - 1), parts.pop(at))
    elif way == "bound" and isinstance(old := parts[at], Slice):
        bounds = [old.start, old.stop, old.step]
        bounds[draw.integer(0, 2)] = Literal(
            draw.pick((None, -2, -1, 0, 1, 2, operands.size(draw)))
        )
        parts[at] = Slice(*bounds)
    else:
        parts[at] = expression(part)
    return parts[0] if len(parts) == 1 else Items(tuple(parts))


def _longer(draw: Choices, program: Program, _: Expected, repertoire: Repertoire) -> Program:
    builder = Builder()
    for statement in program.statements:
        name: Name = builder.assign(statement.name, statement.value)
    return extended(draw, builder, name, repertoire)


_MUTATIONS = {_resized: 5, _retyped: 3, _revalued: 5, _laid_out: 3, _with_argument: 6, _longer: 2}

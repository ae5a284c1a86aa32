"""A program's companion: the same statements on other inputs, for a warm-up or a batch."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from gatherdiff.generate.builder import creation
from gatherdiff.language.program import Program, ProgramError, Statement
from gatherdiff.oracle.arrays import Array, Data
from gatherdiff.oracle.interpreter import Expected, evaluate

# Each try is an evaluation, so only this many inputs and sizes are tried.
_MOST_TRIED = 8


def companion(
    program: Program, expected: Expected, resized: bool, fits: Callable[[Program, Expected], bool]
) -> Program:
    """It is as near to `program` as it must be to stay valid, and for `fits` to hold.

    Unless it is `resized`, every array keeps its shape. An invalid program is its own companion.
    """
    if expected.output is None:
        return program
    own, inputs = shapes(expected), dict(expected.inputs)

    def take(changes: Mapping[str, Array]) -> bool:
        nonlocal program
        candidate = with_inputs(program, changes)
        try:
            answer = evaluate(candidate)
        except ProgramError:
            return False
        valid = answer.output is not None and (resized or shapes(answer) == own)
        if valid := valid and fits(candidate, answer):
            program = candidate
            inputs.update(changes)
        return valid

    # Sizes 0 and 1 stay, as compilers treat them apart.
    sizes = {size for array in inputs.values() for size in array.shape if size > 1 and resized}
    for size in sorted(sizes, reverse=True)[:_MOST_TRIED]:
        take({name: _grown(array, size) for name, array in inputs.items() if size in array.shape})
    # A zero weight on a companion's output would not cancel an infinite gradient.
    if all(np.isfinite(array.wide()).all() for array in inputs.values()):
        for name, array in list(inputs.items())[:_MOST_TRIED]:
            others = (data for data in _others(array.data) if not np.array_equal(data, array.data))
            any(take({name: Array(data)}) for data in others)
    return program


def free_axes(
    program: Program, name: str, array: Array, fits: Callable[[Program, Expected], bool]
) -> tuple[int, ...]:
    """The axes of one input that can grow together, while every other input stays as it is."""
    free = []
    for axis in [k for k, size in enumerate(array.shape) if size > 1][:_MOST_TRIED]:
        grown = Array(array.data.take(np.arange(array.shape[axis] + 1), axis, mode="wrap"))
        candidate = with_inputs(program, {name: grown})
        try:
            answer = evaluate(candidate)
        except ProgramError:
            continue
        if answer.output is not None and fits(candidate, answer):
            free.append(axis)
            array = grown
    return tuple(free)


def shapes(expected: Expected) -> list[tuple[int, ...]]:
    return [result.shape for result in expected.results if isinstance(result, Array)]


def with_inputs(program: Program, changes: Mapping[str, Array]) -> Program:
    names = program.input_names()
    statements = (
        Statement(each.name, creation(changes[names[k]])) if names.get(k) in changes else each
        for k, each in enumerate(program.statements)
    )
    return replace(program, statements=tuple(statements))


def _grown(array: Array, size: int) -> Array:
    data = array.data
    for axis in (axis for axis, each in enumerate(array.shape) if each == size):
        data = data.take(np.arange(size + 1), axis, mode="wrap")
    return Array(data)


def _others(data: Data) -> Iterator[Data]:
    if data.dtype.kind not in "biu":
        # Distinct and short to write, where a rolled array would be listed in full.
        yield (np.arange(data.size).reshape(data.shape) + 3).astype(data.dtype)
    if data.ndim:
        yield np.roll(data, 1)
        yield np.roll(data, 1, 0)
    yield np.zeros_like(data)
    yield np.ones_like(data)

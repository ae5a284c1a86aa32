"""Input sets: the statements of a program on other inputs, which the same source must run.

They are derived from the program, so the reducer has only its own inputs to shrink.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gatherdiff.execute.sampling import OF_DATA, OF_INDICES, Sampler, Style
from gatherdiff.generate.builder import creation
from gatherdiff.language.program import Program, ProgramError
from gatherdiff.language.tree import Statement
from gatherdiff.numerics.arrays import Array, Data
from gatherdiff.oracle.interpreter import Expected, evaluate

# Each try is an evaluation, so only this many inputs and sizes are tried.
_MOST_TRIED = 8
# A style is given up after this many tries in a row that give nothing.
_MISSES = 2
# Other data alone seldom takes another path through compiled code.
_MOST_OF_DATA = 3

# Whether the caller can use the program on these inputs.
Fits = Callable[[Program, Expected], bool]


class InputSet(NamedTuple):
    program: Program
    expected: Expected


def nearby(program: Program, expected: Expected, resized: bool, fits: Fits) -> InputSet:
    """One for a warm-up or a stack: as near to the program's own as it must be to stay valid.

    Unless it is `resized`, every array keeps its shape. An invalid program keeps its own inputs.
    """
    found = InputSet(program, expected)
    if expected.output is None:
        return found
    own, inputs = _shapes(expected), dict(expected.inputs)

    def valid(answer: Expected) -> bool:
        return answer.output is not None and (resized or _shapes(answer) == own)

    def take(changes: Mapping[str, Array]) -> bool:
        nonlocal found
        if other := _tried(found.program, changes, valid, fits):
            found = other
            inputs.update(changes)
        return other is not None

    # Sizes 0 and 1 stay, as compilers treat them apart.
    sizes = {size for array in inputs.values() for size in array.shape if size > 1 and resized}
    for size in sorted(sizes, reverse=True)[:_MOST_TRIED]:
        take({name: _grown(array, size) for name, array in inputs.items() if size in array.shape})
    # A zero weight on the rest of a stack would not cancel an infinite gradient.
    if all(np.isfinite(array.wide()).all() for array in inputs.values()):
        for name, array in list(inputs.items())[:_MOST_TRIED]:
            others = (data for data in _others(array.data) if not np.array_equal(data, array.data))
            any(take({name: Array(data)}) for data in others)
    return found


def sampled(
    program: Program, expected: Expected, most: int, fits: Fits, compiled: bool = True
) -> list[InputSet]:
    """Many distinct ones. Only code that is `compiled` gets some with other data alone.

    An index that is out of range stays so, and every result keeps its shape.
    """
    sampler, found = Sampler(program, expected), list[InputSet]()
    wanted = _shapes(expected), expected.error is None, expected.undefined
    # Each meets code that was built for other data, and must do so again if it runs alone.
    calling = replace(program.calling, warm_up=program.calling.warm_up or "data")
    base = replace(program, calling=calling) if compiled else program

    def alike(answer: Expected) -> bool:
        return (_shapes(answer), answer.error is None, answer.undefined) == wanted

    def take(style: Style) -> bool:
        changes = sampler.fresh(style)
        other = None if changes is None else _tried(base, changes, alike, fits)
        if other:
            found.append(other)
        return other is not None

    for styles, limit in (
        (OF_INDICES * sampler.addresses, most),
        (OF_DATA * compiled, _MOST_OF_DATA),
    ):
        turns = deque((style, 0) for style in styles)
        while turns and len(found) < min(limit, most):
            style, misses = turns.popleft()
            if (misses := 0 if take(style) else misses + 1) < _MISSES:
                turns.append((style, misses))
    return found


def free_axes(program: Program, name: str, array: Array, fits: Fits) -> tuple[int, ...]:
    """The axes of one input that can grow at once, while every other input stays as it is."""
    free = []
    for axis in [k for k, size in enumerate(array.shape) if size > 1][:_MOST_TRIED]:
        grown = Array(array.data.take(np.arange(array.shape[axis] + 1), axis, mode="wrap"))
        if _tried(program, {name: grown}, lambda answer: answer.output is not None, fits):
            free.append(axis)
            array = grown
    return tuple(free)


def _tried(
    program: Program, changes: Mapping[str, Array], wanted: Callable[[Expected], bool], fits: Fits
) -> InputSet | None:
    names = program.input_names()
    statements = (
        Statement(each.name, creation(changes[names[k]])) if names.get(k) in changes else each
        for k, each in enumerate(program.statements)
    )
    other = replace(program, statements=tuple(statements))
    try:
        answer = evaluate(other)
    except ProgramError:
        return None
    return InputSet(other, answer) if wanted(answer) and fits(other, answer) else None


def _shapes(expected: Expected) -> list[tuple[int, ...]]:
    return [result.shape for result in expected.results if isinstance(result, Array)]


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

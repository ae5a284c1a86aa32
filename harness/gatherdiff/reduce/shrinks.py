"""Smaller versions of one step: fewer axes, shorter axes and indices, plainer numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gatherdiff.features.resizing import (
    data_of,
    first_along,
    fitted,
    has_coordinates,
    in_line,
    index_arrays,
    like,
    map_indices,
    map_parts,
    resized,
    with_key,
    without_axis,
)
from gatherdiff.generate.sharing import swapped
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.inputs import arange
from gatherdiff.numerics.keys import Role, as_tuple, index_data
from gatherdiff.operations.registry import ALONG, FURTHER
from gatherdiff.oracle.indices import indices, key_parts, reindexed
from gatherdiff.oracle.steps import Step


def _mended(step: Step) -> Iterator[Step]:
    """For what NumPy rejects and a contract allows, the call that it stands for."""
    if step.op in ALONG and not index_data(step.index).ndim:
        yield step.but(index=like(step.index, index_data(step.index).reshape([1] * step.x.ndim)))


def _fewer_axes(step: Step) -> Iterator[Step | None]:
    for axis, size in enumerate(step.x.shape if step.x.ndim > 1 else ()):
        for position in sorted({0, size // 2, max(size - 1, 0)}):
            new = without_axis(step, axis, position)
            yield new and fitted(step, new, tail=position > 0)


def _halves(size: int, least: int) -> Iterator[tuple[range, bool]]:
    """Runs of positions to keep, each with whether it is the tail."""
    for count in sorted({least, size // 2, size - size // 8, size - 1}):
        if least <= count < size:
            yield range(count), False
            yield range(size - count, size), True


def _shorter_axes(step: Step) -> Iterator[Step]:
    # An axis stays at 2: one of size 1 is a feature, and could bring in another bug.
    for axis, size in enumerate(step.x.shape):
        for index in indices(step):
            used = np.unique(index.values % size).tolist() if index.size == size > 2 else []
            if 1 < len(used) < size:
                yield resized(step, axis, used)
        for kept, tail in _halves(size, 2):
            yield fitted(step, resized(step, axis, kept), tail)


def _shorter_indices(step: Step) -> Iterator[Step]:
    shapes = [index_data(index).shape for index in index_arrays(step)]
    coordinates = has_coordinates(step)
    # Counted from the end, as indices broadcast.
    for back in range(1 + coordinates, max(map(len, shapes), default=0) + 1):
        size = max(shape[-back] for shape in shapes if len(shape) >= back)
        for kept, tail in _halves(size, 1):
            yield fitted(step, _cropped(step, back, size, kept), tail)
        for pair in _repeating_pairs(step, back, size):
            yield _cropped(step, back, size, pair)
    if len(shapes) == 1 and len(shapes[0]) > 1 + coordinates:
        yield map_indices(step, lambda index: first_along(index, 0))


def _repeating_pairs(step: Step, back: int, size: int) -> Iterator[list[int]]:
    data = index_data(index_arrays(step)[0])
    if data.ndim >= back and data.shape[-back] == size > 2 and data.size:
        rows = np.moveaxis(data, -back, 0).reshape(size, -1)[:, 0].tolist()
        repeated = [k for k, row in enumerate(rows) if rows.index(row) < k]
        yield from ([rows.index(rows[k]), k] for k in repeated[:2])


def _cropped(step: Step, back: int, size: int, kept: Any) -> Step:
    def crop(given: Any) -> Any:
        data = data_of(given)
        if data.ndim < back or data.shape[-back] != size:
            return given
        return like(given, np.take(data, kept, -back))

    return in_line(step, crop) if step.op in ALONG else map_indices(step, crop)


def _plainer_parts(step: Step) -> Iterator[Step]:
    parts, given = key_parts(step), list(as_tuple(step.get("key")))
    if parts and isinstance(step.key, tuple) and len(parts) == 1:
        yield step.but(key=given[0])
    if not parts and isinstance(step.get("key"), tuple):
        # The key is malformed, so its parts have no axes.
        for k in range(len(given)):
            yield with_key(step, given[:k] + given[k + 1 :])
            for plainer in (slice(None), *_first_rows(given[k])):
                yield with_key(step, [*given[:k], plainer, *given[k + 1 :]])
    for k, part in enumerate(parts):
        options: list[list[Any]] = [[slice(None)] * part.span]
        if k == len(parts) - 1 and k:
            options.insert(0, [])
        if part.role is Role.SLICE:
            start, stop, stride = part.plain.start, part.plain.stop, part.plain.step
            options += [[slice(None, stop, stride)], [slice(start, None, stride)]]
            options += [[slice(start, stop, each)] for each in (None, 2, -1) if stride]
        for option in options:
            yield with_key(step, given[:k] + option + given[k + 1 :])


def _first_rows(given: Any) -> list[Any]:
    if not isinstance(given, Array | list) or not data_of(given).ndim:
        return []
    return [first_along(given, 0), like(given, data_of(given)[:1])]


def _sparser_masks(step: Step) -> Iterator[Step]:
    def sparser(given: Any, count: int) -> Any:
        data = index_data(given).astype(bool)
        return like(given, data & (data.cumsum().reshape(data.shape) <= count))

    def keeping(count: int) -> Step:
        if "mask" in step.arguments:
            return step.but(mask=sparser(step.mask, count))
        return map_parts(step, Role.MASK, lambda part: sparser(part.given, count))

    if "mask" in step.arguments or any(part.role is Role.MASK for part in key_parts(step)):
        yield from map(keeping, (1, 2))


def _smaller_values(step: Step) -> Iterator[Step]:
    if isinstance(value := step.value, Array):
        for axis, size in enumerate(value.shape):
            yield step.with_value(first_along(value, axis))
            for kept, _ in _halves(size, 1):
                yield step.with_value(Array(np.take(value.data, kept, axis)))


def _plainer_numbers(step: Step) -> Iterator[Step]:
    if step.x.dtype != "bool":
        for start in (0, 1):
            yield step.but(x=arange(step.x.shape, step.x.dtype, start))
    if isinstance(value := step.value, Array) and value.dtype != "bool":
        yield step.with_value(arange(value.shape, value.dtype, 10))
    yield reindexed(step, lambda values, size: np.where(values < 0, -1, 0))
    yield reindexed(step, lambda values, size: np.clip(values, -size - 1, size))


def _smaller_operands(step: Step) -> Iterator[Step]:
    """Of a maker or a move: all arrays lose the same part of an axis, or a single one does."""
    given = step.arguments.values() if step.op in FURTHER else ()
    arrays = [it for each in given for it in as_tuple(each) if isinstance(it, Array)]
    for group in (arrays, *([each] for each in arrays if each is not step.get("x"))):
        for back, size in sorted({(k, n) for it in group for k, n in enumerate(it.shape[::-1], 1)}):
            lined_up = [it for it in group if it.shape[-back:][:1] == (size,) and it.ndim >= back]
            picks: list[Any] = [*(kept for kept, _ in _halves(size, 1)), *[0] * (size == 1)]
            for kept in picks:
                new = step
                for old in lined_up:
                    new = swapped(new, old, Array(old.data.take(kept, -back)))
                yield new


def _smaller_arguments(step: Step) -> Iterator[Step]:
    for name, given in step.arguments.items() if step.op in FURTHER else ():
        for k, number in enumerate(items := as_tuple(given)):
            if type(number) is int and not name.startswith("ax"):
                sign = 1 if number > 0 else -1
                for smaller in dict.fromkeys(
                    (0, sign, int(number / 2), number - sign) if number else ()
                ):
                    changed = (*items[:k], smaller, *items[k + 1 :])
                    yield step.but(**{name: changed if isinstance(given, tuple) else smaller})


# The others need the call to have an `x`.
OF_ANY_CALL = (_smaller_operands, _smaller_arguments)
SHRINKS = (
    _mended,
    _fewer_axes,
    _shorter_indices,
    _shorter_axes,
    _plainer_parts,
    _sparser_masks,
    _smaller_values,
    _plainer_numbers,
)

"""`repeat` and `tile`: each element several times, or the whole array."""

import itertools
import math
from typing import Any

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics.arrays import Array, Shape, Undetermined, allocatable, numbered, taken
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.positions import (
    integers,
    own_axis,
    require,
    signed,
)
from gatherdiff.operations.parameters import AXIS_OR_FLAT, Kind, Parameter, X
from gatherdiff.operations.record import Aliasing, Draft, Family, Operation


def repeat(x: Array, repeats: Any, axis: int | None) -> Array:
    grid = numbered(x.shape if axis is not None else (x.size,))
    axis, counts = own_axis(axis or 0, grid.ndim), signed(integers(repeats))
    if not x.size and (counts.ndim > 1 or (counts < 0).any()):
        raise Undetermined("frameworks differ on whether they check the counts for an empty array")
    require(counts.ndim < 2, "the counts must be one int or a vector", Flaw.RANK)
    size = grid.shape[axis]
    require(counts.size in (1, size) and (counts >= 0).all(), "the counts do not fit the axis")
    total = sum(counts.ravel().tolist()) * (size if counts.size == 1 else 1)
    allocatable([total if k == axis else n for k, n in enumerate(grid.shape)])
    return taken(grid.repeat(counts, axis), x)


def _draw_repeat(draw: Choices, x: Array) -> Draft | None:
    if x.size > operands.ROOM:
        return None
    axis = operands.axis(draw, x.ndim) if x.ndim and draw.chance(80) else None
    if draw.chance(45):
        return Draft("repeat", x=x, repeats=draw.weighted({2: 5, 3: 3, 1: 1, 0: 1}), axis=axis)
    size = x.size if axis is None else x.shape[axis]
    counts = operands.whole(draw, draw.weighted({(size,): 12, (1,): 1, (): 1}), 0, 3)
    return Draft("repeat", x=x, repeats=operands.index_array(draw, counts.data), axis=axis)


def tile(x: Array, reps: Shape) -> Array:
    if not x.size and min(reps, default=0) < 0:
        raise Undetermined("frameworks differ on a negative count for an empty array")
    require(min(reps, default=0) >= 0, "a count is negative")
    pairs = itertools.zip_longest(x.shape[::-1], reps[::-1], fillvalue=1)
    allocatable([max(size, 1) * count for size, count in pairs])
    return taken(np.tile(numbered(x.shape), reps), x)


def _draw_tile(draw: Choices, x: Array) -> Draft | None:
    length = max(x.ndim + draw.weighted({0: 7, 1: 2, -1: 1}), 1)
    reps = tuple(draw.weighted({1: 10, 2: 10, 3: 4, 4: 2, 0: 1}) for _ in range(length))
    return Draft("tile", x=x, reps=reps) if x.size * math.prod(reps) <= 2 * operands.ROOM else None


REPEAT = Operation(
    "repeat",
    (X, Parameter("repeats", Kind.INT | Kind.ARRAY), AXIS_OR_FLAT),
    summary="As in NumPy: each element several times in a row, by one count or a vector of them.",
    evaluate=repeat,
    family=Family.MOVE,
    draw=_draw_repeat,
    weight=4,
    sized_by="repeats",
)
TILE = Operation(
    "tile",
    (X, Parameter("reps", Kind.INTS)),
    summary="As in NumPy: the whole array several times along each axis.",
    evaluate=tile,
    family=Family.MOVE,
    draw=_draw_tile,
    weight=3,
    keeps_c_order=True,
    aliasing=Aliasing.SOMETIMES_VIEW,
)

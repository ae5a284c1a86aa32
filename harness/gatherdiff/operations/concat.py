"""`concat` and `stack`: arrays joined along an axis."""

import itertools

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics.arithmetic import cast, promoted
from gatherdiff.numerics.arrays import Array, Invalid, allocatable, move, numbered
from gatherdiff.numerics.positions import axis_of, require
from gatherdiff.operations.expand_dims import expand_dims
from gatherdiff.operations.parameters import AXIS, Kind, Parameter
from gatherdiff.operations.record import Draft, Family, Operation


def concat(arrays: tuple[Array, ...], axis: int, dtype: str | None = None) -> Array:
    if not arrays:
        raise Invalid("there is no array to join")
    dtype = dtype or promoted(*arrays)
    axis = axis_of(axis, arrays[0].ndim)
    rest = {(x.ndim, x.shape[:axis], x.shape[axis + 1 :]) for x in arrays}
    if len(rest) > 1:
        raise Invalid(f"the shapes {[x.shape for x in arrays]} differ off axis {axis}")
    _, before, after = rest.pop()
    allocatable((*before, sum(x.shape[axis] for x in arrays), *after))
    starts = itertools.accumulate([x.size for x in arrays], initial=0)
    grids = [numbered(x.shape) + start for x, start in zip(arrays, starts, strict=False)]
    return move(np.concatenate(grids, axis), *(cast(x, dtype) for x in arrays))


def _draw(draw: Choices, x: Array) -> Draft | None:
    if not x.ndim or x.size > operands.ROOM:
        return None
    axis, shape = operands.axis(draw, x.ndim), list(x.shape)
    shape[axis] = operands.related(draw, min(shape[axis], 3))
    other = x if draw.chance(25) else operands.array_value(draw, x, tuple(shape), None)
    return Draft("concat", arrays=(other, x) if draw.chance(40) else (x, other), axis=axis)


CONCAT = Operation(
    "concat",
    (Parameter("arrays", Kind.ARRAYS), AXIS),
    summary="A list of arrays, such as `[a, b]`, promoted and joined along `axis`.",
    evaluate=concat,
    draw=_draw,
    weight=6,
    keeps_operands=False,
)


def stack(arrays: tuple[Array, ...], axis: int, dtype: str | None = None) -> Array:
    require(len({x.shape for x in arrays}) == 1, "the arrays must have one shape")
    return concat(tuple(expand_dims(x, axis) for x in arrays), axis, dtype)


def _draw_stack(draw: Choices, x: Array) -> Draft | None:
    if x.size > operands.ROOM:
        return None
    arrays = [x] * draw.weighted({1: 4, 2: 1})
    for _ in range(draw.weighted({1: 6, 0: 1, 2: 2})):
        arrays.insert(draw.integer(0, len(arrays)), operands.alike(draw, x, x.shape))
    return Draft("stack", arrays=tuple(arrays), axis=operands.axis(draw, x.ndim + 1))


STACK = Operation(
    "stack",
    CONCAT.positional,
    summary="A list of arrays of one shape, promoted and joined along a new axis.",
    evaluate=stack,
    family=Family.MOVE,
    draw=_draw_stack,
    weight=2,
    keeps_operands=False,
)

"""Operations that pick whole slices along one axis: `take` and `put`."""

from typing import Any

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import positions
from gatherdiff.numerics.arrays import Array, Shape
from gatherdiff.numerics.positions import Addressing
from gatherdiff.numerics.reads import read
from gatherdiff.numerics.writes import write
from gatherdiff.operations.parameters import (
    AXIS_OR_FLAT,
    BATCH_DIMS,
    INCLUDE_SELF,
    INDEX,
    REDUCE,
    Kind,
    Parameter,
    V,
    X,
)
from gatherdiff.operations.record import Draft, Family, Operation

_INDEX = Parameter("index", INDEX.kinds | Kind.INT)


def _axis(draw: Choices, x: Array) -> int | None:
    # Many native functions work on rows only, or on the flattened array only.
    where = draw.weighted({"rows": 35, "any": 40, "flat": 25}) if x.ndim else "flat"
    return operands.axis(draw, x.ndim) if where == "any" else 0 if where == "rows" else None


def _index(draw: Choices, x: Array, axis: int | None, batch: Shape, mode: str | None) -> Any:
    limit = x.size if axis is None else x.shape[axis]
    shape = batch + operands.index_shape(draw, limit, {1: 76, 2: 15, 0: 7, 3: 2}, 12)
    data = operands.places(draw, shape, limit, None, loose=mode is not None)
    return (
        data.tolist()
        if data.size and draw.feature("Python list or bool", 3)
        else operands.index_array(draw, data)
    )


def take(
    x: Array, index: Any, axis: int | None, batch_dims: int, mode: str | None, fill_value: Any
) -> Array:
    return read(x, positions.by_take(x.shape, index, axis, batch_dims, mode), mode, fill_value)


def _draw_take(draw: Choices, x: Array) -> Draft:
    axis, batch_dims = _axis(draw, x), 0
    if x.ndim > 1 and not operands.is_huge(x.shape) and draw.feature("batch_dims", 12):
        batch_dims = draw.integer(1, x.ndim - 1)
        axis = draw.integer(batch_dims, x.ndim - 1) - x.ndim * draw.chance(20)
    mode = operands.mode(draw, 50 if axis is None else 12, writing=False)
    index = _index(draw, x, axis, x.shape[:batch_dims], mode)
    fill_value = operands.fill_value(draw, x, mode)
    return Draft(
        "take", x=x, index=index, axis=axis, batch_dims=batch_dims, mode=mode, fill_value=fill_value
    )


TAKE = Operation(
    "take",
    (X, _INDEX, AXIS_OR_FLAT, BATCH_DIMS),
    summary="As in NumPy, with the first `batch_dims` axes of `x` and `index` paired. They must "
    "be equal in size and come before `axis`.",
    evaluate=take,
    family=Family.READ,
    addressing=Addressing.TAKE,
    draw=_draw_take,
    weight=10,
)


def put(
    x: Array,
    index: Any,
    v: Any,
    axis: int | None,
    reduce: str | None,
    include_self: bool,
    mode: str | None,
) -> Array:
    return write(x, positions.by_take(x.shape, index, axis, 0, mode), v, reduce, include_self)


def _covering(draw: Choices, size: int) -> Array:
    """Each position at least once, and often in order, as the segments of a reduction are."""
    data = np.array([*draw.sample(size, size), *operands.places(draw, (2,), size, None, False)])
    data = data[: draw.integer(size, size + 2)] % size
    return operands.index_array(draw, np.sort(data) if draw.chance(50) else data)


def _draw_put(draw: Choices, x: Array) -> Draft:
    axis, mode = _axis(draw, x), operands.mode(draw, 2, writing=True)
    reduce = operands.reduction(draw, x, replace=33)
    index = _index(draw, x, axis, (), mode)
    if reduce and axis == 0 and 0 < x.shape[0] < 8 and draw.chance(45):
        index = _covering(draw, x.shape[0])
        draw.invite("include_self false")
    onto = positions.by_take(x.shape, index, axis, 0, mode).shape
    v = operands.value(draw, x, onto, reduce, scalars=6 if reduce else 25)
    include_self = reduce is None or not draw.feature("include_self false", 18)
    return Draft(
        "put", x=x, index=index, v=v, axis=axis, reduce=reduce, include_self=include_self, mode=mode
    )


PUT = Operation(
    "put",
    (X, _INDEX, V, AXIS_OR_FLAT, REDUCE, INCLUDE_SELF),
    summary="Writes where `take` reads.",
    evaluate=put,
    family=Family.WRITE,
    addressing=Addressing.TAKE,
    draw=_draw_put,
    weight=18,
)

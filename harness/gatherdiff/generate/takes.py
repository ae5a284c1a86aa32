"""Operations that pick whole slices along one axis: `take` and `put`."""

from typing import Any

from gatherdiff.generate import operands
from gatherdiff.generate.builder import step_of
from gatherdiff.generate.choices import Choices
from gatherdiff.oracle.arrays import Array, Shape
from gatherdiff.oracle.steps import Step


def _axis(draw: Choices, x: Array) -> int | None:
    # Many native functions work on rows only, or on the flattened array only.
    where = draw.weighted({"rows": 35, "any": 40, "flat": 25}) if x.ndim else "flat"
    return operands.axis(draw, x.ndim) if where == "any" else 0 if where == "rows" else None


def _index(draw: Choices, x: Array, axis: int | None, batch: Shape, mode: str | None) -> Any:
    limit = x.size if axis is None else x.shape[axis]
    rank = draw.weighted({1: 76, 2: 15, 0: 7, 3: 2})
    shape = (
        (operands.related(draw, min(limit, 6)),) if rank == 1 else operands.shape(draw, rank, 12)
    )
    shape = batch + operands.indexable(shape, limit)
    data = operands.places(draw, shape, limit, None, loose=mode is not None)
    return data.tolist() if data.size and draw.chance(3) else operands.index_array(draw, data)


def take(draw: Choices, x: Array) -> Step:
    axis = _axis(draw, x)
    mode = operands.mode(draw, 50 if axis is None else 12, writing=False)
    before = (axis or 0) % max(x.ndim, 1)
    batch_dims = draw.integer(1, before) if before and draw.chance(30) else 0
    index = _index(draw, x, axis, x.shape[:batch_dims], mode)
    step = step_of("take", x=x, index=index, axis=axis, batch_dims=batch_dims, mode=mode)
    return step.but(fill_value=operands.fill_value(draw, x, mode))


def put(draw: Choices, x: Array) -> Step:
    axis, mode = _axis(draw, x), operands.mode(draw, 2, writing=True)
    reduce = operands.reduction(draw, x, replace=33)
    step = step_of("put", x=x, index=_index(draw, x, axis, (), mode), axis=axis, mode=mode)
    v = operands.value(draw, x, step.positions().shape, reduce, scalars=6 if reduce else 25)
    return step.but(v=v, reduce=reduce, include_self=reduce is None or not draw.chance(18))

"""Operations that pick whole slices along one axis: `take` and `put`."""

from typing import Any

import numpy as np

from gatherdiff.generate import operands
from gatherdiff.generate.builder import step_of
from gatherdiff.generate.choices import Choices
from gatherdiff.generate.edges import Edge
from gatherdiff.oracle.arrays import Array, Shape
from gatherdiff.oracle.steps import Step


def _axis(draw: Choices, x: Array) -> int | None:
    # Many native functions work on rows only, or on the flattened array only.
    where = draw.weighted({"rows": 35, "any": 40, "flat": 25}) if x.ndim else "flat"
    return operands.axis(draw, x.ndim) if where == "any" else 0 if where == "rows" else None


def _index(draw: Choices, x: Array, axis: int | None, batch: Shape, mode: str | None) -> Any:
    limit = x.size if axis is None else x.shape[axis]
    shape = batch + operands.index_shape(draw, limit, {1: 76, 2: 15, 0: 7, 3: 2}, 12)
    data = operands.places(draw, shape, limit, None, loose=mode is not None)
    return (
        data.tolist() if data.size and draw.edge(Edge.LIST, 3) else operands.index_array(draw, data)
    )


def take(draw: Choices, x: Array) -> Step:
    axis, batch_dims = _axis(draw, x), 0
    if x.ndim > 1 and not operands.is_huge(x.shape) and draw.edge(Edge.BATCH, 12):
        batch_dims = draw.integer(1, x.ndim - 1)
        axis = draw.integer(batch_dims, x.ndim - 1) - x.ndim * draw.chance(20)
    mode = operands.mode(draw, 50 if axis is None else 12, writing=False)
    index = _index(draw, x, axis, x.shape[:batch_dims], mode)
    step = step_of("take", x=x, index=index, axis=axis, batch_dims=batch_dims, mode=mode)
    return step.but(fill_value=operands.fill_value(draw, x, mode))


def _covering(draw: Choices, size: int) -> Array:
    """Each position at least once, and often in order, as the segments of a reduction are."""
    data = np.array([*draw.sample(size, size), *operands.places(draw, (2,), size, None, False)])
    data = data[: draw.integer(size, size + 2)] % size
    return operands.index_array(draw, np.sort(data) if draw.chance(50) else data)


def put(draw: Choices, x: Array) -> Step:
    axis, mode = _axis(draw, x), operands.mode(draw, 2, writing=True)
    reduce = operands.reduction(draw, x, replace=33)
    step = step_of("put", x=x, index=_index(draw, x, axis, (), mode), axis=axis, mode=mode)
    if reduce and axis == 0 and 0 < x.shape[0] < 8 and draw.chance(45):
        step = step.but(index=_covering(draw, x.shape[0]))
        draw.invite(Edge.WITHOUT_SELF)
    v = operands.value(draw, x, step.positions().shape, reduce, scalars=6 if reduce else 25)
    include_self = reduce is None or not draw.edge(Edge.WITHOUT_SELF, 18)
    return step.but(v=v, reduce=reduce, include_self=include_self)


WEIGHTS = {take: 10, put: 18}

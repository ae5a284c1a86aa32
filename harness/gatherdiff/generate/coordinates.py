"""Operations whose index holds coordinates: `gather_nd` and `scatter_nd`."""

import numpy as np

from gatherdiff.generate import operands
from gatherdiff.generate.builder import step_of
from gatherdiff.generate.choices import Choices
from gatherdiff.generate.edges import Edge
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.steps import Step


def _index(draw: Choices, x: Array, batch_dims: int, mode: str | None) -> Array:
    room = x.ndim - batch_dims
    depth = draw.integer(1, room) if room and not draw.edge(Edge.EMPTY_INDEX, 4) else 0
    limits = x.shape[batch_dims : batch_dims + depth]
    outer = operands.index_shape(draw, min(limits, default=2), {1: 70, 2: 20, 0: 8, 3: 2}, 12)
    shape = x.shape[:batch_dims] + outer
    data = np.zeros((*shape, depth), np.int64)
    for k, limit in enumerate(limits):
        data[..., k] = operands.places(draw, shape, limit, None, loose=mode is not None)
    return operands.index_array(draw, data)


def gather_nd(draw: Choices, x: Array) -> Step:
    mode = operands.mode(draw, 1, writing=False)
    batched = x.ndim > 1 and not operands.is_huge(x.shape) and draw.edge(Edge.BATCH, 25)
    batch_dims = draw.integer(1, x.ndim - 1) if batched else 0
    index = _index(draw, x, batch_dims, mode)
    step = step_of("gather_nd", x=x, index=index, batch_dims=batch_dims, mode=mode)
    return step.but(fill_value=operands.fill_value(draw, x, mode))


def scatter_nd(draw: Choices, x: Array) -> Step:
    mode, reduce = operands.mode(draw, 1, writing=True), operands.reduction(draw, x, replace=22)
    step = step_of("scatter_nd", x=x, index=_index(draw, x, 0, mode), reduce=reduce, mode=mode)
    return step.but(v=operands.value(draw, x, step.positions().shape, reduce, scalars=3))


WEIGHTS = {gather_nd: 2, scatter_nd: 8}

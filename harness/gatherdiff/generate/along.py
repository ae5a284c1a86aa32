"""Operations whose index has the array's rank: `gather`, `scatter` and `*_along_axis`."""

from gatherdiff.generate import operands
from gatherdiff.generate.builder import step_of
from gatherdiff.generate.choices import Choices
from gatherdiff.generate.edges import Edge
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.steps import Step


def _addressing(op: str, draw: Choices, x: Array, mode: str | None) -> Step:
    huge = operands.is_huge(x.shape)
    axis = x.shape.index(max(x.shape)) if huge else operands.axis(draw, x.ndim)
    along, limit = axis % x.ndim, x.shape[axis]
    shape = list(x.shape)
    for k, size in enumerate(x.shape):
        if k == along:
            shape[k] = operands.index_count(draw, size) if size else 0
        elif op in ("gather", "scatter"):
            shape[k] = operands.related(draw, size, larger=False)
        elif draw.chance(25):
            shape[k] = operands.size(draw) if size == 1 else 1
    data = operands.places(draw, tuple(shape), limit, along, loose=mode is not None)
    return step_of(op, x=x, axis=axis, index=operands.index_array(draw, data), mode=mode)


def _read(op: str, draw: Choices, x: Array, modes: int) -> Step:
    mode = operands.mode(draw, modes, writing=False)
    return _addressing(op, draw, x, mode).but(fill_value=operands.fill_value(draw, x, mode))


def _write(op: str, draw: Choices, x: Array) -> Step:
    step = _addressing(op, draw, x, operands.mode(draw, 1, writing=True))
    reduce = operands.reduction(draw, x, replace=35)
    return step.but(
        reduce=reduce, include_self=reduce is None or not draw.edge(Edge.WITHOUT_SELF, 22)
    )


def gather(draw: Choices, x: Array) -> Step:
    return _read("gather", draw, x, modes=1)


def take_along_axis(draw: Choices, x: Array) -> Step:
    return _read("take_along_axis", draw, x, modes=18)


def scatter(draw: Choices, x: Array) -> Step:
    step = _write("scatter", draw, x)
    if draw.edge(Edge.SCALAR_VALUE, 12):
        return step.but(src=operands.scalar(draw, x, step.reduce))
    shape = step.index.shape
    if draw.edge(Edge.BROADCAST_VALUE, 20):
        shape = tuple(operands.related(draw, size, smaller=False) for size in shape)
    return step.but(src=operands.array_value(draw, x, shape, step.reduce))


def put_along_axis(draw: Choices, x: Array) -> Step:
    step = _write("put_along_axis", draw, x)
    return step.but(v=operands.value(draw, x, step.positions().shape, step.reduce, scalars=12))


WEIGHTS = {gather: 6, take_along_axis: 3, scatter: 9, put_along_axis: 3}

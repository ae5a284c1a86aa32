"""Operations that take a mask: `masked_select`, `masked_fill` and `masked_scatter`."""

from gatherdiff.generate import operands
from gatherdiff.generate.builder import step_of
from gatherdiff.generate.choices import Choices
from gatherdiff.generate.edges import Edge
from gatherdiff.oracle.arrays import Array, Shape
from gatherdiff.oracle.steps import Step


def _within(draw: Choices, x: Array) -> Shape:
    return operands.broadcastable(draw, x.shape) if draw.chance(35) else x.shape


def masked_select(draw: Choices, x: Array) -> Step:
    shape = _within(draw, x)
    if x.size <= 100 and draw.chance(15):
        grown = tuple(operands.size(draw) if size == 1 else size for size in x.shape)
        shape = operands.shape(draw, draw.integer(0, 1)) + grown
    return step_of("masked_select", x=x, mask=Array(operands.flags(draw, shape)))


def masked_fill(draw: Choices, x: Array) -> Step:
    mask = Array(operands.flags(draw, _within(draw, x)))
    v = (
        operands.array_value(draw, x, (), None)
        if not draw.edge(Edge.SCALAR_VALUE, 65)
        else operands.scalar(draw, x, None)
    )
    return step_of("masked_fill", x=x, mask=mask, v=v)


def masked_scatter(draw: Choices, x: Array) -> Step:
    step = step_of("masked_scatter", x=x, mask=Array(operands.flags(draw, _within(draw, x))))
    count = operands.related(draw, step.positions().size, smaller=False)
    shape = draw.weighted({(count,): 6, (2, (count + 1) // 2): 2}) if draw.chance(85) else x.shape
    return step.but(src=operands.array_value(draw, x, shape, None))


WEIGHTS = {masked_select: 2, masked_fill: 2, masked_scatter: 2}

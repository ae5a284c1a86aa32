"""Operations that take a mask: `masked_select`, `masked_fill` and `masked_scatter`."""

from typing import Any

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import positions
from gatherdiff.numerics.arithmetic import cast, shape_of, where
from gatherdiff.numerics.arrays import Array, Invalid, Shape, broadcast_shape, taken
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.positions import Addressing
from gatherdiff.numerics.reads import read
from gatherdiff.numerics.writes import write
from gatherdiff.operations.parameters import MASK, SCALAR, SRC, Kind, Parameter, X
from gatherdiff.operations.record import Draft, Family, Operation


def _within(draw: Choices, x: Array) -> Shape:
    return operands.broadcastable(draw, x.shape) if draw.chance(35) else x.shape


def masked_select(x: Array, mask: Any) -> Array:
    return read(x, positions.by_mask(x.shape, mask))


def _draw_masked_select(draw: Choices, x: Array) -> Draft:
    shape = _within(draw, x)
    if x.size <= 100 and draw.chance(15):
        grown = tuple(operands.size(draw) if size == 1 else size for size in x.shape)
        shape = operands.shape(draw, draw.integer(0, 1)) + grown
    return Draft("masked_select", x=x, mask=Array(operands.flags(draw, shape)))


MASKED_SELECT = Operation(
    "masked_select",
    (X, MASK),
    summary="A flat array of the selected elements, after both are broadcast.",
    evaluate=masked_select,
    family=Family.READ,
    addressing=Addressing.MASK,
    draw=_draw_masked_select,
    weight=2,
    sized_by="mask",
)


def _fits(mask: Any, x: Array) -> None:
    if broadcast_shape(shape_of(mask), x.shape) != x.shape:
        raise Invalid(
            f"a mask of shape {shape_of(mask)} does not broadcast to {x.shape}", Flaw.MASK_SHAPE
        )


def masked_fill(x: Array, mask: Any, v: Any) -> Array:
    _fits(mask, x)
    if shape_of(v):
        raise Invalid("the value must be a scalar or have no axes", Flaw.VALUE_NOT_SCALAR)
    return where(mask, v, x)


def _draw_masked_fill(draw: Choices, x: Array) -> Draft:
    mask = Array(operands.flags(draw, _within(draw, x)))
    v = (
        operands.array_value(draw, x, (), None)
        if not draw.feature("Python value", 65)
        else operands.scalar(draw, x, None)
    )
    return Draft("masked_fill", x=x, mask=mask, v=v)


MASKED_FILL = Operation(
    "masked_fill",
    (X, MASK, Parameter("v", Kind.ARRAY | SCALAR)),
    summary="`np.where(mask, v, x)`, promotion included. `mask` broadcasts to `x`, and `v` has no"
    " axes.",
    evaluate=masked_fill,
    family=Family.WRITE,
    addressing=Addressing.MASK,
    draw=_draw_masked_fill,
    weight=2,
)


def masked_scatter(x: Array, mask: Any, src: Any) -> Array:
    _fits(mask, x)
    found, value = positions.by_mask(x.shape, mask), cast(src, x.dtype)
    if value.size < found.size:
        raise Invalid(
            f"the mask selects {found.size} elements and src has {value.size}", Flaw.SOURCE_SIZE
        )
    return write(x, found, taken(np.arange(found.size), value), None)


def _draw_masked_scatter(draw: Choices, x: Array) -> Draft:
    mask = Array(operands.flags(draw, _within(draw, x)))
    count = operands.related(draw, positions.by_mask(x.shape, mask).size, smaller=False)
    shape = draw.weighted({(count,): 6, (2, (count + 1) // 2): 2}) if draw.chance(85) else x.shape
    return Draft("masked_scatter", x=x, mask=mask, src=operands.array_value(draw, x, shape, None))


MASKED_SCATTER = Operation(
    "masked_scatter",
    (X, MASK, SRC),
    summary="Fills the selected elements from the start of `src`, both in C order. `mask` "
    "broadcasts to `x`.",
    evaluate=masked_scatter,
    family=Family.WRITE,
    addressing=Addressing.MASK,
    draw=_draw_masked_scatter,
    weight=2,
)

"""A diagonal, a write to it, and the triangle on either side of it."""

from functools import partial

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics.arrays import (
    Array,
    Data,
    filled,
    numbered,
    taken,
)
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.positions import (
    axes_of,
    require,
)
from gatherdiff.numerics.writes import write
from gatherdiff.operations.parameters import (
    UPDATE,
    Kind,
    Parameter,
    X,
)
from gatherdiff.operations.record import Aliasing, Draft, Family, Operation

_OFFSET = Parameter("offset", Kind.INT, 0)
_PLACE = (_OFFSET, Parameter("axis1", Kind.INT, 0), Parameter("axis2", Kind.INT, 1))


def _diagonal(x: Array, offset: int, axis1: int, axis2: int) -> Data:
    offset = max(min(offset, 2**30), -(2**30))
    return numbered(x.shape).diagonal(offset, *axes_of((axis1, axis2), x.ndim))


def diagonal_scatter(x: Array, update: Array, offset: int, axis1: int, axis2: int) -> Array:
    found = _diagonal(x, offset, axis1, axis2)
    require(update.shape == found.shape, f"the diagonal has the shape {found.shape}")
    return write(x, found, update, None)


def _draw_diagonal(op: str, draw: Choices, x: Array) -> Draft | None:
    if x.ndim < 2:
        return None
    axis1, axis2 = (axis - x.ndim * draw.chance(20) for axis in draw.sample(x.ndim, 2))
    offset = draw.integer(-x.shape[axis1] - 1, x.shape[axis2] + 1) if draw.chance(60) else 0
    shape = _diagonal(x, offset, axis1, axis2).shape
    update = {} if op == "diagonal" else {"update": operands.alike(draw, x, shape)}
    return Draft(op, x=x, offset=offset, axis1=axis1, axis2=axis2, **update)


def _triangle(op: str, x: Array, offset: int) -> Array:
    require(x.ndim > 1, "a triangle needs two axes", Flaw.RANK)
    offset = max(min(offset, x.shape[-1]), -x.shape[-2])
    return filled(getattr(np, op)(numbered(x.shape) + 1, offset) - 1, x)


def _draw_triangle(op: str, draw: Choices, x: Array) -> Draft | None:
    if x.ndim < 2:
        return None
    return Draft(op, x=x, offset=draw.integer(-x.shape[-2] - 1, x.shape[-1] + 1) * draw.chance(70))


def _cut_from_more(op: str, draw: Choices, mask: Array) -> Draft | None:
    if mask.dtype != "bool" or mask.ndim < 2:
        return None
    offsets = range(-mask.shape[-2], mask.shape[-1] + 1)
    for offset in offsets if op == "tril" else reversed(offsets):
        if (getattr(np, op)(mask.data, offset) == mask.data).all():
            beyond = ~getattr(np, op)(np.ones(mask.shape, bool), offset)
            return Draft(op, x=Array(mask.data | beyond), offset=offset)
    return None


RECORDS = (
    *(
        Operation(
            op,
            (X, _OFFSET),
            summary="With zeros above a diagonal of the last two axes, or below it.",
            evaluate=partial(_triangle, op),
            family=Family.MAKER,
            draw=partial(_draw_triangle, op),
            compute=partial(_cut_from_more, op),
            weight=1,
        )
        for op in ("tril", "triu")
    ),
    Operation(
        "diagonal",
        (X, *_PLACE),
        summary="As in NumPy: the two axes go, and the diagonal comes last.",
        evaluate=lambda x, offset, axis1, axis2: taken(_diagonal(x, offset, axis1, axis2), x),
        family=Family.MOVE,
        draw=partial(_draw_diagonal, "diagonal"),
        weight=3,
        aliasing=Aliasing.USUALLY_VIEW,
    ),
    Operation(
        "diagonal_scatter",
        (X, UPDATE, *_PLACE),
        summary="Writes where `diagonal` reads. `update` has the shape of that read.",
        evaluate=diagonal_scatter,
        family=Family.MOVE,
        draw=partial(_draw_diagonal, "diagonal_scatter"),
        weight=2,
    ),
)

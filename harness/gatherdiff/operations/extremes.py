"""The largest and the smallest: `argmax`, `argmin`, `maximum`, `minimum` and `clip`."""

from functools import partial
from typing import Any

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import aligned, promoted
from gatherdiff.numerics.arrays import (
    Array,
    Undetermined,
    move,
    numbered,
    taken,
)
from gatherdiff.numerics.ordering import comparable
from gatherdiff.numerics.positions import (
    own_axis,
    require,
)
from gatherdiff.numerics.reductions import fold
from gatherdiff.operations.parameters import (
    AXIS_OR_FLAT,
    A,
    B,
    Kind,
    Parameter,
    X,
)
from gatherdiff.operations.record import Draft, Family, Operation


def _position(op: str, x: Array, axis: int | None) -> Array:
    size = x.size if axis is None else x.shape[own_axis(axis, x.ndim)]
    require(size, "an empty axis has no extreme")
    return Array(getattr(np, op)(comparable(x), axis))


def _draw_position(op: str, draw: Choices, x: Array) -> Draft | None:
    if not (x.size and operands.has_order(x)):
        return None
    return Draft(op, x=x, axis=operands.axis(draw, x.ndim) if x.ndim and draw.chance(80) else None)


def _peaks(op: str, draw: Choices, index: Array) -> Draft | None:
    if not operands.is_small_index(index):
        return None
    places = np.arange(int(index.data.max()) + draw.integer(1, 2))
    distance = abs(places - index.data[..., None]).astype("float32")
    return Draft(op, x=Array(distance if op == "argmin" else 9 - distance), axis=-1)


def extreme(reduce: str, a: Any, b: Any, dtype: str | None = None) -> Array:
    a, b = aligned(a, b, dtype or promoted(a, b))
    if a.dtype in dtypes.COMPLEX:
        raise Undetermined("complex numbers have no order")
    both, slots = move(np.arange(2 * a.size), a, b), np.tile(np.arange(a.size), 2)
    return taken(numbered(a.shape), fold(both, slots, a.size, reduce))


def _draw_extreme(op: str, draw: Choices, x: Array) -> Draft | None:
    if x.dtype in dtypes.COMPLEX or x.size > operands.ROOM:
        return None
    shape = operands.broadcastable(draw, x.shape)
    other = operands.whole(draw, shape, 0, min(x.size, 60), x.dtype)
    return Draft(op, a=x, b=other) if draw.chance(70) else Draft(op, a=other, b=x)


def _bounded(op: str, draw: Choices, index: Array) -> Draft | None:
    """The index reaches its bound wherever it was beyond it."""
    if index.dtype not in ("int32", "int64") or not index.size:
        return None
    data = index.data
    low, high = data.min(), data.max()
    below = (data == low) * draw.integer(1, 9) * (op != "minimum")
    above = (data == high) * draw.integer(1, 9) * (op != "maximum") * (below == 0)
    wider = Array(np.asarray(data - below + above, data.dtype))
    if op == "clip":
        return Draft("clip", x=wider, low=int(low), high=int(high))
    return Draft(op, a=wider, b=Array(np.array(high if op == "minimum" else low)))


def clip(x: Array, low: int | None, high: int | None) -> Array:
    if (
        x.dtype == "bool"
        or low is high is None
        or (low is not None and high is not None and low > high)
    ):
        raise Undetermined("frameworks differ on bools, and on bounds that are crossed or absent")
    if x.dtype in dtypes.INTEGER:
        limits = np.iinfo(x.dtype)
        if not all(each is None or limits.min <= each <= limits.max for each in (low, high)):
            raise Undetermined("frameworks differ on a bound that the dtype cannot hold")
    x = x if low is None else extreme("max", x, low)
    return x if high is None else extreme("min", x, high)


def _draw_clip(draw: Choices, x: Array) -> Draft | None:
    if x.dtype in ("bool", *dtypes.COMPLEX):
        return None
    low = draw.integer(0, min(x.size // 2, 40))
    high = low + draw.integer(0, min(x.size, 40))
    bounds = draw.weighted({(low, high): 3, (low, None): 1, (None, high): 1})
    return Draft("clip", x=x, low=bounds[0], high=bounds[1])


_record = partial(Operation, family=Family.MAKER, source=operands.scrambled, keeps_result=True)
RECORDS = (
    *(
        _record(
            op,
            (X, AXIS_OR_FLAT),
            summary="The position of the first NaN, or else of the first extreme element.",
            evaluate=partial(_position, op),
            draw=partial(_draw_position, op),
            compute=partial(_peaks, op),
            weight=2,
        )
        for op in ("argmax", "argmin")
    ),
    *(
        _record(
            op,
            (A, B),
            summary="As in NumPy, element by element. A NaN wins.",
            evaluate=partial(extreme, op[:3]),
            draw=partial(_draw_extreme, op),
            compute=partial(_bounded, op),
            weight=1,
        )
        for op in ("maximum", "minimum")
    ),
    _record(
        "clip",
        (X, *(Parameter(name, Kind.INT | Kind.NONE) for name in ("low", "high"))),
        summary="Moved into a range. Either bound may be `None`.",
        evaluate=clip,
        draw=_draw_clip,
        compute=partial(_bounded, "clip"),
        weight=2,
    ),
)

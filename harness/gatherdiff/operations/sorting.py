"""`sort`, `topk`, and the positions of their results."""

from functools import partial

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics.arrays import (
    Array,
)
from gatherdiff.numerics.ordering import Order
from gatherdiff.numerics.positions import (
    own_axis,
    require,
)
from gatherdiff.operations.parameters import (
    Kind,
    Parameter,
    X,
)
from gatherdiff.operations.record import Draft, Family, Operation

_LAST_AXIS = Parameter("axis", Kind.INT, -1)
_DESCENDING = Parameter("descending", Kind.BOOL, False, named=True)
_TOP = (X, Parameter("k", Kind.INT), _LAST_AXIS, Parameter("largest", Kind.BOOL, True, named=True))


def _top(x: Array, k: int, axis: int, largest: bool) -> Order:
    require(0 <= k <= x.shape[own_axis(axis, x.ndim)], f"the axis has no {k} elements")
    return Order.of(x, axis, largest, k)


def _draw_sort(op: str, draw: Choices, x: Array) -> Draft | None:
    if not (x.ndim and operands.has_order(x)):
        return None
    stable = {"stable": draw.chance(50)} if op == "argsort" else {}
    return Draft(op, x=x, axis=operands.axis(draw, x.ndim), descending=draw.chance(40), **stable)


def _draw_top(op: str, draw: Choices, x: Array) -> Draft | None:
    if not (x.ndim and operands.has_order(x)):
        return None
    size = x.shape[axis := operands.axis(draw, x.ndim)]
    k = min(draw.weighted({draw.integer(1, size + 1): 8, 1: 2, size: 2, 0: 1}), size)
    return Draft(op, x=x, k=k, axis=axis, largest=draw.chance(70))


def _ranking(draw: Choices, index: Array) -> Draft | None:
    """For an index with distinct positions in each row, scores that pick those."""
    data = index.data
    if not (index.ndim and operands.is_small_index(index)) or (np.diff(np.sort(data)) == 0).any():
        return None
    count, size = data.shape[-1], int(data.max()) + 1
    scores = np.broadcast_to(-np.arange(size, dtype="float32"), (*data.shape[:-1], size)).copy()
    np.put_along_axis(scores, data, np.arange(count, 0, -1), -1)
    if count < size or draw.chance(30):
        return Draft("argtopk", x=Array(scores), k=count)
    descending = draw.chance(50)
    x = Array(scores if descending else -scores)
    return Draft("argsort", x=x, descending=descending, stable=draw.chance(50))


_record = partial(Operation, family=Family.MAKER, source=operands.scrambled, keeps_result=True)
RECORDS = (
    _record(
        "sort",
        (X, _LAST_AXIS, _DESCENDING),
        summary="In order along an axis. NaN is larger than any number.",
        evaluate=lambda x, axis, descending: Order.of(x, axis, descending).values(),
        draw=partial(_draw_sort, "sort"),
        weight=4,
    ),
    _record(
        "argsort",
        (X, _LAST_AXIS, _DESCENDING, Parameter("stable", Kind.BOOL, False, named=True)),
        summary="The positions of `sort`'s result. Equal elements keep their order if `stable`.",
        evaluate=lambda x, axis, descending, stable: Order.of(x, axis, descending).indices(stable),
        draw=partial(_draw_sort, "argsort"),
        weight=4,
    ),
    _record(
        "topk",
        _TOP,
        summary="The `k` largest or smallest elements along an axis, the most extreme first.",
        evaluate=lambda x, k, axis, largest: _top(x, k, axis, largest).values(),
        draw=partial(_draw_top, "topk"),
        weight=4,
    ),
    _record(
        "argtopk",
        _TOP,
        summary="The positions of `topk`'s result.",
        evaluate=lambda x, k, axis, largest: _top(x, k, axis, largest).indices(stable=False),
        draw=partial(_draw_top, "argtopk"),
        compute=_ranking,
        weight=3,
    ),
)

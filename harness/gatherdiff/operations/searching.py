"""Finding elements by their value: `nonzero`, `searchsorted` and `unique`."""

import math
from functools import partial

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics.arrays import (
    Array,
    Data,
    Undetermined,
    allocatable,
    definite,
    reweighted,
    taken,
)
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.ordering import comparable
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


def _without_nan(x: Array) -> Data:
    data = comparable(x)
    if (data != data).any():
        raise Undetermined("frameworks differ on whether NaN equals itself")
    return data


def _searchable(x: Array) -> bool:
    return operands.has_order(x) and not np.isnan(x.wide()).any()


def nonzero(x: Array) -> Array:
    own_axis(0, x.ndim)
    allocatable([int(np.count_nonzero(definite(x))), x.ndim])
    return Array(np.argwhere(x.data != 0))


def _sparse(draw: Choices) -> Array:
    x = operands.scrambled(draw)
    kept = operands.flags(draw, x.shape) if x.size < 2000 else True
    return Array(
        kept & (x.data == x.data)
        if draw.chance(50)
        else np.where(kept, x.data, x.data.dtype.type(0))
    )


def _selected(draw: Choices, index: Array) -> Draft | None:
    """For positions, or rows of coordinates, that ascend: the mask that holds them."""
    if not (0 < index.ndim < 3 and operands.is_small_index(index)) or index.shape[1:] > (3,):
        return None
    rows = index.data.reshape(index.shape[0], -1)
    mask = np.zeros(rows.max(0) + draw.integer(1, 2), bool)
    mask[tuple(rows.T)] = True
    if mask.size > operands.ROOM or not np.array_equal(np.argwhere(mask), rows):
        return None
    found = Draft("nonzero", x=Array(mask))
    return found if index.ndim == 2 else Draft("getitem", x=found, key=(slice(None), 0))


def searchsorted(x: Array, queries: Array, right: bool) -> Array:
    require(x.ndim == 1, "the sorted array must have one axis", Flaw.RANK)
    data, sought = _without_nan(x), _without_nan(queries)
    if x.dtype != queries.dtype or (data[1:] < data[:-1]).any():
        raise Undetermined("the array is not sorted, or the queries have another dtype")
    return Array(np.searchsorted(data, sought, "right" if right else "left"))


def _ascending(draw: Choices) -> Array:
    x = operands.scrambled(draw)
    return Array(x.data.ravel()[np.argsort(x.wide().real)[:130]])


def _draw_searchsorted(draw: Choices, x: Array) -> Draft | None:
    if x.ndim != 1 or not _searchable(x) or (x.wide()[1:] < x.wide()[:-1]).any():
        return None
    shape = operands.labels(draw).shape
    queries = operands.whole(draw, shape, -3, min(x.size + 1, 100), x.dtype)
    return Draft("searchsorted", x=x, queries=queries, right=draw.chance(50))


def _buckets(draw: Choices, index: Array) -> Draft | None:
    if not operands.is_small_index(index):
        return None
    edges, right = 2 * np.arange(index.data.max() + draw.integer(0, 1)), draw.chance(50)
    queries = Array(np.asarray(2 * index.data - 1 + draw.chance(50) * (-1 if right else 1)))
    return Draft("searchsorted", x=Array(edges), queries=queries, right=right)


def _unique(part: int, x: Array) -> Array:
    _, first, inverse, counts = np.unique(_without_nan(x), True, True, True)
    if part:
        return Array(inverse.reshape(x.shape) if part == 1 else counts)
    return taken(first, reweighted(x, np.where(counts[inverse.ravel()] > 1, math.inf, 0.0)))


def _draw_unique(op: str, draw: Choices, x: Array) -> Draft | None:
    return Draft(op, x=x) if _searchable(x) else None


def _grouped(draw: Choices, index: Array) -> Draft | None:
    if not operands.is_small_index(index) or not np.bincount(index.data.ravel()).all():
        return None
    return Draft("unique_inverse", x=Array(np.asarray(3 * index.data - 2)))


_record = partial(Operation, family=Family.MAKER, keeps_result=True)
_UNIQUE = {
    "unique": "The distinct elements, in ascending order.",
    "unique_inverse": "For each element, its position in `unique(x)`.",
    "unique_counts": "How often each element of `unique(x)` occurs.",
}
RECORDS = (
    _record(
        "nonzero",
        (X,),
        summary="A row of coordinates for each element that is not zero, in C order.",
        evaluate=nonzero,
        draw=lambda draw, x: (
            Draft("nonzero", x=x) if x.ndim and x.choices is x.slack is None else None
        ),
        source=_sparse,
        compute=_selected,
        weight=3,
        sized_by="x",
    ),
    _record(
        "searchsorted",
        (X, Parameter("queries", Kind.ARRAY), Parameter("right", Kind.BOOL, False, named=True)),
        summary="Where each query would go in a sorted vector of its dtype: before equal elements, "
        "or to their `right`.",
        evaluate=searchsorted,
        draw=_draw_searchsorted,
        source=_ascending,
        compute=_buckets,
        weight=3,
    ),
    *(
        _record(
            op,
            (X,),
            summary=summary,
            evaluate=partial(_unique, part),
            draw=partial(_draw_unique, op),
            source=operands.scrambled,
            compute=_grouped if op == "unique_inverse" else None,
            weight=1,
            sized_by="" if op == "unique_inverse" else "x",
        )
        for part, (op, summary) in enumerate(_UNIQUE.items())
    ),
)

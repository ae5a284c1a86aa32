"""Rows that are looked up, pooled, or both: `embedding`, `segment_reduce` and `embedding_bag`."""

import math
from functools import partial

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import positions
from gatherdiff.numerics.arrays import (
    Array,
    Data,
    Undetermined,
    allocatable,
    filled,
    floating,
    move,
    numbered,
    taken,
)
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.positions import (
    counted_from_zero,
    integers,
    require,
    signed,
)
from gatherdiff.numerics.reductions import fold
from gatherdiff.operations.parameters import (
    REDUCTIONS,
    Kind,
    Parameter,
    X,
)
from gatherdiff.operations.record import Draft, Family, Operation

_IDS = Parameter("ids", Kind.ARRAY)
_PADDING = Parameter("padding_idx", Kind.INT | Kind.NONE, None, named=True)


def _padding_row(x: Array, padding_idx: int | None) -> int | None:
    require(x.ndim == 2, "a table has two axes", Flaw.RANK)
    floating(x)
    if padding_idx is None:
        return None
    require(-x.shape[0] <= padding_idx < x.shape[0], "the padding is no row of the table")
    return padding_idx % x.shape[0]


def embedding(x: Array, ids: Array, padding_idx: int | None) -> Array:
    padding, rows = _padding_row(x, padding_idx), counted_from_zero(ids, x.shape[0])
    found = positions.by_take(x.shape, ids, 0)
    frozen = Array(x.data, choices=x.choices, slack=x.slack)
    return move(found + x.size * np.asarray(rows == padding)[..., None], x, frozen)


def _pooled(rows: Array, owners: Data, count: int, pool: str) -> Array:
    """Zeros for a group that has no row."""
    used, slots = np.unique(owners, return_inverse=True)
    width = math.prod(rows.shape[1:])
    folded = fold(
        rows, (slots[:, None] * width + np.arange(width)).ravel(), used.size * width, pool
    )
    found = np.full(allocatable([count, width]), -1)
    found[used] = numbered((used.size, width))
    return filled(found.reshape(count, *rows.shape[1:]), folded)


def segment_reduce(x: Array, lengths: Array, pool: str) -> Array:
    counts = signed(integers(lengths))
    floating(x)
    require(
        x.ndim and counts.ndim == 1,
        "the lengths are a vector, and the rows need an axis",
        Flaw.RANK,
    )
    require((counts >= 0).all() and sum(counts.tolist()) == x.shape[0], "the lengths do not add up")
    if pool != "add" and not counts.all():
        raise Undetermined("only a sum has a value for an empty segment")
    return _pooled(x, np.arange(counts.size).repeat(counts), counts.size, pool)


def embedding_bag(
    x: Array, ids: Array, offsets: Array, pool: str, padding_idx: int | None
) -> Array:
    padding, rows = _padding_row(x, padding_idx), counted_from_zero(ids, x.shape[0])
    starts = signed(integers(offsets))
    require(rows.ndim == starts.ndim == 1, "the ids and the offsets are vectors", Flaw.RANK)
    lengths = np.diff(starts, append=rows.size)
    if not starts.size or (lengths[:-1] < 0).any():
        raise Undetermined("the offsets are empty, or do not ascend")
    require(not starts[0] and lengths[-1] >= 0, "the offsets must lie from 0 to the number of ids")
    kept = rows != padding
    found = taken(positions.by_take(x.shape, Array(rows[kept]), 0), x)
    return _pooled(found, np.arange(starts.size).repeat(lengths)[kept], starts.size, pool)


def _draw_lookup(op: str, draw: Choices, x: Array) -> Draft | None:
    if x.ndim != 2 or not x.floating or not x.shape[0] or operands.is_huge(x.shape):
        return None
    rows, bags = x.shape[0], op == "embedding_bag"
    shape = (operands.index_count(draw, rows + 2),) if bags else operands.labels(draw).shape
    kind = draw.weighted({"int64": 3, "int32": 1})
    given = {"x": x, "ids": operands.whole(draw, shape, 0, rows - 1, kind)}
    padding = draw.integer(-rows, rows - 1) if draw.chance(40 if bags else 85) else None
    if not bags:
        return Draft(op, padding_idx=padding, **given)
    starts = sorted(draw.integer(0, shape[0]) for _ in range(draw.integer(0, 3)))
    offsets, pool = Array(np.array([0, *starts], kind)), draw.pick(("add", "mean", "max"))
    return Draft(op, offsets=offsets, pool=pool, padding_idx=padding, **given)


def _draw_segments(draw: Choices, x: Array) -> Draft | None:
    if not (x.floating and x.ndim and x.shape[0]) or operands.is_huge(x.shape):
        return None
    pool = draw.pick(REDUCTIONS)
    cuts = sorted(draw.integer(0, x.shape[0]) for _ in range(draw.integer(0, 3)))
    lengths = np.diff([0, *cuts, x.shape[0]]).astype(draw.pick(("int64", "int32")))
    lengths = lengths if pool == "add" else lengths[lengths > 0]
    return Draft("segment_reduce", x=x, lengths=Array(lengths), pool=pool)


def _pool(*choices: str) -> Parameter:
    return Parameter("pool", Kind.STRING, "add", choices, named=True)


_record = partial(Operation, family=Family.MOVE, source=operands.scrambled, keeps_result=True)
RECORDS = (
    _record(
        "embedding",
        (X, _IDS, _PADDING),
        summary="Rows of a table. The row `padding_idx` is read, but has no derivative.",
        evaluate=embedding,
        draw=partial(_draw_lookup, "embedding"),
        weight=3,
    ),
    _record(
        "embedding_bag",
        (X, _IDS, Parameter("offsets", Kind.ARRAY), _pool("add", "mean", "max"), _PADDING),
        summary="The rows from each offset to the next, pooled by `add`, `mean` or `max`. The row "
        "`padding_idx` is left out, and an empty bag gives zeros.",
        evaluate=embedding_bag,
        draw=partial(_draw_lookup, "embedding_bag"),
        weight=4,
    ),
    _record(
        "segment_reduce",
        (X, Parameter("lengths", Kind.ARRAY), _pool(*REDUCTIONS)),
        summary="Runs of rows with the given lengths, each pooled by a reduction. With ids in "
        "place of lengths, it is a `put`.",
        evaluate=segment_reduce,
        draw=_draw_segments,
        weight=3,
    ),
)

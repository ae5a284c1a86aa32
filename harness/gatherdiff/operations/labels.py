"""Operations on class labels: `one_hot`, `nll_loss` and `bincount`."""

from functools import partial

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import dtypes, positions
from gatherdiff.numerics.arithmetic import arithmetic
from gatherdiff.numerics.arrays import (
    Array,
    Undetermined,
    allocatable,
    filled,
    floating,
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
    Kind,
    Parameter,
    X,
)
from gatherdiff.operations.record import Draft, Family, Operation


def _are_labels(x: Array) -> bool:
    certain = x.dtype in dtypes.INTEGER and x.choices is None and x.size <= 60
    return certain and bool(((x.data >= 0) & (x.data < 10)).all())


def one_hot(x: Array, classes: int) -> Array:
    if classes < 1 or x.dtype not in dtypes.INTEGER:
        raise Undetermined("frameworks differ on no classes, and on labels that are no integers")
    allocatable([*x.shape, classes])
    return Array((counted_from_zero(x, classes)[..., None] == np.arange(classes)).astype(np.int64))


def _draw_one_hot(draw: Choices, x: Array) -> Draft | None:
    if not _are_labels(x):
        return None
    return Draft("one_hot", x=x, classes=int(x.data.max(initial=0)) + draw.integer(1, 3))


def nll_loss(x: Array, labels: Array, ignore: int) -> Array:
    floating(x)
    require(x.ndim > 1, "the scores need an axis of samples and one of classes", Flaw.RANK)
    if not x.shape[1]:
        raise Undetermined("frameworks differ on scores for no class at all")
    require(labels.shape == (x.shape[0], *x.shape[2:]), "each sample needs its label")
    data = signed(integers(labels))
    ignored = data == ignore
    counted_from_zero(Array(data[~ignored]), x.shape[1])
    found = positions.along_axis(
        x.shape, Array(np.where(ignored, x.shape[1], data)[:, None]), 1, "fill"
    )
    result: Array = arithmetic("subtract", 0, filled(found[:, 0], x))
    return result


def _draw_nll_loss(draw: Choices, x: Array) -> Draft | None:
    if not x.floating or x.ndim < 2 or not x.shape[1] or x.size > 2 * operands.ROOM:
        return None
    data = operands.whole(draw, (x.shape[0], *x.shape[2:]), 0, x.shape[1] - 1).data
    ignore = draw.weighted({-100: 6, -1: 1, 0: 2, 255: 1})
    if draw.chance(50):
        data = np.where(operands.flags(draw, data.shape), ignore, data)
    return Draft("nll_loss", x=x, labels=Array(data), ignore=ignore)


def bincount(x: Array, weights: Array | None, minlength: int) -> Array:
    require(x.ndim == 1, "the labels must have one axis", Flaw.RANK)
    if x.dtype == "bool" or (x.inexact and not x.size):
        raise Undetermined("frameworks differ on whether these are labels")
    require(minlength >= 0, "the length is negative")
    data = counted_from_zero(x, 2**62)
    (count,) = allocatable([max(int(data.max(initial=-1)) + 1, minlength)])
    if weights is None:
        return Array(np.bincount(data, minlength=count))
    require(weights.shape == x.shape or not x.size, "each label needs its weight")
    if weights.dtype not in ("float32", "float64") or not x.size:
        raise Undetermined("frameworks differ on the dtype of this sum")
    return fold(weights, data, count, "add")


def _draw_bincount(draw: Choices, x: Array) -> Draft | None:
    if x.ndim != 1 or not _are_labels(x):
        return None
    kind = draw.pick(("float32", "float64"))
    weights = operands.counted(draw, x.shape, kind, 11) if x.size and draw.chance(50) else None
    return Draft("bincount", x=x, weights=weights, minlength=draw.integer(1, 9) * draw.chance(50))


_record = partial(Operation, family=Family.MOVE, weight=3)
RECORDS = (
    _record(
        "one_hot",
        (X, Parameter("classes", Kind.INT)),
        summary="For each label, a row of int64 with a 1 at that position.",
        evaluate=one_hot,
        draw=_draw_one_hot,
        source=operands.labels,
    ),
    _record(
        "nll_loss",
        (X, Parameter("labels", Kind.ARRAY), Parameter("ignore", Kind.INT, -100, named=True)),
        summary="Minus the score at each label along axis 1, and 0 for the label `ignore`.",
        evaluate=nll_loss,
        draw=_draw_nll_loss,
    ),
    _record(
        "bincount",
        (
            X,
            Parameter("weights", Kind.ARRAY | Kind.NONE, None),
            Parameter("minlength", Kind.INT, 0, named=True),
        ),
        summary="How often each label occurs, or the sum of its weights in their dtype.",
        evaluate=bincount,
        draw=_draw_bincount,
        source=operands.labels,
        sized_by="x",
    ),
)

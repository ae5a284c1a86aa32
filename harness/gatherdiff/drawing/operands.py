"""Drawing sizes, arrays, indices, masks and values."""

import math
from typing import Any

import numpy as np

from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array, Shape
from gatherdiff.numerics.inputs import arange

_COMMON = {"float32": 84, "float64": 18, "int64": 6, "int32": 5, "float16": 2, "bfloat16": 2}
_DTYPES = _COMMON | {name: 1 for name in dtypes.ALL if name not in _COMMON}
_INDEX_DTYPES = {"int64": 112, "int32": 30, "int8": 2}
_INDEX_DTYPES |= {name: 1 for name in dtypes.INTEGER if name not in _INDEX_DTYPES}
_DTYPE_FEATURES = dict.fromkeys((*dtypes.INTEGER, "bool"), "integer or bool") | dict.fromkeys(
    (*dtypes.HALF, *dtypes.COMPLEX), "16-bit float or complex"
)
_INDEX_FEATURES = {
    name: "index other than int32 or int64" for name in dtypes.INTEGER if name[-2:] in ("t8", "16")
}
_RANKS = {1: 54, 2: 76, 3: 44, 4: 12, 5: 2, 6: 1, 7: 1, 8: 1, 0: 4}
_RANK_FEATURES = {0: "0-d array"} | dict.fromkeys((5, 6, 7, 8), "five or more axes")
_INDEX_RANK_FEATURES = {0: "0-d index", 2: "index of several axes", 3: "index of several axes"}
_VALUE_FORMS = {"full": 80, "broadcast": 10, "0-d": 6, "leading": 2, "list": 2}
_VALUE_FEATURES = dict.fromkeys(("broadcast", "0-d", "leading"), "value of another shape")
_VALUE_FEATURES = {"list": "Python list or bool"} | _VALUE_FEATURES
_SIZES = {2: 56, 3: 56, 1: 24, 4: 32, 5: 16, 6: 6, 7: 5, 0: 2}
# At and just past the widths of vector registers, then past the range of 8-bit indices.
_LONG_SIZES = (8, 9, 16, 17, 33, 65, 129, 130, 257)
# Past the range of 16-bit indices, and the size from which kernels split their work.
_HUGE_SIZES = (32_769, 32_769, 65_537)
_LARGEST_INT8 = 127
# Few enough that `arange` stays distinct and exact in 8 bits, with room for written values.
_NARROW, _FEW, _MANY = ("int8", "uint8", "bfloat16"), 60, 600

# Glue that makes an array larger stops at about this many elements.
ROOM = 300


def size(draw: Choices) -> int:
    return draw.weighted(_SIZES)


def is_huge(of_shape: Shape) -> bool:
    """Too large for an operand of this shape to be written out."""
    return math.prod(of_shape) > 8 * _MANY


def index_count(draw: Choices, limit: int) -> int:
    """How many indices to draw for an axis."""
    if draw.feature("empty index", 1):
        return 0
    if draw.feature("long index", 1):
        return draw.pick(_LONG_SIZES[:5])
    return related(draw, min(limit, 6))


def index_shape(draw: Choices, limit: int, ranks: dict[int, int], most: int) -> Shape:
    rank = draw.steered(ranks, _INDEX_RANK_FEATURES)
    return indexable((index_count(draw, limit),) if rank == 1 else shape(draw, rank, most), limit)


def related(draw: Choices, to: int, larger: bool = True, smaller: bool = True) -> int:
    """A size that is equal to, smaller than or larger than `to`, as far as each is allowed."""
    relation = draw.weighted({0: 4, -1: 3 * (smaller and to > 0), 1: 3 * larger})
    if relation < 0:
        return 0 if draw.chance(4) else draw.integer(1, max(to - 1, 1))
    return to + relation * draw.integer(1, 2)


def shape(draw: Choices, rank: int, most: int = 24) -> Shape:
    return _shrunk([size(draw) for _ in range(rank)], most)


def _shrunk(sizes: list[int], most: int) -> Shape:
    while math.prod(sizes) > most:
        sizes[sizes.index(max(sizes))] = (max(sizes) + 1) // 2
    return tuple(sizes)


def dtype(draw: Choices) -> str:
    return draw.among(_DTYPES) or draw.steered(_DTYPES, _DTYPE_FEATURES)


def source(draw: Choices) -> Array:
    """The array that a program starts from."""
    kind, rank = dtype(draw), draw.steered(_RANKS, _RANK_FEATURES)
    sizes = [size(draw) for _ in range(rank)]
    if rank > 1 and draw.chance(12):
        # A mix-up of axes then gives other values, and no error.
        sizes = [draw.integer(2, 3)] * rank
    most = _FEW if kind in _NARROW else _MANY
    if rank and most == _MANY and draw.feature("long axis", 4):
        sizes = [min(each, 2 if rank < 4 else 1) for each in sizes]
        # The last axis is the one that kernels run along.
        long = rank - 1 if draw.chance(30) else draw.integer(0, rank - 1)
        sizes = [each + draw.chance(30) * (rank < 3) for each in sizes]
        sizes[long], most = draw.pick(_LONG_SIZES), 2 * _MANY
    # Only when it is aimed at, and not always then, since it costs as much as fifty programs.
    elif (
        kind in ("float32", "float64", "int64")
        and draw.feature("axis past 32,767", 0)
        and draw.chance(20)
    ):
        most = draw.pick(_HUGE_SIZES)
        sizes = draw.pick(([most], [most], [most, 1], [1, most]))
    if sizes and max(sizes) > _LARGEST_INT8 and draw.chance(60):
        draw.invite("index other than int32 or int64")
    # Compilers make a scalar of such an array.
    if most <= _MANY and draw.feature("one element", 1):
        sizes = [1] * rank
    for name, special in (("axis of size 1", 1), ("empty array", 0)):
        if sizes and draw.feature(name, 0):
            sizes[draw.integer(0, len(sizes) - 1)] = special
    start = draw.weighted({0: 3, 1: 6, -2: kind not in dtypes.UNSIGNED})
    return counted(draw, _shrunk(sizes, most), kind, start)


def counted(draw: Choices, of_shape: Shape, kind: str, start: int) -> Array:
    """Distinct values from `start` up, so that each element of a result names its source."""
    if kind == "bool":
        return Array(flags(draw, of_shape))
    if kind in _NARROW:
        start = min(start, _FEW + 1)
    return arange(of_shape, kind, start + 1j if kind in dtypes.COMPLEX else start)


def alike(draw: Choices, x: Array, of_shape: Shape) -> Array:
    """Values of the dtype of `x`, which it does not hold."""
    return counted(draw, of_shape, x.dtype, 10 * (x.size // 10 + 1) + 1)


def scrambled(draw: Choices) -> Array:
    """An array to put in order, or to search."""
    if draw.chance(25):
        draw.invite("long axis")
    x = source(draw)
    if x.size > _MANY or x.dtype == "bool":
        return x
    order = draw.sample(x.size, x.size)
    if draw.chance(35):
        order = [each // 3 for each in order]
    data = x.data.ravel()[order]
    if x.floating and x.size and draw.feature("NaN or infinity", 12):
        for _ in range(draw.integer(1, 2)):
            data[draw.integer(0, x.size - 1)] = draw.pick((math.nan, math.nan, math.inf, -math.inf))
    return Array(data.reshape(x.shape))


def has_order(x: Array) -> bool:
    return x.dtype not in dtypes.COMPLEX and x.choices is None and x.slack is None


def is_small_index(x: Array) -> bool:
    """Whether it holds a few int64 that count from the front of a short axis."""
    return x.dtype == "int64" and 0 < x.size <= 24 and bool(((x.data >= 0) & (x.data < 20)).all())


def whole(draw: Choices, of_shape: Shape, low: int, high: int, kind: str = "int64") -> Array:
    """Any integers from `low` to `high`."""
    values = [draw.integer(low, high) for _ in range(math.prod(of_shape))]
    return Array(np.array(values, np.int64).astype(dtypes.NUMPY[kind]).reshape(of_shape))


def labels(draw: Choices) -> Array:
    """Small integers that are not negative."""
    of_shape = index_shape(draw, 5, {1: 76, 2: 15, 0: 7, 3: 2}, 12)
    return index_array(draw, whole(draw, of_shape, 0, draw.integer(1, 6)).data)


def flags(draw: Choices, of_shape: Shape, count: int | None = None) -> Any:
    """A bool ndarray with `count` true elements; by default, seldom none or all."""
    total = math.prod(of_shape)
    if count is None:
        some = min(draw.integer(1, max(total - 1, 1)), total)
        count = (some, total, 0)[draw.weighted({0: 88, 1: 8, 2: 4})]
    data = np.zeros(total, bool)
    data[draw.sample(total, count)] = True
    return data.reshape(of_shape)


def axis(draw: Choices, ndim: int) -> int:
    chosen = draw.integer(0, ndim - 1)
    return chosen - ndim if draw.chance(20) else chosen


def axes(draw: Choices, ndim: int) -> int | tuple[int, ...]:
    """One axis, or sometimes two, which leave a third."""
    return tuple(draw.sample(ndim, 2)) if ndim > 2 and draw.chance(35) else axis(draw, ndim)


def mode(draw: Choices, percent: int, writing: bool) -> str | None:
    options = ("clip", "wrap", "drop" if writing else "fill")
    return draw.pick(options) if draw.feature("mode", percent) else None


def fill_value(draw: Choices, x: Array, chosen: str | None) -> int | None:
    return 99 if chosen == "fill" and (not x.floating or draw.chance(50)) else None


def places(draw: Choices, of_shape: Shape, limit: int, along: int | None, loose: bool) -> Any:
    """An int64 ndarray of indices into an axis of size `limit`.

    They are often distinct, along one axis or else throughout. `loose` ones may be out of range.
    """
    count = math.prod(of_shape)
    run = count if along is None else of_shape[along]
    if loose:
        values = [draw.integer(-limit - 2, limit + 1) for _ in range(count)]
    elif 0 < run <= limit <= _MANY and not draw.feature("repeated index", 45):
        values = [value for _ in range(count // run) for value in draw.sample(limit, run)]
    else:
        values = [draw.integer(0, max(limit - 1, 0)) for _ in range(count)]
    if values and limit > 8 and not loose and draw.chance(50):
        # On a long axis, chance alone seldom reaches the end.
        values[draw.integer(0, count - 1)] = limit - 1
    if not loose and draw.feature("negative index", 18):
        values = [value - limit * draw.chance(60) for value in values]
    data = np.array(values, np.int64)
    if along is None:
        return data.reshape(of_shape)
    others = [n for k, n in enumerate(of_shape) if k != along]
    order = [*range(along), len(others), *range(along, len(others))]
    return data.reshape(*others, run).transpose(order).copy()


def index_array(draw: Choices, data: Any) -> Array:
    """An index that its dtype cannot hold moves towards 0, which keeps it on the axis."""
    kind = draw.among(_INDEX_DTYPES) or draw.steered(_INDEX_DTYPES, _INDEX_FEATURES)
    if kind[-2:] in ("32", "64") and kind in dtypes.SIGNED:
        return Array(data.astype(kind))
    return Array(np.clip(data, np.iinfo(kind).min, min(np.iinfo(kind).max, 2**62)).astype(kind))


def indexable(of_shape: Shape, limit: int) -> Shape:
    """An empty axis takes only an empty index."""
    return of_shape if limit or 0 in of_shape else (0, *of_shape[1:])


def reduction(draw: Choices, x: Array, replace: int, mean: bool = True) -> str | None:
    """`replace` is the percentage of plain writes."""
    ordered = x.dtype not in dtypes.COMPLEX
    weights = {"add": 9, "mul": 4, "min": 4 * ordered, "max": 4 * ordered}
    weights["mean"] = 2 * (mean and x.dtype != "bool")
    return draw.weighted(weights) if draw.chance(100 - replace) else None


def scalar(draw: Choices, x: Array, reduce: str | None) -> Any:
    if x.dtype == "bool":
        return draw.chance(50)
    whole = draw.pick((2, 3, 0, 1)) if reduce else draw.pick((77, 90, 0))
    if x.dtype not in dtypes.UNSIGNED and draw.chance(15):
        whole = -whole
    return float(whole) if x.inexact and draw.chance(60) else whole


def array_value(draw: Choices, x: Array, of_shape: Shape, reduce: str | None) -> Array:
    """What to write into `x`: new values, or ones that bring out the corners of `reduce`."""
    kind = dtype(draw) if draw.chance(3) and x.dtype in dtypes.FLOATING else x.dtype
    if kind in dtypes.COMPLEX and x.dtype not in dtypes.COMPLEX:
        kind = x.dtype
    if kind == "bool" or reduce in (None, "add", "mean") or is_huge(of_shape):
        return counted(draw, of_shape, kind, 10 * (x.size // 10 + 1) + 1)
    count, signed = math.prod(of_shape), kind not in dtypes.UNSIGNED
    values: list[float]
    if reduce == "mul":
        factors = (2, 3, 1, -1 if signed else 1, *([0] if draw.chance(25) else []))
        values = [draw.pick(factors) for _ in range(count)]
    else:
        values = [draw.integer(-2 * signed, min(x.size, _FEW) + 2) for _ in range(count)]
    if (
        count
        and kind in dtypes.FLOATING
        and draw.feature("NaN or infinity", 10 if reduce == "mul" else 25)
    ):
        values[draw.integer(0, count - 1)] = draw.pick((math.nan, math.nan, math.inf, -math.inf))
    return Array(np.array(values, dtypes.NUMPY[kind]).reshape(of_shape))


def broadcastable(draw: Choices, to: Shape) -> Shape:
    """`to`, less some leading axes and with some sizes set to 1."""
    kept = to[draw.integer(0, len(to)) if draw.chance(50) else 0 :]
    return tuple(1 if draw.chance(35) else each for each in kept)


def value(draw: Choices, x: Array, onto: Shape, reduce: str | None, scalars: int) -> Any:
    """A scalar (`scalars` percent of them), a list or an array that broadcasts to `onto`."""
    if draw.feature("Python value", scalars):
        return scalar(draw, x, reduce)
    form = draw.steered(_VALUE_FORMS, _VALUE_FEATURES)
    of_shape = {"0-d": (), "leading": (1, *onto) if reduce is None else onto}.get(form, onto)
    if form == "broadcast":
        of_shape = broadcastable(draw, onto)
    array = array_value(draw, x, of_shape, reduce)
    if form == "list" and 0 < array.size <= 12 and array.dtype == x.dtype:
        return array.plain().tolist()
    return array

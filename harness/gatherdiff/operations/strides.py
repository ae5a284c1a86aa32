"""Operations on an array's memory: `as_strided`, its write, and `bitcast`."""

import math
from functools import partial

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import dtypes, rounding
from gatherdiff.numerics.arrays import (
    Array,
    Data,
    Edge,
    Invalid,
    Shape,
    Undetermined,
    allocatable,
    definite,
    numbered,
    reweighted,
    taken,
)
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.positions import (
    require,
)
from gatherdiff.numerics.writes import write
from gatherdiff.operations.parameters import (
    DTYPE,
    SHAPE,
    UPDATE,
    Kind,
    Parameter,
    X,
)
from gatherdiff.operations.record import Aliasing, Draft, Family, Operation

_STRIDES = Parameter("strides", Kind.INTS)


def _memory(x: Array) -> tuple[Array, Data] | None:
    """The array behind a view, and where the view lies in it. None if a framework may choose."""
    found = numbered(x.shape)
    while (step := x.viewing) is not None and step.op != "setitem":
        x = step.x
        found = step.but(x=Array(numbered(x.shape))).evaluate().data.take(found)
    return (x, found) if x.in_c_order and found.size else None


def _reached(x: Array, shape: Shape, strides: Shape) -> tuple[Array, Data, Data]:
    if (memory := _memory(x)) is None:
        raise Undetermined("it is not known how this array lies in memory")
    behind, own = memory
    require(len(shape) == len(strides), "each axis needs its stride", Flaw.RANK)
    require(min((*shape, *strides), default=0) >= 0, "a size or a stride is negative")
    if 0 in shape:
        return behind, own, numbered(allocatable(shape))
    last = int(own.flat[0]) + sum((n - 1) * by for n, by in zip(shape, strides, strict=True))
    require(last < behind.size, "the view leaves the array's memory", Flaw.OUT_OF_RANGE)
    grid = np.indices(allocatable(shape), sparse=True)
    offsets = (each * by * (each.size > 1) for each, by in zip(grid, strides, strict=True))
    return behind, own, np.asarray(sum(offsets, own.flat[0]))


def as_strided(x: Array, shape: Shape, strides: Shape) -> Array:
    behind, own, found = _reached(x, shape, strides)
    # Autograd follows `x`, and knows nothing of the memory around it.
    error = np.full(behind.size, math.inf)
    error[own.ravel()] = 0
    return taken(found, reweighted(behind, error))


def as_strided_scatter(x: Array, update: Array, strides: Shape) -> Array:
    behind, _, found = _reached(x, update.shape, strides)
    if behind is not x or np.unique(found).size < found.size:
        raise Undetermined("the array is a view, or the elements that are written overlap")
    return write(x, found, update, None)


def _draw_strides(op: str, draw: Choices, x: Array) -> Draft | None:
    if (memory := _memory(x)) is None or (op != "as_strided" and memory[0] is not x):
        return None
    room, shape, strides = memory[0].size - int(memory[1].flat[0]) - 1, list[int](), list[int]()
    overlaps, reach = op == "as_strided" and draw.chance(60), 0
    for _ in range(draw.weighted({2: 6, 1: 3, 3: 1})):
        stride = draw.integer(0, 4) if overlaps else reach + draw.weighted({1: 3, 2: 1})
        size = draw.integer(2, 4) if draw.chance(75) else min(room + 1, 8)
        size = min(size, (room - reach) // stride + 1) if stride else size
        reach += (size - 1) * stride
        place = draw.integer(0, len(shape)) if draw.chance(30) else 0
        shape.insert(place, size)
        strides.insert(place, stride)
    if op == "as_strided":
        return Draft(op, x=x, shape=tuple(shape), strides=tuple(strides))
    return Draft(op, x=x, update=operands.alike(draw, x, tuple(shape)), strides=tuple(strides))


def _has_fixed_bits(x: Array) -> bool:
    if x.dtype == "bool" or x.choices is not None or x.slack is not None:
        return False
    parts = x.wide().view(float)
    return not (np.isnan(parts) | ((parts == 0) & np.signbit(parts))).any()


def bitcast(x: Array, dtype: str) -> Array:
    data = definite(x)
    if dtype == "bool" or not _has_fixed_bits(x):
        raise Undetermined("a bool, NaN and -0.0 may each have several patterns of bits")
    try:
        result = Array(data.copy().view(dtypes.NUMPY[dtype]))
    except ValueError as error:
        raise Invalid(str(error), Flaw.EXTENT) from None
    if not result.inexact:
        return result
    # Any later call may flush a subnormal number to zero.
    parts = result.wide().view(float).reshape(result.size, 1 + (dtype in dtypes.COMPLEX))
    tiny = (rounding.may_underflow(dtype, abs(parts)) & (parts != 0)).any(1)
    slack = rounding.bound(dtype, np.zeros(result.size), 1, tiny)
    origin = Edge(x, np.arange(x.size), np.zeros(x.size, np.intp), 0.0, math.inf)
    return Array(result.data, [origin] if result.size else [], slack=slack)


def _draw_bitcast(draw: Choices, x: Array) -> Draft | None:
    if not (x.size and _has_fixed_bits(x)):
        return None
    width = x.data.itemsize
    others = [
        name
        for name, each in dtypes.NUMPY.items()
        if name not in ("bool", x.dtype)
        and (each.itemsize == width or (x.ndim and not x.shape[-1] * width % each.itemsize))
    ]
    same = [name for name in others if dtypes.NUMPY[name].itemsize == width]
    return (
        Draft("bitcast", x=x, dtype=draw.pick(same if same and draw.chance(60) else others))
        if others
        else None
    )


_record = partial(Operation, family=Family.MOVE, aliasing=Aliasing.USUALLY_VIEW)
RECORDS = (
    _record(
        "as_strided",
        (X, SHAPE, _STRIDES),
        summary="Steps through the [memory](#views) of `x`, from its first element on. Strides "
        "count elements.",
        evaluate=as_strided,
        draw=partial(_draw_strides, "as_strided"),
        weight=5,
    ),
    _record(
        "as_strided_scatter",
        (X, UPDATE, _STRIDES),
        summary="Writes where `as_strided` reads, in the shape of `update`.",
        evaluate=as_strided_scatter,
        draw=partial(_draw_strides, "as_strided_scatter"),
        weight=2,
        aliasing=Aliasing.COPY,
    ),
    _record(
        "bitcast",
        (X, DTYPE),
        summary="The same bytes under another dtype. A change of width resizes the last axis.",
        evaluate=bitcast,
        draw=_draw_bitcast,
        weight=3,
    ),
)

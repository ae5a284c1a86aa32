"""Runs of an axis that are named by numbers, and not by a key."""

from functools import partial
from typing import Any

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics.arrays import (
    Array,
    Data,
    Shape,
    allocatable,
    numbered,
    taken,
)
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.positions import (
    axes_of,
    axis_of,
    by_key,
    integers,
    own_axis,
    require,
    signed,
)
from gatherdiff.numerics.writes import write
from gatherdiff.operations.parameters import (
    AXIS,
    UPDATE,
    Kind,
    Parameter,
    X,
)
from gatherdiff.operations.record import Aliasing, Draft, Family, Operation

_START = Parameter("start", Kind.INT | Kind.ARRAY)


def _run(x: Array, axis: int, start: Any, length: int) -> Data:
    size, given = x.shape[axis_of(axis, x.ndim)], signed(integers(start))
    require(not given.ndim, "the start must be one integer", Flaw.RANK)
    require(0 <= length <= size, f"an axis of size {size} has no run of {length}")
    first = int(given) + size * (int(given) < 0)
    require(0 <= first <= size - length, "the run leaves the axis", Flaw.OUT_OF_RANGE)
    return numbered(x.shape).take(np.arange(first, first + length), axis)


def narrow_scatter(x: Array, update: Array, axis: int, start: Any) -> Array:
    require(update.ndim == x.ndim, "the update must have the array's rank", Flaw.RANK)
    found = _run(x, axis, start, update.shape[axis_of(axis, x.ndim)])
    require(update.shape == found.shape, f"the run has the shape {found.shape}")
    return write(x, found, update, None)


def _draw_run(op: str, draw: Choices, x: Array) -> Draft | None:
    if not x.ndim or operands.is_huge(x.shape):
        return None
    size = x.shape[axis := operands.axis(draw, x.ndim)]
    length = draw.integer(min(size, draw.chance(92)), size)
    first = draw.integer(0, size - length)
    first -= size * (first < size and draw.chance(20))
    start = Array(np.array(first, draw.pick(("int64", "int32")))) if draw.chance(45) else first
    if op == "narrow":
        return Draft(op, x=x, axis=axis, start=start, length=length)
    update = operands.alike(draw, x, _run(x, axis, start, length).shape)
    return Draft(op, x=x, update=update, axis=axis, start=start)


def slices(x: Array, axes: Shape, starts: Shape, stops: Shape) -> Array:
    require(len(axes) == len(starts) == len(stops), "each axis needs its two bounds", Flaw.RANK)
    bounds = dict(zip(axes_of(axes, x.ndim), map(slice, starts, stops), strict=True))
    key = (bounds.get(axis, slice(None)) for axis in range(x.ndim))
    return taken(by_key(x.shape, tuple(key)), x)


def _draw_slices(draw: Choices, x: Array) -> Draft | None:
    if not x.ndim:
        return None
    chosen = draw.sample(x.ndim, draw.integer(1, x.ndim))
    sizes = [x.shape[axis] for axis in chosen]
    starts = [draw.integer(0, size // 2) for size in sizes]
    stops = [draw.integer(start + 1, size + 2) for start, size in zip(starts, sizes, strict=True)]
    starts = [start - size * draw.chance(20) for start, size in zip(starts, sizes, strict=True)]
    axes = tuple(axis - x.ndim * draw.chance(20) for axis in chosen)
    return Draft("slices", x=x, axes=axes, starts=tuple(starts), stops=tuple(stops))


def split(x: Array, sections: int | Shape, axis: int, part: int) -> Array:
    size = x.shape[axis_of(axis, x.ndim)]
    count = sections if isinstance(sections, int) else len(sections)
    require(0 <= part < count, f"there is no part {part}", Flaw.OTHER)
    if isinstance(sections, int):
        require(not size % count, f"an axis of size {size} has no {count} equal parts")
        return taken(_run(x, axis, part * (size // count), size // count), x)
    require(min(sections) >= 0 and sum(sections) == size, f"the sizes do not add up to {size}")
    return taken(_run(x, axis, sum(sections[:part]), sections[part]), x)


def _draw_split(draw: Choices, x: Array) -> Draft | None:
    if not x.size or not x.ndim:
        return None
    size = x.shape[axis := operands.axis(draw, x.ndim)]
    count = draw.pick([n for n in range(1, 6) if not size % n])
    if draw.chance(40):
        return Draft("split", x=x, sections=count, axis=axis, part=draw.integer(0, count - 1))
    cuts = sorted(draw.integer(0, size) for _ in range(draw.integer(1, 3)))
    sizes = tuple(np.diff([0, *cuts, size]).tolist())
    part = max((draw.integer(0, len(cuts)) for _ in range(2)), key=sizes.__getitem__)
    return Draft("split", x=x, sections=sizes, axis=axis, part=part)


def unfold(x: Array, axis: int, size: int, step: int) -> Array:
    axis = own_axis(axis, x.ndim)
    require(0 <= size <= x.shape[axis] and step > 0, "the window does not fit the axis")
    starts = np.array(range(0, x.shape[axis] - size + 1, step))
    allocatable([*x.shape[:axis], starts.size, *x.shape[axis + 1 :], size])
    found = numbered(x.shape).take(starts[:, None] + np.arange(size), axis)
    return taken(np.moveaxis(found, axis + 1, -1), x)


def _draw_unfold(draw: Choices, x: Array) -> Draft | None:
    if not x.ndim or not 0 < x.size <= operands.ROOM:
        return None
    axis = operands.axis(draw, x.ndim)
    size = draw.integer(draw.chance(95), min(x.shape[axis], 4))
    return Draft("unfold", x=x, axis=axis, size=size, step=draw.integer(1, size + 2))


_record = partial(Operation, family=Family.MOVE, aliasing=Aliasing.USUALLY_VIEW)
RECORDS = (
    _record(
        "narrow",
        (X, AXIS, _START, Parameter("length", Kind.INT)),
        summary="A dynamic slice: `start` is an int or a 0-d array, and the run must lie inside.",
        evaluate=lambda x, axis, start, length: taken(_run(x, axis, start, length), x),
        draw=partial(_draw_run, "narrow"),
        weight=4,
    ),
    _record(
        "narrow_scatter",
        (X, UPDATE, AXIS, _START),
        summary="Writes where `narrow` reads. `update` has the shape of that read.",
        evaluate=narrow_scatter,
        draw=partial(_draw_run, "narrow_scatter"),
        weight=3,
        aliasing=Aliasing.COPY,
    ),
    _record(
        "slices",
        (X, *(Parameter(name, Kind.INTS) for name in ("axes", "starts", "stops"))),
        summary="A slice on each of a list of axes, which reaches the target as it is given.",
        evaluate=slices,
        draw=_draw_slices,
        weight=3,
    ),
    _record(
        "split",
        (X, Parameter("sections", Kind.INT | Kind.INTS), AXIS, Parameter("part", Kind.INT)),
        summary="One of a number of equal parts, or of parts with a tuple of sizes.",
        evaluate=split,
        draw=_draw_split,
        weight=3,
    ),
    _record(
        "unfold",
        (X, AXIS, Parameter("size", Kind.INT), Parameter("step", Kind.INT)),
        summary="A window every `step` elements. Its elements lie along a new last axis.",
        evaluate=unfold,
        draw=_draw_unfold,
        weight=3,
    ),
)

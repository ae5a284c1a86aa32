"""`pad`: more elements at the ends of each axis, or fewer."""

import itertools
import math
from typing import Any

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import positions
from gatherdiff.numerics.arithmetic import cast
from gatherdiff.numerics.arrays import (
    Array,
    Invalid,
    Shape,
    Undetermined,
    allocatable,
    move,
    taken,
)
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.positions import (
    require,
)
from gatherdiff.operations.parameters import SCALAR, Kind, Parameter, X
from gatherdiff.operations.record import Aliasing, Draft, Family, Operation

_STYLES = {"constant": 10, "edge": 3, "reflect": 4, "symmetric": 2, "wrap": 3}


def pad(x: Array, before: Shape, after: Shape, style: Any, fill: Any, fill_after: Any) -> Array:
    require(len(before) == len(after) == x.ndim, "each axis needs its two widths", Flaw.RANK)
    axes = list(zip(x.shape, before, after, strict=True))
    require(all(sum(each) >= 0 for each in axes), "more is cut off than the axis holds")
    crops = [(max(-start, 0), size - max(-end, 0)) for size, start, end in axes]
    if any(start > stop for start, stop in crops) or (
        style != "constant" and min((*before, *after), default=0) < 0
    ):
        raise Undetermined("frameworks differ on whether they cut first or pad first")
    allocatable([sum(each) for each in axes])
    grid = positions.by_key(x.shape, tuple(itertools.starmap(slice, crops)))
    widths = [(max(start, 0), max(end, 0)) for _, start, end in axes]
    if not x.ndim:
        return taken(grid, x)
    if style != "constant":
        require(all(size or not start + end for size, start, end in axes), "an axis is empty")
        return taken(np.pad(grid, widths, style), x)
    try:
        fills = [cast(each, x.dtype) for each in (fill, fill if fill_after is None else fill_after)]
    except Invalid:
        raise Undetermined("NumPy wraps a constant that does not fit, and others refuse") from None
    return move(np.pad(grid, widths, constant_values=(x.size, x.size + 1)), x, *fills)


def _draw(draw: Choices, x: Array) -> Draft | None:
    style = draw.weighted(_STYLES) if x.size else "constant"
    crops = style == "constant" and draw.chance(30)
    # Most native functions pad only the last axes, unless it is with a constant.
    kept = draw.integer(0, max(x.ndim - 1, 0)) if style != "constant" and draw.chance(70) else 0

    def width(axis: int) -> int:
        size = x.shape[axis]
        most = min(size + 1 if draw.chance(15) else size - 1, 3) if style != "constant" else 2
        return draw.integer(-min(size // 2, 2) * crops, most) * (axis >= kept)

    before, after = (tuple(map(width, range(x.ndim))) for _ in range(2))
    if (
        not x.ndim
        or math.prod(map(sum, zip(x.shape, before, after, strict=True))) > 2 * operands.ROOM
    ):
        return None
    given = style == "constant" and x.dtype != "bool" and draw.chance(60)
    fills = {"fill": 77, "fill_after": draw.pick((None, 90))} if given else {}
    return Draft("pad", x=x, before=before, after=after, style=style, **fills)


PAD = Operation(
    "pad",
    (
        X,
        Parameter("before", Kind.INTS),
        Parameter("after", Kind.INTS),
        Parameter("style", Kind.STRING, "constant", tuple(_STYLES), named=True),
        Parameter("fill", SCALAR, 0, named=True),
        Parameter("fill_after", SCALAR | Kind.NONE, None, named=True),
    ),
    summary="As in NumPy, whose `mode` is `style`: `constant`, `edge`, `reflect`, `symmetric` or "
    "`wrap`. With a constant, a negative width cuts, and the far ends may have their own.",
    evaluate=pad,
    family=Family.MOVE,
    draw=_draw,
    weight=7,
    aliasing=Aliasing.SOMETIMES_VIEW,
)

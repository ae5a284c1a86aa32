"""Drawing the key of a subscript."""

import math
from typing import Any

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics.arrays import Array, Shape

# Each style weighs what may stand at an axis. Frameworks have a code path for each style.
_STYLES = {
    "basic": {"slice": 6, "int": 4},
    "arrays": {"array": 1},
    "mask": {"mask": 1},
    # The other axes are left whole, as most keys that people write leave them.
    "single": {"slice": 8, "int": 6, "array": 3, "list": 2, "mask": 3},
    "mixed": {"slice": 8, "int": 3, "array": 5, "list": 3, "mask": 2},
    # From three axes on, parts can stand between index arrays, and it matters which.
    "crowded": {"slice": 7, "int": 4, "array": 5, "list": 2, "mask": 4},
}
_STYLE_FEATURES = {"mask": "mask", "mixed": "Python list or bool", "basic": "step"}
_KIND_FEATURES = {"mask": "mask", "list": "Python list or bool"}
_STEP_FEATURES: dict[int | None, str] = dict.fromkeys((2, 3, -1, -2, -3), "step")


def style_for(draw: Choices, x: Array, **weights: int) -> str:
    if x.ndim and draw.chance(15):
        return "single"
    if x.ndim > 2 and draw.chance(weights["mixed"]):
        return "crowded"
    aimed = {style: name for style, name in _STYLE_FEATURES.items() if name in draw.aims}
    return draw.steered(weights, aimed)


def key(draw: Choices, shape: Shape, style: str, loose: bool = False) -> Any:
    """A valid key for `shape`. A `loose` one may hold indices that are out of range."""
    ndim, decorated = len(shape), style in ("basic", "mixed", "crowded")
    count = draw.integer(min(1, ndim), ndim) if style == "arrays" or draw.chance(35) else ndim
    whole = draw.integer(0, ndim - 1) if style == "single" else 0
    count = whole + 1 if style == "single" else count
    gapped = decorated and draw.feature("ellipsis", 45 if style == "crowded" else 20)
    inner = style == "crowded" and count > 1 and draw.chance(70)
    gap = draw.integer(int(inner), count - inner) if gapped else None
    # The shape that the index arrays and masks broadcast to, once the first has fixed it.
    common: Shape | None = None
    parts: list[Any] = [slice(None)] * whole
    axis = placed = whole
    while placed < count and not (style == "mask" and parts):
        if gap == placed:
            parts.append(...)
            axis += ndim - count
        # One index array calls for a second.
        kinds = _STYLES[style] | ({"array": 14} if style == "crowded" and common else {})
        kind, limit = draw.steered(kinds, _KIND_FEATURES), shape[axis]
        kind = "array" if kind == "mask" and operands.is_huge(shape) else kind
        span = 1
        if kind == "mask":
            room = (gap if gap is not None and gap > placed else count) - placed
            span = draw.integer(1, room)
            # An empty mask selects nothing, which need not broadcast with what came before.
            if common is not None and 0 in shape[axis : axis + span]:
                kind, span = "slice", 1
        if kind == "mask":
            part, common = _mask(draw, shape[axis : axis + span], common)
        elif kind == "slice" or (not limit and (kind == "int" or common is not None)):
            part = _slice(draw, limit)
            if draw.feature("array as a slice bound", 1):
                part = slice(_held(draw, part.start), _held(draw, part.stop), part.step)
        elif kind == "int":
            part = int(operands.places(draw, (), limit, None, loose))
            # People count from the end far more often with an int than in an array.
            part -= limit * (0 <= part < limit and draw.chance(20))
        else:
            part, common = _index(draw, limit, common, kind == "list", loose)
        parts.append(part)
        axis, placed = axis + span, placed + span
    if gap == count:
        parts.append(...)
    if decorated and draw.feature("None", 14):
        for _ in range(draw.weighted({1: 12, 2: 3, 3: 1})):
            parts.insert(draw.integer(0, len(parts)), None)
    if style in ("mixed", "crowded") and draw.feature("bool scalar", 4 if ndim else 40):
        truth = common is not None or not draw.chance(20)
        flag = Array(operands.flags(draw, (), int(truth))) if draw.chance(30) else truth
        parts.insert(draw.integer(0, len(parts)), flag)
    return parts[0] if len(parts) == 1 and not draw.chance(8) else tuple(parts)


def _held(draw: Choices, bound: int | None) -> Array | int | None:
    return Array(np.array(bound, np.int64)) if bound is not None and draw.chance(80) else bound


def _slice(draw: Choices, size: int) -> slice:
    if not draw.chance(70):
        return slice(None)
    steps = {None: 60, 2: 16, 1: 4, 3: 5, size + 4: 2, -1: 8, -2: 4, -3: 1}
    step = draw.steered(steps, _STEP_FEATURES)
    if not size or draw.feature("slice that is empty or overshoots", 7):
        return slice(draw.integer(-size - 2, size + 2), draw.integer(-size - 2, size + 2), step)
    low = draw.integer(0, size - 1)
    high = draw.integer(low, size - 1)
    backwards = step is not None and step < 0
    bounds = (high, low - 1) if backwards else (low, high + 1)
    ends = (size - 1, -1) if backwards else (0, size)

    def spelled(bound: int, end: int) -> int | None:
        if bound != end:
            return bound - size if draw.chance(25) else bound
        overshoot = size + 2 if end == max(ends) else -size - 2
        return draw.pick((None, None, None, overshoot, end if end >= 0 else -size - 1))

    return slice(spelled(bounds[0], ends[0]), spelled(bounds[1], ends[1]), step)


def _index(
    draw: Choices, limit: int, common: Shape | None, listed: bool, loose: bool
) -> tuple[Any, Shape]:
    if common is None:
        ranks = {1: 70, 2: 20, 3: 3, 0: 0 if listed else 8}
        shape = common = operands.index_shape(draw, limit, ranks, 24)
    else:
        shape = operands.broadcastable(draw, common) if draw.chance(35) else common
    data = operands.places(draw, shape, limit, None, loose)
    # A list cannot say that an axis follows an empty one.
    if listed and 0 not in shape[:-1]:
        return data.tolist(), common
    return operands.index_array(draw, data), common


def _mask(draw: Choices, shape: Shape, common: Shape | None) -> tuple[Any, Shape]:
    total, count = math.prod(shape), None
    if common and common[-1] != 1:
        count = common[-1] if common[-1] <= total else min(1, total)
    data = operands.flags(draw, shape, count)
    if count is None:
        common = (*(common or ())[:-1], int(data.sum()))
    assert common is not None
    return (
        data.tolist()
        if 0 < total <= 12 and draw.feature("Python list or bool", 15)
        else Array(data)
    ), common

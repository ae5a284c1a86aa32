"""Where ints, slices and indices go when their axis shrinks. Only their pattern is kept."""

from __future__ import annotations

from typing import Any

import numpy as np

from .calls import Tensor, bounds

_LONGEST_STEP = 3


def ranked(values: Any, old: int, new: int) -> Any:
    """In their order, with their signs and repeats. The first, the last and strays stay so."""
    values = np.asarray(values)
    # An unsigned index can be past what int64 holds.
    wide = np.clip(values.astype("float64"), -(2.0**62), 2.0**62).astype("int64")
    inside = (wide >= -old) & (wide < old)
    places = np.where(wide < 0, wide + old, wide)
    distinct = np.unique(places[inside])
    first = int(0 not in distinct and len(distinct) < new)
    ranks = (np.searchsorted(distinct, places) + first) % max(new, 1)
    ranks = np.where(places == old - 1, new - 1, ranks)
    moved = np.where(wide < 0, ranks - new, ranks)
    return np.where(inside, moved, np.where(wide < 0, -new - 1, new + (wide > old)))


def _plain(bound: Any) -> Any:
    return bound.data.item() if isinstance(bound, Tensor) else bound


def _gaps(part: slice, size: int) -> tuple[list[int], list[int]]:
    """The cuts that a slice makes in its axis, and the least length of each piece."""
    start, stop, step = map(_plain, bounds(part))
    low, high = (start, stop) if (step or 1) > 0 else (stop, start)
    ends = [
        default if it is None else min(max(it + size * (it < 0), 0), size)
        for it, default in ((low, 0), (high, size))
    ]
    cuts = sorted({0, size, *ends})
    selected = min(abs(step or 1), _LONGEST_STEP) + 1
    least = [min(b - a, selected if [a, b] == ends else 1) for a, b in zip(cuts, cuts[1:])]
    return cuts, least


def room(part: Any, size: int) -> int:
    """The length that an axis needs for an int or a slice to keep its pattern."""
    if type(part) is slice:
        return sum(_gaps(part, size)[1])
    return 3 if type(part) is int and 0 < part % max(size, 1) < size - 1 else 0


def sliced(part: slice, old: int, new: int) -> slice:
    cuts, lengths = _gaps(part, old)
    for k in sorted(range(len(lengths)), key=lambda it: -lengths[it]):
        lengths[k] += min(new - sum(lengths), cuts[k + 1] - cuts[k] - lengths[k])
    places = dict(zip(cuts, np.cumsum([0, *lengths]).tolist()))

    def bound(given: int) -> int:
        if abs(given) > old:
            return new + 1 if given > 0 else -new - 1
        return int(places[given + old] - new if given < 0 else places[given])

    def like(given: Any, moved: Any) -> Any:
        if given is None:
            return None
        value = moved(_plain(given))
        return given.holding(value) if isinstance(given, Tensor) else value

    step = like(part.step, lambda it: max(min(it, _LONGEST_STEP), -_LONGEST_STEP))
    return slice(like(part.start, bound), like(part.stop, bound), step)


def counted(count: int, old: int, new: int) -> int:
    """A number of elements along an axis: none, one, some, all or too many."""
    if count >= old:
        return new + (count > old)
    return max(min(count, 2, max(new - 1, 1)), -1)

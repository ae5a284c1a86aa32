"""What sets a call apart from others at its site. It is worked out for every call, so it is cheap.

A pattern holds no size and no position, only how they compare. So a loop has few of them.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from . import addresses
from .calls import DATA, Call, Tensor, bounds

# The values of their data decide more than what is moved.
_ORDERING = {"sort", "argsort", "topk", "argtopk", "argmax", "argmin", "nonzero", "searchsorted"}
_ORDERING |= {"unique", "unique_inverse", "unique_counts"}
# The most elements that are read on every call: of an index or a mask, and of data.
_MOST_INDICES, _MOST_DATA = 2**16, 2**12
_AXES = frozenset(["axis", "axis1", "axis2", "batch_dims"])


def depends_on_data(call: Call) -> bool:
    return call.op in _ORDERING or call.arguments.get("reduce") in ("mul", "min", "max")


def pattern(call: Call) -> tuple[Any, ...]:
    found: list[Any] = [call.op, call.via]
    for name, value in call.arguments.items():
        if name == "key":
            found += [_part(part, size) for part, size in addresses.parts(call)]
        elif not isinstance(value, Tensor):
            found.append(value if name in _AXES else _setting(value))
    tensors, by_data = list(call.tensors()), depends_on_data(call)
    sizes = sorted({0, 1}.union(*(each.shape for _, each in tensors)))
    for name, each in tensors:
        shape = [sizes.index(n) if len(tensors) > 1 else min(n, 2) for n in each.shape]
        found.append((each.dtype, each.kind, each.tracked, each.layout, *shape))
        if name not in DATA and addresses.is_mask(each):
            found.append(_mask(each))
        elif name in DATA and by_data:
            found.append(_data(each, addresses.lane_axis(call, each)))
    if len(tensors) > 1 or call.op in addresses.LABELLING:
        found += _indices(call)
    return tuple(found)


def _setting(value: Any) -> Any:
    if isinstance(value, tuple):
        return frozenset(map(_setting, value))
    if type(value) is int:
        return max(min(value, 2), -2)
    if isinstance(value, (float, complex)):
        return type(value), value == 0, value != value, abs(value) == np.inf
    return Tensor if isinstance(value, Tensor) else repr(value)


def _part(part: Any, size: int) -> Any:
    if type(part) is int:
        return part < 0, -size <= part < size
    if type(part) is not slice:
        return _setting(part)
    given = bounds(part)
    kinds = [(it < 0, abs(it) > size) if type(it) is int else it is None for it in given]
    if Tensor in map(type, given) or part.step == 0:
        return tuple(kinds)
    length = len(range(*part.indices(size)))
    return (*kinds, part.step in (None, 1), min(length, 2), length == size)


def _mask(mask: Tensor) -> Any:
    data = mask.data if mask.size <= _MOST_INDICES else None
    count = None if data is None else np.count_nonzero(data)
    return count and (min(count, 2), count == mask.size)


def _data(tensor: Tensor, axis: int | None) -> Any:
    data = tensor.data if 0 < tensor.size <= _MOST_DATA else None
    if data is None:
        return None
    return bool(np.isfinite(data).all()), bool(data.all()), _repeats(data, axis)


def _indices(call: Call) -> list[Any]:
    small = [it for it in addresses.indices(call) if 0 < it[0].size <= _MOST_INDICES]
    found: list[Any] = []
    if len(small) == 1 and type(small[0][1]) is int and small[0][0].data is not None:
        # The usual call, in half the steps.
        (index, size), axis = small[0], addresses.lane_axis(call, small[0][0])
        if index.data.dtype.kind in "iu" and index.data.min() >= 0 and index.data.max() < size:
            return [(False, False, False), _repeats(index.data, axis)]
    for index, size in small:
        data = index.data
        if data is not None and data.dtype.kind in "iu":
            negative = bool(data.min() < 0)
            found.append((negative, bool((data >= size).any()), negative and (data < -size).any()))
    for numbers in addresses.joined(small).values():
        found.append(_repeats(numbers, addresses.lane_axis(call, small[0][0])))
    return found


def _repeats(data: Any, axis: int | None) -> bool:
    ordered = np.sort(data, None) if axis is None else np.sort(data.swapaxes(axis, -1))
    return bool((ordered[..., 1:] == ordered[..., :-1]).any())

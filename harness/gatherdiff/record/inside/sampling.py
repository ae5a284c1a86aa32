"""Choosing small sizes for a call's arrays, and the elements that each keeps."""

from __future__ import annotations

import collections
import itertools
from typing import Any

import numpy as np

from . import addresses, positions
from .calls import DATA, Call, Tensor
from .patterns import depends_on_data

# An axis that is longer than this is a feature.
_LONG = 8
_MOST_DISTINCT = 24
# What each move needs of the axes that it works along.
_ROOM = {"narrow": 4, "narrow_scatter": 3, "unfold": 4, "pad": 3, "topk": 3, "argtopk": 3}


class Sample:
    """Equal sizes stay equal. Where there are several arrays, sizes keep their order too."""

    def __init__(self, call: Call) -> None:
        self._call, self._tensors = call, [each for _, each in call.tensors()]
        found = addresses.indices(call)
        # The length of a row of coordinates is a number of axes, and no size.
        self._fixed = {id(index) for index, size in found if isinstance(size, np.ndarray)}
        self._shown = _telling(call, found)
        self._needs: dict[int, int] = collections.defaultdict(int)
        for shape, places in self._shown.items():
            for axis, size in enumerate(shape):
                self._need(size, len({each[axis] for each in places}))
        for part, size in addresses.parts(call) if "key" in call.arguments else ():
            self._need(size, positions.room(part, size))
        for size in self._tensors[0].shape:
            self._need(size, _ROOM.get(call.op, 0))
        self.sizes = self._sizes()
        for index, size in found if call.op not in addresses.ALONG else ():
            columns = np.reshape(self.of(index).data, (-1, np.size(size) or 1)).T
            for column, extent in zip(columns, np.ravel(size).tolist()):
                self._need(extent, min(len(np.unique(column)) + 1, _MOST_DISTINCT))
        self.sizes = self._sizes()

    def _need(self, size: int, least: int) -> None:
        self._needs[size] = max(self._needs[size], least)

    def _sizes(self) -> dict[int, int]:
        olds = {size for each in self._tensors for size in each.shape}
        olds.add(self._call.arguments.get("classes", 0))
        ordered = sum(bool(each.shape) for each in self._tensors) > 1
        longest = max(self._tensors[0].shape, default=0)
        sizes, last = {}, 1
        for old in sorted(olds):
            least = last + 1 if ordered or last != 3 else 2
            least = least if ordered else min(least, 3)
            long = _LONG + 1 if old == longest > _LONG else 0
            sizes[old] = min(old, max(least, long, self._needs[old]))
            last = max(sizes[old], 1)
        return sizes

    def of(self, tensor: Tensor, shape: tuple[int, ...] | None = None) -> Tensor:
        if shape is None:
            shape = tuple(self.sizes[size] for size in tensor.shape)
            shape = shape[:-1] + tensor.shape[-1:] if id(tensor) in self._fixed else shape
        if tensor.data is None or not tensor.size:
            return tensor.holding(None if tensor.size else np.zeros(shape), shape)
        data, shown = tensor.data, self._shown.get(tensor.shape, ())
        for axis, (old, new) in enumerate(zip(tensor.shape, shape)):
            wanted = dict.fromkeys(
                itertools.chain((it[axis] for it in shown), range(min(new, old)))
            )
            data = data.take(np.resize(np.array(sorted([*wanted][:new]), int), new), axis)
        return tensor.holding(data)


def _telling(call: Call, found: list[tuple[Tensor, Any]]) -> dict[tuple[int, ...], list[Any]]:
    """For each shape, the places of the elements that give its arrays their features."""
    shown: dict[tuple[int, ...], list[Any]] = collections.defaultdict(list)
    sizes = {id(index): size for index, size in found}
    for shape, numbers in addresses.joined(found).items():
        shown[shape] += addresses.equal_pair(numbers, addresses.lane_axis(call, found[0][0]))
    for name, tensor in call.tensors():
        data = tensor.data
        if data is None or not tensor.size:
            continue
        if id(tensor) in sizes:
            size = sizes[id(tensor)]
            kinds = [data < -size, data >= size, (data < 0) & (data >= -size), data >= 0]
        elif tensor.dtype == "bool":
            kinds = [data, ~data]
        else:
            kinds = [data != data, data == np.inf, data == -np.inf, data == 0]
            kinds.append(np.isfinite(data) & ~kinds[-1])
            if name in DATA and depends_on_data(call):
                shown[tensor.shape] += addresses.equal_pair(data, addresses.lane_axis(call, tensor))
        shown[tensor.shape] += [np.unravel_index(it.argmax(), it.shape) for it in kinds if it.any()]
    return shown

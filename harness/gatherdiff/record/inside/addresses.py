"""Which parts of a call name positions, and on an axis of which size."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from .calls import Call, Tensor

# Their index has a lane for each lane of the array.
ALONG = frozenset(["gather", "take_along_axis", "scatter", "put_along_axis"])
# Their `x` holds labels.
LABELLING = frozenset(["one_hot", "bincount"])


def is_mask(part: Any) -> bool:
    return isinstance(part, Tensor) and part.dtype == "bool"


def parts(call: Call) -> Iterator[tuple[Any, int]]:
    """Each part of the key, with the size of the axis that it starts on."""
    key, shape = call.arguments["key"], call.arguments["x"].shape
    key = key if isinstance(key, tuple) else (key,)
    spans = [
        len(it.shape) if is_mask(it) else not (it is None or it is ... or type(it) is bool)
        for it in key
    ]
    axis = 0
    for part, span in zip(key, spans):
        yield part, size_of(shape, axis)
        axis += max(len(shape) - sum(spans), 0) if part is ... else span


def size_of(shape: tuple[int, ...], axis: int) -> int:
    return shape[axis] if -len(shape) <= axis < len(shape) else 0


def indices(call: Call) -> list[tuple[Tensor, Any]]:
    """Each index array with the size of its axis. Coordinates have a size for each column."""
    given, x = call.arguments, call.arguments.get("x")
    if not isinstance(x, Tensor):
        return []
    if "key" in given:
        return [it for it in parts(call) if isinstance(it[0], Tensor) and not is_mask(it[0])]
    if call.op in LABELLING:
        return [(x, given.get("classes", 2**62))]
    index = given.get("index", given.get("ids", given.get("labels")))
    if not isinstance(index, Tensor):
        return []
    if "index" not in given:
        return [(index, size_of(x.shape, "labels" in given))]
    if "axis" in given:
        return [(index, x.size if given["axis"] is None else size_of(x.shape, given["axis"]))]
    first = given.get("batch_dims", 0)
    depth = size_of(index.shape, -1)
    return [(index, np.array([size_of(x.shape, first + k) for k in range(depth)], "int64"))]


def lane_axis(call: Call, tensor: Tensor) -> int | None:
    """The axis along which equal elements count, if they do not count across the whole array."""
    axis = call.arguments.get("axis")
    along = call.op in ALONG or "index" not in call.arguments
    rank = len(tensor.shape)
    return axis % rank if along and type(axis) is int and -rank <= axis < rank else None


def equal_pair(data: Any, axis: int | None) -> list[tuple[int, ...]]:
    """The places of two equal elements, in one lane if there is an `axis`. Empty if none are."""
    lanes = data.reshape(-1) if axis is None else data
    along = axis or 0
    order = lanes.argsort(along, kind="stable")
    ordered = np.moveaxis(np.take_along_axis(lanes, order, along), along, -1)
    equal = ordered[..., 1:] == ordered[..., :-1]
    if not equal.any():
        return []
    *lane, rank = np.unravel_index(equal.argmax(), equal.shape)
    pair = np.moveaxis(order, along, -1)[tuple(lane)][rank : rank + 2]
    if axis is None:
        return [np.unravel_index(each, data.shape) for each in pair]
    return [(*lane[:axis], each, *lane[axis:]) for each in pair]


def joined(found: list[tuple[Tensor, Any]]) -> dict[tuple[int, ...], Any]:
    """For each shape, one number for the element that the index arrays of that shape name."""
    numbers: dict[tuple[int, ...], Any] = {}
    for index, size in found:
        if index.data is None or not index.size:
            continue
        columns = [(index.data, size)]
        if isinstance(size, np.ndarray):
            columns = [(index.data[..., k : k + 1], each) for k, each in enumerate(size)]
        for column, extent in columns:
            own = column.astype("int64") % max(extent, 1)
            earlier = numbers.get(index.shape)
            numbers[index.shape] = own if earlier is None else np.asarray(earlier * extent + own)
    return {shape: np.asarray(each) for shape, each in numbers.items()}


def with_drawn_indices(call: Call) -> Call:
    """Indices and masks that are not known, as in a graph, get values that are in range."""
    sizes, counts = {id(index): size for index, size in indices(call)}, itertools.count(1)

    def drawn(name: str, tensor: Tensor) -> Tensor:
        positional = id(tensor) in sizes or name in ("key", "mask", "start", "repeats")
        if not positional or tensor.data is not None:
            return tensor
        counted = np.arange(tensor.size).reshape(tensor.shape)
        if is_mask(tensor):
            return tensor.holding(counted % 2 == 0)
        if id(tensor) not in sizes:
            return tensor.holding(np.full(tensor.shape, name != "start" and next(counts), "int64"))
        return tensor.holding(counted % np.maximum(sizes[id(tensor)], 1))

    return call.mapped(drawn)

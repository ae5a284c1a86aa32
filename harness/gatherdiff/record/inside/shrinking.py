"""A small call with the features of a large one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from . import addresses, positions
from .calls import Call, Tensor, Unsayable
from .sampling import Sample

_MOST_JOINED, _MOST_STRIDED = 3, 512
# The label that losses leave out unless they are told another.
_IGNORED = -100


def shrunk(call: Call) -> Call:
    call = addresses.with_drawn_indices(call)
    if "strides" in call.arguments:
        x = call.arguments["x"]
        if x.size > _MOST_STRIDED or x.layout:
            raise Unsayable("strides of its own cannot be shrunk")
        return call
    if "arrays" in call.arguments:
        call = call.but(arrays=call.arguments["arrays"][:_MOST_JOINED])
    sample = Sample(call)
    new = call.mapped(lambda _, each: sample.of(each))
    if "key" in call.arguments:
        return _with_key(call, new, sample)
    if "classes" in call.arguments:
        new = new.but(classes=sample.sizes[call.arguments["classes"]])
    new = _with_indices(call, new)
    return new.but(**_MOVES[call.op](call, new, sample)) if call.op in _MOVES else new


def _moved(index: Tensor, old: Any, new: Any, axis: int | None = None) -> Tensor:
    data = index.data
    if not index.size:
        return index
    if isinstance(old, np.ndarray):
        columns = [positions.ranked(data[..., k], *sizes) for k, sizes in enumerate(zip(old, new))]
        return index.holding(np.stack(columns, -1))
    if axis is not None and len(np.unique(data)) > new:
        return index.holding(np.apply_along_axis(positions.ranked, axis, data, old, new))
    return index.holding(positions.ranked(data, old, new))


def _with_key(call: Call, new: Call, sample: Sample) -> Call:
    key: list[Any] = []
    pairs = list(zip(addresses.parts(call), addresses.parts(new)))
    masks = [(given, part) for (given, _), (part, _) in pairs if addresses.is_mask(part)]
    counts = {np.count_nonzero(given.data): np.count_nonzero(it.data) for given, it in masks}
    for (given, old), (part, size) in pairs:
        if type(part) is slice:
            key.append(positions.sliced(part, old, size))
        elif type(part) is int:
            key.append(int(positions.ranked(part, old, size)))
        elif isinstance(part, Tensor) and not addresses.is_mask(part):
            # It is as long as what a mask beside it selects.
            if given.shape and given.shape[-1] != 1 and given.shape[-1] in counts:
                part = sample.of(given, (*part.shape[:-1], int(counts[given.shape[-1]])))
            key.append(_moved(part, old, size))
        else:
            key.append(part)
    new = new.but(key=tuple(key) if isinstance(call.arguments["key"], tuple) else key[0])
    if len(masks) > 1 and _addressed(call) and not _addressed(new):
        raise Unsayable("its masks cannot be shrunk together")
    value = call.arguments.get("v")
    if not isinstance(value, Tensor):
        return new
    return new.but(v=_fitted(value, _addressed(call), _addressed(new), sample))


def _addressed(call: Call) -> tuple[int, ...]:
    """The shape that the key selects, whether or not its indices are in range."""

    def plain(part: Any) -> Any:
        if type(part) is slice:
            given = part.start, part.stop, part.step
            return slice(*(it.data.item() if isinstance(it, Tensor) else it for it in given))
        if isinstance(part, Tensor):
            return part.data if addresses.is_mask(part) else np.zeros(part.shape, int)
        return 0 if type(part) is int else part

    key = tuple(plain(part) for part, _ in addresses.parts(call))
    try:
        # Its elements take no memory.
        return tuple(np.shape(np.empty(call.arguments["x"].shape, [])[key]))
    except (IndexError, ValueError):
        return ()


def _fitted(value: Tensor, old: tuple[int, ...], new: tuple[int, ...], sample: Sample) -> Tensor:
    """Each size that was that of the selection stays so, though a framework may order them."""
    sizes = {**sample.sizes, **dict(zip(old, new)), 1: 1}
    shape = [sizes[size] for size in value.shape]
    for back in range(1, min(len(shape), len(old), len(new)) + 1):
        if value.shape[-back] == old[-back]:
            shape[-back] = new[-back]
        elif value.shape[-back] not in (1, *old) and shape[-back] in (1, new[-back]):
            shape[-back] = max(new[-back], 1) + 1
    return sample.of(value, tuple(shape))


def _with_indices(call: Call, new: Call) -> Call:
    for (_, old), (index, size) in zip(addresses.indices(call), addresses.indices(new)):
        name = next(name for name, each in new.tensors() if each is index)
        setting = next((it for it in ("padding_idx", "ignore") if it in call.arguments), None)
        special = call.arguments[setting] if setting else None
        if setting is None or special is None:
            return new.but(**{name: _moved(index, old, size, addresses.lane_axis(new, index))})
        # It is one more position, which the indices may equal.
        data = np.append(index.data.astype("int64"), special)
        moved = positions.ranked(data, old, size)
        if setting == "ignore" and not 0 <= special < old:
            moved[data == special] = _IGNORED
        changes = {name: index.holding(moved[:-1].reshape(index.shape)), setting: int(moved[-1])}
        return new.but(**changes)
    return new


def _along(call: Call) -> int:
    return addresses.size_of(call.arguments["x"].shape, call.arguments["axis"])


def _capped(value: Any, most: int = 2) -> Any:
    if isinstance(value, tuple):
        return tuple(_capped(each, most) for each in value)
    if isinstance(value, Tensor):
        return value.holding(np.clip(value.data.astype("int64"), -most, most))
    return max(min(value, most), -most)


def _settings(*names: str) -> Callable[[Call, Call, Sample], dict[str, Any]]:
    return lambda call, new, sample: {name: _capped(new.arguments[name]) for name in names}


def _top(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    return {"k": positions.counted(call.arguments["k"], _along(call), _along(new))}


def _run(call: Call, new: Call, length: int, fixed: int | None = None) -> tuple[Any, int]:
    """The start and the length of a dynamic slice. One that ran past the end still does."""
    given, old, size = call.arguments["start"], _along(call), _along(new)
    start = given.data.item() if isinstance(given, Tensor) else given
    place = start + old * (start < 0)
    kept = positions.counted(length, old, size) if fixed is None else fixed
    slack = size - kept
    moved = slack + (place + length > old) if place + length >= old else max(min(place, 1), -1)
    moved -= size * (start < 0)
    return given.holding(moved) if isinstance(given, Tensor) else moved, kept


def _unfold(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    """Windows that overlap still do, as do those that touch or leave gaps."""
    given = call.arguments
    size = positions.counted(given["size"], _along(call), _along(new))
    return {"size": size, "step": max(size + int(np.sign(given["step"] - given["size"])), 1)}


def _narrow(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    return dict(zip(("start", "length"), _run(call, new, call.arguments["length"])))


def _narrow_scatter(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    old, kept = (it.arguments["update"].shape[it.arguments["axis"]] for it in (call, new))
    return {"start": _run(call, new, old, kept)[0]}


def _masked_scatter(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    old, count = (
        np.count_nonzero(np.broadcast_to(it.arguments["mask"].data, it.arguments["x"].shape))
        for it in (call, new)
    )
    source = call.arguments["src"]
    wanted = max(int(count) + int(np.sign(source.size - old)), 0)
    kept = new.arguments["src"].size
    if np.sign(kept - count) == np.sign(source.size - old):
        return {}
    return {"src": _resized(source, wanted, len(source.shape), sample)}


def _resized(tensor: Tensor, size: int, rank: int, sample: Sample) -> Tensor:
    """With `size` elements, all along its last axis."""
    shape = (*[1] * (rank - 1), tensor.size)
    row = tensor.holding(None if tensor.data is None else tensor.data.reshape(shape), shape)
    row.layout = None
    return sample.of(row, (*shape[:-1], size))


def _repeat(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    """A flattened array has a count for each of its elements."""
    counts, flat = new.arguments["repeats"], call.arguments["axis"] is None
    if flat and getattr(call.arguments["repeats"], "shape", None) == (call.arguments["x"].size,):
        counts = _resized(call.arguments["repeats"], new.arguments["x"].size, 1, sample)
    return {"repeats": _capped(counts)}


def _split(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    sections, axis = call.arguments["sections"], call.arguments["axis"]
    if isinstance(sections, tuple):
        length = sum(_capped(sections[:_MOST_JOINED])) + (sum(sections) != _along(call))
        sections = _capped(sections[:_MOST_JOINED])
    else:
        each, rest = divmod(_along(call), sections)
        sections = min(sections, _MOST_JOINED)
        length = sections * min(each, 2) + bool(rest)
    shape = list(new.arguments["x"].shape)
    shape[axis] = length
    return {"x": sample.of(call.arguments["x"], tuple(shape)), "sections": sections}


def _diagonal_scatter(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    new = new.but(offset=_capped(call.arguments["offset"], 1))
    old, shape = (
        np.empty(it["x"].shape, []).diagonal(it["offset"], it["axis1"], it["axis2"]).shape
        for it in (call.arguments, new.arguments)
    )
    update = _fitted(call.arguments["update"], old, shape, sample)
    return {"offset": new.arguments["offset"], "update": update}


def _slices(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    given, shapes = call.arguments, [it.arguments["x"].shape for it in (call, new)]
    cut = [
        positions.sliced(slice(start, stop), *(addresses.size_of(it, axis) for it in shapes))
        for axis, start, stop in zip(given["axes"], given["starts"], given["stops"])
    ]
    return {"starts": tuple(it.start for it in cut), "stops": tuple(it.stop for it in cut)}


def _bags(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    offsets, count = new.arguments["offsets"], new.arguments["ids"].size
    ranks = np.unique(offsets.data, return_inverse=True)[1]
    return {"offsets": offsets.holding(np.minimum(ranks * 2, count))}


def _pad(call: Call, new: Call, sample: Sample) -> dict[str, Any]:
    given = call.arguments
    return {it: tuple(max(min(n, 2), -1) for n in given[it]) for it in ("before", "after")}


_MOVES: dict[str, Callable[[Call, Call, Sample], dict[str, Any]]] = {
    **dict.fromkeys(("topk", "argtopk"), _top),
    **dict.fromkeys(("tril", "triu", "diagonal"), _settings("offset")),
    "unfold": _unfold,
    "tile": _settings("reps"),
    "repeat": _repeat,
    "bincount": _settings("minlength"),
    "narrow": _narrow,
    "narrow_scatter": _narrow_scatter,
    "masked_scatter": _masked_scatter,
    "split": _split,
    "diagonal_scatter": _diagonal_scatter,
    "slices": _slices,
    "embedding_bag": _bags,
    "pad": _pad,
}

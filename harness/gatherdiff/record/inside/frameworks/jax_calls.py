"""How JAX's functions read in the language. Parameters have JAX's names."""

from __future__ import annotations

from typing import Any

from ..calls import Call, Zeros
from ..framework import Reading, at_axis, lacking, padded, unless, unreturned
from . import like_numpy

_UPDATES = {"set": None, "add": "add", "multiply": "mul", "min": "min", "max": "max"}
_SEGMENTS = {"sum": "add", "prod": "mul", "min": "min", "max": "max"}
_MODES = {"fill_or_drop": "fill", "promise_in_bounds": None}
_GEOMETRY = "the language lacks its dimension numbers"


def _call(op: str, via: str, options: dict[str, Any], **arguments: Any) -> Call:
    """With the options that every read and write of JAX takes."""
    given = options.get("mode")
    mode = None if given is None else getattr(given, "name", given).lower()
    mode, fill = _MODES.get(mode, mode), options.get("fill_value")  # type: ignore[arg-type]
    # It is what these do anyway, and for integers the language would want the value.
    if mode == "fill" and fill is None and via.startswith("take"):
        mode = None
    unless(options.get("wrap_negative_indices") is False, "its negative indices do not wrap")
    promised = [name for name in ("unique_indices", "indices_are_sorted") if options.get(name)]
    via += f":{promised[0]}" if promised and "take" not in via else ""
    return Call(op, via, **arguments, mode=mode, fill_value=fill)


def _update(method: str, reduce: str | None) -> Reading:
    return lambda ref, values, **options: _call(
        "at", method, options, x=ref.array, key=ref.index, v=values, reduce=reduce
    )


def _take(a: Any, indices: Any, axis: int | None = None, **options: Any) -> Call:
    return _call("take", "take", options, x=a, index=indices, axis=axis)


def _axes(start: int, count: int) -> tuple[int, ...]:
    return tuple(range(start, start + count))


def _is_by_leading_axes(operand: Any, indices: Any, numbers: Any) -> bool:
    """Whether each row of `indices` names whole slices of `operand`."""
    *outer, depth = indices.shape
    wanted = _axes(len(outer), len(operand.shape) - depth), _axes(0, depth), _axes(0, depth)
    return tuple(map(tuple, numbers[:3])) == wanted and not any(numbers[3:])


def _gather(
    operand: Any, start_indices: Any, dimension_numbers: Any, slice_sizes: Any, **options: Any
) -> Call:
    depth = start_indices.shape[-1]
    whole = tuple(slice_sizes) == (1,) * depth + operand.shape[depth:]
    unless(
        not (whole and _is_by_leading_axes(operand, start_indices, dimension_numbers)), _GEOMETRY
    )
    return _call("gather_nd", "gather", options, x=operand, index=start_indices)


def _scatter(via: str, reduce: str | None) -> Reading:
    def reading(
        operand: Any, scatter_indices: Any, updates: Any, dimension_numbers: Any, **options: Any
    ) -> Call:
        unless(not _is_by_leading_axes(operand, scatter_indices, dimension_numbers), _GEOMETRY)
        given = {"x": operand, "index": scatter_indices, "v": updates, "reduce": reduce}
        return _call("scatter_nd", via, options, **given)

    return reading


def _segments(via: str, reduce: str) -> Reading:
    def reading(data: Any, segment_ids: Any, num_segments: Any = None, **options: Any) -> Call:
        count = int(segment_ids.max()) + 1 if num_segments is None else num_segments
        given = {"index": segment_ids, "v": data, "axis": 0, "reduce": reduce}
        return Call("put", via, x=Zeros([count], data, 1), **given, include_self=reduce == "add")

    return reading


def _slice(operand: Any, start_indices: Any, limit_indices: Any, strides: Any = None) -> Call:
    steps = [None] * len(start_indices) if strides is None else strides
    key = tuple(map(slice, start_indices, limit_indices, steps))
    return Call("getitem", "slice", x=operand, key=key)


def _narrow(operand: Any, start_index: Any, slice_size: int, axis: int = 0) -> Call:
    given = {"axis": axis, "start": start_index, "length": slice_size}
    return Call("narrow", "dynamic_slice_in_dim", x=operand, **given)


def _narrow_scatter(operand: Any, update: Any, start_index: Any, axis: int) -> Call:
    given = {"update": update, "axis": axis, "start": start_index}
    return Call("narrow_scatter", "dynamic_update_slice_in_dim", x=operand, **given)


def _cut_axis(operand: Any, sizes: Any) -> int:
    """On an axis that it takes whole, a dynamic slice starts at 0 whatever it is told."""
    cut = [axis for axis, size in enumerate(sizes) if size != operand.shape[axis]]
    unless(len(cut) > 1, "it is dynamic along several axes")
    return cut[0] if cut else 0


def _dynamic_slice(operand: Any, start_indices: Any, slice_sizes: Any) -> Call:
    axis = _cut_axis(operand, slice_sizes)
    return _narrow(operand, start_indices[axis], slice_sizes[axis], axis)


def _dynamic_update_slice(operand: Any, update: Any, start_indices: Any) -> Call:
    axis = _cut_axis(operand, update.shape)
    return _narrow_scatter(operand, update, start_indices[axis], axis)


def _top_k(operand: Any, k: int, axis: int = -1) -> list[Call]:
    ops = enumerate(("topk", "argtopk"))
    return [Call(op, "top_k", x=operand, k=k, axis=axis).at(item) for item, op in ops]


def _pad(operand: Any, padding_value: Any, padding_config: Any) -> Call:
    unless(any(inner for _, _, inner in padding_config), "it pads between elements")
    pairs = [each[:2] for each in padding_config]
    return padded(operand, "pad:lax", pairs, "constant", fill=padding_value)


SUBSCRIPT: dict[str, Reading] = {"__getitem__": lambda x, key: Call("getitem", x=x, key=key)}
REF: dict[str, Reading] = {
    "__getitem__": lambda x, key: Call("getitem", "new_ref", x=x, key=key),
    "__setitem__": lambda x, key, v: Call("at", "new_ref", x=x, key=key, v=v),
}
AT: dict[str, Reading] = {
    "get": lambda ref, **options: _call("getitem", "get", options, x=ref.array, key=ref.index),
    **{method: _update(method, reduce) for method, reduce in _UPDATES.items()},
    "subtract divide power apply": lacking(),
}
METHODS: dict[str, Reading] = {**like_numpy.methods(sorts_stably=True), "take": _take}
NUMPY: dict[str, Reading] = {
    **like_numpy.FUNCTIONS,
    "take_along_axis": lambda arr, indices, axis=-1, **options: _call(
        "take_along_axis", "take_along_axis", options, x=arr, index=indices, axis=axis
    ),
    "put_along_axis": lambda arr, indices, values, axis, **options: _call(
        "put_along_axis", "put_along_axis", options, x=arr, index=indices, v=values, axis=axis
    ),
    "put": lambda a, ind, v, **options: _call(
        "put", "put", options, x=a, index=ind, v=v, axis=None
    ),
    "place": lambda arr, mask, vals, inplace: Call(
        "masked_scatter", "place", x=arr, mask=mask, src=vals
    ),
    "compress": lambda condition, a, axis: Call(
        "getitem", "compress", x=a, key=at_axis(axis % len(a.shape), condition)
    ),
    "choose delete insert partition argpartition": lacking(),
}
OTHERS: dict[str, Reading] = {
    "lax.gather": _gather,
    "lax.scatter": _scatter("scatter", None),
    **{f"lax.scatter_{it}": _scatter(f"scatter_{it}", it) for it in _SEGMENTS.values()},
    **{f"ops.segment_{name}": _segments(f"segment_{name}", it) for name, it in _SEGMENTS.items()},
    "lax.slice": _slice,
    "lax.dynamic_slice": _dynamic_slice,
    "lax.dynamic_slice_in_dim": _narrow,
    "lax.dynamic_index_in_dim": lambda operand, index, axis=0, keepdims=True: unreturned(
        _narrow(operand, index, 1, axis), not keepdims
    ),
    "lax.dynamic_update_slice": _dynamic_update_slice,
    "lax.dynamic_update_slice_in_dim": _narrow_scatter,
    "lax.top_k": _top_k,
    "lax.pad": _pad,
    "nn.one_hot": lambda x, num_classes, dtype=None, axis=-1: unreturned(
        Call("one_hot", "one_hot", x=x, classes=num_classes)
    ),
    "lax.slice_in_dim lax.index_in_dim lax.dynamic_update_index_in_dim lax.scatter_sub": lacking(
        "the recorder does not read it"
    ),
}

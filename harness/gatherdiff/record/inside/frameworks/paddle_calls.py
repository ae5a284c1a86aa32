"""How Paddle's functions read in the language. Parameters have Paddle's names."""

from __future__ import annotations

from typing import Any

from ..calls import Call
from ..framework import (
    Reading,
    at_axis,
    diagonal,
    lacking,
    on_axes,
    padded,
    pieces,
    several,
    uniques,
    unless,
    unreturned,
)

_REDUCTIONS = {"assign": None, "sum": "add", "multiply": "mul", "prod": "mul"}
_REDUCTIONS.update(amin="min", amax="max")
_STYLES = {"replicate": "edge", "circular": "wrap"}


def _gather(x: Any, *others: Any, **named: Any) -> Call:
    """With an axis before the index, it is PyTorch's function."""
    first = others[0] if others else None
    if type(first) is int:
        return Call("gather", "gather", x=x, axis=first, index=(*others[1:], *named.values())[0])
    given = {**dict(zip(("index", "axis"), others)), **named}
    return Call("take", "gather", x=x, index=given["index"], axis=given.get("axis") or 0)


def _scatter(x: Any, *others: Any, **named: Any) -> Call:
    """Likewise."""
    if "src" in named or "axis" in named or (others and type(others[0]) is int):
        given = {**dict(zip(("axis", "index", "src", "reduce"), others)), **named}
        given["reduce"] = _REDUCTIONS.get(given.get("reduce", "assign"), given.get("reduce"))
        return Call("scatter", "scatter", x=x, **given)
    given = {**dict(zip(("index", "updates", "overwrite"), others)), **named}
    summed = {} if given.get("overwrite", True) else {"reduce": "add", "include_self": False}
    return Call("put", "scatter", x=x, index=given["index"], v=given["updates"], axis=0, **summed)


def _take_along_axis(x: Any, indices: Any, axis: int, broadcast: bool = True) -> Call:
    op = "take_along_axis" if broadcast else "gather"
    return Call(op, "take_along_axis", x=x, index=indices, axis=axis)


def _put_along_axis(
    x: Any,
    indices: Any,
    values: Any,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Call:
    op, value = ("put_along_axis", "v") if broadcast else ("scatter", "src")
    given = {value: values, "reduce": _REDUCTIONS.get(reduce, reduce), "include_self": include_self}
    return Call(op, "put_along_axis", x=x, index=indices, axis=axis, **given)


def _scatter_reduce(x: Any, axis: int, index: Any, src: Any, reduce: str, **more: Any) -> Call:
    given = {"src": src, "reduce": _REDUCTIONS.get(reduce, reduce), **more}
    return Call("scatter", "scatter_reduce", x=x, axis=axis, index=index, **given)


def _slices(x: Any, axes: Any, *bounds: Any) -> tuple[Any, ...]:
    return on_axes(axes, map(slice, *bounds), len(x.shape))


def _slice(x: Any, axes: Any, starts: Any, ends: Any) -> Call:
    """No key can name an axis twice, or one that is not there."""
    rank = len(x.shape)
    if len({axis % rank for axis in axes if -rank <= axis < rank}) < len(axes):
        return Call("slices", "slice", x=x, axes=axes, starts=starts, stops=ends)
    return Call("getitem", "slice", x=x, key=_slices(x, axes, starts, ends))


def _topk(x: Any, k: int, axis: Any = None, largest: bool = True, sorted: bool = True) -> Any:
    given = {"x": x, "k": k, "axis": -1 if axis is None else axis, "largest": largest}
    ops = enumerate(("topk", "argtopk"))
    return [unreturned(Call(op, "topk", **given).at(item), not sorted) for item, op in ops]


def _extreme(op: str) -> Reading:
    return lambda x, axis=None, keepdim=False, dtype="int64": unreturned(
        Call(op, op, x=x, axis=axis), keepdim or dtype != "int64"
    )


def _split(x: Any, num_or_sections: Any, axis: int = 0) -> list[Call]:
    sections = num_or_sections
    if not isinstance(sections, int):
        rest = x.shape[axis] - sum(sections) - 1
        sections = tuple(rest if each == -1 else each for each in sections)
    return pieces(x, "split", sections, axis)


def _pad(x: Any, pad: Any, mode: str = "constant", value: Any = 0, data_format: Any = None) -> Call:
    """Widths for all axes start from the first. Those for fewer start from the last."""
    unless(data_format and data_format[-1] == "C", "its channels come last")
    pairs = list(zip(pad[::2], pad[1::2]))
    pairs = pairs if len(pairs) == len(x.shape) else pairs[::-1]
    return padded(x, "pad", pairs, _STYLES.get(mode, mode), fill=value)


def _embedding(x: Any, weight: Any, padding_idx: Any = None, *_: Any, **options: Any) -> Call:
    changed = options.get("max_norm") or options.get("scale_grad_by_freq") or options.get("sparse")
    unless(changed, "the language lacks one of its options")
    if padding_idx is None:
        return Call("take", "embedding", x=weight, index=x, axis=0)
    return Call("embedding", "embedding", x=weight, ids=x, padding_idx=padding_idx)


def _nll_loss(
    x: Any, label: Any, weight: Any = None, ignore_index: int = -100, reduction: str = "mean"
) -> Call:
    call = Call("nll_loss", "nll_loss", x=x, labels=label, ignore=ignore_index)
    return unreturned(call, weight is not None or reduction != "none")


def _setitem(x: Any, index: Any, value: Any) -> Call:
    return Call("setitem", x=x, key=index, v=value)


SUBSCRIPTS: dict[str, Reading] = {
    "__getitem__": lambda x, key: Call("getitem", x=x, key=key),
    "__setitem__": _setitem,
}
METHODS: dict[str, Reading] = {
    "gather": _gather,
    "gather_nd": lambda x, index: Call("gather_nd", "gather_nd", x=x, index=index),
    "take": lambda x, index, mode="raise": Call(
        "take", "take", x=x, index=index, axis=None, mode=None if mode == "raise" else mode
    ),
    "take_along_axis": _take_along_axis,
    "take_along_dim": lambda x, indices, axis: Call(
        "take_along_axis", "take_along_dim", x=x, index=indices, axis=axis
    ),
    "index_select": lambda x, index, axis=0: Call(
        "take", "index_select", x=x, index=index, axis=axis
    ),
    "index_sample": lambda x, index: Call("gather", "index_sample", x=x, axis=1, index=index),
    "masked_select": lambda x, mask: Call("masked_select", "masked_select", x=x, mask=mask),
    "scatter scatter_": _scatter,
    "put_along_axis put_along_axis_": _put_along_axis,
    "scatter_add scatter_add_": lambda x, axis, index, src: Call(
        "scatter", "scatter_add", x=x, axis=axis, index=index, src=src, reduce="add"
    ),
    "scatter_reduce": _scatter_reduce,
    "scatter_nd_add": lambda x, index, updates: Call(
        "scatter_nd", "scatter_nd_add", x=x, index=index, v=updates, reduce="add"
    ),
    "index_put index_put_": lambda x, indices, value, accumulate=False: Call(
        "at", "index_put", x=x, key=tuple(indices), v=value, reduce="add" if accumulate else None
    ),
    "index_add index_add_": lambda x, index, axis, value: Call(
        "put", "index_add", x=x, index=index, v=value, axis=axis, reduce="add"
    ),
    "index_fill index_fill_": lambda x, index, axis, value: Call(
        "put", "index_fill", x=x, index=index, v=value, axis=axis
    ),
    "masked_fill masked_fill_": lambda x, mask, value: Call(
        "masked_fill", "masked_fill", x=x, mask=mask, v=value
    ),
    "masked_scatter masked_scatter_": lambda x, mask, value: Call(
        "masked_scatter", "masked_scatter", x=x, mask=mask, src=value
    ),
    "slice": _slice,
    "strided_slice": lambda x, axes, starts, ends, strides: Call(
        "getitem", "strided_slice", x=x, key=_slices(x, axes, starts, ends, strides)
    ),
    "slice_scatter": lambda x, value, axes, starts, ends, strides: Call(
        "at", "slice_scatter", x=x, key=_slices(x, axes, starts, ends, strides), v=value
    ),
    "select_scatter": lambda x, values, axis, index: Call(
        "at", "select_scatter", x=x, key=at_axis(axis % len(x.shape), index), v=values
    ),
    "sort": lambda x, axis=-1, descending=False, stable=False: Call(
        "sort", "sort", x=x, axis=axis, descending=descending
    ),
    "argsort": lambda x, axis=-1, descending=False, stable=False: Call(
        "argsort", "argsort", x=x, axis=axis, descending=descending, stable=stable
    ),
    "topk": _topk,
    **{op: _extreme(op) for op in ("argmax", "argmin")},
    "cumsum": lambda x, axis, dtype=None: unreturned(
        Call("cumsum", "cumsum", x=x, axis=axis), dtype
    ),
    "nonzero": lambda x, as_tuple=False: unreturned(Call("nonzero", "nonzero", x=x), as_tuple),
    "unique": lambda x, return_index=False, return_inverse=False, return_counts=False: uniques(
        x, return_index, return_inverse, return_counts
    ),
    "tril": lambda x, diagonal=0: Call("tril", "tril", x=x, offset=diagonal),
    "triu": lambda x, diagonal=0: Call("triu", "triu", x=x, offset=diagonal),
    "repeat_interleave": lambda x, repeats, axis=None: Call(
        "repeat", "repeat_interleave", x=x, repeats=repeats, axis=axis
    ),
    "tile": lambda x, *reps, repeat_times=None: Call(
        "tile", "tile", x=x, reps=repeat_times or several(reps)
    ),
    "diagonal": diagonal,
    "narrow": lambda x, axis, start, length: Call(
        "narrow", "narrow", x=x, axis=axis, start=start, length=length
    ),
    "split": _split,
    "chunk": lambda x, chunks, axis=0: _split(x, chunks, axis),
    "bincount": lambda x, weights=None, minlength=0: Call(
        "bincount", "bincount", x=x, weights=weights, minlength=minlength
    ),
    "kthvalue mode unique_consecutive multiplex": lacking(),
    "scatter_nd diagonal_scatter as_strided unfold": lacking("the recorder does not read it"),
}
FUNCTIONS: dict[str, Reading] = {
    "stack": lambda x, axis=0: Call("stack", "stack", arrays=x, axis=axis),
    "searchsorted": lambda sorted_sequence, values, right=False: Call(
        "searchsorted", "searchsorted", x=sorted_sequence, queries=values, right=right
    ),
    "static.setitem": _setitem,
    "nn.functional.pad": _pad,
    "nn.functional.embedding": _embedding,
    "nn.functional.nll_loss": _nll_loss,
    "nn.functional.one_hot": lambda x, num_classes: Call(
        "one_hot", "one_hot", x=x, classes=num_classes
    ),
}
GLUE: dict[str, Reading] = {
    "reshape": lambda x, *shape: Call("reshape", x=x, shape=several(shape)),
    "transpose": lambda x, perm: Call("transpose", x=x, axes=perm),
    "unsqueeze": lambda x, axis: Call("expand_dims", x=x, axis=axis),
    "broadcast_to": lambda x, shape: Call("broadcast_to", x=x, shape=shape),
    "concat": lambda x, axis=0: Call("concat", arrays=x, axis=axis),
    "flip": lambda x, axis: Call("flip", x=x, axis=axis),
    "clone": lambda x: Call("copy", x=x),
    "sum": lambda x, axis=None: Call("sum", x=x, axis=axis),
    "zeros_like": lambda x: Call("zeros_like", x=x),
    "where": lambda condition, x, y: Call("where", mask=condition, a=x, b=y),
}

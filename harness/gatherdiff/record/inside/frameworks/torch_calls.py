"""How PyTorch's functions read in the language. Parameters have PyTorch's names."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Number
from typing import Any

import numpy as np

from ..calls import Call
from ..framework import (
    Reading,
    at_axis,
    diagonal,
    lacking,
    padded,
    pieces,
    several,
    swapped,
    under,
    unless,
    unreturned,
)

_REDUCTIONS = {"sum": "add", "prod": "mul", "amin": "min", "amax": "max", "multiply": "mul"}
_STYLES = {"replicate": "edge", "circular": "wrap"}


def _key(key: Any) -> Any:
    """A short list that holds more than numbers and lists is read as a tuple."""
    odd = type(key) is list and not all(isinstance(it, (Number, np.bool_, list)) for it in key)
    return tuple(key) if odd and len(key) < 32 else key


def _scatter(input: Any, dim: int, index: Any, src: Any = None, **more: Any) -> Call:
    reduce = more.get("reduce")
    given = {"src": more.get("value", src), "reduce": _REDUCTIONS.get(reduce, reduce)}  # type: ignore[arg-type]
    return Call("scatter", "scatter", x=input, axis=dim, index=index, **given)


def _reducing(op: str, via: str, value: str) -> Reading:
    def reading(input: Any, dim: int, index: Any, src: Any, reduce: str, **more: Any) -> Call:
        given = {value: src, "reduce": _REDUCTIONS.get(reduce, reduce), **more}
        return Call(op, via, x=input, axis=dim, index=index, **given)

    return reading


def _index_add(input: Any, dim: int, index: Any, src: Any, alpha: Any = 1) -> Call:
    unless(alpha != 1, "the language has no alpha")
    return Call("put", "index_add", x=input, index=index, v=src, axis=dim, reduce="add")


def _index_put(input: Any, indices: Any, values: Any, accumulate: bool = False) -> Call:
    reduce = "add" if accumulate else None
    return Call("at", "index_put", x=input, key=tuple(indices), v=values, reduce=reduce)


def _put(input: Any, index: Any, src: Any, accumulate: bool = False) -> Call:
    reduce = "add" if accumulate else None
    return Call("put", "put", x=input, index=index, v=src, axis=None, reduce=reduce)


def _embedding(weight: Any, indices: Any, padding_idx: int = -1, *more: bool) -> Call:
    scaled, sparse = (*more, False, False)[:2]
    unless(scaled, "the language has no scale_grad_by_freq")
    via = "embedding:sparse" if sparse and weight.requires_grad else "embedding"
    if padding_idx < 0:
        return Call("take", via, x=weight, index=indices, axis=0)
    return Call("embedding", via, x=weight, ids=indices, padding_idx=padding_idx)


def _bag(weight: Any, indices: Any, offsets: Any, scaled: bool, mode: int, *more: Any) -> Call:
    sparse, weights, last, padding = (*more, None, None, None, None)[:4]
    unless(scaled or last or weights is not None, "the language lacks one of its options")
    given = {"offsets": offsets, "pool": ("add", "mean", "max")[mode], "padding_idx": padding}
    via = "embedding_bag:sparse" if sparse and weight.requires_grad else "embedding_bag"
    return Call("embedding_bag", via, x=weight, ids=indices, **given).at(0)


def _nll_loss(input: Any, target: Any, weight: Any, reduction: int, ignore_index: int) -> Call:
    """The lookup of the labels. A weighted or reduced result is not its result."""
    call = Call("nll_loss", "nll_loss", x=input, labels=target, ignore=ignore_index)
    return unreturned(call, weight is not None or reduction)


def _sort(input: Any, dim: int = -1, descending: bool = False, stable: bool = False) -> list[Call]:
    given = {"x": input, "axis": dim, "descending": descending}
    order = Call("argsort", "sort", **given, stable=bool(stable))
    return [Call("sort", "sort", **given).at(0), order.at(1)]


def _topk(input: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    """A sorted result is one of those that `sorted=False` allows."""
    given, ops = {"x": input, "k": k, "axis": dim, "largest": largest}, ("topk", "argtopk")
    return [unreturned(Call(op, "topk", **given).at(n), not sorted) for n, op in enumerate(ops)]


def _extreme(op: str) -> Reading:
    return lambda input, dim=None, keepdim=False: unreturned(
        Call(op, op, x=input, axis=dim), keepdim
    )


def _with_position(via: str) -> Reading:
    def reading(input: Any, dim: Any = None, keepdim: bool = False, other: Any = None) -> Any:
        call = unreturned(Call(f"arg{via}", via, x=input, axis=dim).at(1), keepdim)
        return call if type(dim) is int else []

    return reading


def _unique(input: Any, sorted: bool = True, **wanted: bool) -> list[Call]:
    ops = ("unique", "unique_inverse", "unique_counts")
    asked = True, wanted.get("return_inverse"), wanted.get("return_counts")
    return [Call(op, "unique", x=input).at(k) for k, op in enumerate(ops) if asked[k]]


def _nonzero(input: Any, as_tuple: bool = False) -> Call:
    return unreturned(Call("nonzero", "nonzero", x=input), as_tuple)


def _where(condition: Any, *others: Any, **named: Any) -> Any:
    if others or named:
        return []
    return _nonzero(condition, True)


def _searchsorted(sorted_sequence: Any, input: Any, right: bool = False, side: Any = None) -> Call:
    right = right or side == "right"
    return Call("searchsorted", "searchsorted", x=sorted_sequence, queries=input, right=right)


def _split(input: Any, split_size: Any, dim: int = 0) -> list[Call]:
    if isinstance(split_size, int):
        whole, rest = divmod(input.shape[dim], split_size)
        split_size = [split_size] * whole + [rest] * bool(rest or not whole)
    return pieces(input, "split", tuple(split_size), dim)


def _chunk(input: Any, chunks: int, dim: int = 0) -> list[Call]:
    unless(input.shape[dim] % chunks, "its parts differ in size")
    return pieces(input, "chunk", chunks, dim)


def _tensor_split(input: Any, sections: Any, dim: int = 0) -> list[Call]:
    unless(type(sections) is not int or input.shape[dim] % sections, "its parts differ in size")
    return pieces(input, "tensor_split", sections, dim)


def _pad(input: Any, pad: Any, mode: str = "constant", value: Any = None) -> Call:
    pairs = list(zip(pad[::2], pad[1::2]))[::-1]
    return padded(input, "pad", pairs, _STYLES.get(mode, mode), fill=value or 0)


def _slice_scatter(
    input: Any, src: Any, dim: int = 0, start: Any = None, end: Any = None, step: int = 1
) -> Call:
    key = at_axis(dim % len(input.shape), slice(start, end, None if step == 1 else step))
    return Call("at", "slice_scatter", x=input, key=key, v=src, reduce=None)


def _one_hot(tensor: Any, num_classes: int = -1) -> Call:
    unless(num_classes < 0, "its number of classes is left to the data")
    return Call("one_hot", "one_hot", x=tensor, classes=num_classes)


def _as_strided(input: Any, size: Any, stride: Any, storage_offset: Any = None) -> Call:
    unless(storage_offset not in (None, input.storage_offset()), "it has an offset of its own")
    return Call("as_strided", "as_strided", x=input, shape=size, strides=stride)


_BOTH: dict[str, Reading] = {
    "gather": lambda input, dim, index, sparse_grad=False: Call(
        "gather",
        "gather:sparse_grad" if sparse_grad and input.requires_grad else "gather",
        x=input,
        axis=dim,
        index=index,
    ),
    "take_along_dim": lambda input, indices, dim=None: Call(
        "take_along_axis", "take_along_dim", x=input, index=indices, axis=dim
    ),
    "take": lambda input, index: Call("take", "take", x=input, index=index, axis=None),
    "index_select": lambda input, dim, index: Call(
        "take", "index_select", x=input, index=index, axis=dim
    ),
    "masked_select": lambda input, mask: Call("masked_select", "masked_select", x=input, mask=mask),
    "select": lambda input, dim, index: Call(
        "getitem", "select", x=input, key=at_axis(dim % len(input.shape), index)
    ),
    "index_put index_put_": _index_put,
    "scatter scatter_": _scatter,
    "scatter_add scatter_add_": lambda input, dim, index, src: Call(
        "scatter", "scatter_add", x=input, axis=dim, index=index, src=src, reduce="add"
    ),
    "scatter_reduce scatter_reduce_": _reducing("scatter", "scatter_reduce", "src"),
    "index_reduce index_reduce_": _reducing("put", "index_reduce", "v"),
    "put put_": _put,
    "index_add index_add_": _index_add,
    "index_copy index_copy_": lambda input, dim, index, src: Call(
        "put", "index_copy", x=input, index=index, v=src, axis=dim
    ),
    "index_fill index_fill_": lambda input, dim, index, value: Call(
        "put", "index_fill", x=input, index=index, v=value, axis=dim
    ),
    "masked_fill masked_fill_": lambda input, mask, value: Call(
        "masked_fill", "masked_fill", x=input, mask=mask, v=value
    ),
    "masked_scatter masked_scatter_": lambda input, mask, src: Call(
        "masked_scatter", "masked_scatter", x=input, mask=mask, src=src
    ),
    "select_scatter": lambda input, src, dim, index: Call(
        "at", "select_scatter", x=input, key=at_axis(dim % len(input.shape), index), v=src
    ),
    "slice_scatter": _slice_scatter,
    "sort": _sort,
    "argsort": lambda input, dim=-1, descending=False, stable=False: Call(
        "argsort", "argsort", x=input, axis=dim, descending=descending, stable=stable
    ),
    "topk": _topk,
    **{op: _extreme(op) for op in ("argmax", "argmin")},
    **{via: _with_position(via) for via in ("max", "min")},
    "cumsum": lambda input, dim, dtype=None: Call("cumsum", "cumsum", x=input, axis=dim),
    "nonzero": _nonzero,
    "searchsorted": _searchsorted,
    "bucketize": lambda input, boundaries, right=False: Call(
        "searchsorted", "bucketize", x=boundaries, queries=input, right=right
    ),
    "tril": lambda input, diagonal=0: Call("tril", "tril", x=input, offset=diagonal),
    "triu": lambda input, diagonal=0: Call("triu", "triu", x=input, offset=diagonal),
    "repeat_interleave": lambda input, repeats, dim=None, output_size=None: Call(
        "repeat", "repeat_interleave", x=input, repeats=repeats, axis=dim
    ),
    "tile": lambda input, *sizes, dims=None: Call(
        "tile", "tile", x=input, reps=dims or several(sizes)
    ),
    "diagonal": lambda input, offset=0, dim1=0, dim2=1: diagonal(input, offset, dim1, dim2),
    "diagonal_scatter": lambda input, src, offset=0, dim1=0, dim2=1: Call(
        "diagonal_scatter",
        "diagonal_scatter",
        x=input,
        update=src,
        offset=offset,
        axis1=dim1,
        axis2=dim2,
    ),
    "narrow": lambda input, dim, start, length: Call(
        "narrow", "narrow", x=input, axis=dim, start=start, length=length
    ),
    "split split_with_sizes": _split,
    "chunk": _chunk,
    "tensor_split": _tensor_split,
    "as_strided": _as_strided,
    "bincount": lambda input, weights=None, minlength=0: Call(
        "bincount", "bincount", x=input, weights=weights, minlength=minlength
    ),
    "kthvalue unique_consecutive nonzero_static": lacking(),
    "as_strided_scatter segment_reduce": lacking("the recorder does not read it"),
}

METHODS: dict[str, Reading] = {
    "__getitem__": lambda input, key: Call("getitem", x=input, key=_key(key)),
    "__setitem__": lambda input, key, v: Call("setitem", x=input, key=_key(key), v=v),
    "repeat": lambda input, *sizes: Call("tile", "repeat", x=input, reps=several(sizes)),
    "unfold": lambda input, dimension, size, step: Call(
        "unfold", "unfold", x=input, axis=dimension, size=size, step=step
    ),
}

_FUNCTIONS: dict[str, Reading] = {
    "embedding": _embedding,
    "embedding_bag": _bag,
    "_unique2": _unique,
    "where": _where,
    "stack": lambda tensors, dim=0: Call("stack", "stack", arrays=tensors, axis=dim),
    "nn.functional.one_hot": _one_hot,
    "_C._nn.pad": _pad,
    "_C._nn.nll_loss_nd _C._nn.nll_loss": _nll_loss,
}


def functions() -> Iterator[tuple[str, Reading]]:
    yield from under(". Tensor", _BOTH)
    yield from under(".", _FUNCTIONS)


def _cast(dtype: str) -> Reading:
    return lambda input: Call("astype", x=input, dtype=dtype)


def _to(input: Any, dtype: Any) -> Call:
    unless(type(dtype).__name__ != "dtype", "it is no cast")
    return Call("astype", x=input, dtype=str(dtype)[6:])


def _view(input: Any, *sizes: Any) -> Call:
    unless(type(sizes[0]).__name__ == "dtype", "it is no reshape")
    return Call("reshape", x=input, shape=several(sizes))


def _expand(input: Any, *sizes: Any) -> Call:
    shape = list(several(sizes))
    for back in range(1, len(input.shape) + 1):
        shape[-back] = input.shape[-back] if shape[-back] == -1 else shape[-back]
    return Call("broadcast_to", x=input, shape=shape)


GLUE: dict[str, Reading] = {
    "reshape": _view,
    "permute": lambda input, *dims: Call("transpose", x=input, axes=several(dims)),
    "transpose": swapped,
    "t": lambda input: swapped(input, 0, -1),
    "unsqueeze": lambda input, dim: Call("expand_dims", x=input, axis=dim),
    "flip": lambda input, *dims: Call("flip", x=input, axis=several(dims)),
    "clone": lambda input: Call("copy", x=input),
    "sum": lambda input, dim=None: Call("sum", x=input, axis=dim),
    "zeros_like": lambda input: Call("zeros_like", x=input),
    "cat": lambda tensors, dim=0: Call("concat", arrays=tensors, axis=dim),
    "clamp": lambda input, min=None, max=None: Call("clip", x=input, low=min, high=max),
}
GLUE_METHODS: dict[str, Reading] = {
    "view": _view,
    "expand": _expand,
    "to": _to,
    "long": _cast("int64"),
    "float": _cast("float32"),
}

"""How TensorFlow's functions read in the language. Parameters have TensorFlow's names."""

from __future__ import annotations

from typing import Any

from ..calls import Call, Zeros
from ..framework import OPEN_SIZE, Reading, at_axis, lacking, padded, pieces, unless, unreturned

_SEGMENTS = {"sum": "add", "prod": "mul", "min": "min", "max": "max", "mean": "mean"}
_UPDATES = {"update": None, "add": "add", "min": "min", "max": "max"}


def _known(value: Any, otherwise: int) -> Any:
    """A size that only the graph knows gets a stand-in."""
    return otherwise if hasattr(value, "graph") and not hasattr(value, "_numpy") else value


def _ints(values: Any) -> list[int]:
    unless(_known(values, 0) is not values, "a size is not known until the graph runs")
    return [int(_known(each, 1)) for each in values]


def _gather(
    params: Any, indices: Any, validate_indices: Any = None, axis: Any = None, batch_dims: int = 0
) -> Call:
    given = {"axis": batch_dims if axis is None else axis, "batch_dims": batch_dims}
    return Call("take", "gather", x=params, index=indices, **given)


def _boolean_mask(tensor: Any, mask: Any, axis: int | None = None) -> Call:
    """With the mask alone, the subscript is itself a call of this function."""
    key = at_axis(axis, mask) if axis else mask
    return Call("getitem", "boolean_mask" if axis else None, x=tensor, key=key)


def _slice(input_: Any, begin: Any, size: Any) -> Call:
    ends = zip(_ints(begin), _ints(size))
    key = tuple(slice(start, None if length == -1 else start + length) for start, length in ends)
    return Call("getitem", "slice", x=input_, key=key)


def _strided_slice(input_: Any, begin: Any, end: Any, strides: Any = None) -> Call:
    steps = [None] * len(begin) if strides is None else _ints(strides)
    key = tuple(map(slice, _ints(begin), _ints(end), steps))
    return Call("getitem", "strided_slice", x=input_, key=key)


def _by_coordinates(via: str, reduce: str | None) -> Reading:
    return lambda tensor, indices, updates: Call(
        "scatter_nd", via, x=tensor, index=indices, v=updates, reduce=reduce
    )


def _by_rows(via: str, reduce: str | None) -> Reading:
    return lambda variable, sparse_delta, use_locking=False: Call(
        "put",
        via,
        x=variable,
        index=sparse_delta.indices,
        v=sparse_delta.values,
        axis=0,
        reduce=reduce,
    )


def _segments(via: str, reduce: str) -> Reading:
    def reading(data: Any, segment_ids: Any, num_segments: Any = None) -> Call:
        count = int(segment_ids[-1]) + 1 if num_segments is None else num_segments
        x = Zeros([_known(count, OPEN_SIZE)], data, len(getattr(segment_ids, "shape", "1")))
        given = {"axis": 0, "reduce": reduce, "include_self": False}
        return Call("put", via, x=x, index=segment_ids, v=data, **given)

    return reading


def _ordering(op: str) -> Reading:
    def reading(values: Any, axis: int = -1, direction: str = "ASCENDING", **stable: Any) -> Call:
        return Call(op, op, x=values, axis=axis, descending=direction != "ASCENDING", **stable)

    return reading


def _top_k(input: Any, k: Any = 1, sorted: bool = True, index_type: Any = None) -> list[Call]:
    ops = enumerate(("topk", "argtopk"))
    calls = [Call(op, "top_k", x=input, k=_known(k, 1), axis=-1).at(item) for item, op in ops]
    return [unreturned(each, not sorted) for each in calls]


def _extreme(op: str) -> Reading:
    return lambda input, axis=None, output_type=None: unreturned(
        Call(op, op, x=input, axis=axis or 0), output_type is not None
    )


def _cumsum(x: Any, axis: int = 0, exclusive: bool = False, reverse: bool = False) -> Call:
    unless(exclusive or reverse, "the language lacks one of its options")
    return Call("cumsum", "cumsum", x=x, axis=axis)


def _where(condition: Any, x: Any = None, y: Any = None) -> Any:
    return Call("nonzero", "where", x=condition) if x is None else []


def _pad(tensor: Any, paddings: Any, mode: str = "CONSTANT", constant_values: Any = 0) -> Call:
    unless(_known(paddings, 0) is not paddings, "a size is not known until the graph runs")
    return padded(
        tensor, "pad", list(map(_ints, paddings)), mode.lower(), fill=constant_values or 0
    )


def _split(value: Any, num_or_size_splits: Any, axis: int = 0, num: Any = None) -> list[Call]:
    sections = num_or_size_splits
    return pieces(value, "split", sections if isinstance(sections, int) else (*sections,), axis)


def _stack(values: Any, axis: int = 0) -> Any:
    """Scalars are stacked to make a shape."""
    arrays = isinstance(values, (list, tuple)) and all(
        len(getattr(it, "shape", ())) for it in values
    )
    return Call("stack", "stack", arrays=values, axis=axis) if arrays else []


def _transpose(a: Any, perm: Any = None) -> Call:
    return Call("transpose", x=a, axes=perm or range(len(a.shape))[::-1])


def _sum(input_tensor: Any, axis: Any = None) -> Call:
    return Call("sum", x=input_tensor, axis=axis)


SUBSCRIPT: dict[str, Reading] = {
    "__getitem__": lambda tensor, key, var=None: Call("getitem", x=tensor, key=key)
}
OF_VARIABLES: dict[str, Reading] = {
    "sparse_read": lambda variable, indices: Call(
        "take", "sparse_read", x=variable, index=indices, axis=0
    ),
    **{f"scatter_{name}": _by_rows(f"scatter_{name}", it) for name, it in _UPDATES.items()},
    **{
        f"scatter_nd_{name}": _by_coordinates(f"scatter_nd_{name}", it)
        for name, it in _UPDATES.items()
    },
}
FUNCTIONS: dict[str, Reading] = {
    "gather": _gather,
    "gather_nd": lambda params, indices, batch_dims=0: Call(
        "gather_nd", "gather_nd", x=params, index=indices, batch_dims=batch_dims
    ),
    "nn.embedding_lookup": lambda params, ids: Call(
        "take", "embedding_lookup", x=params, index=ids, axis=0
    ),
    "experimental.numpy.take": lambda a, indices, axis=None, mode=None: Call(
        "take", "take", x=a, index=indices, axis=axis, mode=mode
    ),
    "experimental.numpy.take_along_axis": lambda arr, indices, axis: Call(
        "take_along_axis", "take_along_axis", x=arr, index=indices, axis=axis
    ),
    "boolean_mask": _boolean_mask,
    "slice": _slice,
    "strided_slice": _strided_slice,
    **{
        f"tensor_scatter_nd_{name}": _by_coordinates(f"tensor_scatter_nd_{name}", it)
        for name, it in _UPDATES.items()
    },
    "scatter_nd": lambda indices, updates, shape: Call(
        "scatter_nd", "scatter_nd", x=Zeros(shape, updates), index=indices, v=updates, reduce="add"
    ),
    **{
        f"math.{kind}segment_{name}": _segments(f"{kind}segment_{name}", reduce)
        for kind in ("", "unsorted_")
        for name, reduce in _SEGMENTS.items()
    },
    **{op: _ordering(op) for op in ("sort", "argsort")},
    **{op: _extreme(op) for op in ("argmax", "argmin")},
    "math.top_k": _top_k,
    "cumsum": _cumsum,
    "where": _where,
    "searchsorted": lambda sorted_sequence, values, side="left", out_type=None: unreturned(
        Call(
            "searchsorted", "searchsorted", x=sorted_sequence, queries=values, right=side == "right"
        )
    ),
    "unique": lambda x, out_idx=None: [
        Call("unique", "unique", x=x).at(0),
        unreturned(Call("unique_inverse", "unique", x=x)),
    ],
    "repeat": lambda input, repeats, axis=None: Call(
        "repeat", "repeat", x=input, repeats=repeats, axis=axis
    ),
    "tile": lambda input, multiples: Call("tile", "tile", x=input, reps=_ints(multiples)),
    "pad": _pad,
    "split": _split,
    "stack": _stack,
    "one_hot": lambda indices, depth, *_, **__: unreturned(
        Call("one_hot", "one_hot", x=indices, classes=_known(depth, OPEN_SIZE))
    ),
    "tensor_scatter_nd_sub dynamic_partition dynamic_stitch reverse_sequence": lacking(),
}
GLUE: dict[str, Reading] = {
    "reshape": lambda tensor, shape: Call("reshape", x=tensor, shape=shape),
    "transpose": _transpose,
    "expand_dims": lambda input, axis: Call("expand_dims", x=input, axis=axis),
    "broadcast_to": lambda input, shape: Call("broadcast_to", x=input, shape=shape),
    "concat": lambda values, axis: Call("concat", arrays=values, axis=axis),
    "reverse": lambda tensor, axis: Call("flip", x=tensor, axis=axis),
    "reduce_sum": _sum,
    "cast": lambda x, dtype: Call("astype", x=x, dtype=getattr(dtype, "name", dtype)),
}

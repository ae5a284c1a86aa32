"""The functions that JAX has under NumPy's names, and with NumPy's arguments."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..calls import Call
from ..framework import Reading, diagonal, padded, pieces, several, uniques, unless, unreturned


def _pad(array: Any, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> Call:
    pairs = np.broadcast_to(pad_width, (len(array.shape), 2)).tolist()
    fills = np.reshape(np.array(constant_values, object), -1).tolist()
    unless(len(fills) > 2 or np.ndim(constant_values) > 1, "its axes have constants of their own")
    return padded(array, "pad", pairs, mode, **dict(zip(("fill", "fill_after"), fills)))


def _split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Call]:
    sections = indices_or_sections
    if not isinstance(sections, int):
        sections = tuple(np.diff([0, *sections, ary.shape[axis]]).tolist())
    return pieces(ary, "split", sections, axis)


def _unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    size: int | None = None,
) -> list[Call]:
    calls = uniques(ar, return_index, return_inverse, return_counts)
    return [unreturned(each, size is not None) for each in calls]


def _ordering(op: str, stable_by_default: bool) -> Reading:
    def reading(a: Any, axis: int = -1, kind: Any = None, **options: Any) -> Call:
        stable = {"stable": bool(options.get("stable", stable_by_default or kind == "stable"))}
        given = {"x": a, "axis": axis, "descending": options.get("descending", False)}
        return Call(op, op, **given, **stable if op == "argsort" else {})

    return reading


def _extreme(op: str) -> Reading:
    return lambda a, axis=None, keepdims=False: unreturned(Call(op, op, x=a, axis=axis), keepdims)


def _cumsum(a: Any, axis: int | None = None, dtype: Any = None) -> Call:
    unless(axis is None and len(a.shape) != 1, "it flattens its array")
    return unreturned(Call("cumsum", "cumsum", x=a, axis=axis or 0), dtype is not None)


def _nonzero(returned: bool) -> Reading:
    return lambda a, size=None, fill_value=None: unreturned(
        Call("nonzero", "argwhere", x=a), size is not None or not returned
    )


def methods(sorts_stably: bool) -> dict[str, Reading]:
    """Each is a function too."""
    return {
        "argsort": _ordering("argsort", sorts_stably),
        **{op: _extreme(op) for op in ("argmax", "argmin")},
        "cumsum": _cumsum,
        "nonzero": _nonzero(False),
        "diagonal": diagonal,
        "repeat": lambda a, repeats, axis=None, total_repeat_length=None: unreturned(
            Call("repeat", "repeat", x=a, repeats=repeats, axis=axis), total_repeat_length
        ),
    }


FUNCTIONS: dict[str, Reading] = {
    "sort": _ordering("sort", False),
    "argwhere": _nonzero(True),
    "extract": lambda condition, arr: Call("masked_select", "extract", x=arr, mask=condition),
    "searchsorted": lambda a, v, side="left", method=None: Call(
        "searchsorted", "searchsorted", x=a, queries=v, right=side == "right"
    ),
    "unique": _unique,
    "tril": lambda m, k=0: Call("tril", "tril", x=m, offset=k),
    "triu": lambda m, k=0: Call("triu", "triu", x=m, offset=k),
    "tile": lambda A, reps: Call("tile", "tile", x=A, reps=several((reps,))),
    "pad": _pad,
    "split": _split,
    "stack": lambda arrays, axis=0: Call("stack", "stack", arrays=arrays, axis=axis),
    "bincount": lambda x, weights=None, minlength=0, length=None: unreturned(
        Call("bincount", "bincount", x=x, weights=weights, minlength=length or minlength), length
    ),
}

GLUE: dict[str, Reading] = {
    "reshape": lambda a, *shape: Call("reshape", x=a, shape=several(shape)),
    "transpose": lambda a, *axes: Call(
        "transpose", x=a, axes=several(axes) or range(len(a.shape))[::-1]
    ),
    "expand_dims": lambda a, axis: Call("expand_dims", x=a, axis=axis),
    "broadcast_to": lambda array, shape: Call("broadcast_to", x=array, shape=shape),
    "concatenate": lambda arrays, axis=0: Call("concat", arrays=arrays, axis=axis),
    "flip": lambda m, axis: Call("flip", x=m, axis=axis),
    "sum": lambda a, axis=None: Call("sum", x=a, axis=axis),
    "copy": lambda a: Call("copy", x=a),
    "astype": lambda a, dtype: Call("astype", x=a, dtype=np.dtype(dtype).name),
    "where": lambda condition, x, y: Call("where", mask=condition, a=x, b=y),
}

"""NumPy, for snippets. Its arrays take no hooks, so the snippet's own syntax is given them."""

from __future__ import annotations

import ast
import functools
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..calls import Call, Tensor, of_numpy
from ..framework import Framework, Reading, under
from . import like_numpy

_SEEN = "_gatherdiff_"
_REDUCTIONS = {"add": "add", "multiply": "mul", "minimum": "min", "maximum": "max"}


def _mode(mode: str) -> str | None:
    return None if mode == "raise" else mode


def _take(a: Any, indices: Any, axis: int | None = None, mode: str = "raise") -> Call:
    return Call("take", "take", x=a, index=indices, axis=axis, mode=_mode(mode))


def _at(reduce: str) -> Reading:
    return lambda a, indices, b: Call("at", "at", x=a, key=indices, v=b, reduce=reduce)


_METHODS: dict[str, Reading] = {
    **like_numpy.methods(sorts_stably=False),
    "take": _take,
    "put": lambda a, ind, v, mode="raise": Call(
        "put", "put", x=a, index=ind, v=v, axis=None, mode=_mode(mode)
    ),
}
_FUNCTIONS: dict[str, Reading] = {
    **like_numpy.FUNCTIONS,
    "take_along_axis": lambda arr, indices, axis=-1: Call(
        "take_along_axis", "take_along_axis", x=arr, index=indices, axis=axis
    ),
    "put_along_axis": lambda arr, indices, values, axis: Call(
        "put_along_axis", "put_along_axis", x=arr, index=indices, v=values, axis=axis
    ),
    **{f"{name}.at": _at(reduce) for name, reduce in _REDUCTIONS.items()},
}


class NumPy(Framework):
    name = "numpy"

    def readings(self) -> Iterator[tuple[str, Reading]]:
        yield from under(". ndarray", _METHODS)
        yield from under(".", _FUNCTIONS)

    def glue(self) -> Iterator[tuple[str, Reading]]:
        return under(". ndarray", like_numpy.GLUE)

    def tensor(self, value: Any) -> Tensor | None:
        return of_numpy(value, "tensor") if isinstance(value, np.ndarray) else None


def watched(tree: ast.Module, recorder: Any) -> dict[str, Any]:
    """Changes the snippet so that the recorder sees its calls, and gives the name that it needs."""
    readings = dict([*recorder.framework.readings(), *recorder.framework.glue()])
    read = recorder.hook(operator.getitem, "ndarray.__getitem__", _getitem)
    write = recorder.hook(operator.setitem, "ndarray.__setitem__", _setitem)

    class Subscripted:
        def __init__(self, array: Any) -> None:
            self.array = array

        def __getitem__(self, key: Any) -> Any:
            return read(self.array, key)

        def __setitem__(self, key: Any, value: Any) -> None:
            write(self.array, key, value)

    def seen(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return Subscripted(value)
        owner, name = getattr(value, "__self__", None), str(getattr(value, "__name__", ""))
        if isinstance(owner, np.ndarray) and f"ndarray.{name}" in readings:
            path = f"ndarray.{name}"
            method = recorder.hook(getattr(type(owner), name), path, readings[path])
            return functools.partial(method, owner)
        path = f"{owner.__name__}.{name}" if isinstance(owner, np.ufunc) else name
        known = path in readings and (isinstance(owner, np.ufunc) or vars(np).get(name) is value)
        return recorder.hook(value, path, readings[path]) if known else value

    for node in list(ast.walk(tree)):
        field = {ast.Call: "func", ast.Subscript: "value"}.get(type(node))
        if field:
            setattr(node, field, ast.Call(ast.Name(_SEEN, ast.Load()), [getattr(node, field)], []))
    ast.fix_missing_locations(tree)
    return {_SEEN: seen}


def _getitem(x: Any, key: Any) -> Call:
    return Call("getitem", x=x, key=key)


def _setitem(x: Any, key: Any, v: Any) -> Call:
    return Call("setitem", x=x, key=key, v=v)

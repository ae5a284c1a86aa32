"""Inputs, and the operations that stand between indexing statements."""

import math
from typing import Any

import numpy as np

from gatherdiff.language import dtypes
from gatherdiff.oracle.arithmetic import cast, promoted
from gatherdiff.oracle.arrays import (
    Array,
    Invalid,
    Refused,
    Shape,
    allocatable,
    move,
    numbered,
    spread,
)
from gatherdiff.oracle.positions import axis_of
from gatherdiff.oracle.reductions import fold


def zeros(shape: Shape, dtype: str) -> Array:
    if any(size < 0 for size in shape):
        raise Refused(f"an input cannot have the shape {shape}", "give sizes of 0 or more")
    return Array(np.zeros(allocatable(shape), dtypes.NUMPY[dtype]))


def arange(shape: Shape, dtype: str, start: Any) -> Array:
    steps = numbered(zeros(shape, "bool").shape)
    if dtype in dtypes.INTEGER:
        # Counting on past the dtype's largest value wraps, as `astype` does.
        return Array(steps.astype(dtype) + array(start, dtype).data)
    wide = array(start, "complex128" if dtype in dtypes.COMPLEX else "float64").data
    return Array((steps + wide).astype(dtypes.NUMPY[dtype]))


def array(values: Any, dtype: str) -> Array:
    try:
        return cast(values, dtype)
    except Invalid as error:
        problem = f"this input cannot be made in {dtype}: {error}"
        raise Refused(problem, "change the values or the dtype") from None


def iota(n: int) -> Array:
    return Array(numbered(allocatable([max(n, 0)])))


def size(x: Array, axis: int) -> int:
    return x.shape[axis_of(axis, x.ndim)]


def _axes(axis: int | tuple[int, ...], ndim: int) -> tuple[int, ...]:
    axes = tuple(axis_of(each, ndim) for each in (axis if isinstance(axis, tuple) else [axis]))
    if len(set(axes)) < len(axes):
        raise Invalid(f"an axis is repeated in {axis}")
    return axes


def reshape(x: Array, shape: Shape) -> Array:
    try:
        found = numbered(x.shape).reshape(shape)
    except (ValueError, OverflowError) as error:
        raise Invalid(str(error)) from None
    allocatable(found.shape)
    return move(found, x)


def transpose(x: Array, axes: Shape) -> Array:
    if len(axes) != x.ndim:
        raise Invalid(f"{axes} does not list the {x.ndim} axes of the array")
    return move(numbered(x.shape).transpose(_axes(axes, x.ndim)), x)


def expand_dims(x: Array, axis: int) -> Array:
    axis = axis_of(axis, x.ndim + 1)
    return reshape(x, (*x.shape[:axis], 1, *x.shape[axis:]))


def squeeze(x: Array, axis: int) -> Array:
    if size(x, axis) != 1:
        raise Invalid(f"axis {axis} of shape {x.shape} is not of size 1")
    return move(numbered(x.shape).squeeze(axis), x)


def broadcast_to(x: Array, shape: Shape) -> Array:
    if any(size < 0 for size in shape):
        raise Invalid(f"the shape {shape} has a negative size")
    return spread(x, shape)


def concat(arrays: tuple[Array, ...], axis: int, dtype: str | None = None) -> Array:
    if not arrays:
        raise Invalid("there is no array to join")
    dtype = dtype or promoted(*arrays)
    axis = axis_of(axis, arrays[0].ndim)
    rest = {(x.ndim, x.shape[:axis], x.shape[axis + 1 :]) for x in arrays}
    if len(rest) > 1:
        raise Invalid(f"the shapes {[x.shape for x in arrays]} differ off axis {axis}")
    _, before, after = rest.pop()
    allocatable((*before, sum(x.shape[axis] for x in arrays), *after))
    starts = np.cumsum([0] + [x.size for x in arrays])
    grids = [numbered(x.shape) + start for x, start in zip(arrays, starts, strict=False)]
    return move(np.concatenate(grids, axis), *(cast(x, dtype) for x in arrays))


def flip(x: Array, axis: int | tuple[int, ...]) -> Array:
    return move(np.asarray(np.flip(numbered(x.shape), _axes(axis, x.ndim))), x)


def total(x: Array, axis: int | tuple[int, ...] | None, dtype: str | None = None) -> Array:
    """`sum`, accumulated in `dtype` if a contract gives one."""
    axes = range(x.ndim) if axis is None else _axes(axis, x.ndim)
    if dtype is None:
        dtype = x.dtype if x.inexact else "uint64" if x.dtype in dtypes.UNSIGNED else "int64"
    kept = numbered(tuple(1 if k in axes else size for k, size in enumerate(x.shape)))
    slots = np.broadcast_to(kept, x.shape).ravel()
    shape = tuple(size for k, size in enumerate(x.shape) if k not in axes)
    return move(numbered(shape), fold(cast(x, dtype), slots, math.prod(shape), "add"))


def copy(x: Array) -> Array:
    return x


def astype(x: Array, dtype: str) -> Array:
    return cast(x, dtype)


def full_like(x: Array, v: Any = 0) -> Array:
    return spread(cast(v, x.dtype), x.shape)

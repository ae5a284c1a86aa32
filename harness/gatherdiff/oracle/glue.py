"""Inputs, and the operations that stand between indexing statements."""

import itertools
import math
from functools import lru_cache
from typing import Any

import numpy as np

from gatherdiff.language import dtypes
from gatherdiff.oracle.arithmetic import cast, promoted
from gatherdiff.oracle.arrays import (
    Array,
    Data,
    Invalid,
    Refused,
    Shape,
    allocatable,
    move,
    numbered,
    spread,
    stretched,
    taken,
)
from gatherdiff.oracle.positions import axis_of
from gatherdiff.oracle.reductions import fold


def _input_shape(shape: Shape) -> Shape:
    if shape and min(shape) < 0:
        raise Refused(f"an input cannot have the shape {shape}", "give sizes of 0 or more")
    return allocatable(shape)


def zeros(shape: Shape, dtype: str) -> Array:
    return Array(np.zeros(_input_shape(shape), dtypes.NUMPY[dtype]))


def arange(shape: Shape, dtype: str, start: Any) -> Array:
    return Array(counting(math.prod(_input_shape(shape)), dtype, start).reshape(shape))


def counting(size: int, dtype: str, start: Any) -> Data:
    """The flat data of an `arange`. It is read-only, as short ones are shared."""
    if size <= _SHARED_SIZE:
        shared: Data = _shared_counting(_SHARED_SIZE, dtype, start)
        return shared[:size]
    return _counting(size, dtype, start)


@np.errstate(all="ignore")
def _counting(size: int, dtype: str, start: Any) -> Data:
    data: Data = np.arange(size)
    if dtype in dtypes.INTEGER:
        # Counting on past the dtype's largest value wraps, as `astype` does.
        data = data.astype(dtype) + array(start, dtype).data
    else:
        wide = array(start, "complex128" if dtype in dtypes.COMPLEX else "float64").data
        data = np.asarray(data + wide).astype(dtypes.NUMPY[dtype])
    data.flags.writeable = False
    return data


_SHARED_SIZE = 600
_shared_counting = lru_cache(512, typed=True)(_counting)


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
    axes = tuple([axis_of(each, ndim) for each in (axis if isinstance(axis, tuple) else [axis])])
    if len(set(axes)) < len(axes):
        raise Invalid(f"an axis is repeated in {axis}")
    return axes


def reshape(x: Array, shape: Shape) -> Array:
    try:
        found = numbered(x.shape).reshape(shape)
    except (ValueError, OverflowError) as error:
        raise Invalid(str(error)) from None
    allocatable(found.shape)
    return taken(found, x)


def transpose(x: Array, axes: Shape) -> Array:
    if len(axes) != x.ndim:
        raise Invalid(f"{axes} does not list the {x.ndim} axes of the array")
    return taken(numbered(x.shape).transpose(_axes(axes, x.ndim)), x)


def expand_dims(x: Array, axis: int) -> Array:
    axis = axis_of(axis, x.ndim + 1)
    return reshape(x, (*x.shape[:axis], 1, *x.shape[axis:]))


def squeeze(x: Array, axis: int) -> Array:
    if size(x, axis) != 1:
        raise Invalid(f"axis {axis} of shape {x.shape} is not of size 1")
    return taken(numbered(x.shape).squeeze(axis), x)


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
    starts = itertools.accumulate([x.size for x in arrays], initial=0)
    grids = [numbered(x.shape) + start for x, start in zip(arrays, starts, strict=False)]
    return move(np.concatenate(grids, axis), *(cast(x, dtype) for x in arrays))


def flip(x: Array, axis: int | tuple[int, ...]) -> Array:
    return taken(np.asarray(np.flip(numbered(x.shape), _axes(axis, x.ndim))), x)


def total(x: Array, axis: int | tuple[int, ...] | None, dtype: str | None = None) -> Array:
    """`sum`, accumulated in `dtype` if a contract gives one."""
    axes = range(x.ndim) if axis is None else _axes(axis, x.ndim)
    if dtype is None:
        dtype = x.dtype if x.inexact else "uint64" if x.dtype in dtypes.UNSIGNED else "int64"
    kept = tuple(1 if k in axes else size for k, size in enumerate(x.shape))
    slots = stretched(kept, x.shape).ravel()
    shape = tuple(size for k, size in enumerate(x.shape) if k not in axes)
    return taken(numbered(shape), fold(cast(x, dtype), slots, math.prod(shape), "add"))


def copy(x: Array) -> Array:
    return x


def astype(x: Array, dtype: str) -> Array:
    return cast(x, dtype)


def full_like(x: Array, v: Any = 0) -> Array:
    return spread(cast(v, x.dtype), x.shape)

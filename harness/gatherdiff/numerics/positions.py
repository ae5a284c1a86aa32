"""Which elements an indexing operation addresses.

Each function gives flat positions in `x`, in the shape of the read. A read moves those elements
and a write is its inverse, so one function serves both. NOWHERE marks an index that the modes
`fill` and `drop` set aside.
"""

import math
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any

import numpy as np

from gatherdiff.numerics.arrays import (
    Data,
    Invalid,
    Shape,
    Undetermined,
    allocatable,
    broadcast_shape,
    definite,
    numbered,
    stretched,
)
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.keys import Part, Role, index_data, parts

NOWHERE = -1
_INT64 = np.dtype(np.int64)


class Addressing(Enum):
    """How a read or a write names its elements. A write is the inverse of the read with its own."""

    KEY = auto()
    GATHER = auto()
    ALONG = auto()
    TAKE = auto()
    COORDINATES = auto()
    MASK = auto()


def axis_of(axis: int, ndim: int) -> int:
    if not -ndim <= axis < ndim:
        raise Invalid(f"axis {axis} is out of range for an array of {ndim} axes", Flaw.AXIS)
    return axis % ndim


def own_axis(axis: int, ndim: int) -> int:
    """For a function that many frameworks let an array with no axes pass through."""
    if not ndim and axis in (0, -1):
        raise Undetermined("frameworks differ on whether an array with no axes has the axis 0")
    return axis_of(axis, ndim)


def axes_of(axis: int | tuple[int, ...], ndim: int) -> tuple[int, ...]:
    axes = tuple([axis_of(each, ndim) for each in (axis if isinstance(axis, tuple) else [axis])])
    if len(set(axes)) < len(axes):
        raise Invalid(f"an axis is repeated in {axis}", Flaw.REPEATED_AXIS)
    return axes


def require(holds: object, problem: str, flaw: Flaw = Flaw.EXTENT) -> None:
    if not holds:
        raise Invalid(problem, flaw)


def counted_from_zero(index: Any, size: int) -> Data:
    """Labels or ids, which do not count from the end."""
    data = signed(integers(index))
    require(
        ((data >= 0) & (data < size)).all(),
        f"an index is outside 0 to {size - 1}",
        Flaw.OUT_OF_RANGE,
    )
    return data


def integers(index: Any) -> Data:
    data = index_data(index)
    if data.dtype.kind not in "iu":
        raise Invalid("an index must hold integers, of at most 64 bits", Flaw.INDEX_DTYPE)
    return data


def signed(index: Data) -> Data:
    """As int64, with values too large for it still out of range."""
    if index.dtype == _INT64:
        return index
    if index.dtype.kind == "O" or index.dtype == np.uint64:
        index = np.asarray(np.clip(index, 0 if index.dtype.kind == "u" else -(2**62), 2**62))
    return index.astype(np.int64, copy=False)


def _under_mode(
    grid: Data, axis: int, size: int, index: Data, mode: str | None
) -> tuple[Data, Data]:
    """The grid of positions and the index into it that together follow `mode`."""
    if mode == "wrap" and size and index.dtype == np.uint64:
        index = index % np.uint64(size)
    index = signed(index)
    if mode in ("fill", "drop"):
        allocatable([n + (k == axis) for k, n in enumerate(grid.shape)])
        index = np.where((index < -size) | (index >= size), size, index + size * (index < 0))
        beyond = np.full((*grid.shape[:axis], 1, *grid.shape[axis + 1 :]), NOWHERE)
        return np.concatenate([grid, beyond], axis), index
    if mode is None or not size:
        return grid, index
    inside = np.minimum(np.maximum(index, 0), size - 1) if mode == "clip" else index % size
    return grid, np.asarray(inside)


def _pick(grid: Data, key: Sequence[Any], flaw: Flaw = Flaw.OUT_OF_RANGE) -> Data:
    try:
        return np.asarray(grid[tuple(key)])
    except (IndexError, ValueError, OverflowError) as error:
        raise Invalid(str(error), flaw) from None


def by_key(shape: Shape, key: Any, mode: str | None = None) -> Data:
    grid, plain, flaw = numbered(shape), [], Flaw.OUT_OF_RANGE
    found = parts(key, len(shape))
    _check_size(shape, found)
    for part in found:
        value = part.plain
        if part.role is Role.INDEX or (mode and part.role is Role.INT):
            index = value if part.advanced else integers(value)
            grid, value = _under_mode(grid, part.axis, shape[part.axis], index, mode)
        elif part.role is Role.MASK and value.shape != shape[part.axis : part.axis + part.span]:
            flaw = Flaw.KEY_MASK_SHAPE
        plain.append(value)
    return _pick(grid, plain, flaw)


def _check_size(shape: Shape, found: list[Part]) -> None:
    kept = list(shape[found[-1].axis + found[-1].span :] if found else shape)
    advanced: list[Shape] = [()]
    for part in found:
        if part.role is Role.INDEX:
            advanced.append(part.plain.shape)
        elif part.role is Role.MASK:
            advanced.append((int(np.count_nonzero(part.plain)),))
        elif part.role is Role.SLICE:
            if part.plain.step == 0:
                raise Invalid("a slice step cannot be zero", Flaw.ZERO_STEP)
            kept.append(len(range(shape[part.axis])[part.plain]))
        elif part.role is not Role.INT:
            kept += [1] if part.role is Role.NEWAXIS else shape[part.axis : part.axis + part.span]
    allocatable([*broadcast_shape(*advanced), *kept])


def _aranges(shape: Shape, ndim: int) -> list[Data]:
    """An open grid over the first axes of an array of `ndim` axes."""
    return [np.arange(n).reshape(n, *[1] * (ndim - k - 1)) for k, n in enumerate(shape)]


def _along(shape: Shape, extent: Shape, index: Data, axis: int, mode: str | None) -> Data:
    grid, index = _under_mode(numbered(shape), axis, shape[axis], index, mode)
    key = _aranges(extent, len(shape))
    key[axis] = index
    broadcast_shape(*[part.shape for part in key])
    return _pick(grid, key)


def _same_rank(shape: Shape, index: Data) -> None:
    if index.ndim != len(shape):
        raise Invalid(
            f"the index has {index.ndim} axes and the array has {len(shape)}", Flaw.INDEX_RANK
        )


def by_gather(shape: Shape, axis: int, index: Any, mode: str | None = None) -> Data:
    data, axis = integers(index), axis_of(axis, len(shape))
    _same_rank(shape, data)
    if any(k != axis and data.shape[k] > size for k, size in enumerate(shape)):
        raise Invalid(
            f"off axis {axis}, the index {data.shape} is larger than the array {shape}",
            Flaw.INDEX_LARGER,
        )
    return _along(shape, data.shape, data, axis, mode)


def along_axis(shape: Shape, index: Any, axis: int | None, mode: str | None = None) -> Data:
    if axis is None:
        shape, axis = (math.prod(shape),), 0
    data, axis = integers(index), axis_of(axis, len(shape))
    _same_rank(shape, data)
    return _along(shape, shape, data, axis, mode)


def _paired(shape: Shape, index: Data, batch_dims: int, most: int) -> None:
    if not 0 <= batch_dims <= most:
        raise Invalid(f"batch_dims must be from 0 to {most} here", Flaw.BATCH_DIMS)
    if shape[:batch_dims] != index.shape[:batch_dims]:
        raise Invalid(
            f"the batch axes of the array {shape} and the index {index.shape} differ",
            Flaw.BATCH_SHAPE,
        )


def by_take(
    shape: Shape, index: Any, axis: int | None, batch_dims: int = 0, mode: str | None = None
) -> Data:
    if axis is None:
        shape, axis = (math.prod(shape),), 0
    data, axis = index_data(index), axis_of(axis, len(shape))
    # As in `np.take`, bools count as 0 and 1.
    data = data.astype(np.intp) if data.dtype.kind == "b" else integers(index)
    _paired(shape, data, batch_dims, min(axis, data.ndim))
    result = allocatable(shape[:axis] + data.shape[batch_dims:] + shape[axis + 1 :])
    grid, data = _under_mode(numbered(shape), axis, shape[axis], data, mode)
    if not batch_dims:
        try:
            return np.asarray(grid.take(data, axis))
        except IndexError as error:
            raise Invalid(str(error), Flaw.OUT_OF_RANGE) from None
    data = np.expand_dims(data, tuple(range(batch_dims, axis)))
    return _pick(grid, [*_aranges(shape[:axis], data.ndim), data]).reshape(result)


def by_coordinates(shape: Shape, index: Any, batch_dims: int = 0, mode: str | None = None) -> Data:
    data = integers(index)
    if not data.ndim:
        raise Invalid("the index needs a last axis, to hold the coordinates", Flaw.NO_COORDINATES)
    _paired(shape, data, batch_dims, data.ndim - 1)
    depth = data.shape[-1]
    if batch_dims + depth > len(shape):
        raise Invalid(
            f"{depth} coordinates are too many for an array of shape {shape}", Flaw.COORDINATES
        )
    allocatable(data.shape[:-1] + shape[batch_dims + depth :])
    grid, key = numbered(shape), _aranges(shape[:batch_dims], data.ndim - 1)
    for k in range(depth):
        axis = batch_dims + k
        grid, column = _under_mode(grid, axis, shape[axis], data[..., k], mode)
        key.append(column)
    # The leading axis of 1 gives the result its shape even when there is no coordinate.
    return _pick(grid[None], [np.zeros(data.shape[:-1], np.intp), *key])


def bools(mask: Any) -> Data:
    data = np.asarray(definite(mask))
    if isinstance(mask, list) and not data.size:
        return data.astype(bool)
    if data.dtype.kind != "b":
        raise Invalid("a mask must hold bools", Flaw.MASK_DTYPE)
    return data


def by_mask(shape: Shape, mask: Any) -> Data:
    data = bools(mask)
    both = broadcast_shape(shape, data.shape)
    chosen = data if data.shape == both else np.broadcast_to(data, both)
    result: Data = stretched(shape, both)[chosen]
    return result


def of(addressing: Addressing | None, given: Mapping[str, Any]) -> Data:
    """For a call with these arguments."""
    shape, mode, batch_dims = given["x"].shape, given["mode"], given.get("batch_dims", 0)
    assert addressing is not None
    match addressing:
        case Addressing.KEY:
            return by_key(shape, given["key"], mode)
        case Addressing.GATHER:
            return by_gather(shape, given["axis"], given["index"], mode)
        case Addressing.ALONG:
            return along_axis(shape, given["index"], given["axis"], mode)
        case Addressing.TAKE:
            return by_take(shape, given["index"], given["axis"], batch_dims, mode)
        case Addressing.COORDINATES:
            return by_coordinates(shape, given["index"], batch_dims, mode)
        case Addressing.MASK:
            return by_mask(shape, given["mask"])

"""Reads: each moves the elements that its index addresses."""

import math
from typing import Any

import numpy as np

from gatherdiff.oracle import positions
from gatherdiff.oracle.arithmetic import cast
from gatherdiff.oracle.arrays import Array, Data, Refused, move, taken


def read(x: Array, found: Data, mode: str | None = None, fill_value: Any = None) -> Array:
    if mode not in ("fill", "drop"):
        return taken(found, x)
    if fill_value is None and not x.floating:
        problem = f'mode="{mode}" needs a fill_value for an array of {x.dtype}'
        raise Refused(problem, "add one, such as fill_value=0")
    fill = cast(math.nan if fill_value is None else fill_value, x.dtype)
    return move(np.where(found == positions.NOWHERE, x.size, found), x, fill)


def getitem(x: Array, key: Any, mode: str | None, fill_value: Any) -> Array:
    return read(x, positions.by_key(x.shape, key, mode), mode, fill_value)


def gather(x: Array, axis: int, index: Any, mode: str | None, fill_value: Any) -> Array:
    return read(x, positions.by_gather(x.shape, axis, index, mode), mode, fill_value)


def take_along_axis(
    x: Array, index: Any, axis: int | None, mode: str | None, fill_value: Any
) -> Array:
    return read(x, positions.along_axis(x.shape, index, axis, mode), mode, fill_value)


def take(
    x: Array, index: Any, axis: int | None, batch_dims: int, mode: str | None, fill_value: Any
) -> Array:
    return read(x, positions.by_take(x.shape, index, axis, batch_dims, mode), mode, fill_value)


def gather_nd(x: Array, index: Any, batch_dims: int, mode: str | None, fill_value: Any) -> Array:
    return read(x, positions.by_coordinates(x.shape, index, batch_dims, mode), mode, fill_value)


def masked_select(x: Array, mask: Any, mode: str | None, fill_value: Any) -> Array:
    return read(x, positions.by_mask(x.shape, mask))

"""`cumsum`: the running total along an axis."""

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import dtypes, rounding
from gatherdiff.numerics.arithmetic import arithmetic, cast
from gatherdiff.numerics.arrays import Array, Edge, filled, numbered, reweighted
from gatherdiff.numerics.gradients import period
from gatherdiff.numerics.positions import own_axis
from gatherdiff.operations.parameters import AXIS, X
from gatherdiff.operations.record import Draft, Family, Operation


def cumsum(x: Array, axis: int, dtype: str | None = None) -> Array:
    """Accumulated in `dtype` if a contract gives one."""
    axis = own_axis(axis, x.ndim)
    x = cast(
        x, dtype or (x.dtype if x.inexact else "uint64" if x.dtype in dtypes.UNSIGNED else "int64")
    )
    size, grid = x.shape[axis], np.moveaxis(numbered(x.shape), axis, 0)
    # Doubling the reach keeps the Jacobian at n log n entries.
    total = _with_any_order(x, size)
    for reach in (2**k for k in range(max(size - 1, 0).bit_length())):
        earlier = np.concatenate([np.full_like(grid[:reach], -1), grid[:-reach]])
        total = arithmetic("add", total, filled(np.moveaxis(earlier, 0, axis), total), x.dtype)
    return reweighted(total)


def _with_any_order(x: Array, terms: int) -> Array:
    """Each term brings its share of the rounding of a sum that is taken one term at a time."""
    if not x.inexact:
        return x
    sizes, ones = rounding.finite_size(x.wide()), np.ones(x.size)
    fraction = rounding.fractional(x.wide()) | (x.margin() > 0)
    inexact = rounding.bound(x.dtype, sizes * terms, 1, fraction).any()
    slack = x.margin() + rounding.bound(x.dtype, sizes, terms, np.array(inexact))
    largest = ones * terms * period(x.dtype)
    error = rounding.bound(x.dtype, largest, terms, ones < 0) / np.maximum(largest, 1)
    every = np.arange(x.size)
    return Array(x.data, [Edge(x, every, every, 1.0, error)], x.choices, slack)


def _differences(draw: Choices, index: Array) -> Draft | None:
    if index.dtype != "int64" or not (index.ndim and index.size):
        return None
    axis = operands.axis(draw, index.ndim)
    return Draft("cumsum", x=Array(np.diff(index.data, axis=axis, prepend=0)), axis=axis)


CUMSUM = Operation(
    "cumsum",
    (X, AXIS),
    summary="The running total along an axis. Integers widen to 64 bits.",
    evaluate=cumsum,
    family=Family.MAKER,
    draw=lambda draw, x: Draft("cumsum", x=x, axis=operands.axis(draw, x.ndim)) if x.ndim else None,
    compute=_differences,
    weight=3,
)

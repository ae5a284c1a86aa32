"""When a floating result is exact, and how far it may be off when it is not."""

from functools import cache

import ml_dtypes
import numpy as np

from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array, Data, Span, some

# Each term of an inexact result may add this many units in the last place of its magnitude.
ULPS = 2


@cache
def _format(dtype: str) -> tuple[float, float, float]:
    info = ml_dtypes.finfo(dtypes.NUMPY[dtype])  # type: ignore[no-untyped-call, unused-ignore]
    return float(info.eps), float(info.max), float(info.tiny)


def exact(*arrays: Array) -> bool:
    """A quick test that any sum of these floats is exact, and any product of two of them.

    It holds for small whole numbers, as neither can be more than the sum of their squares.
    """
    squares = 0.0
    for array in arrays:
        if not array.floating or array.choices is not None or array.slack is not None:
            return False
        values = array.wide()
        if some(values != np.rint(values)):
            return False
        squares += np.add.reduce(values * values)
    return bool(squares < 2 / _format(arrays[0].dtype)[0])


def fractional(values: Data) -> Data:
    result: Data = (values != np.rint(values)) & np.isfinite(values)
    return result


def finite_size(values: Data) -> Data:
    """Absolute values, with 0 for infinities and NaN, which are not rounded."""
    return np.where(np.isfinite(values), np.abs(values), 0.0)


def bound(dtype: str, magnitude: Data, terms: Data | int, fraction: Data) -> Data:
    """The rounding error of combining `terms` values whose sizes add up to `magnitude`.

    Zero for whole numbers that the dtype holds, in whatever order they are combined.
    """
    eps, _, tiny = _format(dtype)
    inexact = fraction | (magnitude >= 2 / eps)
    # `tiny` allows for a target that flushes subnormal numbers to zero.
    return np.where(inexact, ULPS * terms * (eps * magnitude + tiny), 0.0)


def centred(span: Span) -> tuple[Data, Data]:
    """Its middle, and how far it reaches from there."""
    low, high = span
    return (low + high) / 2, (high - low) / 2


def may_overflow(dtype: str, magnitude: Data) -> Data:
    result: Data = magnitude > _format(dtype)[1]
    return result


def may_underflow(dtype: str, magnitude: Data) -> Data:
    result: Data = magnitude < _format(dtype)[2]
    return result

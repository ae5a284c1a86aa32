"""Element-wise operations: casts, promotion, `+ - *`, comparisons and `where`."""

import math
import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from gatherdiff.numerics import dtypes, rounding
from gatherdiff.numerics.arrays import (
    Array,
    Data,
    Edge,
    Invalid,
    Refused,
    Span,
    anything_where,
    broadcast_shape,
    definite,
    move,
    numbered,
    spread,
)
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.limits import MAX_INTEGER

PYTHON = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
}


def shape_of(value: Any) -> tuple[int, ...]:
    """Of an array, a list or a scalar."""
    if isinstance(value, (int, float, complex)):
        return ()
    return np.shape(value) if isinstance(value, list) else value.shape


def cast(value: Any, dtype: str) -> Array:
    """An array, list or scalar in `dtype`, as NumPy's assignment converts it."""
    if not isinstance(value, Array):
        try:
            # Some releases of ml_dtypes take no int past 64 bits.
            given = np.array(value, np.float64) if dtype == "bfloat16" else value
            return Array(np.array(given, dtypes.NUMPY[dtype]))
        except (OverflowError, TypeError, ValueError) as error:
            raise Invalid(str(error), Flaw.CAST) from None
    if value.dtype == dtype:
        return value
    data = value.data
    if value.dtype in dtypes.COMPLEX and dtype not in (*dtypes.COMPLEX, "bool"):
        data = data.real
    unsure, slack = value.unsure(), None
    if dtype in dtypes.FLOATING + dtypes.COMPLEX:
        result = _converted(data, dtype)
        exact = value.wide() if dtype in dtypes.COMPLEX else value.wide().real
        rounded = (Array(result).wide() != exact) | (value.margin() > 0)
        bound = rounding.bound(dtype, rounding.finite_size(exact), 1, rounded)
        slack = value.margin() + np.where(rounded, bound, 0.0)
    else:
        unsure = unsure | (value.margin() > 0)
        if value.inexact and dtype != "bool":
            # C leaves the conversion of a float that does not fit undefined.
            limits, whole = np.iinfo(dtype), np.trunc(value.wide().real)
            unsure = unsure | ~((whole >= limits.min) & (whole < limits.max + 1))
        result = _converted(data, dtype)
    every = np.arange(value.size)
    choices = anything_where(unsure)
    if value.choices is not None and _lossless(value.dtype, dtype):
        choices = value.choices
    return Array(result, [Edge(value, every, every)], choices, slack)


@np.errstate(all="ignore")
def _converted(data: Data, dtype: str) -> Data:
    return data.astype(dtypes.NUMPY[dtype])


def _lossless(old: str, new: str) -> bool:
    # NumPy calls a cast of 64-bit integers to float64 safe.
    return old not in ("int64", "uint64") and np.can_cast(dtypes.NUMPY[old], dtypes.NUMPY[new])


def promoted(*values: Any) -> str:
    """NumPy 2's result dtype, with bfloat16 taking float16's place in the lattice."""
    # Python scalars are weak: their type counts, and their value does not.
    kinds: list[Any] = [v.dtype if isinstance(v, Array) else type(v) for v in values]
    return _promoted(*kinds)


@lru_cache(1024)
def _promoted(*kinds: str | type) -> str:
    names = {kind for kind in kinds if isinstance(kind, str)}
    brain = "bfloat16" in names
    stand_in = "float32" if "float16" in names else "float16"
    arrays = [stand_in if name == "bfloat16" else name for name in names]
    scalars = [kind(0) for kind in kinds if not isinstance(kind, str)]
    result = dtypes.NAMES[np.result_type(*map(np.dtype, arrays), *scalars)]
    return "bfloat16" if brain and result == "float16" else result


def aligned(a: Any, b: Any, dtype: str) -> tuple[Array, Array]:
    shape = broadcast_shape(shape_of(a), shape_of(b))
    return spread(cast(a, dtype), shape), spread(cast(b, dtype), shape)


def arithmetic(op: str, a: Any, b: Any, dtype: str | None = None) -> Any:
    """`a op b`, computed in `dtype` if a contract gives one."""
    if not isinstance(a, Array) and not isinstance(b, Array):
        result = PYTHON[op](a, b)
        if isinstance(result, int) and abs(result) > MAX_INTEGER:
            raise Refused("this integer is past the limit of 2**64", "use smaller ones")
        return result
    dtype = dtype or promoted(a, b)
    if dtype == "bool" and op == "subtract":
        raise Invalid("bools cannot be subtracted")
    a, b = aligned(a, b, dtype)
    data = np.asarray(PYTHON[op](a.data, b.data), dtypes.NUMPY[dtype])
    if rounding.exact(a, b):
        return Array(data, _derivatives(op, a, b, 0.0))
    unsure = a.unsure() | b.unsure()
    if not a.inexact:
        return Array(data, choices=anything_where(unsure))

    left, right = a.wide(), b.wide()
    first, second = rounding.finite_size(left), rounding.finite_size(right)
    if op == "multiply":
        magnitude = first * second
        slack = first * b.margin() + second * a.margin() + a.margin() * b.margin()
        if dtype in dtypes.COMPLEX:
            # Libraries multiply complex infinities by different formulas.
            unsure |= ~np.isfinite(left) | ~np.isfinite(right)
    else:
        magnitude, slack = first + second, a.margin() + b.margin()
    edges = _derivatives(op, a, b, np.where(unsure, math.inf, 0.0))
    fraction = rounding.fractional(left) | rounding.fractional(right) | (slack > 0)
    slack = slack + rounding.bound(dtype, magnitude, 1, fraction)
    return Array(
        data, edges, anything_where(unsure | rounding.may_overflow(dtype, magnitude)), slack
    )


def _derivatives(op: str, a: Array, b: Array, error: Data | float) -> list[Edge]:
    every = np.arange(a.size)
    if op != "multiply":
        sign = 1.0 if op == "add" else -1.0
        return [Edge(a, every, every, 1.0, error), Edge(b, every, every, sign, error)]
    return [
        Edge(one, every, every, other.wide().real, other.margin() + error, curve=_like(other))
        for one, other in ((a, b), (b, a))
        if one.tracked
    ]


def _like(factor: Array) -> Callable[[Callable[[Array], Span]], tuple[Data, Data]]:
    """The curve of a weight that is the other factor of a product."""
    return lambda tangent: rounding.centred(tangent(factor))


def compare(op: str, a: Any, b: Any, dtype: str | None = None) -> Any:
    """`a op b`, with both cast to `dtype` if a contract gives one."""
    if not isinstance(a, Array) and not isinstance(b, Array):
        try:
            return PYTHON[op](a, b)
        except TypeError as error:
            raise Invalid(str(error)) from None
    shape = broadcast_shape(shape_of(a), shape_of(b))
    # NumPy compares integers of any two types by their true values.
    if dtype is not None or not (_whole(a) and _whole(b)):
        a, b = aligned(a, b, dtype or promoted(a, b))
    unsure: Data = np.zeros(shape, bool)
    for side in (a, b):
        if isinstance(side, Array):
            unsure = unsure | (side.unsure() | (side.margin() > 0)).reshape(side.shape)
    data = PYTHON[op](*(_comparable(side) for side in (a, b)))
    return Array(data, choices=anything_where(unsure.ravel()))


def _whole(value: Any) -> bool:
    return not value.inexact if isinstance(value, Array) else isinstance(value, int)


def _comparable(value: Any) -> Any:
    if not isinstance(value, Array):
        return value
    return value.data.astype(np.uint8) if value.dtype == "bool" else value.data


def where(mask: Any, a: Any, b: Any, dtype: str | None = None) -> Array:
    chosen = np.asarray(definite(mask)).astype(bool)
    dtype = dtype or promoted(a, b)
    broadcast_shape(chosen.shape, shape_of(a), shape_of(b))
    a, b = cast(a, dtype), cast(b, dtype)
    return move(np.where(chosen, numbered(a.shape), numbered(b.shape) + a.size), a, b)

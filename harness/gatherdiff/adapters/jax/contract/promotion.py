"""A model of JAX's type promotion: a lattice, in which Python's scalars have places too."""

from functools import cache
from typing import Any

import numpy as np

from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import cast
from gatherdiff.numerics.arrays import Array, Invalid, reweighted
from gatherdiff.oracle.steps import Step

# The types just above each type. "int", "float" and "complex" are the weak ones.
_ABOVE = {
    "bool": ("int",),
    "int": ("uint8", "int8"),
    "uint8": ("uint16", "int16"),
    "uint16": ("uint32", "int32"),
    "uint32": ("uint64", "int64"),
    "uint64": ("float",),
    "int8": ("int16",),
    "int16": ("int32",),
    "int32": ("int64",),
    "int64": ("float",),
    "float": ("bfloat16", "float16", "complex"),
    "bfloat16": ("float32",),
    "float16": ("float32",),
    "float32": ("float64", "complex64"),
    "float64": ("complex128",),
    "complex": ("complex64",),
    "complex64": ("complex128",),
    "complex128": (),
}
_STORED_AS = {"int": "int64", "float": "float64", "complex": "complex128"}
_WEAK = {dtype: weak for weak, dtype in _STORED_AS.items()}


class Weak(Array):
    """An array that took its dtype from a Python scalar, and still promotes like one."""

    __slots__ = ()


def weak(x: Array) -> Weak:
    same = reweighted(x)
    return Weak(same.data, same.edges, same.choices, same.slack)


def weak_like(model: Array, x: Array) -> Array:
    return weak(x) if isinstance(model, Weak) else x


@cache
def _bounds(name: str) -> frozenset[str]:
    return frozenset([name]).union(*map(_bounds, _ABOVE[name]))


def _type(value: Any) -> str:
    if isinstance(value, list):
        return as_array(value).dtype
    if isinstance(value, Array):
        return _WEAK[value.dtype] if isinstance(value, Weak) else value.dtype
    return type(value).__name__


def joined(*values: Any) -> tuple[str, bool]:
    """The dtype that these promote to, and whether it is weak."""
    common = frozenset(_ABOVE).intersection(*(_bounds(_type(value)) for value in values))
    least = next(name for name in common if _bounds(name) == common)
    return _STORED_AS.get(least, least), least in _STORED_AS


def as_array(value: Any, beside: Array | None = None) -> Array:
    """A list in its own dtype, or a scalar in the one that it takes `beside` an array."""
    if isinstance(value, Array):
        return value
    if beside is not None:
        return cast(value, joined(beside, value)[0])
    data = np.array(value)
    if data.dtype not in dtypes.NAMES:
        raise Invalid("this list holds an integer that no dtype can")
    return Array(data)


def operands(step: Step) -> tuple[Any, ...]:
    """The arguments that are promoted together."""
    if "arrays" in step.arguments:
        return tuple(step.arrays)
    if "a" in step.arguments:
        return step.a, step.b
    return step.x, step.value


def evaluate(step: Step) -> Array:
    """Arithmetic, a comparison, `where` or `concat`, in the dtype that JAX picks."""
    dtype, is_weak = joined(*operands(step))
    result: Array = step.evaluate(dtype=dtype)
    return weak(result) if is_weak and result.dtype == dtype else result


def updated(step: Step, read: Array) -> Array:
    """The value that `x[key] += v` writes back."""
    return evaluate(Step(step.operator, {"a": weak_like(step.x, read), "b": step.v}))

"""The dtype in which PyTorch combines operands of different dtypes."""

from functools import reduce
from typing import Any

import numpy as np

from gatherdiff.adapters import further
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.torch.contract.sources import PROMOTION, docs, issue, pull
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import cast, promoted
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.operators import COMPARISONS, OPERATORS
from gatherdiff.oracle.steps import Step

_CATEGORIES = (("bool",), dtypes.INTEGER, dtypes.FLOATING, dtypes.COMPLEX)
_CATEGORY = {dtype: rank for rank, names in enumerate(_CATEGORIES) for dtype in names}
_SCALARS = {bool: "bool", int: "int64", float: "float32", complex: "complex64"}
_OPERATORS = (*OPERATORS, *further.EXTREMES)


def operands(step: Step) -> tuple[Any, ...]:
    """The arrays and numbers that a step combines. Empty where Python alone computes it."""
    if "arrays" in step.arguments:
        return tuple(step.arrays)
    if step.op == "setitem":
        return (step.x, step.v) if step.operator and not isinstance(step.v, list) else ()
    both = (step.a, step.b)
    return both if step.op == "where" or any(isinstance(each, Array) for each in both) else ()


def dtype_of(value: Any) -> str:
    return value.dtype if isinstance(value, Array) else _SCALARS[type(value)]


def result_type(*values: Any) -> str:
    """Arrays with axes decide, then those without, then numbers: each if of a higher category."""
    tiers: dict[int, list[str]] = {}
    for value in values:
        tier = 2 if not isinstance(value, Array) else 0 if value.ndim else 1
        tiers.setdefault(tier, []).append(dtype_of(value))
    return reduce(_outranked, (reduce(_joined, tiers[tier]) for tier in sorted(tiers)))


def _joined(a: str, b: str) -> str:
    low, high = sorted((a, b), key=_CATEGORY.__getitem__)
    if low == high or low == "bool" or (low in dtypes.INTEGER and high not in dtypes.INTEGER):
        return high
    return dtypes.NAMES[np.result_type(*("float32" if n in dtypes.HALF else n for n in (a, b)))]


def _outranked(strong: str, weak: str) -> str:
    if _CATEGORY[weak] <= _CATEGORY[strong]:
        return strong
    if strong in dtypes.FLOATING:
        return "complex128" if strong == "float64" else "complex64"
    return weak


def _converted(value: Any, dtype: str) -> Array:
    """Unlike NumPy, PyTorch wraps a Python int that does not fit."""
    if type(value) is int and dtype in dtypes.INTEGER and -(2**63) <= value < 2**63:
        value = Array(np.array(value, np.int64))
    return cast(value, dtype)


def _promotes(step: Step) -> Step | None:
    if not (values := operands(step)):
        return None
    dtype = result_type(*values)
    if dtype == promoted(*values):
        return None
    converted = tuple(_converted(value, dtype) for value in values)
    if "arrays" in step.arguments:
        return step.but(arrays=converted)
    return step.but(a=converted[0], b=converted[1])


def _half_complex(step: Step) -> Ruling | None:
    values = operands(step)
    kinds = {dtype_of(value) for value in values}
    if "float16" not in kinds or kinds.isdisjoint(dtypes.COMPLEX):
        return None
    # Where a float64 in the complex operand's place would win, so does its width.
    wide = (_stand_in(value) if dtype_of(value) in dtypes.COMPLEX else value for value in values)
    return Ruling.ANYTHING if result_type(*wide) == "float16" else None


def _stand_in(value: Any) -> Any:
    return Array(np.zeros(value.shape)) if isinstance(value, Array) else 0.0


def _too_large(step: Step) -> bool:
    values = operands(step)
    if not values or (dtype := result_type(*values)) not in dtypes.INTEGER:
        return False
    limits = np.iinfo(dtype)
    return any(type(v) is int and not limits.min <= v <= limits.max for v in values)


def _negative_in_unsigned(step: Step, dtype: str) -> bool:
    """The one misfit that passes the range check on a number that becomes a tensor."""
    largest = np.iinfo(dtype).max
    return dtype in dtypes.UNSIGNED and any(
        type(value) is int and -largest <= value < 0 for value in (step.a, step.b)
    )


def _wraps(step: Step) -> Step | None:
    if not _too_large(step):
        return None
    dtype = result_type(step.a, step.b)
    if step.op == "where" and not _negative_in_unsigned(step, dtype):
        return None
    return step.but(a=_converted(step.a, dtype), b=_converted(step.b, dtype))


def _updates(step: Step) -> Step | Ruling | None:
    if not (values := operands(step)):
        return None
    dtype = result_type(*values)
    if _CATEGORY[dtype] > _CATEGORY[step.x.dtype]:
        return Ruling.MUST_RAISE
    if dtype == promoted(*values) == step.x.dtype and not _too_large(step):
        return None
    # Integers wrap, so it is all one whether the operand or the result is narrowed.
    return step.but(v=_converted(step.v, dtype if step.x.inexact else step.x.dtype))


def _subtracts_bools(step: Step) -> bool:
    subtracts = "subtract" in (step.op, step.get("operator"))
    return subtracts and "bool" in map(dtype_of, operands(step))


def _mixed(step: Step) -> bool:
    values = operands(step)
    return len(set(map(dtype_of, values))) > 1 or not all(isinstance(v, Array) for v in values)


_PAIR = 'x = arange((3,), "float32")\nn = arange((3,), "int64")\n'

RULES = (
    Rule(
        title="`-` takes no bool, even beside a number.",
        on=("subtract", "setitem"),
        decide=_subtracts_bools,
        link=issue(71541),
        basis=Basis.REFUSAL,
        example=_PAIR + "out = n - (n > 0)",
        lacks=True,
    ),
    Rule(
        title="`cat` joins only tensors of one dtype.",
        on=("concat",),
        decide=_mixed,
        link=docs("cat", "1.13"),
        example=_PAIR + "out = concat([x, n], 0)",
        versions="<1.6",
        lacks=True,
    ),
    Rule(
        title="`where` chooses only between tensors of one dtype.",
        on=("where",),
        decide=_mixed,
        link=issue(9190),
        basis=Basis.MAINTAINER,
        example=_PAIR + "out = where(n > 0, x, 0)",
        versions="<1.13",
        lacks=True,
    ),
    Rule(
        title="A Python int that does not fit is refused in a comparison.",
        on=tuple(COMPARISONS),
        decide=_too_large,
        link=pull(78881),
        basis=Basis.MAINTAINER,
        example='x = arange((3,), "int8")\nout = x < 300',
        versions="<1.13",
        lacks=True,
    ),
    Rule(
        title="A Python int that does not fit the other operand's dtype wraps around.",
        on=(*_OPERATORS, "where"),
        decide=_wraps,
        link=pull(78881),
        basis=Basis.MAINTAINER,
        example='x = arange((3,), "int8")\nout = x + 300',
    ),
    Rule(
        title="A float16 tensor and a complex scalar give complex32, which NumPy lacks.",
        on=(*_OPERATORS, "where"),
        decide=_half_complex,
        link=PROMOTION,
        example='x = arange((3,), "float16")\nout = x * 1j',
        versions=">=1.11",
    ),
    Rule(
        title="Integers never widen a float, a Python float is float32, "
        "and a tensor with no axes counts only if it is of a higher category.",
        on=(*_OPERATORS, "where", "concat", "stack"),
        decide=_promotes,
        link=PROMOTION,
        example=_PAIR + "out = x + n",
    ),
    Rule(
        title="`x[key] += v` works within a category (bool, integer, floating, complex), "
        "and refuses a `v` of a higher one.",
        on=("setitem",),
        decide=_updates,
        link=PROMOTION,
        example=_PAIR + "n[0] += 1.5",
    ),
    Rule(
        title="The sum of unsigned integers is int64.",
        on=("sum",),
        decide=lambda step: step.x.dtype in dtypes.UNSIGNED and step.but(x=cast(step.x, "int64")),
        link=issue(82159),
        basis=Basis.MAINTAINER,
        example='x = arange((3,), "uint8")\nout = sum(x)',
    ),
)

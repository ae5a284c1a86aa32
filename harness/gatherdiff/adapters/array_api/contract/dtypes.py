"""The standard promotes only within a kind: bools, integers, or floats with complex numbers."""

from typing import Any

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.array_api.contract.standard import SPECIFICATION, function, unspecified
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import promoted
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.operators import OPERATORS
from gatherdiff.oracle.steps import Step

_PROMOTION = f"{SPECIFICATION}/type_promotion.html"
_KINDS = (("bool",), dtypes.INTEGER, dtypes.FLOATING + dtypes.COMPLEX)
_INTEGERS = 'x = arange((3,), "int32")\n'


def _operands(step: Step) -> list[Any]:
    if step.op == "concat":
        return list(step.arrays)
    return [step.a, step.b] if "a" in step.arguments else [step.x, step.v]


def _suits(scalar: object, dtype: str) -> bool:
    if isinstance(scalar, list):
        return False
    if dtype == "bool" or isinstance(scalar, bool):
        return dtype == "bool" and isinstance(scalar, bool)
    if dtype in dtypes.INTEGER:
        return isinstance(scalar, int) and np.iinfo(dtype).min <= scalar <= np.iinfo(dtype).max
    return True


def _promotes(step: Step) -> bool:
    arrays = [each for each in _operands(step) if isinstance(each, Array)]
    scalars = [each for each in _operands(step) if not isinstance(each, Array)]
    if not arrays:
        return False
    # NumPy makes a float of uint64 with a signed integer, so the result's kind counts too.
    names = {promoted(*arrays), *(each.dtype for each in arrays)}
    one_kind = any(names.issubset(kind) for kind in _KINDS)
    return one_kind and all(_suits(each, arrays[0].dtype) for each in scalars)


def _mixes_kinds(step: Step) -> bool:
    """Python itself does the arithmetic of two sizes."""
    return next(conditions.arrays(step), None) is not None and not _promotes(step)


def _not_for_its_dtype(step: Step) -> bool:
    if step.op == "setitem":
        return bool(step.operator) and step.x.dtype == "bool"
    refused = ("bool", *dtypes.COMPLEX) if step.op in conditions.ORDERINGS else ("bool",)
    return any(each.dtype in refused for each in conditions.arrays(step))


RULES = (
    unspecified(
        title="Promotion across kinds of dtype, or with a scalar of another kind, is unspecified.",
        on=(*OPERATORS, "where", "masked_fill", "concat"),
        when=_mixes_kinds,
        link=_PROMOTION,
        example=_INTEGERS + "out = x + 0.5",
    ),
    unspecified(
        title="A value that does not promote to the array's dtype is unspecified.",
        on=("setitem", "full_like"),
        when=lambda step: not _promotes(step) or promoted(step.x, step.v) != step.x.dtype,
        link=function("array.__setitem__"),
        example=_INTEGERS + 'x[0] = array(7, "int64")',
    ),
    unspecified(
        title="Arithmetic is specified for numbers only, and ordering for real numbers only.",
        on=(*conditions.ARITHMETIC, *conditions.ORDERINGS, "sum", "setitem"),
        when=_not_for_its_dtype,
        link=function("array.__sub__"),
        example='x = array([True, False], "bool")\nout = x + x',
    ),
    unspecified(
        title="The condition of `where` should hold bools.",
        on=("where", "masked_fill"),
        when=conditions.mask_is_not_bool,
        link=function("where"),
        example=_INTEGERS + "out = masked_fill(x, x, 5)",
    ),
    unspecified(
        title="A cast of complex numbers to real ones should not be allowed.",
        on=("astype",),
        when=lambda s: s.x.dtype in dtypes.COMPLEX and s.dtype not in ("bool", *dtypes.COMPLEX),
        link=function("astype"),
        example='x = array([1 + 2j], "complex64")\nout = astype(x, "float32")',
    ),
)

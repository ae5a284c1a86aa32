"""Writes whose result or gradient Paddle leaves open."""

import math

import ml_dtypes
import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.paddle.contract import links
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.operators import OPERATORS
from gatherdiff.oracle.steps import Step


def _overflows(step: Step) -> Ruling | None:
    """Whatever the value, it must not be written outside the array."""
    if step.op in OPERATORS:
        x, scalar = (step.a, step.b) if isinstance(step.a, Array) else (step.b, step.a)
    else:
        x, scalar = step.x, step.value
    # Arithmetic with a float leaves the integers.
    kinds = (int,) if step.op in OPERATORS else (int, float)
    if not isinstance(x, Array) or x.dtype not in dtypes.INTEGER or type(scalar) not in kinds:
        return None
    limits = np.iinfo(x.dtype)
    if limits.min - 1 < scalar < limits.max + 1:
        return None
    placed = step.op in OPERATORS or conditions.is_valid(step.with_value(0))
    return Ruling.ANYTHING if placed else None


def _fill_is_out_of_range(step: Step) -> bool:
    dtype, value = step.x.dtype, step.value
    if type(value) not in (int, float) or not abs(value) < math.inf:
        return False
    if dtype == "bool":
        return not 0 <= value <= 1
    if not step.x.floating:
        return False
    largest = ml_dtypes.finfo(step.x.data.dtype).max  # type: ignore[no-untyped-call, unused-ignore]
    return bool(abs(value) > float(largest))


MODELS = (
    Rule(
        title="`full_like` refuses a finite number outside its dtype's range, for bools 0 to 1.",
        on=("full_like",),
        decide=_fill_is_out_of_range,
        link=links.FULL_KERNEL,
        basis=Basis.REFUSAL,
        example='x = zeros((2,), "bool")\nout = full_like(x, 77)',
        versions=">=2",
    ),
    Rule(
        title="A scalar that the tensor's integer dtype cannot hold gives an undefined value.",
        on=("setitem", "scatter", "put_along_axis", "put", "masked_fill", "full_like", *OPERATORS),
        decide=_overflows,
        link=links.api("full_like"),
        example='x = arange((2,), "int8")\nx[0] = 300',
        versions=">=2",
        promised=False,
    ),
    Rule(
        title="A value written twice to one element may get that element's gradient twice.",
        on=("setitem", "at", "put/index_fill"),
        decide=conditions.rival_gradients,
        link=links.api("index_put"),
        example=(
            'x = arange((3,), "float32")\ni = array([0, 0], "int64")\n'
            'v = array(7, "float32")\nout = x.at[i].set(v)'
        ),
        versions=">=2",
        promised=False,
    ),
)

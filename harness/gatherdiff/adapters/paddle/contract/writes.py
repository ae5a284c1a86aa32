"""Writes whose result or gradient Paddle leaves open."""

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.adapters.paddle.contract import links
from gatherdiff.language import dtypes
from gatherdiff.language.operations import OPERATORS
from gatherdiff.oracle.arrays import ANYTHING, Array, reweighted
from gatherdiff.oracle.steps import Step


def _overflows(step: Step) -> Ruling | None:
    """Whatever the value, it must not be written outside the array."""
    if conditions.out_of_range(step):
        return None
    if step.op in OPERATORS:
        x, scalar = (step.a, step.b) if isinstance(step.a, Array) else (step.b, step.a)
    else:
        x, scalar = step.x, step.value
    # Arithmetic with a float leaves the integers.
    kinds = (int,) if step.op in OPERATORS else (int, float)
    if not isinstance(x, Array) or x.dtype not in dtypes.INTEGER or type(scalar) not in kinds:
        return None
    limits = np.iinfo(x.dtype)
    return None if limits.min - 1 < scalar < limits.max + 1 else Ruling.ANYTHING


def _nan_competes(step: Step) -> Array | None:
    if step.reduce not in ("min", "max") or not step.x.floating:
        return None
    result: Array = step.evaluate()
    written = np.ravel(step.positions())
    lost = written[np.isnan(result.wide()[written])]
    if not lost.size:
        return None
    choices = np.full(result.size, None) if result.choices is None else result.choices.copy()
    choices[lost] = ANYTHING
    return Array(result.data, reweighted(result).edges, choices, result.slack)


MODELS = (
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
        on=("setitem", "at", "put/index_fill", "put_along_axis"),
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

ANSWERS = (
    Rule(
        title="A NaN need not win under `amin` and `amax`.",
        on=("scatter", "put_along_axis"),
        decide=_nan_competes,
        link=links.api("put_along_axis"),
        example=(
            'x = arange((2,), "float32")\ni = array([0], "int64")\n'
            'v = array([nan], "float32")\nout = put_along_axis(x, i, v, 0, reduce="max")'
        ),
        versions=">=2.6",
        promised=False,
    ),
)

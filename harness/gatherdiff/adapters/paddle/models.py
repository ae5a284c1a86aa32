"""What Paddle does in those known bugs whose outcome is always the same."""

from functools import partial

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Decision, Ruling
from gatherdiff.adapters.paddle.contract.arguments import scalar_of_other_dtype
from gatherdiff.adapters.paddle.contract.promotion import computed_in, kernel_dtype, left_wins
from gatherdiff.adapters.paddle.function_models import FUNCTION_MODELS
from gatherdiff.numerics.arithmetic import promoted
from gatherdiff.numerics.arrays import ANYTHING, Array, reweighted
from gatherdiff.numerics.dtypes import HALF
from gatherdiff.oracle.steps import Step


def _kernel_dtype(step: Step) -> str:
    if "x" in step.arguments:
        return str(step.x.dtype)
    if step.op in conditions.ARITHMETIC:
        return kernel_dtype(step.a, step.b)
    return promoted(*(step.get("arrays") or (step.a, step.b)))


def _refuses(*dtypes: str) -> Decision:
    return lambda step: _kernel_dtype(step) in dtypes


def _no_bfloat16_gradient(step: Step) -> Ruling | None:
    return Ruling.BACKWARD_MAY_RAISE if _kernel_dtype(step) == "bfloat16" else None


def _two_dtypes(step: Step) -> bool:
    return len({each.dtype for each in conditions.arrays(step)}) > 1


def _nan_may_lose(step: Step) -> Array | None:
    """Which number stays depends on the order of the updates."""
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


MODELS: dict[str, Decision] = {
    **FUNCTION_MODELS,
    "refuses-16-bit-floats": _refuses(*HALF),
    "refuses-float16": _refuses("float16"),
    "refuses-bfloat16": _refuses("bfloat16"),
    "refuses-uint8": _refuses("uint8"),
    "no-bfloat16-gradient": _no_bfloat16_gradient,
    "refuses-two-dtypes": _two_dtypes,
    "refuses-no-counts": lambda step: isinstance(step.repeats, Array) and not step.repeats.size,
    "does-not-cast-scalar": scalar_of_other_dtype,
    "left-dtype-wins": partial(computed_in, left_wins),
    "nan-may-lose": _nan_may_lose,
}

"""The known bugs of single functions, and of their gradients."""

import math

import numpy as np

from gatherdiff.adapters import conditions, untouched
from gatherdiff.adapters.conditions import differentiated
from gatherdiff.adapters.contract import Decision, Ruling
from gatherdiff.numerics.arrays import Array, reweighted
from gatherdiff.numerics.keys import as_tuple, index_data
from gatherdiff.oracle.steps import Step

# The shortest row that a scatter moves whole.
_LONG_ROW = 16


def _moves_rows(least: int) -> Decision:
    """The fast path for an index that is broadcast along every axis but the first."""

    def decide(step: Step) -> Ruling | None:
        index = index_data(step.index)
        if index.ndim < 2 or not index.size or step.axis not in (0, -index.ndim):
            return None
        rows = index.reshape(len(index), -1)
        return Ruling.ANYTHING if rows.shape[1] >= least and (rows == rows[:, :1]).all() else None

    return decide


def _wraps(step: Step) -> Step | None:
    return step.but(mode="wrap") if conditions.out_of_range(step) else None


def _skips_false(step: Step) -> Array | None:
    x: Array = step.x
    return x if step.key is False else None


def _refuses_backward(step: Step) -> Ruling | None:
    return Ruling.BACKWARD_MAY_RAISE if differentiated(step) else None


def _refuses_value_gradient(step: Step) -> Ruling | None:
    return Ruling.BACKWARD_MAY_RAISE if isinstance(step.v, Array) and step.v.tracked else None


def _no_gradient_without_ids(step: Step) -> Ruling | None:
    return None if step.evaluate().size else Ruling.BACKWARD_MAY_RAISE


def _misreads_default_step(step: Step) -> Ruling | None:
    return Ruling.ANYTHING if as_tuple(step.key)[-1].step is None else None


def _divides_by_untouched(step: Step) -> Step | None:
    """The gradient of a product is the result over the factor, even where there was no product."""
    return (
        untouched.any_gradient(step, ~np.isfinite(step.x.wide())) if step.reduce == "mul" else None
    )


def _ties_with_old_value(step: Step) -> Array | None:
    if step.include_self or step.reduce not in ("min", "max"):
        return None
    result, written = step.evaluate(), step.positions().ravel()
    error = np.zeros(result.size)
    error[written[(result.wide() == step.x.wide())[written]]] = math.inf
    return reweighted(result, error=error)


MODELS: dict[str, Decision] = {
    "moves-rows": _moves_rows(1),
    "moves-long-rows": _moves_rows(_LONG_ROW),
    "wraps": _wraps,
    "refuses-when-flat": lambda step: step.axis is None,
    "skips-false": _skips_false,
    "refuses-backward": _refuses_backward,
    "refuses-value-gradient": _refuses_value_gradient,
    "refuses-product": lambda step: step.reduce == "mul",
    "no-gradient-without-ids": _no_gradient_without_ids,
    "misreads-default-step": _misreads_default_step,
    "counts-value-twice": conditions.rival_gradients,
    "divides-by-untouched": _divides_by_untouched,
    "shares-among-none": untouched.shares_among_none,
    "ties-with-old-value": _ties_with_old_value,
}

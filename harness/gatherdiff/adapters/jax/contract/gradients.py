"""Gradients that JAX refuses, or rounds."""

import numpy as np

from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.jax.batching import scatters
from gatherdiff.adapters.jax.contract import links
from gatherdiff.numerics import rounding
from gatherdiff.numerics.arrays import Array, Edge, reweighted
from gatherdiff.numerics.positions import NOWHERE
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step


def _factor_may_repeat(step: Step) -> Ruling | None:
    """JAX goes by the form of the key: an index array may repeat, whether or not it does."""
    arrays = step.op != "at" or any(
        part.advanced and (part.plain.ndim or not part.span) for part in key_parts(step)
    )
    tracked = isinstance(step.value, Array) and step.value.tracked
    return Ruling.BACKWARD_MAY_RAISE if arrays and tracked else None


def _old_value_cancels(step: Step) -> Array | None:
    """Each of the n updates to an element takes 1/n of the old value's gradient away."""
    if not step.x.tracked:
        return None
    result: Array = step.evaluate()
    found = np.ravel(step.positions())
    counts = np.bincount(found[found != NOWHERE])
    (crowded,) = np.nonzero(counts > 2)
    if not crowded.size:
        return None
    ones = np.ones(crowded.size)
    error = rounding.bound(result.dtype, ones, counts[crowded], ones > 0)
    edges = [*reweighted(result).edges, Edge(step.x, crowded, crowded, 0.0, error)]
    return Array(result.data, edges, result.choices, result.slack)


RULES = (
    Rule(
        title=(
            "With an index array or a mask, a write that multiplies has a gradient for its factor "
            "only if it is given `unique_indices=True`."
        ),
        on=("at/multiply", *scatters("scatter_mul"), "put/segment_prod"),
        decide=_factor_may_repeat,
        link=links.SLICING_SOURCE,
        basis=Basis.REFUSAL,
        example=(
            'x = arange((3,), "float32")\nv = array([2], "float32")\n'
            'out = x.at[array([1], "int64")].mul(v)'
        ),
        lacks=True,
    ),
)

ANSWERS = (
    Rule(
        title="Under min and max, the gradient is an average over the updates, so it is rounded.",
        on=("at/min", "at/max", *scatters("scatter_min", "scatter_max")),
        decide=_old_value_cancels,
        link=links.SLICING_SOURCE,
        basis=Basis.MAINTAINER,
        example=(
            'x = arange((2,), "float32")\nv = arange((10,), "float32", 10)\n'
            'out = x.at[zeros((10,), "int64")].max(v)'
        ),
    ),
)

"""Gradients that JAX refuses."""

from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step


def _factor_may_repeat(step: Step) -> Ruling | None:
    """JAX goes by the form of the key: an index array may repeat, whether or not it does."""
    arrays = step.op != "at" or any(
        part.advanced and (part.plain.ndim or not part.span) for part in key_parts(step)
    )
    tracked = isinstance(step.v, Array) and step.v.tracked
    return Ruling.BACKWARD_MAY_RAISE if arrays and tracked else None


RULES = (
    Rule(
        title=(
            "With an index array or a mask, a write that multiplies has a gradient for its factor "
            "only if it is given `unique_indices=True`."
        ),
        on=("at/multiply", "scatter_nd/scatter_mul", "put/segment_prod"),
        decide=_factor_may_repeat,
        link="https://github.com/jax-ml/jax/issues/9296",
        example=(
            'x = arange((3,), "float32")\nv = array([2], "float32")\n'
            'out = x.at[array([1], "int64")].mul(v)'
        ),
    ),
)

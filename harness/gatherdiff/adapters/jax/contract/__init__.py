"""Where JAX documents another rule than NumPy's."""

from gatherdiff.adapters.jax.contract import (
    arguments,
    dtypes,
    further,
    gradients,
    lax,
    ranges,
    refs,
    shapes,
    tracing,
)

# Refusals come first. The rules about dtypes and rounding come last, since they evaluate whatever
# step the others have left.
CONTRACT = (
    *tracing.RULES,
    *arguments.RULES,
    *refs.RULES,
    *shapes.RULES,
    *gradients.RULES,
    *lax.RULES,
    *ranges.RULES,
    *further.RULES,
    *dtypes.RULES,
    *gradients.ANSWERS,
)

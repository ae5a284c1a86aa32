"""Where JAX documents another rule than NumPy's."""

from gatherdiff.adapters.jax.contract import arguments, dtypes, gradients, ranges, shapes

# Refusals come first. The rules about dtypes come last, since they evaluate whatever step the
# others have left.
CONTRACT = (*arguments.RULES, *shapes.RULES, *gradients.RULES, *ranges.RULES, *dtypes.RULES)

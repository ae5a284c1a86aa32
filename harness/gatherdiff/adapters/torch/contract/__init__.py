"""Where PyTorch documents another rule than NumPy's.

A range such as `<2.13` ends at the first release that was seen not to need the rule.
"""

from gatherdiff.adapters.torch.contract import (
    compiled,
    derivatives,
    dtypes,
    further,
    gradients,
    kernels,
    keys,
    mapping,
    promotion,
    ranges,
    scalar_indices,
    scripting,
    shapes,
    sharding,
)

# A key is first read as PyTorch reads it. Rules that give a whole answer end the search, so they
# come after every rule that only allows an error.
CONTRACT = (
    *mapping.RULES,
    *sharding.RULES,
    *scalar_indices.RULES,
    *scripting.RULES,
    *keys.READINGS,
    *compiled.RULES,
    *keys.REFUSALS,
    *derivatives.RULES,
    *further.RULES,
    *kernels.RULES,
    *dtypes.RULES,
    *gradients.RULES,
    *promotion.RULES,
    *ranges.RULES,
    *shapes.RULES,
    *keys.ANSWERS,
)

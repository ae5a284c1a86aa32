"""Where TensorFlow documents another rule than NumPy's."""

from gatherdiff.adapters.tensorflow.contract import (
    dtypes,
    graphs,
    keys,
    literals,
    ranges,
    ranks,
    segments,
    shapes,
)

# A rule that gives the answer itself ends the search, so the topics that have such rules are last.
CONTRACT = (
    *keys.RULES,
    *graphs.RULES,
    *segments.RULES,
    *ranges.RULES,
    *ranks.RULES,
    *literals.RULES,
    *dtypes.RULES,
    *shapes.RULES,
)

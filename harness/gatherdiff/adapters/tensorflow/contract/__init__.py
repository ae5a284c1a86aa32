"""Where TensorFlow documents another rule than NumPy's."""

from gatherdiff.adapters.tensorflow.contract import (
    behavior,
    dtypes,
    further,
    keys,
    literals,
    ranges,
    ranks,
    segments,
    shapes,
    xla,
)

# A rule that gives the answer itself ends the search, so the topics that have such rules are last.
CONTRACT = (
    *keys.RULES,
    *behavior.RULES,
    *xla.RULES,
    *dtypes.INDEX,
    *segments.RULES,
    *ranges.RULES,
    *ranks.RULES,
    *literals.RULES,
    *dtypes.RULES,
    *further.RULES,
    *shapes.RULES,
)

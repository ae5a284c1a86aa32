"""Where TensorFlow documents another rule than NumPy's."""

from gatherdiff.adapters.tensorflow.contract import dtypes, keys, literals, ranges, ranks, shapes

# A rule that gives the answer itself ends the search, so the topics that have such rules are last.
CONTRACT = (
    *keys.RULES,
    *ranges.RULES,
    *ranks.RULES,
    *literals.RULES,
    *dtypes.RULES,
    *shapes.RULES,
)

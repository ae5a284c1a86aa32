"""Where Paddle documents another rule than NumPy's."""

from gatherdiff.adapters.paddle.contract import (
    arguments,
    further,
    graphs,
    kernels,
    keys,
    promotion,
    ranges,
    shapes,
    writes,
)

# A restriction allows an error, a model rewrites the step, and an answer ends the search.
CONTRACT = (
    # It decides which kernel runs.
    promotion.FIRST,
    *kernels.RESTRICTIONS,
    *graphs.RESTRICTIONS,
    *arguments.RESTRICTIONS,
    *promotion.RESTRICTIONS,
    *ranges.RESTRICTIONS,
    *shapes.RESTRICTIONS,
    *keys.RESTRICTIONS,
    *arguments.MODELS,
    *shapes.MODELS,
    *ranges.MODELS,
    *promotion.MODELS,
    *writes.MODELS,
    *further.RULES,
    *promotion.ANSWERS,
    *shapes.ANSWERS,
    *keys.ANSWERS,
)

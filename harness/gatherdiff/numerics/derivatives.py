"""The derivatives that a mode can take, and the values that each may have."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

import numpy as np

from gatherdiff.numerics import flows, rounding
from gatherdiff.numerics.arrays import Array, Data, Span
from gatherdiff.numerics.gradients import Gradients, weights

# The tangent of each floating input starts this much later than that of the one before.
TANGENT_SHIFT = 3


@dataclass(frozen=True)
class Bounded:
    """Derivatives that are held to a range, by the name of their input."""

    range: Mapping[str, Span]

    @cached_property
    def shown(self) -> dict[str, Data]:
        """The middle of each range, or the whole number in it. NaN where none is compared."""
        with np.errstate(all="ignore"):
            centred = {name: rounding.centred(span) for name, span in self.range.items()}
            return {
                name: np.where(abs(np.rint(middle) - middle) <= reach, np.rint(middle), middle)
                for name, (middle, reach) in centred.items()
            }

    def wrong(self, actual: Mapping[str, Data]) -> dict[str, Data]:
        return flows.outside(actual, self.range)


class Derivative(Enum):
    """A value says what it is, for the name of an input."""

    GRADIENT = "the gradient of {}"
    # Of the output, when one input moves along its tangent and the others have none.
    TANGENT = "the tangent of the output, from that of {}"
    # Of the gradient of `sum(w * output**2) / 2`, when all inputs move along their tangents.
    SECOND = "the second derivative by {}"

    def of(self, output: Array, inputs: Mapping[str, Array]) -> Gradients | Bounded:
        if self is Derivative.GRADIENT:
            return Gradients(output, inputs)
        floating = {name: array for name, array in inputs.items() if array.floating}
        tangents = {x: weights(x, TANGENT_SHIFT * k) for k, x in enumerate(floating.values())}
        order = flows.ancestry(output)
        with np.errstate(all="ignore"):
            if self is Derivative.TANGENT:
                pushed = {name: _pushed(order, {x: tangents[x]}) for name, x in floating.items()}
                found = {name: flows.shaped(it.get(output), output) for name, it in pushed.items()}
            else:
                pulled = _second(order, _pushed(order, tangents))
                found = {name: flows.shaped(pulled.get(x), x) for name, x in floating.items()}
            if _spreads_nan(order):
                found = {
                    name: (low - math.inf, high + math.inf) for name, (low, high) in found.items()
                }
        return Bounded(found)


def _pushed(order: Sequence[Array], tangents: Mapping[Array, Data]) -> dict[Array, Span]:
    seeds = {x: flows.seed(tangent, tangent) for x, tangent in tangents.items()}
    return flows.swept(order[::-1], seeds, free_ties=True, edges=flows.turned(order))


def _second(order: Sequence[Array], tangents: Mapping[Array, Span]) -> dict[Array, Span]:
    """Forward over reverse. The Hessian is symmetric, so reverse over reverse gives the same."""

    def tangent(array: Array) -> Span:
        return tangents.get(array) or (np.zeros(array.size), np.zeros(array.size))

    output, w = order[0], weights(order[0])
    totals = {output: flows.seed(*(w * end for end in tangent(output)))}
    curved = [(array, edge) for array in order for edge in array.edges if edge.curve]
    if curved:
        values, margin = np.where(output.unsure(), math.nan, output.wide()), output.margin()
        seeds = {output: flows.seed(w * (values - margin), w * (values + margin))}
        cotangents = flows.swept(order, seeds, free_ties=True)
        for array, edge in curved:
            assert edge.curve is not None
            weight, error = edge.curve(tangent)
            flow = flows.along(replace(edge, weight=weight, error=error), cotangents[array], True)
            totals[edge.parent] = totals.get(edge.parent, 0) + flow
    return flows.swept(order, totals, free_ties=True)


def _spreads_nan(order: Sequence[Array]) -> bool:
    """A framework may multiply an infinity by a zero that stands for no tangent at all."""
    weighted = any(np.ndim(edge.weight) for array in order for edge in array.edges)
    return weighted and not all(np.isfinite(array.wide()).all() for array in order)

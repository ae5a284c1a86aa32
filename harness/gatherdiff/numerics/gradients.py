"""Gradients of `sum(output * w)`, and the set of gradients that a target may give."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from gatherdiff.numerics import dtypes, flows, ties
from gatherdiff.numerics.arrays import Array, Data, Span, some


def period(dtype: str) -> int:
    """The weights are `w[k] = 1 + k % period`, small enough for the dtype to hold their sums."""
    return 13 if dtype in dtypes.HALF else 1021


def weights(array: Array, start: int = 0) -> Data:
    """Flat. They are the output's cotangent, or from some `start` on, the tangent of an input."""
    return 1.0 + np.arange(start, start + array.size) % period(array.dtype)


class Gradients:
    def __init__(self, output: Array, inputs: Mapping[str, Array]) -> None:
        self._output = output
        self._inputs = {name: array for name, array in inputs.items() if array.floating}
        self._weights = weights(output)
        self._order = flows.ancestry(output)

    @cached_property
    def shown(self) -> dict[str, Data]:
        """One allowed gradient for each floating input: last writes win, ties split evenly."""
        flat = self._pull()
        return {name: flat[name].reshape(array.shape) for name, array in self._inputs.items()}

    def wrong(self, actual: Mapping[str, Data]) -> dict[str, Data]:
        """For each input with an element that is not allowed, the mask of those elements."""
        for name, shown in self.shown.items():
            if actual[name].shape != shown.shape or some(actual[name] != shown):
                return self._wrong(actual)
        return {}

    @np.errstate(all="ignore")
    def _wrong(self, actual: Mapping[str, Data]) -> dict[str, Data]:
        outside = flows.outside(actual, self.even_range)
        if outside and self._has_ties():
            return flows.outside(actual, self.range) or self._unbalanced(actual)
        return outside

    @cached_property
    def even_range(self) -> dict[str, Span]:
        """The least and greatest allowed value of each element, with ties split evenly."""
        return self._ranges(free_ties=False)

    @cached_property
    def range(self) -> dict[str, Span]:
        """The same under any split. Infinite where an element is not compared."""
        return self._ranges(free_ties=True)

    @np.errstate(all="ignore")
    def _pull(self) -> dict[str, Data]:
        totals = {self._output.serial: self._weights}
        for array in self._order:
            for edge in array.edges:
                flow, parent = totals[array.serial][edge.target], edge.parent.serial
                plain = isinstance(edge.weight, float) and edge.weight == 1
                flow = flows.onto_parent(edge, flow if plain else flow * edge.weight)
                totals[parent] = totals[parent] + flow if parent in totals else flow
        return {
            name: totals[x.serial] if x.serial in totals else np.zeros(x.size)
            for name, x in self._inputs.items()
        }

    def _ranges(self, free_ties: bool) -> dict[str, Span]:
        seeds = {self._output: flows.seed(self._weights, self._weights)}
        settled = flows.swept(self._order, seeds, free_ties)
        return {name: flows.shaped(settled.get(x), x) for name, x in self._inputs.items()}

    def _has_ties(self) -> bool:
        edges = (edge for array in self._order for edge in array.edges)
        return any(edge.tied is not None and edge.tied.any() for edge in edges)

    def _unbalanced(self, actual: Mapping[str, Data]) -> dict[str, Data]:
        """The elements that share in a tie whose shares do not add up."""
        inputs = list(self._inputs.values())
        gap = np.concatenate([np.ravel(actual[name] - self.shown[name]) for name in self._inputs])
        room = np.concatenate([np.ravel(high - low) for low, high in self.even_range.values()])
        wrong = ties.unbalanced(
            self._order, inputs, gap, np.where(np.isfinite(gap), room, math.inf)
        )
        masks = np.split(wrong, np.cumsum([x.size for x in inputs])[:-1])
        pairs = zip(self._inputs.items(), masks, strict=True)
        return {name: mask.reshape(x.shape) for (name, x), mask in pairs if mask.any()}

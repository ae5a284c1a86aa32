"""Putting elements in order. NaN is the largest, and equal elements may come in any order."""

import math
from dataclasses import dataclass

import numpy as np

from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import (
    Array,
    Data,
    Undetermined,
    allocatable,
    definite,
    numbered,
    reweighted,
    taken,
)
from gatherdiff.numerics.positions import own_axis


def comparable(x: Array) -> Data:
    """The values, in a dtype that NumPy can order."""
    if x.dtype in dtypes.COMPLEX:
        raise Undetermined("complex numbers have no order")
    definite(x)
    return x.plain()


@dataclass(frozen=True)
class Order:
    """Of the first elements along an axis. Its arrays have that axis last."""

    x: Array
    axis: int
    # The stable order of the whole axis, and a number that equal elements share.
    positions: Data
    ranks: Data
    count: int

    @classmethod
    def of(cls, x: Array, axis: int, descending: bool, count: int | None = None) -> "Order":
        axis = own_axis(axis, x.ndim)
        ranks = np.unique(comparable(x), return_inverse=True)[1].reshape(x.shape)
        ranks = np.moveaxis(-ranks if descending else ranks, axis, -1)
        positions = ranks.argsort(kind="stable")
        count = x.shape[axis] if count is None else count
        return cls(x, axis, positions, np.take_along_axis(ranks, positions, -1), count)

    def values(self) -> Array:
        """The gradients of equal elements are not compared."""
        found = np.take_along_axis(
            np.moveaxis(numbered(self.x.shape), self.axis, -1), self.positions, -1
        )
        runs, error = self._runs(), np.zeros(self.x.size)
        tied = np.bincount(runs.ravel())[runs] > 1
        error[
            found[tied & (runs <= runs[..., : self.count].max(-1, initial=-1, keepdims=True))]
        ] = math.inf
        return taken(self._cut(found), reweighted(self.x, error))

    def indices(self, stable: bool) -> Array:
        shown, runs = self._cut(self.positions), self._runs().ravel()
        if stable or not runs.size or runs[-1] + 1 == runs.size:
            return Array(shown)
        allocatable([runs.size])
        sets = np.full(runs[-1] + 1, None)
        groups = np.split(self.positions.ravel(), np.flatnonzero(np.diff(runs)) + 1)
        sets[:] = [frozenset(each.tolist()) if each.size > 1 else None for each in groups]
        result = Array(shown, choices=self._cut(sets[runs].reshape(self.ranks.shape)).ravel())
        result.distinct_along = self.axis
        return result

    def _runs(self) -> Data:
        """Numbers the runs of equal elements, through all rows."""
        starts = np.diff(self.ranks, prepend=self.ranks[..., :1] - 1) != 0
        runs: Data = starts.cumsum().reshape(starts.shape) - 1
        return runs

    def _cut(self, data: Data) -> Data:
        return np.moveaxis(data[..., : self.count], -1, self.axis).copy()

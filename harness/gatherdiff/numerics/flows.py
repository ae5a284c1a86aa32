"""Interval arithmetic along the edges of the arrays' Jacobians, in either direction."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from gatherdiff.numerics import rounding
from gatherdiff.numerics.arrays import Array, Data, Edge, Span, some

# What has reached each array, in rows: the least and the greatest total, the sum of the terms'
# sizes, the number of terms, and the number of inexact ones. NaN stands for "not compared".
Totals = dict[Array, Data]


def ancestry(output: Array) -> list[Array]:
    """An array is made after its parents, so this order has every use of one before it."""
    found, queue = {output.serial: output}, [output]
    while queue:
        for edge in queue.pop().edges:
            if edge.parent.serial not in found:
                found[edge.parent.serial] = edge.parent
                queue.append(edge.parent)
    return [found[serial] for serial in sorted(found, reverse=True)]


def turned(order: Sequence[Array]) -> Mapping[Array, list[Edge]]:
    """For each array, the edges that lead to it, each pointing to the array that it came from."""
    found = defaultdict(list)
    for array in order:
        for it in array.edges:
            found[it.parent].append(Edge(array, it.target, it.source, it.weight, it.error, it.tied))
    return found


def seed(low: Data, high: Data) -> Data:
    inexact = (low != high) | rounding.fractional(low)
    return np.array([low, high, np.maximum(abs(low), abs(high)), np.zeros(low.size), inexact])


@np.errstate(all="ignore")
def swept(
    order: Sequence[Array],
    totals: Totals,
    free_ties: bool,
    edges: Mapping[Array, list[Edge]] | None = None,
) -> dict[Array, Span]:
    """What flows from `totals` to each array, along `edges` or else along the arrays' own."""
    settled = {}
    for array in (each for each in order if each in totals):
        low, high, magnitude, terms, inexact = totals.pop(array)
        dtype = array.dtype if array.floating else "float64"
        error = rounding.bound(dtype, magnitude, np.maximum(terms, 1), inexact > 0)
        error[rounding.may_overflow(dtype, magnitude)] = math.nan
        settled[array] = span = low - error, high + error
        for edge in array.edges if edges is None else edges[array]:
            totals[edge.parent] = totals.get(edge.parent, 0) + along(edge, span, free_ties)
    return settled


def along(edge: Edge, span: Span, free_ties: bool) -> Data:
    least, greatest = edge.weight - edge.error, edge.weight + edge.error
    if free_ties and edge.tied is not None:
        least = np.where(edge.tied, -edge.error, least)
        greatest = np.where(edge.tied, 1 + edge.error, greatest)
    corners = np.array([end[edge.target] * w for end in span for w in (least, greatest)])
    low, high = corners.min(0), corners.max(0)
    inexact = (low != high) | rounding.fractional(low)
    if edge.tied is not None:
        inexact |= edge.tied
    rows = (low, high, np.abs(corners).max(0), np.ones(low.size), inexact)
    return np.array([onto_parent(edge, row) for row in rows])


def onto_parent(edge: Edge, flow: Data) -> Data:
    return np.bincount(edge.source, flow, edge.parent.size).astype(float, copy=False)


def shaped(span: Span | None, like: Array) -> Span:
    """Infinite where an element is not compared, and zero if nothing reached the array."""
    low, high = span or (np.zeros(like.size), np.zeros(like.size))
    known = np.isfinite(low) & np.isfinite(high)
    low, high = np.where(known, low, -math.inf), np.where(known, high, math.inf)
    return low.reshape(like.shape), high.reshape(like.shape)


def outside(actual: Mapping[str, Data], ranges: Mapping[str, Span]) -> dict[str, Data]:
    masks = {
        name: np.isfinite(low) & ~((actual[name] >= low) & (actual[name] <= high))
        for name, (low, high) in ranges.items()
    }
    return {name: mask for name, mask in masks.items() if some(mask)}

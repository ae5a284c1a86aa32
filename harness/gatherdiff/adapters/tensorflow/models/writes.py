"""What the known bugs of scatters and segment reductions write."""

import math

import numpy as np

from gatherdiff.adapters.contract import Ruling
from gatherdiff.adapters.tensorflow.contract import ranks, segments
from gatherdiff.numerics.arithmetic import cast, shape_of
from gatherdiff.numerics.arrays import Array, Edge, anything_where, numbered, reweighted, taken
from gatherdiff.numerics.keys import index_data
from gatherdiff.numerics.positions import NOWHERE
from gatherdiff.oracle.steps import Step


def _value(step: Step) -> Array:
    return step.v if isinstance(step.v, Array) else cast(step.v, step.x.dtype)


def _identity(step: Step) -> float:
    return math.inf if step.reduce == "min" else -math.inf


def counts_its_start(step: Step) -> Step | None:
    """The contract then puts the dtype's far limit in the place of `x`."""
    if not (_value(step).wide() == _identity(step)).any():
        return None
    return step.but(v=reweighted(_value(step), error=math.inf), include_self=True)


def skips_nan(step: Step) -> Step | None:
    """In the updates. One that the array already holds stays."""
    value = _value(step)
    if not (lost := np.isnan(value.wide()).reshape(value.shape)).any():
        return None
    data = np.where(lost, _identity(step), value.data).astype(value.data.dtype)
    edges = reweighted(value, error=math.inf).edges
    return step.but(
        x=reweighted(step.x, error=math.inf), v=Array(data, edges, value.choices, value.slack)
    )


def forgets_nan(step: Step) -> Step | None:
    """XLA skips it, and the CPU kernel also loses what came before it in its segment."""
    if (new := skips_nan(step)) is None:
        return None
    choices = anything_where(np.isnan(step.v.wide()))
    return step.but(v=Array(new.v.data, new.v.edges, choices, new.v.slack))


def divides_by_dropped_nan(step: Step) -> Array | None:
    """The gradient of a factor is a product over that factor, and 0 over NaN for a dropped one."""
    value, kept = _value(step), segments.dropped(step)
    if value.shape != (found := kept.positions()).shape:
        return None
    (lost,) = (np.isnan(value.wide()).ravel() & (found.ravel() == NOWHERE)).nonzero()
    if not lost.size or not step.x.size:
        return None
    result: Array = (segments.starts_from_limit(kept) or kept).evaluate()
    stray = Edge(value, lost, 0 * lost, 0.0, math.inf)
    return Array(result.data, [*result.edges, stray], result.choices, result.slack)


def divides_by_empty_segment(step: Step) -> Ruling | None:
    """The gradient is divided by each segment's count, and that division is differentiated."""
    found = segments.dropped(step).positions()
    return Ruling.ANYTHING if np.unique(found[found != NOWHERE]).size < step.x.size else None


def tuple_as_rows(step: Step) -> Step | bool:
    """The updates are checked as a row for each number, and then only the first is written."""
    if not ranks.one_tuple(step):
        return False
    rows = index_data(step.index)
    if shape_of(step.v) != rows.shape + step.x.shape[1:]:
        return True
    value = _value(step)
    return step.but(index=Array(rows[:1, None]), v=taken(numbered(value.shape)[:1], value))


def trusts_row_shape(step: Step) -> Ruling | None:
    """Only the rank of the updates is checked, so the rest comes of how they lie in memory."""
    given, wanted = shape_of(step.v), shape_of(step.index) + step.x.shape[1:]
    return Ruling.ANYTHING if len(given) == len(wanted) and given != wanted else None

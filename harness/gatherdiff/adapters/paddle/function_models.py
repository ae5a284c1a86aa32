"""What Paddle does in the known bugs of its gathers and scatters, and exactly when."""

import math
from collections.abc import Callable

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Decision, Ruling, anything_if
from gatherdiff.numerics.arithmetic import arithmetic, cast, shape_of, where
from gatherdiff.numerics.arrays import (
    Array,
    Data,
    Edge,
    broadcast_shape,
    move,
    numbered,
    reweighted,
    spread,
)
from gatherdiff.numerics.keys import index_data
from gatherdiff.numerics.positions import axis_of, bools
from gatherdiff.operations.along import scatter
from gatherdiff.oracle.indices import indices, key_parts, reindexed
from gatherdiff.oracle.steps import Step


def _backward_fails_if(holds: Callable[[Step], object]) -> Decision:
    return lambda step: Ruling.BACKWARD_MAY_RAISE if holds(step) else None


def _with_edges(result: Array, *edges: Edge) -> Array:
    return Array(result.data, [*reweighted(result).edges, *edges], result.choices, result.slack)


def _garbage(parent: Array, elements: Data) -> Edge:
    """It leaves the gradient of these elements open."""
    return Edge(parent, elements, np.zeros_like(elements), 0.0, math.inf)


def _values_only(step: Step, result: Array) -> Array:
    """Where the forward pass goes astray, the backward pass does so in a way of its own."""
    parents = conditions.arrays(step) if result.size else ()
    return _with_edges(result, *(_garbage(each, np.arange(each.size)) for each in parents))


def _value_gets_no_gradient(step: Step) -> Step | None:
    v = step.v
    if not isinstance(v, Array) or v.size != 1:
        return None
    return step.but(v=Array(v.data, choices=v.choices, slack=v.slack))


def _value_gets_garbage(step: Step) -> Array | None:
    v, result = step.v, where(step.mask, step.v, step.x)
    if not isinstance(v, Array) or not result.size:
        return None
    return _with_edges(result, _garbage(v, np.arange(v.size)))


def _divides_by_zero_factors(step: Step) -> Step | None:
    def divided(factors: Array) -> Array:
        return reweighted(factors, np.where(factors.wide() == 0, math.inf, 0.0))

    if step.reduce != "mul":
        return None
    step = step.but(x=divided(step.x))
    return step.with_value(divided(step.value)) if isinstance(step.value, Array) else step


def _old_value_shares_a_tie(step: Step) -> Array | None:
    if step.include_self or step.reduce not in ("min", "max"):
        return None
    result, written = step.evaluate(), np.unique(step.positions())
    tied = written[result.wide()[written] == step.x.wide()[written]]
    error = np.zeros(result.size)
    error[tied] = math.inf
    return _with_edges(reweighted(result, error), _garbage(step.x, tied))


def _replaced_rows_keep_gradient(step: Step) -> Array:
    written = np.unique(step.positions())
    return _with_edges(step.evaluate(), Edge(step.x, written, written))


def _spare_rows_get_garbage(step: Step) -> Step | None:
    rows, v = index_data(step.index).shape, step.v
    if len(rows) != 1 or not v.ndim or not 0 < rows[0] < v.shape[0]:
        return None
    used, spare = np.split(numbered(v.shape), rows)
    return step.but(v=_with_edges(move(used, v), _garbage(v, spare.ravel())))


def _skips_broadcasting(step: Step) -> Array | Ruling | None:
    """An index that is longer than the array on any axis, the indexed one too, is used as it is."""
    x, shape = step.x, shape_of(step.index)
    if len(shape) != x.ndim:
        return None
    longer = {axis for axis, size in enumerate(shape) if size > x.shape[axis]}
    emptied = {axis for axis, size in enumerate(shape) if not size and x.shape[axis]}
    if not longer and emptied - {axis_of(step.axis, x.ndim)}:
        # The index is stretched to the array, even from a size of 0.
        return Ruling.MUST_RAISE
    if longer != {axis_of(step.axis, x.ndim)}:
        return Ruling.ANYTHING if longer else None
    src = spread(step.v if isinstance(step.v, Array) else cast(step.v, x.dtype), shape)
    result = scatter(x, step.axis, step.index, src, step.reduce, step.include_self, None)
    return _values_only(step, result)


def _adds_whole_update(step: Step) -> Array | None:
    if index_data(step.index).size:
        return None
    return _values_only(step, arithmetic("add", step.x, step.v))


def _wraps_twice(step: Step) -> Array | None:
    if step.mode is not None or not conditions.out_of_range(step):
        return None
    once = reindexed(step, lambda values, size: values + size * (values < 0))
    return _values_only(step, once.evaluate())


def _odd_index_dtype(step: Step) -> bool:
    return isinstance(step.index, Array) and step.index.dtype not in ("int32", "int64")


def _on_a_middle_axis(step: Step) -> bool:
    return bool(0 < axis_of(step.axis, step.x.ndim) < step.x.ndim - 1)


def _larger_source(step: Step) -> bool:
    src = step.src
    return isinstance(src, Array) and src.tracked and src.shape != shape_of(step.index)


def _source_one_short(step: Step) -> bool:
    mask = bools(step.mask)
    selected = np.broadcast_to(mask, broadcast_shape(step.x.shape, mask.shape))
    return bool(np.count_nonzero(selected) == step.src.size + 1)


def _more_values_than_indices(step: Step) -> bool:
    wanted, axis = step.positions().shape, axis_of(step.axis, step.x.ndim)
    shape = step.v.shape
    off_axis = shape[:axis] + shape[axis + 1 :] == wanted[:axis] + wanted[axis + 1 :]
    return len(shape) == len(wanted) and off_axis and shape[axis] > wanted[axis]


def _least_id_is_minus_one(step: Step) -> bool:
    ids = [index.values.min(initial=0) for index in indices(step) if not index.out_of_range]
    return ids == [-1]


FUNCTION_MODELS: dict[str, Decision] = {
    "value-gets-no-gradient": _value_gets_no_gradient,
    "value-gets-garbage": _value_gets_garbage,
    "divides-by-zero-factors": _divides_by_zero_factors,
    "old-value-shares-a-tie": _old_value_shares_a_tie,
    "replaced-rows-keep-gradient": _replaced_rows_keep_gradient,
    "spare-rows-get-garbage": _spare_rows_get_garbage,
    "skips-broadcasting": _skips_broadcasting,
    "adds-whole-update": _adds_whole_update,
    "wraps-twice": _wraps_twice,
    "odd-index-dtype": anything_if(_odd_index_dtype),
    "on-a-middle-axis": anything_if(_on_a_middle_axis),
    "larger-source": anything_if(_larger_source),
    "source-one-short": anything_if(_source_one_short),
    "more-values-than-indices": anything_if(_more_values_than_indices),
    "least-id-is-minus-one": anything_if(_least_id_is_minus_one),
    "refuses-only-0d-indices": lambda step: not any(np.ndim(it.plain) for it in key_parts(step)),
    "refuses-several-axes": lambda step: bool(max(step.x.ndim, len(shape_of(step.mask))) > 1),
    "refuses-empty-value": lambda step: bool(step.x.size and not step.v.size),
    "no-gradient-for-empty-source": _backward_fails_if(lambda it: it.x.size and not it.src.size),
    "no-gradient-past-empty-constant": _backward_fails_if(
        lambda step: not step.x.size and not step.x.tracked
    ),
}

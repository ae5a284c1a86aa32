"""What JAX's known bugs make of a call."""

import math
from collections.abc import Collection

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Decision, Ruling
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.arrays import Array, Data, Edge, reweighted, taken
from gatherdiff.numerics.keys import Part, Role
from gatherdiff.operations.reshape import reshape
from gatherdiff.oracle.indices import indices, key_parts, reindexed
from gatherdiff.oracle.steps import Step


def _with_any_gradient(step: Step) -> Step:
    arrays = {name: each for name in ("x", "v", "src") if isinstance(each := step.get(name), Array)}
    return step.but(**{name: reweighted(each, math.inf) for name, each in arrays.items()})


def _value_has_extra_axes(step: Step) -> bool:
    return len(shape_of(step.v)) > step.but(mode="drop").positions().ndim


def _into_empty_axis(step: Step) -> bool:
    """A write gets past an empty axis if its index is an array with an axis."""
    empty = [index.values for index in indices(step) if not index.size]
    return any(values.size if step.op == "getitem" else not values.ndim for values in empty)


def _backward_from_empty_axis(step: Step) -> Ruling | None:
    return None if all(index.size for index in indices(step)) else Ruling.BACKWARD_MAY_RAISE


def _zeros_from_empty_axis(step: Step) -> Step | None:
    if all(index.size for index in indices(step)):
        return None
    return step.but(mode="fill", fill_value=0)


def _itself_from_empty_axis(step: Step) -> Array | None:
    x: Array = reshape(step.x, (step.x.size,)) if step.axis is None else step.x
    return x if any(not index.size and not index.values.size for index in indices(step)) else None


def _nested_empty_list(step: Step) -> bool:
    lists = (part.plain for part in key_parts(step) if isinstance(part.given, list))
    return any(each.ndim > 1 and not each.size for each in lists)


def _is_bool_scalar(part: Part) -> bool:
    return part.role is Role.MASK and not part.span


def _after_none(step: Step) -> list[Part]:
    parts = key_parts(step)
    return next((parts[k:] for k, part in enumerate(parts) if part.role is Role.NEWAXIS), [])


def _mask_after_none(step: Step) -> bool:
    return any(part.role is Role.MASK for part in _after_none(step))


def _bool_scalar_after_none(step: Step) -> Ruling | None:
    """Its place in the key is taken for an axis of the array."""
    return Ruling.ANYTHING if any(map(_is_bool_scalar, _after_none(step))) else None


def _adjacent(places: Collection[int]) -> bool:
    return not places or max(places) - min(places) < len(places)


def _bool_scalar_not_counted(step: Step) -> Ruling | None:
    """Whether the index arrays are next to each other is decided without the 0-d masks."""
    parts = dict(enumerate(key_parts(step)))
    every = [k for k, part in parts.items() if part.advanced or part.role is Role.INT]
    counted = [k for k in every if not _is_bool_scalar(parts[k])]
    return None if _adjacent(every) == _adjacent(counted) else Ruling.ANYTHING


def _last_update_only(step: Step) -> Step | Array | None:
    """Into an array of one element. The gradient of a gather is such a scatter."""
    if step.index.shape[-1:] != (0,) or step.x.size != 1 or not step.positions().size:
        return None
    if step.op == "gather_nd":
        return _with_any_gradient(step)
    every = np.arange(step.v.size)
    last = taken(every[-1:].reshape(step.x.shape), step.v)
    result: Array = step.but(index=Array(np.zeros(0, np.int64)), v=last).evaluate()
    edges = [*reweighted(result, math.inf).edges, Edge(step.v, every, 0 * every, 0.0, math.inf)]
    return Array(result.data, edges, result.choices, result.slack)


def _clipped_extreme(step: Step) -> Step | None:
    negative = step.op == "scatter_nd" and conditions.negative_index(step)
    if step.mode != "clip" or not (negative or conditions.out_of_range(step)):
        return None
    return _with_any_gradient(step)


def _ties_with_its_start(step: Step) -> Step | None:
    start = math.inf if step.reduce == "min" else -math.inf
    ties = step.v.wide() == start
    return step.but(v=reweighted(step.v, np.where(ties, math.inf, 0.0))) if ties.any() else None


def _axis_overflows(step: Step) -> bool:
    given = [(index.given, index.size) for index in indices(step)] + [
        (part.given.start, step.x.shape[part.axis])
        for part in key_parts(step)
        if part.role is Role.SLICE
    ]
    return any(
        isinstance(index, Array) and size > np.iinfo(index.data.dtype).max for index, size in given
    )


def _drops_past_wrapped_end(step: Step) -> Step | Ruling | None:
    """The last position of the axis is cast to the dtype of the index, and then bounds it."""
    if not _axis_overflows(step):
        return None
    if step.value is None:
        return _with_any_gradient(step)
    if step.op != "scatter_nd":
        return Ruling.ANYTHING

    def kept(values: Data, size: int) -> Data:
        values = np.clip(values, 0, size - 1) if step.mode == "clip" else values
        return np.where(values > np.array(size - 1).astype(step.index.data.dtype), size, values)

    return reindexed(_with_any_gradient(step), kept).but(mode="drop")


MODELS: dict[str, Decision] = {
    "refuses-extra-axes": _value_has_extra_axes,
    "refuses-empty-axis": _into_empty_axis,
    "refuses-nested-empty-list": _nested_empty_list,
    "refuses-mask-after-none": _mask_after_none,
    "refuses-empty-result": lambda step: not step.evaluate().size,
    "no-gradient": lambda step: Ruling.BACKWARD_MAY_RAISE,
    "no-gradient-from-empty-axis": _backward_from_empty_axis,
    "zeros-from-empty-axis": _zeros_from_empty_axis,
    "itself-from-empty-axis": _itself_from_empty_axis,
    "bool-scalar-after-none": _bool_scalar_after_none,
    "bool-scalar-not-counted": _bool_scalar_not_counted,
    "last-update-only": _last_update_only,
    "any-gradient-if-clipped": _clipped_extreme,
    "ties-with-its-start": _ties_with_its_start,
    "axis-overflows-index": lambda step: _axis_overflows(step) and Ruling.ANYTHING,
    "drops-past-wrapped-end": _drops_past_wrapped_end,
}

"""The known bugs of the batching rules that `vmap` applies."""

import itertools

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Decision, Ruling
from gatherdiff.adapters.torch.contract.kernels import WIDE_UNSIGNED
from gatherdiff.adapters.torch.contract.mapping import is_mapped
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.arrays import Array, Edge
from gatherdiff.numerics.keys import Role
from gatherdiff.oracle.indices import indices, key_parts
from gatherdiff.oracle.steps import Step


def _mask_rank_as_index_rank(step: Step) -> Ruling | None:
    """The batching rule takes the highest rank in the key for that of the broadcast indices."""
    arrays = [part for part in key_parts(step) if part.advanced]
    of_masks = max((part.span for part in arrays if part.role is Role.MASK), default=0)
    of_indices = max((part.plain.ndim for part in arrays if part.role is Role.INDEX), default=1)
    return Ruling.ANYTHING if len(arrays) > 1 and of_masks > max(of_indices, 1) else None


def _refuses_deep_mask(step: Step) -> bool:
    return any(part.role is Role.MASK and part.span > 2 for part in key_parts(step))


def _swaps_value_axes(step: Step) -> Ruling | None:
    """The batch axis joins the index arrays, which NumPy's rule then moves to the front."""
    runs = _runs(step)
    inner = runs[:2] == [False, True] and runs.count(True) == 1
    return Ruling.ANYTHING if inner and _writes_axes(step) and _maps_an_index(step) else None


def _batch_behind_indices(step: Step) -> Ruling | None:
    """Index arrays that stand apart move in front of the batch axis, and the value's do not."""
    apart = _runs(step).count(True) > 1
    return Ruling.ANYTHING if apart and _writes_axes(step) and not _maps_an_index(step) else None


def _runs(step: Step) -> list[bool]:
    """For each run of like parts that is left once ints have gone, whether it is of arrays."""
    kept = [
        part.advanced
        for part in key_parts(step)
        if (is_mapped(part.given) or not conditions.acts_as_int(part))
        and (part.span or part.role is not Role.ELLIPSIS)
    ]
    return [advanced for advanced, _ in itertools.groupby(kept)]


def _writes_axes(step: Step) -> bool:
    return bool(step.get("operator") or shape_of(step.v) or is_mapped(step.v))


def _maps_an_index(step: Step) -> bool:
    return any(is_mapped(part.given) for part in key_parts(step))


def _keeps_whole_axis(step: Step) -> Ruling | None:
    """One mapped operand is enough to bring in the batching rule."""
    return Ruling.ANYTHING if is_mapped(step.index) or is_mapped(step.x) else None


def _refuses_mapped_int(step: Step) -> bool:
    return any(is_mapped(part.given) and conditions.acts_as_int(part) for part in key_parts(step))


def _fills_shared(step: Step) -> Step | Ruling | None:
    """Every member writes into the one array, and a shared value is read as a number."""
    if is_mapped(step.v):
        return None if is_mapped(step.x) else Ruling.ANYTHING
    cut = isinstance(step.v, Array) and is_mapped(step.index)
    return step.but(v=Array(step.v.data, (), step.v.choices, step.v.slack)) if cut else None


def _fills_another_member(step: Step) -> Ruling | None:
    """The members are laid end to end, and each index is shifted without a look at its range."""
    stray = conditions.negative_index(step) or conditions.out_of_range(step)
    return Ruling.ANYTHING if stray and is_mapped(step.index) and not is_mapped(step.v) else None


def _gradient_times_length(step: Step) -> Step | None:
    """The value is written once for each element of the axis."""
    value, found = step.v, indices(step)
    if not isinstance(value, Array) or not found:
        return None
    every = np.arange(value.size)
    edge = Edge(value, every, every, float(found[0].size))
    return step.but(v=Array(value.data, [edge], value.choices, value.slack))


MODELS: dict[str, Decision] = {
    "mask-rank-as-index-rank": _mask_rank_as_index_rank,
    "refuses-deep-mask": _refuses_deep_mask,
    "swaps-value-axes": _swaps_value_axes,
    "batch-behind-indices": _batch_behind_indices,
    "keeps-whole-axis": _keeps_whole_axis,
    "refuses-mapped-int": _refuses_mapped_int,
    "fills-shared": _fills_shared,
    "fills-another-member": _fills_another_member,
    "refuses-0d-value": lambda step: not shape_of(step.v),
    "gradient-times-length": _gradient_times_length,
    "refuses-wide-unsigned": lambda step: step.x.dtype in WIDE_UNSIGNED,
}

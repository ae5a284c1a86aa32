"""The functions of `jax.lax`, which neither promote, broadcast nor count from the end."""

import math

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.jax.batching import scatters
from gatherdiff.adapters.jax.contract import links, promotion
from gatherdiff.adapters.jax.lax import SCATTERS
from gatherdiff.adapters.jax.windows import window
from gatherdiff.numerics.arrays import Array, reweighted
from gatherdiff.numerics.positions import NOWHERE
from gatherdiff.oracle.indices import indices, reindexed
from gatherdiff.oracle.steps import Step

_INPUTS = 'x = arange((3,), "float32")\nv = array([7], "float32")\n'


def _strays(step: Step) -> bool:
    return conditions.negative_index(step) or conditions.out_of_range(step)


def _negatives_outside(step: Step) -> Step:
    return reindexed(step, lambda values, size: np.where(values < 0, size, values))


def _stray_read(step: Step) -> Step | Array | None:
    if step.mode == "clip" or not _strays(step):
        return None
    if step.mode is not None:
        return _negatives_outside(step)
    outside = _negatives_outside(step).but(mode="fill").positions().ravel() == NOWHERE
    read = reweighted(step.but(mode="clip").evaluate(), error=np.where(outside, math.inf, 0.0))
    return promotion.weak_like(step.x, read)


def _stray_write(step: Step) -> Step | None:
    if step.mode == "clip" or not _strays(step):
        return None
    return _negatives_outside(step).but(mode="drop")


def _mixed_starts(step: Step) -> bool:
    starts = [edge.given for edge in window(step)] or [it.given for it in indices(step)]
    starts += [0] * (step.x.ndim - len(starts))
    return len({each.dtype if isinstance(each, Array) else "int64" for each in starts}) > 1


RULES = (
    Rule(
        title="`lax.scatter` and `dynamic_update_slice` take updates of the operand's dtype only.",
        on=(*scatters(*SCATTERS.values()), "at/dynamic_update_slice"),
        decide=conditions.other_value_dtype,
        link=links.SLICING_SOURCE,
        basis=Basis.REFUSAL,
        example=_INPUTS + 'out = scatter_nd(x, array([[1]], "int64"), astype(v, "float16"))',
        lacks=True,
    ),
    Rule(
        title="The updates of `lax.scatter` do not broadcast.",
        on=("scatter_nd",),
        decide=lambda step: step.v.shape[: step.index.ndim - 1] != step.index.shape[:-1],
        link=links.SLICING_SOURCE,
        basis=Basis.REFUSAL,
        example=_INPUTS + 'out = scatter_nd(x, array([[1], [2]], "int64"), v, reduce="add")',
    ),
    Rule(
        title="The starts of a dynamic slice have one dtype, and a Python int is int64.",
        on=("getitem/dynamic_slice", "at/dynamic_update_slice"),
        decide=_mixed_starts,
        link=links.SLICING_SOURCE,
        basis=Basis.REFUSAL,
        example=(
            'x = arange((3, 2), "float32")\nn = array(1, "int32")\n'
            'out = x.at[n:].get(via="dynamic_slice")'
        ),
        lacks=True,
    ),
    Rule(
        title="The slices of `lax.gather` must fit, so an axis that it indexes cannot be empty.",
        on=("gather_nd",),
        decide=lambda step: any(not index.size for index in indices(step)),
        link=links.SLICING_SOURCE,
        basis=Basis.REFUSAL,
        example='x = zeros((0,), "float32")\nout = gather_nd(x, zeros((0, 1), "int64"))',
    ),
    Rule(
        title=(
            "For `lax.gather` a negative index is out of range. By default it clamps one that is, "
            "and the gradient is unreliable."
        ),
        on=("gather_nd",),
        decide=_stray_read,
        link=links.page("lax.GatherScatterMode"),
        example=_INPUTS + 'out = gather_nd(x, array([[-1], [3]], "int64"))',
    ),
    Rule(
        title="`lax.scatter` drops an update whose index is negative or out of range.",
        on=("scatter_nd",),
        decide=_stray_write,
        link=links.page("lax.GatherScatterMode"),
        example=_INPUTS + 'out = scatter_nd(x, array([[-1]], "int64"), v)',
    ),
)

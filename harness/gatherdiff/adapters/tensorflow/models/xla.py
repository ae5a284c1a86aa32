"""What the known bugs of XLA make of a call."""

import math

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Ruling
from gatherdiff.adapters.tensorflow.contract import segments, xla
from gatherdiff.adapters.tensorflow.models.refusals import backward_if
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.arrays import Array, Edge, numbered, reweighted, taken
from gatherdiff.numerics.keys import Role, index_data
from gatherdiff.numerics.positions import NOWHERE
from gatherdiff.oracle.indices import key_parts, reindexed
from gatherdiff.oracle.steps import Step


def clamps_along_axis(step: Step) -> Step | Ruling | None:
    if not conditions.out_of_range(step):
        return None
    return xla.clamps(reindexed(step, lambda values, size: values + size * (values < 0)))


def drops_update(step: Step) -> Step | Array | None:
    if not conditions.negative_index(step) and not conditions.out_of_range(step):
        return None
    step = segments.dropped(step)
    if not isinstance(step.v, Array) or not step.v.tracked or not step.x.size:
        return step
    if step.op == "put":
        step = segments.starts_from_limit(step) or step
    elif step.reduce == "add" and not step.x.data.any():
        # It may be `tf.scatter_nd`, which never sees these zeros.
        step = step.but(x=reweighted(step.x, error=math.inf))
    return _with_stray_gradients(step)


def _with_stray_gradients(step: Step) -> Array:
    """The gradient of a scatter is a gather, which clamps the index that the scatter dropped."""
    result: Array = step.evaluate()
    (lost,) = (step.positions().ravel() == NOWHERE).nonzero()
    nearest = step.but(mode="clip").positions().ravel()[lost]
    stray = Edge(step.v, lost % max(step.v.size, 1), nearest, 0.0, math.inf)
    return Array(result.data, [*result.edges, stray], result.choices, result.slack)


def spreads_scalar(step: Step) -> Step | Ruling | None:
    """Its gradient keeps the shape that the updates should have had, which no Step can say."""
    if shape_of(step.v) or not step.positions().ndim:
        return None
    return Ruling.ANYTHING if isinstance(step.v, Array) and step.v.tracked else step


def mask_backward(step: Step) -> Ruling | None:
    """The gradient is reshaped to the bound on the size, which is the size of the mask."""
    mask = step.key if step.op == "getitem" else step.mask
    is_mask = isinstance(mask, Array) and mask.dtype == "bool"
    return backward_if(is_mask and not index_data(mask).all())


def follows_a_mask(step: Step) -> bool:
    """XLA takes the bound on a size for the size. Of the reads, only a step minds that."""
    if step.op == "getitem":
        slices = (part.plain for part in key_parts(step) if part.role is Role.SLICE)
        if all(each.step in (None, 1) for each in slices):
            return False
    return any(each.sized_by_data for each in conditions.arrays(step))


def starts_from_the_bound(step: Step) -> Ruling | None:
    """A negative start or int counts back from the bound on the size, which no Step knows."""
    slices = (part.plain for part in key_parts(step) if part.role is Role.SLICE)
    negative = conditions.negative_index(step) or any((each.start or 0) < 0 for each in slices)
    return Ruling.ANYTHING if negative and step.x.sized_by_data else None


def pads_empty_slice(step: Step) -> Ruling | None:
    """The gradient is too long by one less than the step, and no Step can give it another shape."""
    for part in key_parts(step):
        strided = part.role is Role.SLICE and abs(part.plain.step or 1) > 1
        if strided and not range(step.x.shape[part.axis])[part.plain]:
            return Ruling.ANYTHING
    return None


def concat_backward(step: Step) -> Ruling | None:
    """The gradient is cut into pieces of the bounds on the sizes."""
    return backward_if(any(each.sized_by_data for each in step.arrays))


def scalar_from_empty(step: Step) -> Array | None:
    if step.x.shape != (0,) or not getattr(step.index, "sized_by_data", False):
        return None
    return Array(np.zeros((), step.x.data.dtype))


def reverses_by_axis_of_array(step: Step) -> Array | Ruling | None:
    """The axes to reverse are counted in the array, and then looked up in the value."""
    axis, right, wrong = 0, [], []
    for part in key_parts(step):
        if part.role is Role.SLICE and (part.plain.step or 1) < 0:
            right.append(axis)
            wrong.append(part.axis)
        axis += 0 if conditions.acts_as_int(part) else part.span + (part.role is Role.NEWAXIS)
    if right == wrong:
        return None
    found = step.positions()
    if max(wrong) >= found.ndim:
        return Ruling.MAY_RAISE
    origin = numbered(step.x.shape)
    origin.flat[np.flip(np.flip(found, tuple(right)), tuple(wrong)).ravel()] = found.ravel()
    return reweighted(taken(origin, step.evaluate()), error=math.inf)

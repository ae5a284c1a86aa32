"""The exact conditions under which a valid call, or its backward pass, is refused."""

import math

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Ruling
from gatherdiff.adapters.tensorflow.contract import ranks
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.arrays import broadcast_shape
from gatherdiff.numerics.keys import index_data
from gatherdiff.numerics.positions import axis_of
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step


def backward_if(condition: object) -> Ruling | None:
    return Ruling.BACKWARD_MAY_RAISE if condition else None


def uint64_index(step: Step) -> bool:
    return any(each.dtype == "uint64" for each in conditions.arrays(step) if each is not step.x)


def int64_index(step: Step) -> bool:
    return bool(index_data(step.index).dtype == "int64")


def no_coordinates(step: Step) -> Ruling | None:
    """The gradient of a gather is a scatter."""
    if ranks.depth(step) != 0:
        return None
    return Ruling.BACKWARD_MAY_RAISE if step.op == "gather_nd" else Ruling.MAY_RAISE


def tiles_three_axes(step: Step) -> Ruling | None:
    """The gradient sums over an array of twice the axes, and a broadcast takes at most five."""
    return backward_if(max(step.x.ndim, len(step.reps)) >= 3)


def one_tuple_backward(step: Step) -> Ruling | None:
    return backward_if(ranks.one_tuple(step))


def sparse_gradient(step: Step) -> Ruling | None:
    """That of a list of row numbers is an `IndexedSlices`."""
    return backward_if(shape_of(step.index)[1:] == (1,) and not step.batch_dims)


def empty_rows(step: Step) -> Ruling | bool:
    """A scatter whose index is empty too gets through, but its gradient is such a gather."""
    refused = not step.x.size and 0 not in shape_of(step.index)[:-1]
    late = step.op == "scatter_nd" and not index_data(step.index).size
    return Ruling.BACKWARD_MAY_RAISE if refused and late else refused


def no_segments(step: Step) -> Ruling | None:
    return backward_if(step.x.shape[:1] == (0,) and index_data(step.index).size)


def no_rows_along_axis(step: Step) -> bool:
    """Array and index are reshaped to `[-1, n]`, and `-1` comes out as 0 unless `n` is 0."""
    shapes = step.x.shape, shape_of(step.index)
    if step.axis is None or len(shapes[0]) != len(shapes[1]):
        return False
    axis = axis_of(step.axis, step.x.ndim)
    rows = broadcast_shape(*(shape[:axis] + shape[axis + 1 :] for shape in shapes))
    return 0 in rows and (shapes[0][axis] == 0) != (shapes[1][axis] == 0)


def nothing_from_empty_rows(step: Step) -> Ruling | None:
    """On a later axis than the first, the gradient is reshaped with a `-1` too."""
    if step.op == "getitem":
        arrays = [part for part in key_parts(step) if part.advanced and part.plain.ndim]
        return backward_if(arrays and not step.positions().size)
    if step.axis is None or not (axis := axis_of(step.axis, step.x.ndim)):
        return None
    others = math.prod(step.x.shape[:axis] + step.x.shape[axis + 1 :])
    return backward_if(not others and not index_data(step.index).size)

"""What holds under XLA alone, which checks no index and lacks some kernels."""

import math
from functools import partial

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.adapters.tensorflow.contract.names import API, SLICE_WRITES, SORTED, UNSORTED
from gatherdiff.adapters.tensorflow.contract.segments import dropped
from gatherdiff.oracle.arithmetic import shape_of
from gatherdiff.oracle.arrays import Array, Edge, reweighted
from gatherdiff.oracle.indices import indices, key_parts, reindexed
from gatherdiff.oracle.keys import Role
from gatherdiff.oracle.positions import NOWHERE
from gatherdiff.oracle.steps import Step

_SCATTER_REPORT = "https://github.com/tensorflow/tensorflow/issues/117658"
_KNOWN_ISSUES = "https://tensorflow.org/xla/known_issues"
_SLICE_UPDATE = f"{API}/raw_ops/TensorStridedSliceUpdate"
_GATHERS = ("take/gather", "take/embedding_lookup", "gather_nd", "take_along_axis")
_SCATTERS = ("scatter_nd", *UNSORTED)


def _is_outside(step: Step) -> bool:
    negative = conditions.negative_index(step) and step.op != "take_along_axis"
    return step.mode is None and (negative or conditions.out_of_range(step))


def _clamps(step: Step) -> Step | Ruling | None:
    if not _is_outside(step):
        return None
    if not all(index.size for index in indices(step)):
        return Ruling.ANYTHING
    if step.op == "take_along_axis":
        step = reindexed(step, lambda values, size: np.where(values < 0, values + size, values))
    if step.op != "gather_nd" and step.get("batch_dims") != 0:
        # With batch axes, the index is made unsigned first.
        step = reindexed(step, lambda values, size: np.where(values < 0, size, values))
    # The gradient is a scatter, which does not clamp.
    return step.but(mode="clip", x=reweighted(step.x, error=math.inf))


def _gathers_gradient(step: Step) -> Array | None:
    if step.mode != "drop" or not isinstance(step.v, Array) or not step.x.size:
        return None
    result: Array = step.evaluate()
    (lost,) = (step.positions().ravel() == NOWHERE).nonzero()
    nearest = step.but(mode="clip").positions().ravel()[lost]
    stray = Edge(step.v, lost % max(step.v.size, 1), nearest, 0.0, math.inf)
    return Array(result.data, [*result.edges, stray], result.choices, result.slack)


def _index_follows_a_mask(step: Step) -> bool:
    return step.op == "take_along_axis" and getattr(step.index, "sized_by_data", False)


def _skips_elements(step: Step) -> bool:
    slices = (part.plain for part in key_parts(step) if part.role is Role.SLICE)
    return any(abs(each.step or 1) > 1 for each in slices)


def _value_broadcasts(step: Step) -> bool:
    """The value of a `+=` is a sum, which has the slice's shape already."""
    shape = step.positions().shape
    return len(shape_of(step.v)) > len(shape) if step.get("operator") else shape_of(step.v) != shape


_rule = partial(Rule, modes=("xla",))


_OUTSIDE = 'x = arange((3,), "float32")\ni = array([[4], [-1]], "int32")\n'
_MASKED = 'x = arange((3,), "float32")\ny = x[x > -1]\n'

RULES = (
    _rule(
        title="Under XLA, these need a shape when they are compiled, so none may follow a mask.",
        on=("take_along_axis", "scatter_nd/scatter_nd"),
        decide=lambda step: step.x.sized_by_data or _index_follows_a_mask(step),
        link=_KNOWN_ISSUES,
        example=_MASKED + "out = take_along_axis(y, iota(2), 0)",
    ),
    _rule(
        title="Under XLA, a gradient that is a `tf.scatter_nd` needs such a shape too.",
        on=("gather_nd", "scatter_nd/tensor_scatter_nd_min", "scatter_nd/tensor_scatter_nd_max"),
        decide=lambda step: step.x.sized_by_data and Ruling.BACKWARD_MAY_RAISE,
        link=_KNOWN_ISSUES,
        example=_MASKED + 'out = scatter_nd(y, [[0]], [7.0], "max")',
    ),
    _rule(
        title="Under XLA, a gather checks no index, and reads the nearest or the last element.",
        on=_GATHERS,
        decide=_clamps,
        link=f"{API}/gather",
        example=_OUTSIDE + "out = gather_nd(x, i)",
        promised=False,
    ),
    _rule(
        title="Under XLA, a scatter drops an index that is negative or past the end.",
        on=_SCATTERS,
        decide=lambda step: _is_outside(step) and dropped(step),
        link=_SCATTER_REPORT,
        example=_OUTSIDE + "out = scatter_nd(x, i, [7.0, 8.0])",
        promised=False,
    ),
    _rule(
        title="XLA may scatter with an index of one axis, but then there is no gradient.",
        on=("scatter_nd",),
        decide=lambda step: len(shape_of(step.index)) == 1 and Ruling.BACKWARD_MAY_RAISE,
        link=f"{API}/tensor_scatter_nd_update",
        example='x = arange((2,), "float32")\nout = scatter_nd(x, [0], x[1], "min")',
    ),
    _rule(
        title="XLA has no kernels for the sorted segment reductions.",
        on=SORTED,
        decide=lambda step: True,
        link=f"{API}/function",
        example='x = arange((2,), "float32")\nout = put(x, [0, 1], x, 0, "add", False)',
    ),
    _rule(
        title="Under XLA, a slice is written to only with a step of 1 or -1.",
        on=SLICE_WRITES,
        decide=_skips_elements,
        link=_SLICE_UPDATE,
        example='y = arange((3,), "float32")\ny[::2] = [7.0, 8.0]',
    ),
    _rule(
        title="Under XLA, the value that is written to a slice does not broadcast.",
        on=SLICE_WRITES,
        decide=_value_broadcasts,
        link=_SLICE_UPDATE,
        example='y = arange((3,), "float32")\ny[:2] = 7.0',
    ),
)

# It gives the answer itself, so it follows the rules of all modes.
LAST = _rule(
    title="Under XLA, an update that is dropped may still get the gradient of the nearest element.",
    on=_SCATTERS,
    decide=_gathers_gradient,
    link=_SCATTER_REPORT,
    example=_OUTSIDE + 'v = array([7, 8], "float32")\nout = scatter_nd(x, i, v, "add")',
    promised=False,
)

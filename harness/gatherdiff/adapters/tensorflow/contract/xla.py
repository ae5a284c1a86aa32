"""What holds under XLA alone, which lacks some kernels and one check."""

import math
from functools import partial

import numpy as np

from gatherdiff.adapters import conditions, further
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.tensorflow.contract.names import API, SLICE_WRITES, SORTED, SOURCE
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.arrays import reweighted
from gatherdiff.numerics.dtypes import UNSIGNED
from gatherdiff.numerics.keys import Role
from gatherdiff.oracle.indices import indices, key_parts, reindexed
from gatherdiff.oracle.steps import Step

_FUNCTION = f"{API}/function"
_SLICE_KERNEL = (
    f"{SOURCE}/f63ec5ab99868397f2890b48b0d93454acc1599c"
    "/tensorflow/compiler/tf2xla/kernels/strided_slice_op.cc"
)


def clamps(step: Step) -> Step | Ruling | None:
    if not conditions.negative_index(step) and not conditions.out_of_range(step):
        return None
    if not all(index.size for index in indices(step)):
        return Ruling.ANYTHING
    if step.op != "gather_nd" and step.get("batch_dims") != 0:
        # With batch axes, the index is made unsigned first.
        step = reindexed(step, lambda values, size: np.where(values < 0, size, values))
    # The gradient is a scatter, which does not clamp.
    return step.but(mode="clip", x=reweighted(step.x, error=math.inf))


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


_MASKED = 'x = arange((3,), "float32")\ny = x[x > -1]\n'

RULES = (
    _rule(
        title="Under XLA, these need a shape when they are compiled, so none may follow a mask.",
        on=("take_along_axis", "scatter_nd/scatter_nd"),
        decide=lambda step: step.x.sized_by_data or _index_follows_a_mask(step),
        link=_FUNCTION,
        basis=Basis.REFUSAL,
        example=_MASKED + "out = take_along_axis(y, iota(2), 0)",
        lacks=True,
    ),
    _rule(
        title="Under XLA, a gradient that is a `tf.scatter_nd` needs such a shape too.",
        on=("gather_nd", "scatter_nd/tensor_scatter_nd_min", "scatter_nd/tensor_scatter_nd_max"),
        decide=lambda step: step.x.sized_by_data and Ruling.BACKWARD_MAY_RAISE,
        link=_FUNCTION,
        basis=Basis.REFUSAL,
        example=_MASKED + 'out = scatter_nd(y, [[0]], [7.0], "max")',
        lacks=True,
    ),
    _rule(
        title="Under XLA, `tf.gather` checks no index, and reads the nearest or the last element.",
        on=("take/gather", "take/embedding_lookup"),
        decide=clamps,
        link=f"{API}/gather",
        example='x = arange((3,), "int32")\nout = take(x, array([4, -1], "int32"), 0)',
        promised=False,
    ),
    _rule(
        title="Under XLA, the gradient of `top_k` and `sort` needs such a shape too.",
        on=("topk", "sort"),
        decide=lambda step: step.x.sized_by_data and Ruling.BACKWARD_MAY_RAISE,
        link=_FUNCTION,
        basis=Basis.REFUSAL,
        example=_MASKED + "out = topk(y, 1)",
        versions=">=2.19",
        lacks=True,
    ),
    _rule(
        title="XLA has no kernel for `unique_with_counts`.",
        on=("unique_counts",),
        decide=lambda step: True,
        link=_FUNCTION,
        basis=Basis.REFUSAL,
        example='x = arange((2,), "float32")\nout = unique_counts(x)',
        versions=">=2.19",
        lacks=True,
    ),
    further.lacking(
        ("cumsum",), ("int8", "int16", *UNSIGNED), "cumsum(x, 0)", _FUNCTION, modes=("xla",)
    ),
    further.lacking(further.ORDERING, ["uint16"], "sort(x)", _FUNCTION, modes=("xla",)),
    _rule(
        title="Under XLA, `tf.bitcast` may refuse a complex dtype on either side.",
        on=("bitcast",),
        decide=lambda step: "complex" in step.x.dtype + step.dtype,
        link=_FUNCTION,
        basis=Basis.REFUSAL,
        example='x = arange((2,), "float64")\nout = bitcast(x, "complex64")',
        lacks=True,
    ),
    _rule(
        title="XLA has no kernels for the sorted segment reductions.",
        on=SORTED,
        decide=lambda step: True,
        link=_FUNCTION,
        basis=Basis.REFUSAL,
        example='x = arange((2,), "float32")\nout = put(x, [0, 1], x, 0, "add", False)',
        lacks=True,
    ),
    _rule(
        title="Under XLA, a slice is written to only with a step of 1 or -1.",
        on=SLICE_WRITES,
        decide=_skips_elements,
        link=_SLICE_KERNEL,
        basis=Basis.REFUSAL,
        example='y = arange((3,), "float32")\ny[::2] = [7.0, 8.0]',
        lacks=True,
    ),
    _rule(
        title="Under XLA, the value that is written to a slice does not broadcast.",
        on=SLICE_WRITES,
        decide=_value_broadcasts,
        link=f"{API}/raw_ops/TensorStridedSliceUpdate",
        example='y = arange((3,), "float32")\ny[:2] = 7.0',
        lacks=True,
    ),
)

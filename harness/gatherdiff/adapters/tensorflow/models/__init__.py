"""What TensorFlow's known bugs make of a call."""

import math

from gatherdiff.adapters import conditions, untouched
from gatherdiff.adapters.contract import Decision, Ruling
from gatherdiff.adapters.tensorflow.contract import keys, literals, ranks
from gatherdiff.adapters.tensorflow.contract.xla import clamps
from gatherdiff.adapters.tensorflow.models import behavior, refusals, writes, xla
from gatherdiff.numerics.arithmetic import arithmetic, cast
from gatherdiff.numerics.arrays import Array, reweighted
from gatherdiff.oracle.indices import indices
from gatherdiff.oracle.steps import Step


def _product_through_int32(step: Step) -> Array | None:
    if not any(array.dtype == "bool" for array in conditions.arrays(step)):
        return None
    a, b = (v if isinstance(v, Array) else cast(v, "complex128") for v in (step.a, step.b))
    return cast(arithmetic("multiply", cast(a, "int32"), cast(b, "int32")), "bool")


def _gradient_past_eight_axes(step: Step) -> Step | None:
    return step.but(x=reweighted(step.x, error=math.inf)) if step.x.ndim > 8 else None


def _unchecked_when_empty(step: Step) -> Step | Array | Ruling | None:
    if step.op == "getitem":
        return behavior.subscript(step)
    # No mode brings an index into an empty axis.
    empty_axis = not all(index.size for index in indices(step))
    return conditions.unchecked_when_empty(step.but(mode=None) if empty_axis else step)


MODELS: dict[str, Decision] = {
    "shares-among-none": untouched.shares_among_none,
    "product-through-int32": _product_through_int32,
    "any-gradient-past-eight-axes": _gradient_past_eight_axes,
    "unchecked-when-empty": _unchecked_when_empty,
    "numpy-behavior-subscript": behavior.subscript,
    "refuses-mixed-scalars": keys.mixes_scalar_dtypes,
    "refuses-uint64-index": refusals.uint64_index,
    "refuses-int64-index": refusals.int64_index,
    "refuses-python-value-first": literals.keeps_default_dtype,
    "refuses-one-tuple": ranks.one_tuple,
    "refuses-no-coordinates": refusals.no_coordinates,
    "refuses-empty-rows": refusals.empty_rows,
    "refuses-no-axis": lambda step: step.axis is None,
    "refuses-no-rows-along-axis": refusals.no_rows_along_axis,
    "refuses-after-a-mask": xla.follows_a_mask,
    "no-gradient-for-one-tuple": refusals.one_tuple_backward,
    "no-gradient-for-three-axes": refusals.tiles_three_axes,
    "no-gradient-if-sparse": refusals.sparse_gradient,
    "no-gradient-without-segments": refusals.no_segments,
    "no-gradient-from-empty-rows": refusals.nothing_from_empty_rows,
    "no-gradient-through-a-mask": xla.mask_backward,
    "no-gradient-for-joined-selection": xla.concat_backward,
    "segment-counts-its-start": writes.counts_its_start,
    "skips-nan": writes.skips_nan,
    "forgets-nan": writes.forgets_nan,
    "divides-by-dropped-nan": writes.divides_by_dropped_nan,
    "divides-by-empty-segment": writes.divides_by_empty_segment,
    "tuple-as-rows": writes.tuple_as_rows,
    "trusts-row-shape": writes.trusts_row_shape,
    "clamps-coordinates": clamps,
    "clamps-along-axis": xla.clamps_along_axis,
    "drops-update": xla.drops_update,
    "spreads-scalar": xla.spreads_scalar,
    "starts-from-the-bound": xla.starts_from_the_bound,
    "pads-empty-slice": xla.pads_empty_slice,
    "scalar-from-empty": xla.scalar_from_empty,
    "reverses-by-axis-of-array": xla.reverses_by_axis_of_array,
}

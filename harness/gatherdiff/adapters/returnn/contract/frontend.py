"""What the frontend asks of its arguments, and what it makes of them."""

from collections.abc import Callable

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.adapters.returnn.contract.names import (
    ARRAYS,
    GATHERS,
    ON_TENSORFLOW,
    ON_TORCH,
    SCATTERS,
    VECTOR,
)
from gatherdiff.language import dtypes
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.keys import Role, index_data
from gatherdiff.oracle.steps import Step


def _some_slice(condition: Callable[[slice, int], object]) -> Callable[[Step], bool]:
    return lambda step: any(
        condition(part.plain, step.x.shape[part.axis])
        for part in key_parts(step)
        if part.role is Role.SLICE
    )


_backwards = _some_slice(lambda part, size: part.step is not None and part.step < 0)


def _is_cut_short(part: slice, size: int) -> bool:
    bounds = (part.start or 0, size if part.stop is None else part.stop)
    start, stop = (bound + size if bound < 0 else bound for bound in bounds)
    return not 0 <= start <= stop <= size


_overshoots = _some_slice(lambda part, size: max(part.stop or 0, -(part.start or 0)) > size)


def _mixes_signs(part: slice, size: int) -> bool:
    return part.stop is not None and (part.start or 0) < 0 <= part.stop


def _not_integers(step: Step) -> Ruling | None:
    return None if index_data(step.index).dtype.name in dtypes.INTEGER else Ruling.ANYTHING


def _starts_from_zeros(step: Step) -> Step | None:
    x: Array = step.x
    return step.but(x=Array(np.zeros_like(x.data))) if x.tracked or x.data.any() else None


RULES = (
    Rule(
        title="`rf.slice` refuses a negative step.",
        on=("getitem",),
        decide=lambda step: Ruling.MUST_RAISE if _backwards(step) else None,
        link=ARRAYS,
        example=VECTOR + "out = x[::-1]",
    ),
    Rule(
        title="No back end has implemented a step above 1 in `rf.slice`.",
        on=("getitem",),
        decide=_some_slice(lambda part, size: (part.step or 1) > 1),
        link=ON_TORCH,
        example=VECTOR + "out = x[::2]",
    ),
    Rule(
        title="After a negative start, `rf.slice` takes only a negative end, or none.",
        on=("getitem",),
        decide=_some_slice(_mixes_signs),
        link=ARRAYS,
        example=VECTOR + "out = x[-2:3]",
    ),
    Rule(
        title="`rf.slice` may refuse bounds that cross, or that leave the axis.",
        on=("getitem",),
        decide=_some_slice(_is_cut_short),
        link=ARRAYS,
        example=VECTOR + "out = x[0:5]",
        promised=False,
    ),
    Rule(
        title="A graph takes a slice that leaves the axis at its word, so a later call may fail.",
        on=("getitem",),
        decide=lambda step: Ruling.ANYTHING if _overshoots(step) else None,
        link=ON_TENSORFLOW,
        example=VECTOR + "y = x[:5]\nout = y + 1",
        modes=("tensorflow",),
        promised=False,
    ),
    Rule(
        title="The indices of `rf.gather` must be integers, and that is not checked.",
        on=("take", "gather", "take_along_axis"),
        decide=_not_integers,
        link=ARRAYS,
        example=VECTOR + 'out = take(x, array([1], "float32"), 0)',
        promised=False,
    ),
    Rule(
        title="Indices must be int32 or int64.",
        on=(*GATHERS, *SCATTERS),
        decide=conditions.index_dtype_outside(("int32", "int64")),
        link=ARRAYS,
        example=VECTOR + 'out = put(x, array([2, 0, 1], "uint8"), x, 0, "add", False)',
    ),
    Rule(
        title="`rf.scatter` makes a new tensor, with `fill_value` wherever it does not write.",
        on=SCATTERS,
        decide=_starts_from_zeros,
        link=ARRAYS,
        example=VECTOR + 'out = put(x, array([2, 0, 2], "int64"), x, 0, "add", False)',
    ),
)

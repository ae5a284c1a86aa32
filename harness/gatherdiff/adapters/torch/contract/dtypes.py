"""The dtypes that an index, a mask and a written value may have."""

from collections.abc import Callable

import ml_dtypes
import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.torch.contract.keys import is_advanced
from gatherdiff.adapters.torch.contract.sources import docs, source
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import Role
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step

_BY_VECTOR = ("take/index_select", "take/embedding", "put/index_add", "put/index_reduce")
_TAKE_SCALARS = ("setitem", "scatter", "put/index_fill", "masked_fill", "full_like")


def _example(index: str, call: str) -> str:
    return f'x = arange((3,), "float32")\ni = array([0, 2], "{index}")\nout = {call}'


def _index_is_not(*allowed: str) -> Callable[[Step], bool]:
    def decide(step: Step) -> bool:
        given = [step.get("index")]
        for part in key_parts(step):
            # Between brackets, an array with no axes is read as a Python int.
            if part.role is Role.INDEX and (part.plain.ndim or step.op == "at"):
                given.append(part.given)
        return any(isinstance(each, Array) and each.dtype not in allowed for each in given)

    return decide


def _assigns_another_dtype(step: Step) -> bool:
    return step.operator is None and is_advanced(step) and conditions.other_value_dtype(step)


def _wraps_negative(step: Step) -> Step | None:
    value, dtype = step.value, step.x.dtype
    if dtype not in dtypes.UNSIGNED or type(value) is not int or step.get("operator"):
        return None
    span = int(np.iinfo(dtype).max) + 1
    return step.with_value(value + span) if -span < value < 0 else None


def _overflows(step: Step) -> bool:
    """A finite number that is infinite in the array's dtype."""
    if not step.x.inexact or not isinstance(step.value, int | float):
        return False
    largest = float(ml_dtypes.finfo(step.x.data.dtype).max)  # type: ignore[no-untyped-call, unused-ignore]
    return largest < abs(step.value) < float("inf")


def _tensor_overflows(step: Step) -> bool:
    """It is read as a Python number, and gets that number's range check."""
    value, dtype = step.value, step.x.dtype
    if not isinstance(value, Array) or value.ndim or value.dtype == dtype or dtype == "bool":
        return False
    number = complex(value.wide()[0])
    if number.imag and dtype not in dtypes.COMPLEX:
        return True
    if step.x.inexact:
        return _overflows(step.with_value(number.real))
    limits = np.iinfo(dtype)
    # A negative integer wraps into an unsigned dtype.
    least = -limits.max if not (limits.min or value.inexact) else limits.min
    return not least <= number.real <= limits.max


RULES = (
    Rule(
        title="`take`, `take_along_dim`, `put_`, `index_copy` and `index_fill` "
        "need an int64 index.",
        on=(
            "take/take",
            "take_along_axis",
            "put/put_",
            "put/put",
            "put/index_copy",
            "put/index_fill",
        ),
        decide=_index_is_not("int64"),
        link=docs("take"),
        example=_example("int32", "take(x, i)"),
        lacks=True,
    ),
    Rule(
        title="An index array must be int64 or int32.",
        on=(*conditions.SUBSCRIPT, "gather", "scatter", *_BY_VECTOR),
        decide=_index_is_not("int64", "int32"),
        link=docs("index_select"),
        example=_example("int16", "x[i]"),
        lacks=True,
    ),
    Rule(
        title="Subscripts, `index_put`, `gather` and the `scatter` functions need an int64 index.",
        on=(*conditions.SUBSCRIPT, "gather", "scatter"),
        decide=_index_is_not("int64"),
        link=docs("gather"),
        example=_example("int32", "gather(x, 0, i)"),
        versions="<2.13",
        lacks=True,
    ),
    Rule(
        title="`index_select`, `embedding` and `index_add` need an int64 index.",
        on=("take/index_select", "take/embedding", "put/index_add"),
        decide=_index_is_not("int64"),
        link=docs("index_select", "1.6.0"),
        example=_example("int32", "take(x, i, 0)"),
        versions="<1.8",
        lacks=True,
    ),
    Rule(
        title="The mask of `where` and `masked_fill` must hold bools.",
        on=("where", "masked_fill"),
        decide=conditions.mask_is_not_bool,
        link=docs("where"),
        example=_example("int64", "where(i, x[:2], x[1:])"),
        lacks=True,
    ),
    Rule(
        title="The source of a writing function must have the dtype of the array.",
        on=(
            "at/index_put",
            "scatter",
            "put/put_",
            "put/put",
            "put/index_copy",
            "put/index_add",
            "put/index_reduce",
            "masked_scatter",
        ),
        decide=conditions.other_value_dtype,
        link=source("aten/src/ATen/native/ScatterGatherChecks.h"),
        basis=Basis.REFUSAL,
        example=_example("int64", "scatter(x, 0, i, i)"),
        lacks=True,
    ),
    Rule(
        title="A tensor that is assigned through an index array or a mask is not cast.",
        on=("setitem",),
        decide=_assigns_another_dtype,
        link=docs("Tensor.index_put_"),
        example='x = arange((3,), "float32")\nx[[0, 2]] = arange((2,), "float64")',
        lacks=True,
    ),
    Rule(
        title="A negative number that is written into an unsigned array wraps around.",
        on=_TAKE_SCALARS,
        decide=_wraps_negative,
        link=source("c10/util/overflows.h"),
        basis=Basis.MAINTAINER,
        example='x = arange((3,), "uint8")\nx[0] = -1',
        promised=False,
    ),
    Rule(
        title="A number that is too large for a floating array may be refused.",
        on=_TAKE_SCALARS,
        decide=_overflows,
        link=source("c10/util/TypeCast.h"),
        basis=Basis.REFUSAL,
        example='x = arange((3,), "float32")\nout = full_like(x, 1e300)',
    ),
    Rule(
        title="A tensor to fill with may be refused if its value does not fit the array's dtype.",
        on=("masked_fill", "put/index_fill"),
        decide=_tensor_overflows,
        link=source("c10/util/TypeCast.h"),
        basis=Basis.REFUSAL,
        example='x = arange((3,), "int8")\nout = masked_fill(x, x > 0, array(inf, "float32"))',
    ),
    Rule(
        title="`masked_fill` casts the value to the dtype of the array.",
        on=("masked_fill",),
        decide=conditions.fills_in_own_dtype,
        link=docs("Tensor.masked_fill"),
        example='x = arange((3,), "int64")\nout = masked_fill(x, x > 0, 2.5)',
    ),
)

"""The dtypes that indices and values may have, and the dtypes of results."""

from typing import Any

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.conditions import ORDERINGS
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.tensorflow.contract.names import (
    API,
    BY_COORDINATES,
    BY_INDEX,
    JOINING,
    OPERATORS,
    PLAIN,
    PYTHON_OPS,
)
from gatherdiff.numerics.arithmetic import cast
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.dtypes import COMPLEX, INTEGER
from gatherdiff.oracle.steps import Step


def _dtype(value: Any) -> str:
    """Of an index or a mask. A list with no element becomes float32."""
    if isinstance(value, Array):
        return value.dtype
    data = np.asarray(value)
    return data.dtype.name if data.size else "float32"


def _odd_index_dtype(step: Step) -> bool:
    return _dtype(step.index) not in ("int32", "int64")


def _value_dtypes(step: Step) -> set[str]:
    values = step.get("arrays") or map(step.get, ("x", "v", "a", "b", "update"))
    return {each.dtype for each in values if isinstance(each, Array)}


def _mixes_dtypes(step: Step) -> bool:
    return len(_value_dtypes(step)) > 1


def _computes(step: Step) -> bool:
    return step.op not in ("setitem", "put", "scatter_nd") or bool(
        step.get("reduce") or step.get("operator")
    )


def _orders_complex(step: Step) -> bool:
    orders = step.op in ORDERINGS or step.get("reduce") in ("min", "max")
    return orders and not _value_dtypes(step).isdisjoint(COMPLEX)


def _real_part(step: Step) -> Step | None:
    lossy = step.x.dtype in COMPLEX and step.dtype == "bool"
    return step.but(x=cast(step.x, "float64")) if lossy else None


_MIXED = 'x = arange((2,), "float32")\ny = arange((2,), "int64")\n'
_NARROW = 'x = arange((3,), "float32")\ni = array([1], "int8")\n'

# Other rules may give an index a wider dtype, so these come before them.
INDEX = (
    Rule(
        title="An index must be int32 or int64, which an empty list is not.",
        on=(*BY_INDEX, "put", *BY_COORDINATES),
        decide=_odd_index_dtype,
        link=f"{API}/gather",
        example=_NARROW + 'out = take(x, i, 0, via="gather")',
        lacks=True,
    ),
    Rule(
        title="The functions of `tf.experimental.numpy` also want an index of int32 or int64.",
        on=("take/take", "take_along_axis"),
        decide=_odd_index_dtype,
        link=f"{PYTHON_OPS}/numpy_ops/np_array_ops.py",
        basis=Basis.REFUSAL,
        example=_NARROW + 'out = take(x, i, 0, via="take")',
        lacks=True,
    ),
)

RULES = (
    Rule(
        title="A 16-bit index may be taken, but then there may be no gradient.",
        on=("take", *BY_COORDINATES),
        decide=lambda step: _dtype(step.index).endswith("int16") and Ruling.BACKWARD_MAY_RAISE,
        link=f"{API}/gather_nd",
        example='x = arange((3,), "float32")\ni = array([[1]], "int16")\nout = gather_nd(x, i)',
        promised=False,
        lacks=True,
    ),
    Rule(
        title="The mask of `tf.where` must be bool.",
        on=("where", "masked_fill"),
        decide=lambda step: _dtype(step.mask) != "bool",
        link=f"{API}/where",
        example='x = arange((2,), "float32")\nm = array([0, 1], "int32")\nout = where(m, x, 5)',
        lacks=True,
    ),
    Rule(
        title="`tf.boolean_mask` takes a mask of any dtype, and selects where it is not zero.",
        on=("masked_select",),
        decide=conditions.nonzero_as_mask,
        link=f"{API}/boolean_mask",
        example='x = arange((2,), "float32")\nout = masked_select(x, array([0, 2], "int64"))',
        promised=False,
    ),
    Rule(
        title="A function never promotes or casts: the tensors that it joins must have one dtype.",
        on=(*JOINING, "diagonal_scatter"),
        decide=_mixes_dtypes,
        link=f"{API}/concat",
        example=_MIXED + "out = concat([x, y], 0)",
        lacks=True,
    ),
    Rule(
        title="Without NumPy behavior, the tensors on both sides of an operator have one dtype.",
        on=OPERATORS,
        decide=_mixes_dtypes,
        link=f"{API}/math/add",
        example=_MIXED + "out = x + y",
        modes=PLAIN,
        lacks=True,
    ),
    Rule(
        title="Bools have no arithmetic and no order.",
        on=("setitem", "put", "scatter_nd", "sum", *conditions.ARITHMETIC, *ORDERINGS),
        decide=lambda step: _computes(step) and "bool" in _value_dtypes(step),
        link=f"{API}/math/add",
        example='x = array([True, False], "bool")\nout = x + x',
        lacks=True,
    ),
    Rule(
        title="Complex numbers have no order, so no minimum or maximum.",
        on=("put", "scatter_nd", *ORDERINGS),
        decide=_orders_complex,
        link=f"{API}/math/less",
        example='x = arange((2,), "complex64")\nout = x < x',
        lacks=True,
    ),
    Rule(
        title="A sum keeps the dtype of its terms, so a narrow one can overflow.",
        on=("sum",),
        decide=conditions.sum_keeps(*(name for name in INTEGER if not name.endswith("64"))),
        link=f"{API}/math/reduce_sum",
        example='x = array([100, 100], "int8")\nout = sum(x)',
    ),
    Rule(
        title="A cast from complex looks at the real part alone, even a cast to bool.",
        on=("astype",),
        decide=_real_part,
        link=f"{API}/cast",
        example='x = array([1j], "complex64")\nout = astype(x, "bool")',
        promised=False,
    ),
)

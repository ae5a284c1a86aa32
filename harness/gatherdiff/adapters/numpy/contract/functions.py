"""What NumPy's own functions take beyond the language's operations, and what they refuse."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.operations.reshape import reshape
from gatherdiff.oracle.steps import Step

_DOCS = "https://numpy.org/doc/stable/reference/generated"


def one_element_as_scalar(step: Step) -> Step | None:
    value = step.v
    if step.get("reduce") or not isinstance(value, Array) or not value.ndim or value.size != 1:
        return None
    return None if step.positions().ndim else step.but(v=reshape(value, ()))


def uint64_index(step: Step) -> bool:
    return isinstance(step.index, Array) and step.index.dtype == "uint64"


def _rolls_over(index: object) -> bool:
    return (
        isinstance(index, Array) and index.dtype == "uint64" and bool((index.data >= 2**63).any())
    )


def _as_signed(step: Step) -> Step | None:
    """In a key, an array with no axes is read as a Python int, which does not roll over."""
    if "key" not in step.arguments:
        rolls = _rolls_over(step.index)
        return step.but(index=Array(step.index.data.astype("int64"))) if rolls else None
    key = list(as_tuple(step.key))
    rolled = [k for k, part in enumerate(key) if _rolls_over(part) and part.ndim]
    for k in rolled:
        key[k] = Array(key[k].data.astype("int64"))
    return step.but(key=tuple(key)) if rolled else None


def _empty_value(step: Step) -> Step | None:
    updates = step.get("reduce") or step.get("operator")
    if updates or not isinstance(step.v, Array) or conditions.is_valid(step):
        return None
    extra = step.v.ndim - step.positions().ndim
    if extra <= 0 or 0 not in step.v.shape[extra:]:
        return None
    return step.but(v=reshape(step.v, step.v.shape[extra:]))


def _leading_one(step: Step) -> Step | None:
    value = step.v
    if not step.reduce or not isinstance(value, Array) or value.shape[:1] != (1,):
        return None
    extra = value.ndim == step.positions().ndim + 1
    return step.but(v=reshape(value, value.shape[1:])) if extra else None


RULES = (
    Rule(
        title="`where` broadcasts all three arguments together.",
        on=("masked_fill",),
        decide=conditions.fills_by_where,
        link=f"{_DOCS}/numpy.where.html",
        example='x = arange((1,), "float32")\nout = masked_fill(x, [True, False], 5)',
    ),
    Rule(
        title="`extract` takes a mask of any dtype, and selects where it is not zero.",
        on=("masked_select",),
        decide=conditions.nonzero_as_mask,
        link=f"{_DOCS}/numpy.extract.html",
        example='x = arange((2,), "float32")\nout = masked_select(x, array([0, 2], "int64"))',
    ),
    Rule(
        title="`put` refuses a uint64 index, which it cannot cast safely.",
        on=("put",),
        decide=uint64_index,
        link="https://github.com/numpy/numpy/issues/11696",
        basis=Basis.MAINTAINER,
        example='x = arange((2,), "float32")\nout = put(x, array([1], "uint64"), 5)',
        lacks=True,
    ),
    Rule(
        title="A uint64 index array is cast to int64, so that 2**64 - 1 means the last element.",
        on=("getitem", "setitem", "at", "take", "take_along_axis", "put_along_axis"),
        decide=_as_signed,
        link="https://github.com/numpy/numpy/issues/25607",
        basis=Basis.MAINTAINER,
        example='x = arange((3,), "float32")\nout = x[array([18446744073709551615], "uint64")]',
    ),
    Rule(
        title="`put` does not broadcast its values: it flattens them, and repeats or cuts them.",
        on=("put",),
        decide=conditions.cycles_values,
        link=f"{_DOCS}/numpy.put.html",
        example='x = arange((3,), "float32")\nout = put(x, [0, 1, 2], [7, 8])',
    ),
    Rule(
        title="An empty value may have extra leading axes of any size.",
        on=("setitem", "at", "put_along_axis"),
        decide=_empty_value,
        link=f"{_DOCS}/numpy.put_along_axis.html",
        example='x = arange((3,), "float32")\nx[iota(0)] = zeros((2, 0), "float32")',
        promised=False,
    ),
    Rule(
        title="With some keys, `ufunc.at` takes a value with an extra leading axis of size 1.",
        on=("at/at",),
        decide=_leading_one,
        link=f"{_DOCS}/numpy.ufunc.at.html",
        example='x = arange((2, 3), "float32")\nout = x.at[:, 0].add(arange((1, 2), "float32"))',
        promised=False,
    ),
    Rule(
        title="An element of a bool array takes the truth of any array of one element.",
        on=("setitem", "at"),
        decide=lambda step: step.x.dtype == "bool" and one_element_as_scalar(step),
        link="https://github.com/numpy/numpy/releases/tag/v1.25.0",
        example='x = zeros((2,), "bool")\nx[0] = array([True], "bool")',
        promised=False,
    ),
    Rule(
        title="`take`, `sum` and `squeeze` take the axis 0 or -1 of an array with no axes.",
        on=("take", "sum", "squeeze"),
        decide=conditions.scalar_has_an_axis,
        link=f"{_DOCS}/numpy.take.html",
        example='x = array(5, "float32")\nout = take(x, [0, 0], 0)',
        promised=False,
    ),
)

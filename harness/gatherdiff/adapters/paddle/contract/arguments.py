"""The types and dtypes of indices, masks and values."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.adapters.paddle.contract import links
from gatherdiff.adapters.paddle.contract.promotion import SCALAR_DTYPES
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.steps import Step

_INDEX_DTYPES = ("int32", "int64")
_FUNCTIONS = (*conditions.INDEXED, *conditions.INDEXED_WRITES)


def _other_index_dtype(step: Step) -> bool:
    if "key" in step.arguments:
        return conditions.index_dtype_outside(_INDEX_DTYPES)(step)
    return isinstance(step.index, Array) and step.index.dtype not in _INDEX_DTYPES


def _unchecked_index_dtype(step: Step) -> Ruling | None:
    if not _other_index_dtype(step):
        return None
    checked = step.op == "take" and step.axis == 0 and step.x.size and step.index.size
    return None if checked else Ruling.ANYTHING


def _list_or_scalar_index(step: Step) -> bool:
    return conditions.not_an_array(step) or isinstance(step.value, list)


def _scalar_of_other_dtype(step: Step) -> bool:
    return SCALAR_DTYPES.get(type(step.v)) not in (None, step.x.dtype)


def _unchecked_until_backward(step: Step) -> Ruling | None:
    scalar = step.op == "put_along_axis" and _scalar_of_other_dtype(step)
    mismatched = scalar or conditions.other_value_dtype(step)
    empty = isinstance(step.index, Array) and not step.index.size
    return Ruling.BACKWARD_MAY_RAISE if mismatched and empty else None


def _scalar_takes_the_dtype(step: Step) -> Step | None:
    return None if isinstance(step.v, Array) else conditions.fills_in_own_dtype(step)


RESTRICTIONS = (
    Rule(
        title="A function's index, mask and updates are tensors, never lists.",
        on=(*_FUNCTIONS, *conditions.MASKED, "where"),
        decide=_list_or_scalar_index,
        link=links.api("gather_nd"),
        example='x = arange((3,), "float32")\nout = take(x, [0, 1], 0, via="index_select")',
    ),
    Rule(
        title="An index is int32 or int64.",
        on=(*conditions.SUBSCRIPT, *_FUNCTIONS),
        decide=_other_index_dtype,
        link=links.api("index_select"),
        example=(
            'x = arange((3,), "float32")\ni = array([1], "int16")\n'
            'out = take(x, i, 0, via="index_select")'
        ),
    ),
    Rule(
        title="The condition of `where` and the mask of `masked_fill` hold bools.",
        on=("where", "masked_fill"),
        decide=conditions.mask_is_not_bool,
        link=links.api("where"),
        example='x = arange((3,), "float32")\nout = where(x, x, x)',
        versions=">=2",
    ),
    Rule(
        title="Only a subscript casts the tensor that it writes; a function wants `x`'s dtype.",
        on=("at", *conditions.INDEXED_WRITES, "masked_fill", "masked_scatter"),
        decide=conditions.other_value_dtype,
        link=links.api("scatter_nd_add"),
        example=(
            'x = arange((3,), "float32")\ni = array([[1]], "int64")\n'
            'v = array([7], "float64")\nout = scatter_nd(x, i, v, reduce="add")'
        ),
    ),
    Rule(
        title="`put_along_axis` reads a Python int as int64 and a float as float32, with no cast.",
        on=("put_along_axis",),
        decide=_scalar_of_other_dtype,
        link=links.api("put_along_axis"),
        example=(
            'x = arange((3,), "float32")\ni = array([1], "int64")\nout = put_along_axis(x, i, 7, 0)'
        ),
        versions=">=2",
        promised=False,
    ),
    Rule(
        title="An empty index of another dtype may be refused only for the gradient.",
        on=_FUNCTIONS,
        decide=lambda step: (
            _other_index_dtype(step) and not step.index.size and Ruling.BACKWARD_MAY_RAISE
        ),
        link=links.api("gather_nd"),
        example='x = arange((2,), "float32")\nout = gather_nd(x, zeros((1, 0), "int8"))',
        versions=">=3.3",
    ),
    Rule(
        title="With an empty index, a value of another dtype may be refused only for the gradient.",
        on=("scatter", "put_along_axis"),
        decide=_unchecked_until_backward,
        link=links.api("put_along_axis"),
        example=(
            'x = arange((3,), "float32")\ni = zeros((0,), "int64")\n'
            'out = put_along_axis(x, i, 7, 0, reduce="min")'
        ),
        versions=">=3.3",
        promised=False,
    ),
    Rule(
        title="`concat` joins tensors of one dtype only.",
        on=("concat",),
        decide=lambda step: len({each.dtype for each in step.arrays}) > 1,
        link=links.api("concat"),
        example='x = arange((2,), "float32")\ny = arange((2,), "int64")\nout = concat([x, y], 0)',
    ),
)

MODELS = (
    Rule(
        title="`take_along_axis`, and `gather` off axis 0, do not check the dtype of their index.",
        on=("take_along_axis", "gather/take_along_axis", "gather/gather", "take/gather"),
        decide=_unchecked_index_dtype,
        link=links.api("take_along_axis"),
        example=(
            'x = arange((3,), "int64", 11)\ni = array([1, 2], "int8")\n'
            "out = take_along_axis(x, i, 0)"
        ),
        versions=">=2",
    ),
    Rule(
        title="In place, `put_along_axis_` and the scatters on it do not check the index's dtype.",
        on=(
            *("put_along_axis/put_along_axis_", "scatter/put_along_axis_"),
            *("scatter/scatter_", "scatter/scatter_add_"),
        ),
        decide=_unchecked_index_dtype,
        link=links.api("put_along_axis"),
        example=(
            'x = arange((3,), "int64", 11)\ni = array([1, 2], "int8")\n'
            'out = put_along_axis(x, i, 7, 0, via="put_along_axis_")'
        ),
        versions=">=3.3",
    ),
    Rule(
        title="`masked_fill` casts a scalar to `x`'s dtype.",
        on=("masked_fill",),
        decide=_scalar_takes_the_dtype,
        link=links.api("masked_fill"),
        example=(
            'x = arange((2,), "int64")\nm = array([True, False], "bool")\n'
            "out = masked_fill(x, m, 2.5)"
        ),
        versions=">=2.6",
    ),
)

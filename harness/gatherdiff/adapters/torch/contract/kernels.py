"""Dtypes for which a function has no CPU kernel, and says so."""

from collections.abc import Callable

from gatherdiff.adapters import conditions
from gatherdiff.adapters.conditions import ORDERINGS
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.further import EXTREMES
from gatherdiff.adapters.torch.contract.keys import is_advanced
from gatherdiff.adapters.torch.contract.promotion import dtype_of, operands, result_type
from gatherdiff.adapters.torch.contract.sources import PROMOTION, docs
from gatherdiff.numerics import dtypes
from gatherdiff.operations.operators import COMPARISONS, OPERATORS
from gatherdiff.oracle.steps import Step

WIDE_UNSIGNED = ("uint16", "uint32", "uint64")
# Where the error `"kernel" not implemented for 'dtype'` is raised, and the usual gaps are named.
DISPATCH = (
    "https://github.com/pytorch/pytorch/blob/011f686af0fb770d5ebe655714e27f142d05033d"
    "/aten/src/ATen/Dispatch.h"
)
_COMBINING = (*OPERATORS, *EXTREMES, "where", "concat", "stack")


def _computes_in(*names: str) -> Callable[[Step], bool]:
    def decide(step: Step) -> bool:
        if step.op in _COMBINING:
            return bool(values := operands(step)) and result_type(*values) in names
        # A plain assignment to a view is a copy, which every dtype has.
        copies = step.op == "setitem" and step.operator is None and not is_advanced(step)
        return step.x.dtype in names and not copies

    return decide


def _mixes_wide_unsigned(step: Step) -> bool:
    names = set(map(dtype_of, operands(step)))
    return len(names) > 1 and not names.isdisjoint(WIDE_UNSIGNED)


def _half_gradient(step: Step) -> Ruling | None:
    halves = (array for array in conditions.arrays(step) if array.dtype in dtypes.HALF)
    return Ruling.BACKWARD_MAY_RAISE if any(array.tracked for array in halves) else None


def _example(dtype: str, call: str) -> str:
    return f'x = arange((2,), "{dtype}")\ni = array([1, 0], "int64")\nout = {call}'


RULES = (
    Rule(
        title="Most operations are not implemented for uint16, uint32 and uint64.",
        on=(
            *("setitem", "at", "gather", "take_along_axis", "take/take", "take/index_select"),
            *("scatter", "put", *conditions.MASKED, "flip", "add", "subtract", *ORDERINGS),
        ),
        decide=_computes_in(*WIDE_UNSIGNED),
        link=PROMOTION,
        example=_example("uint32", "gather(x, 0, i)"),
        versions=">=2.3",
        lacks=True,
    ),
    Rule(
        title="An index array or a mask does not read uint16, uint32 and uint64.",
        on=("getitem",),
        decide=lambda step: step.x.dtype in WIDE_UNSIGNED and is_advanced(step),
        link=PROMOTION,
        example=_example("uint32", "x[i]"),
        versions=">=2.3,<2.10",
        lacks=True,
    ),
    Rule(
        title="uint16, uint32 and uint64 are not promoted with other dtypes.",
        on=(*_COMBINING, "setitem"),
        decide=_mixes_wide_unsigned,
        link=PROMOTION,
        example=_example("uint32", "x * i"),
        versions=">=2.3",
        lacks=True,
    ),
    Rule(
        title="`index_reduce` is for floating arrays only.",
        on=("put/index_reduce",),
        decide=lambda step: not step.x.floating,
        link=docs("Tensor.index_reduce_"),
        example=_example("complex64", 'put(x, i, x, 0, reduce="mul")'),
        lacks=True,
    ),
    Rule(
        title="Complex numbers have no order.",
        on=(*ORDERINGS, "scatter/scatter_reduce"),
        decide=lambda step: (
            (step.op in COMPARISONS or step.reduce in ("min", "max"))
            and _computes_in(*dtypes.COMPLEX)(step)
        ),
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example=_example("complex64", "x < 1"),
        lacks=True,
    ),
    Rule(
        title="float16 has no arithmetic and no comparisons.",
        on=(*OPERATORS, "sum", "setitem", "put/index_add"),
        decide=lambda step: (
            (step.op != "setitem" or step.operator is not None) and _computes_in("float16")(step)
        ),
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example=_example("float16", "x + 1"),
        versions="<1.6",
        lacks=True,
    ),
    Rule(
        title="Complex numbers are not implemented in arithmetic.",
        on=tuple(OPERATORS),
        decide=_computes_in(*dtypes.COMPLEX),
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example=_example("float32", "x + 1j"),
        versions="<1.6",
        lacks=True,
    ),
    Rule(
        title="`index_fill`, `flip`, `where` and the `masked_` functions may lack "
        "16-bit floats and complex numbers.",
        on=("put/index_fill", "flip", "where", *conditions.MASKED),
        decide=_computes_in(*dtypes.HALF, *dtypes.COMPLEX),
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example=_example("float16", "flip(x, 0)"),
        versions="<1.8",
        lacks=True,
    ),
    Rule(
        title="`where` is not implemented for bools.",
        on=("where",),
        decide=_computes_in("bool"),
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example=_example("bool", "where(x, x, x)"),
        versions="<1.8",
        lacks=True,
    ),
    Rule(
        title="`take`, `put_`, `index_select`, `index_copy` and `index_add` may lack "
        "16-bit floats and complex numbers.",
        on=(
            "take/take",
            "take/index_select",
            "put/put_",
            "put/put",
            "put/index_copy",
            "put/index_add",
        ),
        decide=_computes_in(*dtypes.HALF, *dtypes.COMPLEX),
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example=_example("float16", "take(x, i)"),
        versions="<1.10",
        lacks=True,
    ),
    Rule(
        title="`index_add` is not implemented for vectors of bools.",
        on=("put/index_add",),
        decide=lambda step: step.x.dtype == "bool" and step.x.ndim < 2,
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example=_example("bool", 'put(x, i, x, 0, reduce="add")'),
        versions="<1.10",
        lacks=True,
    ),
    Rule(
        title="`gather` and the `scatter` functions are not implemented for bfloat16.",
        on=("gather", "scatter"),
        decide=_computes_in("bfloat16"),
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example=_example("bfloat16", "gather(x, 0, i)"),
        versions="<1.10",
        lacks=True,
    ),
    Rule(
        title="The gradient of a 16-bit float may need a kernel that is missing.",
        on=(*conditions.SUBSCRIPT, "take", "put", "masked_fill", "broadcast_to", *_COMBINING),
        decide=_half_gradient,
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example=_example("float16", "broadcast_to(x, (2, 2))"),
        versions="<1.10",
        lacks=True,
    ),
)

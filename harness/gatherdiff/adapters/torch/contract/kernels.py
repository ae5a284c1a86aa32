"""Dtypes for which a function has no CPU kernel, and says so."""

from collections.abc import Callable

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule
from gatherdiff.adapters.torch.contract.keys import is_advanced
from gatherdiff.adapters.torch.contract.promotion import dtype_of, operands, result_type
from gatherdiff.adapters.torch.contract.sources import PROMOTION, docs
from gatherdiff.language import dtypes
from gatherdiff.language.operations import COMPARISONS, OPERATORS
from gatherdiff.oracle.steps import Step

_WIDE_UNSIGNED = ("uint16", "uint32", "uint64")
_ORDERINGS = ("less", "less_equal", "greater", "greater_equal")
_COMBINING = (*OPERATORS, "where", "concat")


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
    return len(names) > 1 and not names.isdisjoint(_WIDE_UNSIGNED)


def _example(dtype: str, call: str) -> str:
    return f'x = arange((2,), "{dtype}")\ni = array([1, 0], "int64")\nout = {call}'


RULES = (
    Rule(
        title="Most operations are not implemented for uint16, uint32 and uint64.",
        on=(
            *("setitem", "at", "gather", "take_along_axis", "take/take", "take/index_select"),
            *("scatter", "put", *conditions.MASKED, "flip", "add", "subtract", *_ORDERINGS),
        ),
        decide=_computes_in(*_WIDE_UNSIGNED),
        link=PROMOTION,
        example=_example("uint32", "gather(x, 0, i)"),
        versions=">=2.3",
    ),
    Rule(
        title="uint16, uint32 and uint64 are not promoted with other dtypes.",
        on=(*_COMBINING, "setitem"),
        decide=_mixes_wide_unsigned,
        link=PROMOTION,
        example=_example("uint32", "x * i"),
        versions=">=2.3",
    ),
    Rule(
        title="`index_reduce` is for floating arrays only.",
        on=("put/index_reduce",),
        decide=lambda step: not step.x.floating,
        link=docs("Tensor.index_reduce_"),
        example=_example("complex64", 'put(x, i, x, 0, reduce="mul")'),
    ),
    Rule(
        title="Complex numbers have no order.",
        on=(*_ORDERINGS, "scatter/scatter_reduce"),
        decide=lambda step: (
            (step.op in COMPARISONS or step.reduce in ("min", "max"))
            and _computes_in(*dtypes.COMPLEX)(step)
        ),
        link=docs("lt"),
        example=_example("complex64", "x < 1"),
    ),
)

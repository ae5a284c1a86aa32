"""Where NumPy's own functions differ from the language's operations that they stand in for."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.steps import Step

_DOCS = "https://numpy.org/doc/stable/reference"


def _any_mask(step: Step) -> Step | None:
    return None if step.mask.dtype == "bool" else step.but(mask=Array(step.mask.data != 0))


CONTRACT = (
    Rule(
        title="`where` broadcasts all three arguments together.",
        on=("masked_fill",),
        decide=conditions.fills_by_where,
        link=f"{_DOCS}/generated/numpy.where.html",
        example='x = arange((1,), "float32")\nout = masked_fill(x, [True, False], 5)',
    ),
    Rule(
        title="`extract` takes a mask of any dtype, and selects where it is not zero.",
        on=("masked_select",),
        decide=_any_mask,
        link=f"{_DOCS}/generated/numpy.extract.html",
        example='x = arange((2,), "float32")\nout = masked_select(x, array([0, 2], "int64"))',
    ),
)

"""Where the makers and the moves depart from the language."""

from functools import partial

import numpy as np

from gatherdiff.adapters import conditions, further
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.tensorflow.contract.names import API
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array, taken
from gatherdiff.oracle.steps import Step

_rule = partial(Rule, versions=">=2.19")
_lacking = partial(further.lacking, versions=">=2.19")
_VECTOR = 'x = array([2, 1, 2], "float32")\n'
_MATRIX = 'x = arange((2, 2), "float32")\n'


def _by_first_occurrence(step: Step) -> Array:
    own: Array = step.evaluate()
    order = np.unique(step.x.plain(), return_index=True)[1].argsort()
    return Array(order.argsort()[own.data]) if step.op == "unique_inverse" else taken(order, own)


def _misses_the_matrix(step: Step) -> bool:
    return bool(step.offset) and not -step.x.shape[-2] < step.offset < step.x.shape[-1]


def _pads_too_far(step: Step) -> bool:
    return step.style != "constant" and further.pads_past(step.style == "reflect")(step)


RULES = (
    further.most_axes(("argmax", "argmin"), 7, f"{API}/math/argmax", ">=2.19"),
    further.most_axes(("pad",), 6, f"{API}/pad", ">=2.19"),
    _rule(
        title="A mirroring `pad` has no kernel of more than 5 axes.",
        on=("pad",),
        decide=lambda step: step.style != "constant" and step.x.ndim > 5,
        link=f"{API}/pad",
        basis=Basis.REFUSAL,
        example=f'x = zeros({(2,) * 6}, "float32")\n'
        f'out = pad(x, {(0,) * 6}, {(1,) * 6}, style="reflect")',
        error="inputs rank not in",
        lacks=True,
    ),
    _lacking(
        (*further.ORDERING, *further.EXTREMES, "searchsorted", "cumsum"),
        ["bool"],
        "sort(x)",
        f"{API}/sort",
    ),
    _lacking(("nonzero",), ["float16"], "nonzero(x)", f"{API}/where"),
    _lacking(("tile", "repeat"), ["uint16"], "tile(x, (1, 2))", f"{API}/tile"),
    _lacking(
        ("one_hot",), ("int16", "uint16", "uint32", "uint64"), "one_hot(x, 2)", f"{API}/one_hot"
    ),
    _lacking(
        ("bincount",), ("int8", "int16", *dtypes.UNSIGNED), "bincount(x[0])", f"{API}/math/bincount"
    ),
    _rule(
        title="A diagonal must lie in the matrix.",
        on=("diagonal", "diagonal_scatter"),
        decide=_misses_the_matrix,
        link=f"{API}/linalg/diag_part",
        basis=Basis.REFUSAL,
        example=_MATRIX + "out = diagonal(x, 2)",
        lacks=True,
    ),
    _rule(
        title="A reflection must be shorter than its axis, and symmetric padding no longer.",
        on=("pad",),
        decide=_pads_too_far,
        link=f"{API}/pad",
        example=_VECTOR + 'out = pad(x, (3,), (0,), style="reflect")',
        lacks=True,
    ),
    further.no_minlength(f"{API}/math/bincount", ">=2.19"),
    _rule(
        title="`one_hot` gives zeros for a label that is no class.",
        on=("one_hot",),
        decide=further.zeros_for_strays,
        link=f"{API}/one_hot",
        example='x = array([-1, 2], "int64")\nout = one_hot(x, 2)',
    ),
    _rule(
        title="The positions that `argsort` and `top_k` give are int32.",
        on=("argsort", "argtopk"),
        decide=further.gives("int32"),
        link=f"{API}/argsort",
        example=_VECTOR + "out = argsort(x)",
    ),
    _rule(
        title="`unique` keeps the order in which elements first occur.",
        on=further.UNIQUE,
        decide=_by_first_occurrence,
        link=f"{API}/unique",
        example=_VECTOR + "out = unique(x)",
    ),
    _rule(
        title="A running total keeps the dtype of its terms, so a narrow one can overflow.",
        on=("cumsum",),
        decide=conditions.sum_keeps(*(name for name in dtypes.INTEGER if not name.endswith("64"))),
        link=f"{API}/math/cumsum",
        example='x = array([100, 100], "int8")\nout = cumsum(x, 0)',
    ),
)

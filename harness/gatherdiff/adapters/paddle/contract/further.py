"""Where the makers and the moves depart from the language.

The rules rest on docstrings. Where one lists a dtype, a missing kernel is a bug.
"""

from functools import partial

import numpy as np

from gatherdiff.adapters import further, passing
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.paddle.contract.links import python
from gatherdiff.adapters.paddle.limited import HALF, NARROW
from gatherdiff.numerics.arithmetic import cast, where
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.dtypes import COMPLEX
from gatherdiff.numerics.positions import axis_of
from gatherdiff.operations.operators import BITWISE
from gatherdiff.oracle.steps import Step

_rule = partial(Rule, versions=">=3.2")
_lacking = partial(further.lacking, versions=">=3.2")
_SEARCH, _MANIPULATION, _MATH = (
    python(f"tensor/{it}") for it in ("search", "manipulation", "math")
)
_INPUT, _COMMON = (python(f"nn/functional/{it}") for it in ("input", "common"))
_GRAPHS = ("static", "to_static")
_RARE = ("bool", *NARROW)


def _unusual_integers(step: Step) -> bool:
    names = ("x",) if step.op in ("one_hot", "bincount") else ("ids", "repeats", "labels", "start")
    usual = ("int64",) if step.op == "nll_loss" else ("int32", "int64")
    return any(getattr(step.get(name), "dtype", "int64") not in usual for name in names)


def _zeros_for_padding(step: Step) -> Array | None:
    if step.padding_idx is None:
        return None
    rows: Array = step.evaluate()
    return where(
        Array(np.asarray(step.ids.data == step.padding_idx % len(step.x.data))[..., None]), 0, rows
    )


def _column_of_labels(step: Step) -> Step | None:
    column = step.x.ndim == 2 and step.labels.shape == (step.x.shape[0], 1)
    return step.but(labels=Array(step.labels.data[:, 0])) if column else None


def _more_parts_than_elements(step: Step) -> bool:
    size = step.x.shape[axis_of(step.axis, step.x.ndim)]
    return isinstance(step.sections, tuple) and len(step.sections) > size


RULES = (
    passing.overwriting(python("base/dygraph/tensor_patch_methods"), ">=3.2"),
    further.most_axes(("argmax", "argmin", "pad", "slices"), 6, _SEARCH, ">=3.2"),
    _lacking(("sort", "argsort", "argmax", "argmin"), ("bool", "int8"), "sort(x)", _SEARCH),
    _lacking(
        ("argmax", "argmin", "tile", "tril", "triu", "diagonal_scatter"),
        ["bfloat16"],
        "tril(x)",
        _SEARCH,
    ),
    _lacking(
        ("topk", "argtopk", *further.UNIQUE, "repeat", "pad"),
        (*_RARE, *HALF),
        "topk(x, 1)",
        _SEARCH,
    ),
    _lacking(
        (*further.EXTREMES, "clip", "searchsorted", "remainder"), _RARE, "maximum(x, x)", _MATH
    ),
    _lacking(("tril", "triu"), NARROW, "tril(x)", _MANIPULATION),
    _lacking(("nonzero",), ("int8", "uint8", "float16"), "nonzero(x)", _SEARCH),
    _lacking(("cumsum",), ["bool"], "cumsum(x, 0)", _MATH),
    _lacking(("repeat", "split"), COMPLEX, "repeat(x, 2, 0)", _MANIPULATION),
    _lacking(("split",), ["int16"], "split(x, 2, 0, 0)", _MANIPULATION),
    _lacking(
        ("nll_loss",), HALF, 'nll_loss(x, array([0, 1], "int64"))', python("nn/functional/loss")
    ),
    _rule(
        title="Ids, counts and starts are int32 or int64, and the labels of `nll_loss` int64.",
        on=("one_hot", "bincount", "nll_loss", "embedding", "repeat", "narrow"),
        decide=_unusual_integers,
        link=_INPUT,
        example='x = array([1], "int8")\nout = one_hot(x, 2)',
        lacks=True,
    ),
    _lacking(("topk",), ["float16"], "topk(x, 1)", _SEARCH, backward=True),
    _rule(
        title="`&`, `|` and `^` take two tensors.",
        on=tuple(BITWISE),
        decide=lambda step: isinstance(step.a, Array) != isinstance(step.b, Array),
        link=python("tensor/logic"),
        basis=Basis.REFUSAL,
        example='x = arange((2,), "int64")\nout = x & 1',
        lacks=True,
    ),
    _rule(
        title="`topk` wants a `k` of at least 1, and `pad` no negative width.",
        on=("topk", "argtopk", "pad"),
        decide=lambda step: step.k == 0 if step.op != "pad" else min(step.before + step.after) < 0,
        link=_SEARCH,
        basis=Basis.REFUSAL,
        example='x = arange((2,), "float32")\nout = topk(x, 0)',
        lacks=True,
    ),
    _rule(
        title="A reflection must be shorter than its axis.",
        on=("pad",),
        decide=lambda step: step.style == "reflect" and further.pads_past(1)(step),
        link=_COMMON,
        example='x = zeros((1, 1, 2), "float32")\n'
        'out = pad(x, (0, 0, 2), (0, 0, 0), style="reflect")',
        lacks=True,
    ),
    _rule(
        title="A view under a dtype of another width needs strides that suit it.",
        on=("bitcast",),
        decide=further.of_another_width,
        link=_MANIPULATION,
        basis=Basis.REFUSAL,
        example='x = arange((3,), "float32")\nout = bitcast(x[::2], "int16")',
    ),
    _rule(
        title="`repeat_interleave` refuses the int 0 for its count.",
        on=("repeat",),
        decide=lambda step: type(step.repeats) is int and not step.repeats,
        link=_MANIPULATION,
        basis=Basis.REFUSAL,
        example='x = arange((2,), "float32")\nout = repeat(x, 0)',
        lacks=True,
    ),
    _rule(
        title="`nll_loss` takes its labels as a column too.",
        on=("nll_loss",),
        decide=_column_of_labels,
        link=python("nn/functional/loss"),
        example='x = arange((1, 2), "float32")\nout = nll_loss(x, array([[1]], "int64"))',
        promised=False,
    ),
    _lacking(("tile",), NARROW, "tile(x, (1, 2))", _MANIPULATION, modes=_GRAPHS),
    _lacking(("diagonal",), NARROW[::-1], "diagonal(x)", _MATH, modes=_GRAPHS),
    _rule(
        title="In a graph, `split` wants no more parts than the axis has elements.",
        on=("split",),
        decide=_more_parts_than_elements,
        link=_MANIPULATION,
        basis=Basis.REFUSAL,
        example='x = arange((1,), "float32")\nout = split(x, (0, 1), 0, 1)',
        modes=_GRAPHS,
        lacks=True,
    ),
    _rule(
        title="`tile` takes at most six axes.",
        on=("tile",),
        decide=lambda step: max(step.x.ndim, len(step.reps)) > 6,
        link=_MANIPULATION,
        example='x = zeros((2,), "float32")\nout = tile(x, (1, 1, 1, 1, 1, 1, 1, 2))',
        lacks=True,
    ),
    _rule(
        title="`one_hot` gives float32.",
        on=("one_hot",),
        decide=further.gives("float32"),
        link=_INPUT,
        example='x = array([1], "int64")\nout = one_hot(x, 2)',
    ),
    _rule(
        title="`embedding` gives zeros for the row `padding_idx`.",
        on=("embedding",),
        decide=_zeros_for_padding,
        link=_INPUT,
        example='x = arange((2, 2), "float32")\nout = embedding(x, iota(2), 1)',
    ),
    _rule(
        title="The running total of uint8 is int64.",
        on=("cumsum",),
        decide=lambda step: step.x.dtype == "uint8" and step.but(x=cast(step.x, "int64")),
        link=_MATH,
        example='x = arange((3,), "uint8")\nout = cumsum(x, 0)',
    ),
)

"""Where the makers and the moves depart from the language, and what a `passed` line changes."""

from functools import partial

from gatherdiff.adapters import conditions, further, passing
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.torch.contract.kernels import DISPATCH, WIDE_UNSIGNED
from gatherdiff.adapters.torch.contract.sources import docs, issue, source
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import cast
from gatherdiff.operations.operators import DIVISIONS
from gatherdiff.oracle.steps import Step

_rule = partial(Rule, versions=">=2")
_lacking = partial(further.lacking, link=DISPATCH, versions=">=2")
_EARLIER = ">=2,<2.13"
_VECTOR = 'x = arange((3,), "float32")\n'


def _unusual_integers(step: Step) -> bool:
    names = ("x",) if step.op == "one_hot" else ("ids", "offsets", "repeats", "lengths", "labels")
    usual = ("int64",) if step.op in ("one_hot", "nll_loss") else ("int32", "int64")
    return any(getattr(step.get(name), "dtype", "int64") not in usual for name in names)


def _pads_too_far(step: Step) -> bool:
    return step.style in ("reflect", "wrap") and further.pads_past(step.style == "reflect")(step)


def _pads_as_of_old(step: Step) -> bool:
    if step.style == "wrap":
        return bool(further.last_padded(step, (1, 2)) != step.x.ndim - 2)
    return step.style != "constant" and step.x.dtype not in ("float32", "float64", *dtypes.COMPLEX)


RULES = (
    _lacking(
        (
            *("topk", "argtopk", "argmax", "argmin", *further.EXTREMES, "clip", "nonzero"),
            *("searchsorted", "tril", "triu", *DIVISIONS, "invert", "bincount", "pad", "repeat"),
        ),
        WIDE_UNSIGNED,
        "tril(x)",
        versions=">=2.3",
    ),
    _lacking(
        ("topk", "argtopk", "argmax/argmax", "argmin/argmin", "searchsorted"),
        ["bool"],
        "topk(x, 1)",
    ),
    _lacking(
        ("topk", "argtopk", "clip", *further.UNIQUE, "cumsum", "nll_loss"),
        ["float16"],
        "topk(x, 1)",
        versions=_EARLIER,
    ),
    _rule(
        title="Reflection and edge padding take only float32, float64 and complex numbers, and "
        "circular padding wants two axes before those that it pads.",
        on=("pad",),
        decide=_pads_as_of_old,
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example='x = zeros((1, 2), "int64")\nout = pad(x, (0, 1), (0, 1), style="edge")',
        versions=_EARLIER,
        lacks=True,
    ),
    _rule(
        title="`segment_reduce` refuses an empty array.",
        on=("segment_reduce",),
        decide=lambda step: not step.x.size,
        link=docs("segment_reduce"),
        basis=Basis.REFUSAL,
        example='x = zeros((1, 0), "float32")\nout = segment_reduce(x, array([1], "int64"))',
        versions=_EARLIER,
        lacks=True,
    ),
    _rule(
        title="Labels must be int64. Ids, offsets, counts and lengths may be int32 too.",
        on=("one_hot", "nll_loss", "embedding", "embedding_bag", "repeat", "segment_reduce"),
        decide=_unusual_integers,
        link=docs("nn.functional.one_hot"),
        example='x = array([1], "int8")\nout = one_hot(x, 2)',
        lacks=True,
    ),
    _rule(
        title="Bools are not padded by reflection, or with their edge.",
        on=("pad",),
        decide=lambda step: step.x.dtype == "bool" and step.style in ("reflect", "edge"),
        link=DISPATCH,
        basis=Basis.REFUSAL,
        example='x = zeros((1, 2), "bool")\nout = pad(x, (0, 1), (0, 1), style="edge")',
        lacks=True,
    ),
    _rule(
        title="A reflection must be shorter than its axis, and circular padding no longer.",
        on=("pad",),
        decide=_pads_too_far,
        link=source("torch/nn/modules/padding.py"),
        basis=Basis.REFUSAL,
        example='x = zeros((1, 2), "float32")\nout = pad(x, (0, 2), (0, 0), style="reflect")',
        lacks=True,
    ),
    _rule(
        title="A view under a dtype of another width needs strides that suit it.",
        on=("bitcast",),
        decide=further.of_another_width,
        link=docs("Tensor.view"),
        example=_VECTOR + 'out = bitcast(x[::2], "int16")',
    ),
    _rule(
        title="The running total of unsigned integers is int64.",
        on=("cumsum",),
        decide=lambda step: step.x.dtype in dtypes.UNSIGNED and step.but(x=cast(step.x, "int64")),
        link=issue(82159),
        basis=Basis.MAINTAINER,
        example='x = arange((3,), "uint8")\nout = cumsum(x, 0)',
    ),
    _rule(
        title="Under the deterministic switch, a `put_` that replaces is refused.",
        on=("put/put", "put/put_"),
        decide=lambda step: step.reduce is None and conditions.passed(step, "deterministic"),
        link=docs("use_deterministic_algorithms"),
        example=_VECTOR + 'out = put(x, iota(3), x)\nswitch("deterministic")',
        modes=("eager",),
        lacks=True,
    ),
    passing.overwriting("https://docs.pytorch.org/docs/stable/notes/autograd.html", ">=2"),
)

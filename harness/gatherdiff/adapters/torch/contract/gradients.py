"""Gradients that PyTorch refuses, or does not promise."""

import math

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.adapters.torch.contract.sources import docs
from gatherdiff.oracle.arithmetic import shape_of
from gatherdiff.oracle.arrays import Array, reweighted
from gatherdiff.oracle.steps import Step

_VECTOR = 'x = arange((3,), "float32")\ni = array([0, 2], "int64")\n'


def differentiated(step: Step) -> bool:
    return any(array.tracked for array in conditions.arrays(step))


def _reducing(step: Step) -> Ruling | None:
    return Ruling.BACKWARD_MAY_RAISE if step.reduce and differentiated(step) else None


def _larger_source(step: Step) -> Ruling | None:
    differs = isinstance(step.src, Array) and step.src.shape != shape_of(step.index)
    return Ruling.BACKWARD_MAY_RAISE if differs and differentiated(step) else None


def _scalar_source(step: Step) -> Ruling | None:
    return Ruling.BACKWARD_MAY_RAISE if step.v.tracked and not step.v.ndim else None


def _unimplemented(step: Step) -> Step | None:
    """Where the larger source happens to broadcast against the index, no error stops it."""
    if step.reduce not in ("mul", "min", "max") or not _larger_source(step):
        return None
    return step.but(x=reweighted(step.x, error=math.inf), src=reweighted(step.src, error=math.inf))


RULES = (
    Rule(
        title="`scatter` with `reduce=` has no gradient; `scatter_reduce` has one.",
        on=("scatter/scatter",),
        decide=_reducing,
        link=docs("Tensor.scatter_"),
        example=_VECTOR + 'out = scatter(x, 0, i, 5, reduce="add")',
    ),
    Rule(
        title="The `scatter` functions have a gradient only if the source has the index's shape.",
        on=("scatter",),
        decide=_larger_source,
        link=docs("Tensor.scatter_"),
        example=_VECTOR + 'v = arange((3,), "float32", 11)\nout = scatter(x, 0, i, v)',
    ),
    Rule(
        title="With a source that is larger than the index, `scatter_reduce` may give "
        "a meaningless gradient in place of an error.",
        on=("scatter/scatter_reduce",),
        decide=_unimplemented,
        link=docs("Tensor.scatter_reduce_"),
        example='x = zeros((1,), "float32")\nv = array([3, 3], "float32")\n'
        'out = scatter(x, 0, iota(1), v, reduce="max")',
        promised=False,
    ),
    Rule(
        title="`index_copy` takes a source with no axes, but has no gradient for it.",
        on=("put/index_copy",),
        decide=_scalar_source,
        link=docs("Tensor.index_copy_"),
        example='x = arange((3,), "float32")\nv = array(5, "float32")\nout = put(x, iota(1), v, 0)',
        versions="<1.10",
        promised=False,
    ),
    Rule(
        title="A value that is assigned to one element twice may get its gradient twice.",
        on=("setitem", "at"),
        decide=conditions.rival_gradients,
        link=docs("Tensor.index_put_"),
        example='x = arange((3,), "float32")\nv = array(5, "float32")\nx[[0, 0]] = v',
        promised=False,
    ),
)

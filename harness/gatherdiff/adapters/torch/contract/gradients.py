"""Gradients that PyTorch refuses, or does not promise."""

import math

from gatherdiff.adapters import conditions
from gatherdiff.adapters.conditions import differentiated
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.torch.contract.sources import docs, issue
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.arrays import Array, reweighted
from gatherdiff.oracle.steps import Step

_VECTOR = 'x = arange((3,), "float32")\ni = array([0, 2], "int64")\n'


def _reducing(step: Step) -> Ruling | None:
    return Ruling.BACKWARD_MAY_RAISE if step.reduce and differentiated(step) else None


def _larger_source(step: Step) -> Ruling | None:
    differs = isinstance(step.src, Array) and step.src.shape != shape_of(step.index)
    return Ruling.BACKWARD_MAY_RAISE if differs and differentiated(step) else None


def _scalar_source(step: Step) -> Ruling | None:
    fewer_axes = step.x.ndim and not step.v.ndim
    return Ruling.BACKWARD_MAY_RAISE if step.v.tracked and fewer_axes else None


def _checked_late(step: Step) -> Ruling | None:
    stray = conditions.negative_index(step) or conditions.out_of_range(step)
    return Ruling.BACKWARD_MAY_RAISE if stray and not step.x.size else None


RULES = (
    Rule(
        title="`scatter` with `reduce=` has no gradient; `scatter_reduce` has one.",
        on=("scatter/scatter",),
        decide=_reducing,
        link=issue(88097),
        basis=Basis.REFUSAL,
        example=_VECTOR + 'out = scatter(x, 0, i, 5, reduce="add")',
        lacks=True,
    ),
    Rule(
        title="The `scatter` functions have a gradient only if the source has the index's shape.",
        on=("scatter",),
        decide=_larger_source,
        link=docs("Tensor.scatter_"),
        example=_VECTOR + 'v = arange((3,), "float32", 11)\nout = scatter(x, 0, i, v)',
        lacks=True,
    ),
    Rule(
        title="Where `scatter_reduce` does give a larger source a gradient, it means nothing.",
        on=("scatter/scatter_reduce",),
        decide=lambda step: (
            _larger_source(step) and step.but(src=reweighted(step.src, error=math.inf))
        ),
        link=docs("Tensor.scatter_"),
        example='x = array([1, 3], "float32")\nv = array([-1, -1], "float32")\n'
        'out = scatter(x, 0, iota(1), v, reduce="mul", via="scatter_reduce")',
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
        lacks=True,
    ),
    Rule(
        title="On an empty array, a negative or out-of-range index may be refused "
        "only in the backward pass.",
        on=("take/index_select", "take/embedding", "put/index_add", "put/index_copy"),
        decide=_checked_late,
        link=docs("index_select"),
        example='x = zeros((2, 0), "float32")\nv = zeros((1, 0), "float32")\n'
        'out = put(x, array([-1], "int64"), v, 0, reduce="add")',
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

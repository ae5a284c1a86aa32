"""The functions that have no derivative in forward mode, or of the second order."""

import math

import numpy as np

from gatherdiff.adapters.conditions import differentiated, is_valid
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.torch.contract.sources import docs, source
from gatherdiff.numerics.arrays import Array, reweighted
from gatherdiff.oracle.steps import Step

_FORMULAS = source("tools/autograd/derivatives.yaml")
_ROWS = 'x = arange((2, 2), "float32")\ni = array([0], "int64")\n'


def _not_implemented(step: Step) -> Ruling | None:
    return Ruling.BACKWARD_MAY_RAISE if differentiated(step) else None


def _zeros_meet(step: Step) -> Ruling | None:
    if step.reduce != "mul" or not isinstance(step.value, Array) or not is_valid(step):
        return None
    counting = step.but(x=Array(np.zeros(step.x.shape)), reduce="add")
    counts = counting.with_value(Array((step.value.data == 0).astype(float))).evaluate()
    return _not_implemented(step) if (counts.data > 1).any() else None


def _padding_is_open(step: Step) -> Step | None:
    if step.padding_idx is None:
        return None
    step.evaluate()
    error = np.zeros(step.x.shape)
    error[step.padding_idx] = math.inf
    return step.but(x=reweighted(step.x, error.ravel()), padding_idx=None)


RULES = (
    Rule(
        title="`index_reduce`, `embedding_bag` and `segment_reduce` have no forward mode.",
        on=("put/index_reduce", "embedding_bag", "segment_reduce"),
        decide=_not_implemented,
        link=_FORMULAS,
        basis=Basis.REFUSAL,
        example=_ROWS + "out = embedding_bag(x, i, i)",
        modes=("jvp",),
        lacks=True,
    ),
    Rule(
        title="The gradients of `embedding_bag` and `segment_reduce` have no gradient.",
        on=("embedding_bag", "segment_reduce"),
        decide=_not_implemented,
        link=_FORMULAS,
        basis=Basis.REFUSAL,
        example=_ROWS + "out = embedding_bag(x, i, i)",
        modes=("grad2",),
        lacks=True,
    ),
    Rule(
        title="A product has no second derivative where two zeros go to one element.",
        on=("put/index_reduce", "scatter/scatter_reduce"),
        decide=_zeros_meet,
        link=source("torch/csrc/autograd/FunctionsManual.cpp"),
        basis=Basis.REFUSAL,
        example='x = arange((2,), "float32")\ni = array([0, 0], "int64")\n'
        'v = array([0, 0], "float32")\nout = put(x, i, v, 0, "mul", via="index_reduce")',
        modes=("grad2",),
        lacks=True,
    ),
    Rule(
        title="`padding_idx` speaks only of the gradient, and leaves other derivatives open.",
        on=("embedding",),
        decide=_padding_is_open,
        link=docs("nn.functional.embedding"),
        example=_ROWS + "out = embedding(x, i, 0) + x",
        modes=("jvp", "grad2"),
        promised=False,
    ),
)

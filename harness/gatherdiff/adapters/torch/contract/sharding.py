"""What `DTensor` says that it cannot do."""

from functools import partial

from gatherdiff.adapters import conditions, further
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.torch.contract.sources import source
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import Role
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step

_VECTOR = 'x = arange((2,), "float32")\ni = array([1, 0], "int64")\n'
_rule = partial(
    Rule,
    link=source("torch/distributed/tensor/_sharding_prop.py"),
    basis=Basis.REFUSAL,
    modes=("sharded",),
    lacks=True,
)


def _has_no_strategy(step: Step) -> bool:
    if step.op == "pad":
        return bool(step.style in ("edge", "reflect"))
    return step.op != "scatter" or step.reduce is not None


def _sets_a_shape(step: Step) -> bool:
    if step.op == "repeat":
        return isinstance(step.repeats, Array)
    return step.op not in conditions.SUBSCRIPT or any(
        it.role is Role.MASK for it in key_parts(step)
    )


RULES = (
    _rule(
        title="These have no sharding strategy. Of the reducing scatters, only `scatter_add` has.",
        on=(
            *(
                "take/take",
                "put/put",
                "masked_scatter",
                "scatter/scatter",
                "scatter/scatter_reduce",
            ),
            *("embedding_bag", "segment_reduce", "searchsorted", "unfold", "pad"),
        ),
        decide=_has_no_strategy,
        example=_VECTOR + 'out = put(x, i, x, via="put")',
    ),
    _rule(
        title="The gradient of `take` is a `put`.",
        on=("take/take",),
        decide=lambda step: step.x.tracked and Ruling.BACKWARD_MAY_RAISE,
        example=_VECTOR + 'out = take(x, i, via="take")',
    ),
    _rule(
        title="A sharding cannot be worked out for a result whose shape depends on values.",
        on=(
            *conditions.SUBSCRIPT,
            "masked_select",
            "nonzero",
            *further.UNIQUE,
            "bincount",
            "repeat",
        ),
        decide=_sets_a_shape,
        example=_VECTOR + "out = x[i > 0]",
    ),
    _rule(
        title="The gradient of the value of `index_fill` has such a shape.",
        on=("put/index_fill",),
        decide=lambda step: getattr(step.v, "tracked", False) and Ruling.BACKWARD_MAY_RAISE,
        example=_VECTOR + 'out = put(x, i, x[0], 0, via="index_fill")',
    ),
)

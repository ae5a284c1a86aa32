"""What `DTensor` says that it cannot do."""

from functools import partial

from gatherdiff.adapters import conditions, further
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.torch.contract.sources import source
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import Role
from gatherdiff.operations.registry import OPERATIONS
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


def _is_split(step: Step) -> bool:
    return any(conditions.passed(step, form) for form in ("split", "split_last"))


def _picks_by_mask(step: Step) -> Ruling | None:
    masked = step.op == "put" or any(part.role is Role.MASK for part in key_parts(step))
    return Ruling.BACKWARD_MAY_RAISE if masked and getattr(step.v, "tracked", False) else None


# Many functions and gradients reshape inside, so only the error tells which do.
_of_a_view = partial(
    _rule,
    on=tuple(OPERATIONS),
    link=source("torch/distributed/tensor/_ops/_view_ops.py"),
    error="Please redistribute the (tensor|input)",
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
        title="The gradient of a value that `index_fill` or a mask places has such a shape.",
        on=("put/index_fill", "at/index_put"),
        decide=_picks_by_mask,
        example=_VECTOR + 'out = put(x, i, x[0], 0, via="index_fill")',
    ),
    _of_a_view(
        title="A reshape that would move elements between shards asks for a redistribution.",
        decide=_is_split,
        example='x = arange((6,), "float32")\nout = reshape(x, (3, 2))\npassed(x="split")',
    ),
    _of_a_view(
        title="The backward pass may need such a reshape too.",
        decide=lambda step: _is_split(step) and Ruling.BACKWARD_MAY_RAISE,
        example='x = arange((3, 2), "float32")\nm = zeros((6,), "bool")\n'
        'out = masked_fill(reshape(x, (6,)), m, 1.0)\npassed(m="split")',
    ),
)

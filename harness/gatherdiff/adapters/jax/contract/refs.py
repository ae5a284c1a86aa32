"""What a `Ref` refuses, and what explicit sharding does."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.jax.contract import links
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.oracle.steps import Step

_WRITES = ("at/new_ref", "at/addupdate")
# These work on each element of one array, or reorder or add axes, so its sharding carries over.
_CARRYING = ("astype", "copy", "invert", "zeros_like", "transpose", "expand_dims", "size")
_ABOUT_SHARDINGS = (
    "ShardingTypeError|DuplicateSpecError|out_sharding|should be sharded"
    "|does not evenly divide|for broadcasting.*@devices|over sharded axes"
)
_VECTOR = 'x = arange((2,), "float32")\n'


def _misfit(step: Step) -> bool:
    other_shape = shape_of(step.v) != step.positions().shape
    return other_shape or isinstance(step.v, list) or conditions.other_value_dtype(step)


RULES = (
    Rule(
        title="What is written to a `Ref` must have its dtype, and the shape of the selection.",
        on=_WRITES,
        decide=_misfit,
        link=links.REFS_SOURCE,
        basis=Basis.REFUSAL,
        example=_VECTOR + 'out = x.at[:].set(7, via="new_ref")',
        versions=">=0.8",
        lacks=True,
    ),
    Rule(
        title="A call on an operand that is split over an explicit mesh may raise an "
        "error about shardings, if its rule leaves the result's place open.",
        on=tuple(op for op in OPERATIONS if op not in _CARRYING),
        decide=lambda step: any(
            conditions.passed(step, "explicit", it) for it in ("split", "split_last")
        ),
        link="https://docs.jax.dev/en/latest/notebooks/explicit-sharding.html",
        example=_VECTOR + 'out = x[array([1, 0], "int64")]\npassed(x="split")\nswitch("explicit")',
        modes=("sharded",),
        error=_ABOUT_SHARDINGS,
        lacks=True,
    ),
)

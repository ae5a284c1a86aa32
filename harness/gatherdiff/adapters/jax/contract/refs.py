"""What a `Ref` refuses, and what explicit sharding does."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.jax.contract import links
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.oracle.steps import Step

_WRITES = ("at/new_ref", "at/addupdate")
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
        title="An operand that is split over an explicit mesh may leave the result's place open, "
        "and the call then asks for an `out_sharding`.",
        on=tuple(OPERATIONS),
        decide=lambda step: any(
            conditions.passed(step, "explicit", it) for it in ("split", "split_last")
        ),
        link="https://docs.jax.dev/en/latest/notebooks/explicit-sharding.html",
        example=_VECTOR + 'out = x[array([1, 0], "int64")]\npassed(x="split")\nswitch("explicit")',
        modes=("sharded",),
        lacks=True,
    ),
)

"""What holds in a `tf.function` alone, and under XLA."""

import math

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.adapters.tensorflow.contract.names import API, UNSORTED
from gatherdiff.adapters.tensorflow.contract.segments import dropped
from gatherdiff.oracle.arrays import reweighted
from gatherdiff.oracle.steps import Step

_ISSUES = "https://github.com/tensorflow/tensorflow/issues"
_GATHERS = ("take/gather", "take/embedding_lookup", "gather_nd")


def _is_outside(step: Step) -> bool:
    outside = conditions.negative_index(step) or conditions.out_of_range(step)
    return outside and step.mode is None


def _clamps(step: Step) -> Step | None:
    """The gradient is a scatter, which does not clamp."""
    if not _is_outside(step):
        return None
    return step.but(mode="clip", x=reweighted(step.x, error=math.inf))


_PAST_THE_END = 'x = arange((3,), "float32")\ni = array([[4], [-1]], "int32")\n'

RULES = (
    Rule(
        title="Under XLA, a gather whose index is out of range may have no gradient.",
        on=_GATHERS,
        decide=lambda step: _is_outside(step) and Ruling.BACKWARD_MAY_RAISE,
        link=f"{API}/gather",
        example=_PAST_THE_END + "out = take(x, i, 0)",
        modes=("xla",),
        promised=False,
    ),
    Rule(
        title="Under XLA, a gather clamps its index, so a negative one reads element 0.",
        on=_GATHERS,
        decide=_clamps,
        link=f"{API}/gather",
        example=_PAST_THE_END + "out = gather_nd(x, i)",
        modes=("xla",),
    ),
    Rule(
        title="Under XLA, a scatter drops an index that is negative or past the end.",
        on=("scatter_nd", *UNSORTED),
        decide=lambda step: _is_outside(step) and dropped(step),
        link=f"{_ISSUES}/117658",
        example=_PAST_THE_END + "out = scatter_nd(x, i, [7.0, 8.0])",
        modes=("xla",),
        promised=False,
    ),
)

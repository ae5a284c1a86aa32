"""Where the makers and the moves depart from the language."""

import operator
from functools import partial

import numpy as np

from gatherdiff.adapters import conditions, further
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.jax.contract import links
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array, taken
from gatherdiff.numerics.positions import axis_of, by_key, integers, signed
from gatherdiff.numerics.writes import write
from gatherdiff.oracle.steps import Step

_rule = partial(Rule, versions=">=0.4.30")
_VECTOR = 'x = arange((3,), "float32")\n'


def _clamped(step: Step) -> Step | None:
    axis, start = axis_of(step.axis, step.x.ndim), signed(integers(step.start))
    if (
        start.ndim
        or conditions.is_valid(step)
        or (step.op != "narrow" and step.update.ndim != step.x.ndim)
    ):
        return None
    size, length = (
        step.x.shape[axis],
        step.length if step.op == "narrow" else step.update.shape[axis],
    )
    moved = max(min(int(start) + size * (int(start) < 0), size - length), 0)
    return None if moved == start else step.but(start=moved)


def _in_the_corner(step: Step) -> Array | None:
    x, update = step.x, step.update
    if (
        update.ndim != x.ndim
        or any(map(operator.gt, update.shape, x.shape))
        or conditions.is_valid(step)
    ):
        return None
    axis = axis_of(step.axis, x.ndim)
    key = tuple(slice(None if k == axis else size) for k, size in enumerate(update.shape))
    place = by_key(x.shape, key)
    return write(x, place, step.but(x=taken(place, x)).evaluate(), None)


def _from_zero(step: Step) -> Step | None:
    negative = step.x.dtype in dtypes.SIGNED and (step.x.data < 0).any()
    return step.but(x=Array(np.maximum(step.x.data, 0))) if negative else None


RULES = (
    _rule(
        title="A dynamic slice that would leave its axis is moved until it fits.",
        on=("narrow", "narrow_scatter"),
        decide=_clamped,
        link=links.page("lax.dynamic_slice"),
        example=_VECTOR + "out = narrow(x, 0, 2, 2)",
    ),
    _rule(
        title="The update of a dynamic slice must have the array's dtype.",
        on=("narrow_scatter",),
        decide=lambda step: step.update.dtype != step.x.dtype,
        link=links.SLICING_SOURCE,
        basis=Basis.REFUSAL,
        example=_VECTOR + "out = narrow_scatter(x, iota(1), 0, 0)",
        lacks=True,
    ),
    _rule(
        title="The update of a dynamic slice may be smaller on any axis.",
        on=("narrow_scatter",),
        decide=_in_the_corner,
        link=links.page("lax.dynamic_update_slice"),
        example='x = arange((2, 2), "float32")\nout = narrow_scatter(x, x[1:, 1:], 0, 0)',
    ),
    further.no_minlength(links.page("numpy.bincount"), ">=0.4.30"),
    _rule(
        title="`bincount` counts a negative label as 0.",
        on=("bincount",),
        decide=_from_zero,
        link=links.page("numpy.bincount"),
        example='x = array([-1, 1], "int64")\nout = bincount(x)',
    ),
    _rule(
        title="`one_hot` gives zeros for a label that is no class.",
        on=("one_hot",),
        decide=further.zeros_for_strays,
        link=links.page("nn.one_hot"),
        example='x = array([-1, 2], "int64")\nout = one_hot(x, 2)',
    ),
    _rule(
        title="The positions that `top_k` and `searchsorted` give are int32.",
        on=("argtopk", "searchsorted"),
        decide=further.gives("int32"),
        link=links.page("numpy.searchsorted"),
        example=_VECTOR + "out = searchsorted(x, x)",
    ),
    _rule(
        title="A running total keeps the dtype of its integers, so a narrow one can overflow.",
        on=("cumsum",),
        decide=conditions.sum_keeps(*(name for name in dtypes.INTEGER if not name.endswith("64"))),
        link=links.page("numpy.cumsum"),
        example='x = array([100, 100], "int8")\nout = cumsum(x, 0)',
    ),
)

"""The shapes that functions take, and which invalid calls must raise."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.array_api.contract.standard import (
    SPECIFICATION,
    STANDARD,
    function,
    unspecified,
)
from gatherdiff.adapters.array_api.spellings import SPELLINGS
from gatherdiff.adapters.contract import Rule
from gatherdiff.oracle.arithmetic import shape_of
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.keys import as_tuple
from gatherdiff.oracle.steps import Step

_ALL = tuple(dict.fromkeys(each.op for each in SPELLINGS))
_VECTOR = 'x = arange((3,), "float32")\n'


def _other_take(step: Step) -> bool:
    return bool(step.index.ndim != 1 or not step.x.ndim or (step.axis is None and step.x.ndim > 1))


def _value_has_more_axes(step: Step) -> bool:
    return conditions.is_valid(step) and len(shape_of(step.v)) > step.positions().ndim


def _must_raise(step: Step) -> bool:
    """Of an invalid call, whether the standard demands the error."""
    if step.op == "take_along_axis":
        return not -step.x.ndim <= step.axis < step.x.ndim
    if "key" not in step.arguments:
        return step.op == "broadcast_to"
    # What is left is too many indices, a second ellipsis, or shapes that do not fit.
    return not any(map(_malformed, as_tuple(step.key)))


def _malformed(part: object) -> bool:
    if isinstance(part, slice):
        bounds = (part.start, part.stop, part.step)
        return part.step == 0 or any(isinstance(each, Array) for each in bounds)
    return isinstance(part, Array) and part.inexact


RULES = (
    unspecified(
        title="`take` is specified for a vector of indices, and an axis unless `x` is a vector.",
        on=("take",),
        when=_other_take,
        link=function("take"),
        example=_VECTOR + 'out = take(x, array([[0], [2]], "int64"), 0)',
    ),
    unspecified(
        title="The size of what a mask selects need not be known to later calls.",
        on=tuple(op for op in _ALL if op != "copy"),
        when=lambda step: any(each.sized_by_data for each in conditions.arrays(step)),
        link=f"{STANDARD}/design_topics/data_dependent_output_shapes.html",
        example=_VECTOR + "y = x[x > 0]\nout = y[0]",
    ),
    Rule(
        title="A value should not have more axes than the elements that it is written to.",
        on=("setitem",),
        decide=_value_has_more_axes,
        link=f"{SPECIFICATION}/broadcasting.html#in-place-semantics",
        example=_VECTOR + 'x[1:] = array([[7]], "float32")',
    ),
    unspecified(
        title="Invalid input is out of the standard's scope, except where it demands an error.",
        on=_ALL,
        when=lambda step: not conditions.is_valid(step) and not _must_raise(step),
        link=f"{STANDARD}/purpose_and_scope.html#out-of-scope",
        example='x = array(5, "float32")\nout = sum(x, 0)',
    ),
)

"""Marking the results that are views, for `base` and for rules about layouts."""

from gatherdiff.numerics.arrays import Array, reweighted
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.operations.record import Aliasing
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.oracle.steps import Step

_ALWAYS = {name for name, each in OPERATIONS.items() if each.aliasing is Aliasing.VIEW}
_USUALLY = {name for name, each in OPERATIONS.items() if each.aliasing is Aliasing.USUALLY_VIEW}
_C_ORDER = {name for name, each in OPERATIONS.items() if each.keeps_c_order}
_ADVANCED = frozenset((Array, list, bool))


def makes_view(step: Step) -> bool:
    """Whether the result of a valid step is a view in every framework that has views."""
    if step.op != "getitem":
        return step.op in _ALWAYS
    kinds = list(map(type, as_tuple(step.key)))
    # NumPy gives a scalar for one element.
    one_element = len(kinds) == kinds.count(int) == step.x.ndim
    return _ADVANCED.isdisjoint(kinds) and not one_element and step.mode is None


def marked(step: Step, result: Array) -> Array:
    """The result of `step`, knowing what it is a view of."""
    is_view = makes_view(step) or (step.op == "setitem" and step.x.viewing is not None)
    if result.viewing is not None or (is_view and result is step.x):
        # An operand came back as it was, and must keep its own mark.
        operand, result = result, reweighted(result)
        result.arrival, result.sized_by_data = operand.arrival, operand.sized_by_data
        result.passed = operand.passed
    result.viewing = step if is_view else None
    if step.op in _USUALLY and result is not step.x:
        result.reshaping = step
    if step.op in _C_ORDER:
        given = step.arguments.values()
        result.in_c_order = all(each.in_c_order for each in given if type(each) is Array)
    return result

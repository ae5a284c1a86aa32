"""Operators and `where`. RETURNN has no rule of promotion, so the values must share a dtype."""

from dataclasses import replace
from typing import Any

import numpy as np

from gatherdiff.adapters.returnn.axes import Script, fits, in_each_order
from gatherdiff.adapters.spellings import PYTHON
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import promoted, shape_of
from gatherdiff.numerics.arrays import Array, Invalid, Shape, broadcast_shape
from gatherdiff.operations.operators import COMPARISONS, OF_NUMBERS
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.steps import Step


def holds(array: Array, value: Any) -> bool:
    """Whether a value is of the array's dtype, or is a Python scalar that fits it."""
    if is_array(value):
        return bool(value.dtype == array.dtype)
    if isinstance(value, list) or promoted(array, value) != array.dtype:
        return False
    limits = np.iinfo(array.dtype) if array.dtype in dtypes.INTEGER else None
    return limits is None or bool(limits.min <= value <= limits.max)


def _alike(a: Any, b: Any) -> bool:
    return holds(a, b) if is_array(a) else is_array(b) and holds(b, a)


def _common(*values: Any) -> Shape | None:
    try:
        return broadcast_shape(*map(shape_of, values))
    except Invalid:
        return None


def _named(script: Script, *parameters: str) -> tuple[list[str], list[str], bool]:
    """The axes of the result, the operands, and whether each of them lacks some axis."""
    values = [script.step.get(each) for each in parameters]
    shape = _common(*values) or ()
    axes = script.axes(shape)
    operands = [script.operand(each, axes) for each in parameters]
    return axes, operands, shape not in map(shape_of, values)


def _combines(step: Step) -> bool:
    return _alike(step.a, step.b) and _common(step.a, step.b) is not None


def _operator(script: Script) -> str:
    axes, (a, b), outer = _named(script, "a", "b")
    sign = OF_NUMBERS[script.step.op]
    function = "compare_bc" if script.step.op in COMPARISONS else "combine_bc"
    return script.result(
        f'rf.{function}({a}, "{sign}", {b})' if outer else f"({a} {sign} {b})", axes
    )


def _is_bool(mask: Any) -> bool:
    return (mask.dtype if is_array(mask) else np.asarray(mask).dtype.name) == "bool"


def _chooses(step: Step) -> bool:
    fitting = _common(step.mask, step.a, step.b) is not None
    return fitting and _is_bool(step.mask) and _alike(step.a, step.b)


def _fills(step: Step) -> bool:
    fitting = fits(step.mask, step.x.shape) and not shape_of(step.v)
    return fitting and _is_bool(step.mask) and holds(step.x, step.v)


def _where(script: Script) -> str:
    values = ("a", "b") if script.step.op == "where" else ("v", "x")
    axes, operands, outer = _named(script, "mask", *values)
    operands += ["allow_broadcast_all_sources=True"] * outer
    return script.result(f"rf.where({', '.join(operands)})", axes)


def _of_sizes(step: Step) -> bool:
    return not (is_array(step.a) or is_array(step.b))


ELEMENTWISE = (
    *(replace(each, when=_of_sizes) for each in PYTHON if each.op in OF_NUMBERS),
    *(
        each
        for op in OF_NUMBERS
        for native in ["rf.compare" if op in COMPARISONS else "rf.combine"]
        for each in in_each_order(op, native, _operator, _combines)
    ),
    *in_each_order("where", "rf.where", _where, _chooses),
    *in_each_order("masked_fill", "rf.where", _where, _fills),
)

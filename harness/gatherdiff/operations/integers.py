"""The operators of indices and masks: `//`, `%`, `&`, `|`, `^` and `~`."""

from functools import partial
from typing import Any

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import PYTHON, aligned, promoted
from gatherdiff.numerics.arrays import (
    Array,
    Data,
    Invalid,
    Undetermined,
    anything_where,
    definite,
)
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.positions import (
    require,
)
from gatherdiff.operations.operators import BITWISE, DIVISIONS
from gatherdiff.operations.parameters import (
    A,
    B,
    X,
)
from gatherdiff.operations.record import Draft, Family, Operation


def _of_integers(op: str, a: Any, b: Any, dtype: str | None = None) -> Any:
    """Computed in `dtype` if a contract gives one."""
    if not isinstance(a, Array) and not isinstance(b, Array):
        try:
            return PYTHON[op](a, b)
        except (ZeroDivisionError, TypeError) as error:
            raise Invalid(str(error)) from None
    a, b = aligned(a, b, dtype or promoted(a, b))
    if op in BITWISE:
        require(not a.inexact, "only integers and bools have bits", Flaw.OTHER)
    elif a.dtype not in dtypes.INTEGER:
        raise Undetermined("// and % are compared for integers only")
    elif ((definite(b) == 0) | ((b.data == -1) & (a.data == np.iinfo(a.dtype).min))).any():
        raise Undetermined("a division by zero, or one that overflows")
    return Array(PYTHON[op](a.data, b.data), choices=anything_where(a.unsure() | b.unsure()))


def invert(x: Array) -> Array:
    require(not x.inexact, "only integers and bools have bits", Flaw.OTHER)
    return Array(~x.data, choices=anything_where(x.unsure()))


def _source(draw: Choices, masks: int) -> Array:
    shape = operands.labels(draw).shape
    if draw.chance(masks):
        return Array(operands.flags(draw, shape))
    return operands.index_array(draw, operands.whole(draw, shape, -9, 20).data)


def _draw(op: str, draw: Choices, x: Array) -> Draft | None:
    if x.inexact or x.size > operands.ROOM or (x.dtype == "bool" and op in DIVISIONS):
        return None
    if op == "invert":
        return Draft(op, x=x)
    shape, sign = (
        operands.broadcastable(draw, x.shape),
        1 - 2 * (x.dtype in dtypes.SIGNED and draw.chance(25)),
    )
    if x.dtype == "bool":
        return Draft(op, a=x, b=Array(operands.flags(draw, shape)))
    if draw.chance(60):
        return Draft(op, a=x, b=sign * draw.pick((2, 3, 4, 7)))
    low, high = sorted((2 * sign, 7 * sign))
    return Draft(op, a=x, b=operands.whole(draw, shape, low, high, x.dtype))


def _giving(op: str, draw: Choices, wanted: Array) -> Draft | None:
    data = wanted.data
    if wanted.dtype not in ("bool", "int32", "int64") or not wanted.size:
        return None

    def array(values: Data) -> Array:
        return Array(np.asarray(values, data.dtype))

    if op == "invert":
        return Draft(op, x=array(~data))
    if op in BITWISE:
        other = operands.whole(
            draw, wanted.shape, 0, 1 if wanted.dtype == "bool" else 7, wanted.dtype
        ).data
        a, b = {
            "bitwise_and": (data | other, data | ~other),
            "bitwise_or": (data & other, data & ~other),
            "bitwise_xor": (data ^ other, other),
        }[op]
        return Draft(op, a=array(a), b=array(b))
    if wanted.dtype == "bool":
        return None
    if op == "floor_divide":
        by = draw.pick((2, 3, 4, -2))
        rest = operands.whole(draw, wanted.shape, 0, abs(by) - 1).data
        return Draft(op, a=array(data * by + rest * np.sign(by)), b=by)
    if data.min() < 0 < data.max():
        return None
    by = int(data.max()) + 1 if data.min() >= 0 else int(data.min()) - 1
    return Draft(op, a=array(data + by * operands.whole(draw, wanted.shape, -2, 2).data), b=by)


def _record(op: str, syntax: str, summary: str) -> Operation:
    return Operation(
        op,
        (X,) if op == "invert" else (A, B),
        summary=summary,
        evaluate=invert if op == "invert" else partial(_of_integers, op),
        family=Family.MAKER,
        syntax=syntax,
        draw=partial(_draw, op),
        source=partial(_source, masks=0 if op in DIVISIONS else 50),
        compute=partial(_giving, op),
        weight=1,
        covered_as="arithmetic",
    )


_BITS = "As in NumPy, for masks and integers."
RECORDS = (
    *(_record(op, f"a {it} b", "As in Python, for integers.") for op, it in DIVISIONS.items()),
    *(_record(op, f"a {sign} b", _BITS) for op, sign in BITWISE.items()),
    _record("invert", "~x", _BITS),
)

"""The dtype in which Paddle computes with operands of two dtypes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.paddle.contract import links
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import arithmetic, cast, promoted
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.operators import OPERATORS
from gatherdiff.oracle.steps import Step

SCALAR_DTYPES = {bool: "bool", int: "int64", float: "float32", complex: "complex64"}

_INEXACT = (*dtypes.FLOATING, *dtypes.COMPLEX)
KINDS = (dtypes.INTEGER, dtypes.FLOATING, dtypes.COMPLEX)

# From two operands: the dtype to compute in, or None where NumPy's will do.
_Promotion = Callable[[Any, Any], str | None]


def _operands(step: Step) -> tuple[Any, Any]:
    """Nothing for a plain assignment, which casts."""
    if step.op != "setitem":
        return step.a, step.b
    return (step.x, step.v) if step.operator else (None, None)


def _refused(a: Any, b: Any) -> bool:
    if not isinstance(a, Array) or not isinstance(b, Array) or a.dtype == b.dtype:
        return False
    complex_ = a.dtype in dtypes.COMPLEX or b.dtype in dtypes.COMPLEX
    return not complex_ and not (a.floating and b.floating)


def _scalar_needs_promotion(step: Step) -> bool:
    given = [each.dtype for each in conditions.arrays(step)]
    return len(given) == 1 and given[0] != promoted(step.a, step.b)


def _with_a_scalar(a: Any, b: Any) -> str | None:
    kinds = [each.dtype if isinstance(each, Array) else type(each) for each in (a, b)]
    if any(kind in _INEXACT for kind in kinds):
        return None
    return next((SCALAR_DTYPES[kind] for kind in (complex, float) if kind in kinds), None)


def _inexact_wins(a: Any, b: Any) -> str | None:
    """Between arrays with axes, only a complex one takes in an integer one."""
    if not isinstance(a, Array) or not isinstance(b, Array) or a.inexact == b.inexact:
        return None
    dtype = a.dtype if a.inexact else b.dtype
    return dtype if dtype in dtypes.COMPLEX or not (a.ndim and b.ndim) else None


def kernel_dtype(a: Any, b: Any) -> str:
    """An integer never widens a float, and a 0-d tensor gives way to one of its kind with axes."""
    both = isinstance(a, Array) and isinstance(b, Array)
    if both and bool(a.ndim) != bool(b.ndim) and any({a.dtype, b.dtype} <= {*it} for it in KINDS):
        return str(a.dtype if a.ndim else b.dtype)
    return _inexact_wins(a, b) or promoted(a, b)


def left_wins(a: Any, b: Any) -> str | None:
    return a.dtype if _refused(a, b) else None


def computed_in(promotion: _Promotion, step: Step) -> Array | None:
    a, b = _operands(step)
    has_array = step.op == "where" or isinstance(a, Array) or isinstance(b, Array)
    dtype = promotion(a, b) if has_array else None
    return None if dtype is None or dtype == promoted(a, b) else step.evaluate(dtype=dtype)


def _unfolded(tensors: _Promotion, step: Step) -> Step | None:
    """`x[key] += v` is `x[key] = x[key] + v`, which casts what NumPy would refuse to."""
    x, v = _operands(step)
    if x is None or isinstance(v, list) or promoted(x, v) == x.dtype:
        return None
    read = Step("getitem", {"x": x, "key": step.key, "mode": None, "fill_value": None})
    old = conditions.ints_first(read) or read.evaluate()
    dtype = _with_a_scalar(x, v) or tensors(old, v)
    return step.but(v=arithmetic(step.operator, old, v, dtype), operator=None)


def _0d_gives_way(step: Step) -> Step | None:
    a, b = _operands(step)
    if not isinstance(a, Array) or not isinstance(b, Array) or a.dtype == b.dtype:
        return None
    if not any({a.dtype, b.dtype} <= {*kind} for kind in KINDS):
        return None
    if step.op == "setitem":
        has_axes = conditions.is_valid(step) and step.positions().ndim
        return step.but(v=cast(b, a.dtype)) if has_axes and not b.ndim else None
    if bool(a.ndim) == bool(b.ndim):
        return None
    return step.but(b=cast(b, a.dtype)) if a.ndim else step.but(a=cast(a, b.dtype))


FIRST = Rule(
    title="Of two integer, floating or complex tensors, one without axes takes the other's dtype.",
    on=(*OPERATORS, "setitem"),
    decide=_0d_gives_way,
    link=links.ZERO_D_PROMOTION,
    basis=Basis.MAINTAINER,
    example='x = arange((2,), "float32")\nout = x + array(1, "float64")',
    versions=">=3",
)

RESTRICTIONS = (
    Rule(
        title="Tensors of two dtypes combine only if both are floating, or one is complex.",
        on=(*OPERATORS, "where", "setitem", "maximum", "minimum"),
        decide=lambda step: _refused(*_operands(step)),
        link=links.PROMOTION,
        example='x = arange((2,), "float32")\ny = arange((2,), "int64")\nout = where(y > 0, x, y)',
        versions=">=2",
        lacks=True,
    ),
    Rule(
        title="A scalar must fit the dtype of the tensor, which is never promoted.",
        on=tuple(OPERATORS),
        decide=_scalar_needs_promotion,
        link=links.FLUID_OPERATORS,
        basis=Basis.REFUSAL,
        example='x = arange((2,), "int64")\nout = x + 1.5',
        versions="<2",
        lacks=True,
    ),
)

MODELS = tuple(
    Rule(
        title=f"`x[key] += v` casts {what} to `x`'s dtype, even from float to int.",
        on=("setitem",),
        decide=partial(_unfolded, tensors),
        link=links.INDEXING,
        example='x = arange((3,), "int64")\nx[1:] += 1.5',
        versions=versions,
    )
    for versions, what, tensors in (
        (">=3", "the sum", _inexact_wins),
        (">=2,<3", "a tensor `v`, and then the sum,", left_wins),
    )
)

ANSWERS = (
    Rule(
        title="A Python float with an integer tensor gives float32, and a complex complex64.",
        on=(*OPERATORS, "where"),
        decide=partial(computed_in, _with_a_scalar),
        link=links.PROMOTION,
        example='x = arange((2,), "int32")\nout = x + 1.5',
        versions=">=2",
    ),
    Rule(
        title="An integer tensor takes the dtype of a complex one, or of a float if either is 0-d.",
        on=(*OPERATORS, "where"),
        decide=partial(computed_in, _inexact_wins),
        link=links.ZERO_D_PROMOTION,
        basis=Basis.MAINTAINER,
        example='x = arange((2,), "complex64")\ny = arange((2,), "int64")\nout = x + y',
        versions=">=3",
    ),
    Rule(
        title="A sum of int8, uint8 or int16 keeps that dtype, and can overflow.",
        on=("sum",),
        decide=conditions.sum_keeps("int8", "uint8", "int16"),
        link=links.api("sum"),
        example='x = arange((2, 3), "int16")\nout = sum(x, 0)',
        versions=">=2",
    ),
    Rule(
        title="A sum of int32 is int32.",
        on=("sum",),
        decide=conditions.sum_keeps("int32"),
        link=links.layer("reduce_sum"),
        example='x = arange((2, 3), "int32")\nout = sum(x, 0)',
        versions="<2",
    ),
)

"""The statements between indexing statements."""

import math
from collections.abc import Callable

from gatherdiff.generate import operands
from gatherdiff.generate.builder import Builder
from gatherdiff.generate.choices import Choices
from gatherdiff.language import dtypes
from gatherdiff.language.operations import COMPARISONS
from gatherdiff.language.program import Call, Name, call
from gatherdiff.oracle.arrays import Array

_ROOM = 300


def between(draw: Choices, builder: Builder, name: Name, x: Array) -> Call:
    """A valid call on `x` that is neither a read nor a write."""
    untried = dict(_GLUE)
    while (made := (make := draw.weighted(untried))(draw, builder, name, x)) is None:
        del untried[make]
    return made


def _other(draw: Choices, builder: Builder, x: Array, shape: tuple[int, ...]) -> Name:
    return builder.input(operands.array_value(draw, x, shape, None), "x")


def _transpose(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    return (
        call("transpose", x=name, axes=tuple(draw.sample(x.ndim, x.ndim))) if x.ndim > 1 else None
    )


def _reshape(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    if not x.size:
        return None
    if x.ndim > 1 and draw.chance(35):
        first, second = (call("size", x=name, axis=k) for k in (0, 1))
        return call("reshape", x=name, shape=(call("multiply", a=first, b=second), *x.shape[2:]))
    shape: list[int] = []
    for _ in range(draw.integer(0, 2)):
        left = x.size // math.prod(shape)
        shape.append(draw.pick([n for n in range(1, 9) if left % n == 0]))
    shape.insert(draw.integer(0, len(shape)), draw.pick((-1, x.size // math.prod(shape))))
    return call("reshape", x=name, shape=tuple(shape))


def _expand_dims(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    return call("expand_dims", x=name, axis=operands.axis(draw, x.ndim + 1))


def _squeeze(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    ones = [k for k, size in enumerate(x.shape) if size == 1]
    return call("squeeze", x=name, axis=draw.pick(ones)) if ones and x.ndim > 1 else None


def _broadcast_to(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    shape = [draw.integer(2, 3) if size == 1 else size for size in x.shape]
    if tuple(shape) == x.shape or draw.chance(25):
        shape.insert(0, draw.integer(1, 3))
    return call("broadcast_to", x=name, shape=tuple(shape)) if math.prod(shape) <= _ROOM else None


def _concat(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    if not x.ndim or x.size > _ROOM:
        return None
    axis, shape = operands.axis(draw, x.ndim), list(x.shape)
    shape[axis] = operands.related(draw, min(shape[axis], 3))
    other = name if draw.chance(25) else _other(draw, builder, x, tuple(shape))
    return call("concat", arrays=(other, name) if draw.chance(40) else (name, other), axis=axis)


def _along_an_axis(op: str) -> "_Glue":
    def made(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
        if x.ndim > 2 and draw.chance(35):
            return call(op, x=name, axis=tuple(draw.sample(x.ndim, 2)))
        # The next operation may need an axis.
        return call(op, x=name, axis=operands.axis(draw, x.ndim)) if x.ndim > 1 else None

    return made


def _copy(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    return call("copy", x=name)


def _astype(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    if x.dtype in dtypes.COMPLEX:
        return None
    return call("astype", x=name, dtype=draw.pick(("float32", "float64", "float64", "int64")))


def like(draw: Choices, name: Name, x: Array) -> Call:
    if draw.chance(50):
        return call("full_like", x=name, v=operands.scalar(draw, x, None))
    return call("zeros_like", x=name)


def _where(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    if x.dtype in ("bool", *dtypes.COMPLEX) or x.choices is not None or x.slack is not None:
        return None
    mask = call(draw.pick(list(COMPARISONS)), a=name, b=draw.integer(0, min(x.size, 60)))
    return call("where", mask=mask, a=name, b=_other(draw, builder, x, x.shape))


def _arithmetic(draw: Choices, builder: Builder, name: Name, x: Array) -> Call | None:
    if x.dtype == "bool":
        return None
    op = draw.weighted({"add": 6, "multiply": 3, "subtract": 1})
    if draw.chance(65):
        return call(op, a=name, b=draw.pick((2, 3) if op == "multiply" else (1, 2)))
    shape = operands.broadcastable(draw, x.shape)
    other = operands.array_value(draw, x, shape, "mul" if op == "multiply" else None)
    return call(op, a=name, b=builder.input(other, "x"))


_Glue = Callable[[Choices, Builder, Name, Array], Call | None]
_GLUE: dict[_Glue, int] = {
    _arithmetic: 24,
    _transpose: 24,
    _reshape: 16,
    _broadcast_to: 8,
    _expand_dims: 6,
    _squeeze: 6,
    _concat: 6,
    _along_an_axis("flip"): 5,
    _along_an_axis("sum"): 6,
    _copy: 2,
    _astype: 3,
    lambda draw, _, name, x: like(draw, name, x): 4,
    _where: 4,
}

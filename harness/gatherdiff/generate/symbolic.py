"""Programs whose sizes are written as `x.shape[k]`: they merge axes, index them and split them.

A converter must follow such sizes as symbols, so each program stays valid at other sizes.
"""

from functools import reduce

from gatherdiff.generate import operands
from gatherdiff.generate.builder import Builder
from gatherdiff.generate.choices import Choices
from gatherdiff.language.program import Expression, Literal, Name, Program, call
from gatherdiff.oracle import glue

# An axis, as the factors of its size.
_Axis = tuple[Expression, ...]


def draw_symbolic(draw: Choices) -> Program:
    builder = Builder()
    shape = tuple(size + 2 for size in draw.sample(4, draw.integer(2, 3)))
    x = builder.input(glue.arange(shape, "float32", 1), "x")
    axes: list[_Axis] = [(call("size", x=x, axis=k),) for k in range(len(shape))]
    at, name = draw.integer(0, len(axes) - 2), x
    if draw.chance(75):
        axes[at : at + 2] = [axes[at] + axes[at + 1]]
        name = _reshaped(draw, builder, name, axes, builder.fresh("result"))
    index = call("iota", n=_size(axes[at]))
    if draw.chance(50):
        index = call("concat", arrays=(index, index), axis=0)
        axes[at] += (Literal(2),)
    elif draw.chance(50):
        index = call("flip", x=index, axis=0)
    key = (*[slice(None)] * at, builder.assign(builder.fresh("index"), index))
    read = call("getitem", x=name, key=key if at else key[0])
    if len(axes[at]) == 1:
        builder.assign("out", read)
    else:
        name = builder.assign(builder.fresh("result"), read)
        axes[at : at + 1] = [(factor,) for factor in axes[at]]
        _reshaped(draw, builder, name, axes, "out")
    return builder.program()


def _size(axis: _Axis) -> Expression:
    return reduce(lambda a, b: call("multiply", a=a, b=b), axis)


def _reshaped(draw: Choices, builder: Builder, name: Name, axes: list[_Axis], result: str) -> Name:
    sizes = list(map(_size, axes))
    if draw.chance(40):
        sizes[operands.axis(draw, len(sizes))] = Literal(-1)
    return builder.assign(result, call("reshape", x=name, shape=tuple(sizes)))

"""Programs whose sizes are written as `x.shape[k]`: they merge axes, index them and split them.

A converter must follow such sizes as symbols, so each program stays valid at other sizes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from gatherdiff.drawing.choices import Choices
from gatherdiff.generate.builder import Builder
from gatherdiff.language.program import Program
from gatherdiff.language.tree import Call, Expression, Literal, Name, call, expression
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.inputs import arange
from gatherdiff.operations.registry import OPERATIONS

_MOST_ELEMENTS = 600


@dataclass(frozen=True)
class _Factor:
    written: Expression
    size: int


# An axis, as the factors of its size.
_Axis = tuple[_Factor, ...]
# An index, and the axes that take the place of the one that it indexes.
_Index = tuple[Expression, list[_Axis]]


def draw_symbolic(draw: Choices) -> Program:
    return _Symbolic(draw).program()


def _written(axis: _Axis) -> Expression:
    return reduce(lambda a, b: call("multiply", a=a, b=b), (each.written for each in axis))


def _size(axis: _Axis) -> int:
    return math.prod(each.size for each in axis)


def _factors(name: Name, shape: tuple[int, ...]) -> list[_Factor]:
    return [_Factor(call("size", x=name, axis=k), size) for k, size in enumerate(shape)]


def _iota(axis: _Axis) -> Call:
    return call("iota", n=_written(axis))


class _Symbolic:
    def __init__(self, draw: Choices) -> None:
        self.draw, self.builder = draw, Builder()
        # Sizes that differ show a mix-up of axes in the shape.
        shape = tuple(size + 2 for size in draw.sample(4, draw.weighted({2: 2, 3: 7, 4: 1})))
        self.x = self.name = self.builder.input(arange(shape, "float32", 1), "x")
        self.own = _factors(self.x, shape)
        for k in range(2, len(shape)):
            # A model knows some of its sizes.
            self.own[k] = _Factor(Literal(shape[k]), shape[k]) if draw.chance(40) else self.own[k]
        self.axes: list[_Axis] = [(factor,) for factor in self.own]

    def program(self) -> Program:
        """Any moves that fit, in any order, with a read or a write among them."""
        draw, count = self.draw, self.draw.integer(1, 5)
        indexing = {self.read: 10, self.read_points: 3, self.cut: 4, self.write: 3}
        due = draw.integer(0, count - 1)
        for turn in range(count):
            axes = self.axes
            shaping = {
                self.merge: 6 * (len(axes) > 1),
                self.split: 12 * any(len(axis) > 1 for axis in axes),
                self.join: 6 * (turn > 0 and all((it,) in axes for it in self.own)),
                self.shuffle: 2,
            }
            if turn > due and math.prod(map(_size, axes)) > _MOST_ELEMENTS:
                break
            if turn == due or (turn > due and draw.chance(20)):
                # An axis is the likelier to be indexed, the more sizes it is made of.
                draw.weighted(indexing)(
                    draw.weighted({k: len(it) ** 2 for k, it in enumerate(axes)})
                )
            else:
                draw.weighted(shaping)()
        return self.builder.program()

    def shuffle(self) -> None:
        self.transpose(self.draw.sample(len(self.axes), len(self.axes)))

    def split(self) -> None:
        self.reshape([(factor,) for axis in self.axes for factor in axis])

    def then(self, value: Expression) -> None:
        self.name = self.builder.assign(self.builder.fresh("result"), value)

    def transpose(self, order: list[int]) -> None:
        if order != sorted(order):
            self.then(call("transpose", x=self.name, axes=tuple(order)))
            self.axes = [self.axes[k] for k in order]

    def reshape(self, axes: list[_Axis]) -> None:
        sizes = list(map(_written, axes))
        if self.draw.chance(35):
            sizes[self.draw.integer(0, len(sizes) - 1)] = Literal(-1)
        self.then(call("reshape", x=self.name, shape=tuple(sizes)))
        self.axes = axes

    def merge(self) -> None:
        draw, axes = self.draw, self.axes
        at = draw.integer(0, len(axes) - 2)
        end = at + 2 + (at + 2 < len(axes) and draw.chance(15))
        self.reshape([*axes[:at], sum(axes[at:end], ()), *axes[end:]])

    def key(self, at: int, *parts: object) -> object:
        after = (len(self.axes) - at - len(parts)) * self.draw.chance(70 if at else 30)
        key = (*[slice(None)] * at, *parts, *[slice(None)] * after)
        return key if len(key) > 1 else key[0]

    def index(self, at: int) -> _Index:
        makers = _INDICES | (_MERGED_INDICES if len(self.axes[at]) > 1 else {})
        index, axes = self.draw.weighted(makers)(self, self.axes[at])
        if isinstance(index, Call):
            index = self.builder.assign(self.builder.fresh("index"), index)
        return index, axes

    def read(self, at: int) -> None:
        index, axes = self.index(at)
        if self.draw.chance(15):
            self.then(call("take", x=self.name, index=index, axis=at))
        else:
            self.then(call("getitem", x=self.name, key=self.key(at, index)))
        self.axes[at : at + 1] = axes

    def read_points(self, at: int) -> None:
        """By an index for each of several axes. The first may count, as in one frame per row."""
        draw = self.draw
        at = min(at, max(len(self.axes) - draw.integer(2, 3), 0))
        first, *others = self.axes[at : at + 3]
        if draw.chance(35):
            parts, axes = [_iota(first), *(self.given(each, (1,)) for each in others)], [first]
        else:
            count = draw.integer(2, 4)
            names = [self.given(each, (count,)) for each in (first, *others)]
            parts, axes = [*names], [(*_factors(names[0], (count,)),)]
        self.then(call("getitem", x=self.name, key=self.key(at, *parts)))
        self.axes[at : at + len(parts)] = axes

    def given(self, axis: _Axis, shape: tuple[int, ...]) -> Name:
        values = [self.draw.integer(0, _size(axis) - 1) for _ in range(math.prod(shape))]
        return self.builder.input(Array(np.array(values, "int64").reshape(shape)), "index")

    def cut(self, at: int) -> None:
        """By an int or a slice, which may be computed from the size."""
        draw, size = self.draw, _size(self.axes[at])
        last = call("subtract", a=_written(self.axes[at]), b=1) if draw.chance(60) else -1
        if len(self.axes) > 1 and draw.chance(35):
            self.then(call("getitem", x=self.name, key=self.key(at, last)))
            del self.axes[at]
            return
        part = draw.pick((slice(None, last), slice(1, None), slice(None, None, 2)))
        self.then(call("getitem", x=self.name, key=self.key(at, part)))
        left = (size + 1) // 2 if part.step else size - 1
        self.axes[at] = (_Factor(call("size", x=self.name, axis=at), left),)

    def write(self, at: int) -> None:
        key = self.key(at, self.index(at)[0])
        if self.name == self.x:
            # The input may be needed again.
            self.then(call("copy", x=self.x))
        self.builder.assign(self.name.id, call("setitem", x=self.name, key=key, v=0))

    def join(self) -> None:
        """With the input, whose axes all come back in their order, among any new ones."""
        draw = self.draw
        order = [self.axes.index((factor,)) for factor in self.own]
        new = [k for k in range(len(self.axes)) if k not in order]
        at = draw.integer(0, len(order) - (not new))
        self.transpose(order[:at] + new + order[at:])
        joined: Expression = self.x
        for _ in new:
            joined = call("expand_dims", x=joined, axis=at)
        a, b = (joined, self.name) if draw.chance(50) else (self.name, joined)
        if len(new) < 2 and draw.chance(60):
            self.then(call("concat", arrays=(a, b), axis=at))
            size = _size(self.axes[at]) + (1 if new else _size(self.axes[at]))
            self.axes[at] = (_Factor(call("size", x=self.name, axis=at), size),)
        else:
            self.then(call(draw.pick(("add", "subtract")), a=a, b=b))


def _each(made: _Symbolic, axis: _Axis) -> _Index:
    """Every position once: in order, in another order, or counted from the end."""
    size, iota = _written(axis), _iota(axis)
    backwards = call("subtract", a=call("subtract", a=size, b=1), b=iota)
    reordered = [expression(each.reorder(iota)) for each in OPERATIONS.values() if each.reorder]
    others = *reordered, backwards, call("subtract", a=iota, b=size)
    return made.draw.pick(others) if made.draw.chance(50) else iota, [axis]


def _repeated(made: _Symbolic, axis: _Axis) -> _Index:
    draw, count = made.draw, made.draw.integer(2, 3)
    once = made.builder.assign(made.builder.fresh("index"), _iota(axis))
    index, times = call("concat", arrays=(once,) * count, axis=0), _Factor(Literal(count), count)
    at = draw.pick((0, len(axis)))
    return _shaped(draw, index, (*axis[:at], times, *axis[at:]))


def _given(made: _Symbolic, axis: _Axis) -> _Index:
    draw = made.draw
    shape = tuple(draw.integer(2, 4) for _ in range(draw.integer(1, 2)))
    name = made.given(axis, shape)
    return name, [(factor,) for factor in _factors(name, shape)]


def _regrouped(made: _Symbolic, axis: _Axis) -> _Index:
    return _shaped(made.draw, _iota(axis), axis)


def _strided(made: _Symbolic, axis: _Axis) -> _Index:
    """The first position of each run of the inner factors, or else all of them by broadcasting."""
    outer, inner = axis[:1], axis[1:]
    starts = call("multiply", a=_iota(outer), b=_written(inner))
    if made.draw.chance(50):
        return starts, [outer]
    return call("add", a=call("expand_dims", x=starts, axis=1), b=_iota(inner)), [outer, inner]


def _shaped(draw: Choices, flat: Expression, axis: _Axis) -> _Index:
    """A flat index as it is, or split in two, or split and then merged again."""
    if draw.chance(40):
        return flat, [axis]
    at = draw.integer(1, len(axis) - 1)
    axes = [axis[:at], axis[at:]]
    split = call("reshape", x=flat, shape=tuple(map(_written, axes)))
    return (split, axes) if draw.chance(50) else (call("reshape", x=split, shape=(-1,)), [axis])


_Maker = Callable[[_Symbolic, _Axis], _Index]
_INDICES: dict[_Maker, int] = {_each: 3, _repeated: 3, _given: 4}
_MERGED_INDICES: dict[_Maker, int] = {_regrouped: 3, _strided: 3}

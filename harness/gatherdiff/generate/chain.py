"""A chain of reads and writes, with glue between them."""

import itertools
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, partial

from gatherdiff.drawing import keys, operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.generate import layouts, sharing, weights
from gatherdiff.generate.boundaries import pushed
from gatherdiff.generate.builder import Builder, Presenter, drafted, step_of
from gatherdiff.generate.repertoire import EVERYTHING, Repertoire
from gatherdiff.language.program import Program
from gatherdiff.language.tree import Call, Expression, Name, call
from gatherdiff.numerics.arrays import Array, Refused
from gatherdiff.numerics.positions import Addressing
from gatherdiff.operations.like import draw_like
from gatherdiff.operations.record import Draft
from gatherdiff.operations.registry import ALONG, OPERATIONS, addressed
from gatherdiff.oracle.steps import Step
from gatherdiff.oracle.views import makes_view

# An aim names the operation itself.
_NAMES = {each.name: each.name for each in weights.READS_AND_WRITES}
NEED_A_MASK = addressed(Addressing.MASK)
_LENGTHS = {1: 52, 2: 24, 3: 12, 4: 6, 5: 4, 6: 2}
_MOST_STATEMENTS = max(_LENGTHS)
# The most draws for a call that the target takes.
_TRIES = 6
# After this many, another operation may suit the array better.
_OWN_TRIES = 40
# A chain ends at an array past this many elements or axes, and seldom goes on from an empty one.
_MOST_ELEMENTS, _MOST_AXES = 600, 8


@dataclass(frozen=True)
class Brief:
    """What is asked of a program, besides what its `Choices` aim at."""

    # If any, it is a single indexing statement of one of these operations, after any glue.
    only: tuple[str, ...] = ()
    repertoire: Repertoire = EVERYTHING
    # Whether its calls should keep to the target's contract.
    strict: bool = False
    # Whether its last call then breaks one precondition.
    pushed: bool = False
    # The most draws for a call in the spelling that is aimed at.
    tries: int = 0
    # Whether it has makers and moves.
    wider: bool = False


def extended(draw: Choices, builder: Builder, name: Name, repertoire: Repertoire) -> Program:
    """The builder's program with one more statement, on the array of that name."""
    chain, x = Chain(draw, Brief(repertoire=repertoire, strict=True), builder), builder.value(name)
    if isinstance(x, Array) and x.size <= _MOST_ELEMENTS and x.ndim <= _MOST_AXES:
        result = builder.fresh("result")
        if draw.chance(50):
            builder.glue(chain.glue(x), result)
        else:
            chain.indexing(chain.step(x), result, push=False)
    return builder.program()


def _indexing(op: str, draw: Choices, x: Array) -> Step:
    make = OPERATIONS[op].draw
    draft = make(draw, x) if make else None
    assert draft is not None, f"{op} is a read or a write, so its record must draw one"
    return drafted(draft)


def _bounded(op: str, draw: Choices, x: Array) -> Step | None:
    """None if repeated indices would make a huge array much larger still."""
    if not operands.is_huge(x.shape):
        return _indexing(op, draw, x)
    try:
        step = _indexing(op, draw, x)
        return step if step.positions().size <= 2 * x.size else None
    except Refused:
        return None


@cache
def _weights(
    wanted: tuple[str, ...], unfit: tuple[str, ...] = (), many_axes: bool = False
) -> Mapping[str, int]:
    records = [each for each in weights.READS_AND_WRITES if each.name in wanted]
    fitting = {
        each.name: each.weight * (each.many_axes_factor if many_axes else 1)
        for each in records
        if each.name not in unfit
    }
    return fitting or {each.name: each.weight for each in records}


class Chain:
    def __init__(self, draw: Choices, brief: Brief, builder: Builder) -> None:
        self.draw, self.brief, self.builder = draw, brief, builder
        self.only, self.repertoire = brief.only, brief.repertoire
        self.ops = tuple(op for op in brief.only if op in _NAMES) or tuple(
            brief.repertoire.spellings
        )
        self.present: Presenter = partial(layouts.present, draw, builder)
        # The spellings aimed at, until a call has tried for one.
        self.wanted = {name for name in draw.aims if "/" in name}

    def built(self) -> Builder:
        draw, builder, push = self.draw, self.builder, self.brief.pushed
        name, indexed = self.start(), False
        length = 1 + draw.chance(20) if self.only else draw.weighted(_LENGTHS)
        length = max(length, 2) if "index used twice" in draw.aims else length
        if push and not self.only and draw.chance(70):
            length = min(length, draw.weighted({1: 3, 2: 1}))
        # What a compiler makes of a read or a write depends on what is done with its result.
        used = not (push or self.only) and draw.feature("result used further", 20)
        length += used
        while (x := builder.value(name)) is not None and not (indexed and x.ndim > _MOST_AXES):
            room = _MOST_STATEMENTS - [each.is_input for each in builder.statements].count(False)
            length = min(length, room) - 1
            last = length < 1 or x.size > _MOST_ELEMENTS or x.ndim > _MOST_AXES
            last = last or (not x.size and draw.chance(70))
            result = "out" if last else builder.fresh("result")
            if last:
                glued = (100 if used else 10) * (indexed and not push)
            else:
                glued = 100 if self.only else 50 * (indexed or length > 1 or not used)
            if self.glued(glued) and not operands.is_huge(x.shape):
                name = builder.glue(self.glue(x), result)
            elif room > 3 and not push and x.ndim and self.can("base", "write through a view", 2):
                name, indexed = self.through_view(name, x, last), True
            elif room > 3 and not push and x.size <= operands.ROOM and self.reuses():
                name, indexed = self.with_operand_again(name, x, last), True
            else:
                step = self.step(x)
                if (
                    step.value is not None
                    and room > 2
                    and self.can("zeros_like", "made by zeros_like or full_like", 5)
                ):
                    # The commonest write of all: into a buffer that is shaped like another array.
                    name = builder.glue(draw_like(draw, x), builder.fresh("result"))
                    step = step.but(x=builder.value(name))
                    result = "out" if last else builder.fresh("result")
                name, indexed = self.indexing(step, result, last and push), True
            if last:
                break
        return builder

    def glued(self, percent: int) -> bool:
        return self.draw.chance(percent)

    def can(self, op: str, feature: str, percent: int) -> bool:
        return op in self.repertoire.operations and self.draw.feature(feature, percent)

    def reuses(self) -> bool:
        return "setitem" in self.ops and self.can("concat", "operand used again", 2)

    def source(self) -> Array:
        return operands.source(self.draw)

    def start(self) -> Name:
        draw, builder, x = self.draw, self.builder, self.source()
        if not x.ndim and all(op in ALONG for op in self.ops):
            x = Array(x.data[None])
        if 1 < x.size <= _MOST_ELEMENTS and draw.feature("broadcast", 3):
            x = layouts.flattened(draw, x)
        made = self.present(x, "x")
        if isinstance(made, Call):
            made = builder.assign(builder.fresh("result"), layouts.standing(made))
        assert isinstance(made, Name)
        if x.ndim and x.size <= _MOST_ELEMENTS and draw.feature("array is a selection", 2):
            key = keys.key(draw, x.shape, "mask")
            masked = step_of("getitem", x=builder.value(made), key=key)
            return builder.step(masked, builder.fresh("result"), self.present)
        return made

    def glue(self, x: Array) -> Draft:
        """A valid call on `x` that is neither a read nor a write."""
        untried, made = dict(weights.GLUE), None
        while untried and not (made and made.op in self.repertoire.operations):
            made = (make := self.draw.weighted(untried))(self.draw, x)
            del untried[make]
        return made or Draft("copy", x=x)

    def fitting(self, make: Callable[[], Step | None], wanted: Collection[str] = ()) -> Step:
        """A step that the target takes if one turns up, and for choice in a `wanted` spelling."""
        repertoire, strict, best = self.repertoire, self.brief.strict, None
        steps = filter(None, (make() for _ in itertools.count()))
        tries = self.brief.tries if wanted else 0
        for tried, step in enumerate(itertools.islice(steps, max(tries, _TRIES)), 1):
            if wanted and repertoire.takes_step(step, strict, wanted):
                return step
            if best is None and repertoire.takes_step(step, strict):
                best = step
            if best and tried >= tries:
                break
        return best or step

    def step(self, x: Array) -> Step:
        draw = self.draw
        unfit = NEED_A_MASK if operands.is_huge(x.shape) else () if x.ndim else ALONG
        odds = _weights(self.ops, unfit, x.ndim > 2)
        # An operation keeps its share, however few of its forms the target takes.
        op = draw.steered(odds, _NAMES)
        wanted = {name for name in self.wanted if name.startswith(f"{op}/")}
        self.wanted -= wanted
        tries = itertools.chain([op] * _OWN_TRIES, iter(lambda: draw.weighted(odds), None))
        step = self.fitting(lambda: _bounded(next(tries), draw, x), wanted)
        # A subscript has the axes and the size of its array and its index together.
        earlier = [
            index
            for index in self.builder.indices()
            if index.ndim + x.ndim <= _MOST_AXES + 1 and not operands.is_huge(index.shape + x.shape)
        ]
        if earlier and draw.feature("index used twice", 15):
            return self.if_taken(sharing.with_earlier_index(draw, step, earlier)) or step
        return sharing.with_broadcast_operand(draw, step) if draw.feature("broadcast", 4) else step

    def if_taken(self, step: Step | None) -> Step | None:
        return step if step and self.repertoire.takes_step(step, self.brief.strict) else None

    def indexing(self, step: Step, result: str, push: bool) -> Name:
        draw, builder = self.draw, self.builder
        if push:
            spelt = {*self.repertoire.takers(step)}
            step = pushed(draw, step, self.repertoire, spelt.intersection(draw.aims) or spelt)
            return builder.step(step, result, self.present)
        own = step.value is not None and draw.feature("value read from the array", 8)
        if not (read := self.if_taken(sharing.overlapping_read(draw, step) if own else None)):
            return builder.step(step, result, self.present)
        value, made = read.evaluate(), builder.call(read, self.present)
        if value.dtype != "bool" and draw.chance(25):
            made = call(draw.pick(("add", "multiply")), a=made, b=2)

        def present(array: Array, role: str) -> Expression:
            return made if array is value else self.present(array, role)

        return builder.step(step.with_value(value), result, present)

    def write(self, name: Name) -> None:
        x = self.builder.value(name)
        step = self.fitting(lambda: _indexing("setitem", self.draw, x))
        if self.draw.chance(25):
            whole = operands.value(self.draw, x, x.shape, None, scalars=25)
            step = step_of("setitem", x=x, key=..., v=whole)
        self.builder.step(step, name.id, self.present)

    def through_view(self, name: Name, x: Array, last: bool) -> Name:
        draw, builder = self.draw, self.builder
        view = step_of("getitem", x=x, key=keys.key(draw, x.shape, "basic"))
        if not (makes_view(view) and self.if_taken(view)) or draw.chance(25):
            view = step_of("transpose", x=x, axes=tuple(draw.sample(x.ndim, x.ndim)))
        self.write(name := builder.step(view, builder.fresh("result")))
        return builder.assign("out" if last else builder.fresh("result"), call("base", x=name))

    def with_operand_again(self, name: Name, x: Array, last: bool) -> Name:
        """A result must not get the memory of an array that is read or written later."""
        draw, builder = self.draw, self.builder
        step = self.step(x)
        if step.op == "setitem":
            step = step.but(x=builder.value(builder.assign(builder.fresh("result"), name)))
        made = self.indexing(step, builder.fresh("result"), push=False)
        if made == name or builder.value(made) is None:
            return made
        if written := draw.chance(60):
            self.write(name)
        both = tuple(call("reshape", x=each, shape=(-1,)) for each in (made, name))
        value = made if written and draw.chance(50) else call("concat", arrays=both, axis=0)
        return builder.assign("out" if last else builder.fresh("result"), value)

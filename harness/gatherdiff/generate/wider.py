"""A chain that has makers and moves, and whose reads and writes get indices that are computed."""

import itertools
from collections.abc import Iterator

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.features.arguments import options_given
from gatherdiff.generate import layouts, weights
from gatherdiff.generate.builder import Builder, drafted
from gatherdiff.generate.chain import Brief, Chain
from gatherdiff.language.tree import Expression, Name
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.record import Aliasing
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.oracle.steps import Step

# The percentage of programs that are about a maker or a move, and not about a computed index.
_OF_A_FURTHER_CALL = 68
_COMPUTED_PERCENT, _REQUESTED_PERCENT = 75, 50
# The most arrays that are drawn to start from, and the most draws of a call on each.
_SOURCES, _CALLS = 20, 3
# Where few programs run, this percentage of calls is the fullest of so many draws.
_FULL_PERCENT, _FULL_DRAWS = 50, 6
# There, how often a call is on a view of a computed array, whose layout is a compiler's choice.
_NESTED_PERCENT, _NESTED_PERCENT_FOR_A_VIEW = 15, 50
_VIEWS = {"strided or offset": 2, "transposed": 1}
# Glue that takes a list of axes, which a framework must check as it is given.
_WITH_AXES = {"flip": 1, "sum": 1, "transpose": 1}
_COMPUTING = [each for each in OPERATIONS.values() if each.compute]


class WiderChain(Chain):
    def __init__(self, draw: Choices, brief: Brief, builder: Builder) -> None:
        super().__init__(draw, brief, builder)
        offered = {**weights.FURTHER, **(_WITH_AXES if brief.pushed and not brief.only else {})}
        offered = {op: n for op, n in offered.items() if op in brief.repertoire.operations}
        self.further = {op: n for op, n in offered.items() if op in brief.only} or offered
        about = draw.chance(
            100 * len(set(brief.only) & set(offered)) // len(brief.only)
            if brief.only
            else _OF_A_FURTHER_CALL
        )
        # The operation that the program is about, until it has been called.
        self.subject = draw.weighted(self.further) if about and offered else None
        self.computes = not (about or brief.only)
        self.present = self.presented
        if about:
            draw.aims = {name for name in draw.aims if "/" not in name}
            # These would leave the array unfit for most makers.
            draw.banned = {*draw.banned, "array is a selection"} - set(draw.aims)

    def source(self) -> Array:
        if self.subject is None:
            return super().source()
        make = OPERATIONS[self.subject].source or operands.source
        arrays = (make(self.draw) for _ in range(_SOURCES))
        for x in arrays:
            x.in_c_order = True
            if self.drawn(self.subject, x):
                break
        return x

    def presented(self, array: Array, role: str) -> Expression:
        draw, offered = self.draw, self.repertoire.operations
        if role in ("index", "mask") and draw.chance(_COMPUTED_PERCENT if self.computes else 10):
            for k in draw.sample(len(_COMPUTING), len(_COMPUTING)):
                compute = _COMPUTING[k].compute
                if compute and (draft := compute(draw, array)) and draft.op in offered:
                    return self.builder.expression(draft, role)
        if 0 in array.data.strides and "broadcast" in self.repertoire.forms and draw.chance(50):
            # It may then be passed as a broadcast array.
            return self.builder.input(array, role)
        return layouts.present(draw, self.builder, array, role, nesting=self.nesting())

    def nesting(self) -> tuple[str, ...]:
        """The layouts of the array that the program starts from, if they are not left to chance."""
        if self.subject is None or not self.repertoire.compiles:
            return ()
        views = OPERATIONS[self.subject].aliasing is Aliasing.USUALLY_VIEW
        nested = self.draw.chance(_NESTED_PERCENT_FOR_A_VIEW if views else _NESTED_PERCENT)
        return (self.draw.weighted(_VIEWS), "computed") if nested else ()

    def calls(self, op: str, x: Array) -> Iterator[Step]:
        make = OPERATIONS[op].draw
        return (drafted(draft) for _ in range(_CALLS) if make and (draft := make(self.draw, x)))

    def drawn(self, op: str, x: Array) -> Step | None:
        """A call that the target takes, if one turns up."""
        return next(filter(self.if_taken, self.calls(op, x)), None)

    def fullest(self, op: str, x: Array) -> Step | None:
        """Options that are each drawn seldom would hardly ever meet in a short run."""
        full = self.repertoire.compiles and self.draw.chance(_FULL_PERCENT)
        steps = (self.drawn(op, x) for _ in range(_FULL_DRAWS if full else 1))
        return max(filter(None, steps), key=lambda it: len(options_given(it)), default=None)

    def step(self, x: Array) -> Step:
        draw, subject = self.draw, self.subject
        self.subject = None
        others = (
            draw.weighted(self.further)
            for _ in range(_CALLS * draw.chance(35 * bool(self.further)))
        )
        for op in itertools.chain([subject] if subject else [], () if self.only else others):
            if step := self.fullest(op, x):
                return step
        # A call that the target may refuse is nearer to `--only` than another operation is.
        asked = self.calls(subject, x) if subject and self.only else iter(())
        return next(asked, None) or super().step(x)

    def indexing(self, step: Step, result: str, push: bool) -> Name:
        vias = self.repertoire.on_request(step) if step.op != "setitem" and not push else []
        if vias and self.draw.chance(_REQUESTED_PERCENT):
            step = step.but(via=self.draw.pick(vias))
        return super().indexing(step, result, push)

    def glued(self, percent: int) -> bool:
        """Glue before the subject would undo the choice of an array that suits it."""
        return super().glued(percent // 3 if self.subject else percent) and not (
            self.subject and self.only
        )

"""The numbered stream of programs that a seed stands for, steered by what it has covered.

Coverage starts anew in each block and never depends on an outcome. So a program depends only on
the seed and its number, and reaching it costs one block at most.
"""

import itertools
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from gatherdiff.generate import coverage
from gatherdiff.generate.calling import draw_calling
from gatherdiff.generate.choices import Seeded
from gatherdiff.generate.edges import Edge
from gatherdiff.generate.programs import draw_program
from gatherdiff.generate.symbolic import draw_symbolic
from gatherdiff.language.operations import INDEXING
from gatherdiff.language.program import Program
from gatherdiff.oracle.interpreter import Expected, evaluate

BLOCK = 1000
# Each run of this many programs goes without some edges, so that the others meet more often.
_SWARM = 40
_BANNED_PERCENT = 20
_AIMED_PERCENT = 65
# An aim is the least covered of this many pairs.
_CANDIDATES = 4
# One program in this many has symbolic sizes. Those are not steered.
_SYMBOLIC = 20
_EDGES = tuple(Edge)


@dataclass(frozen=True)
class Drawn:
    program: Program
    expected: Expected
    traits: dict[int, frozenset[str]]
    seed: str
    symbolic: bool = False

    @cached_property
    def called(self) -> Program:
        """The program with a way to call it, for the modes that have several."""
        program = draw_calling(Seeded(f"{self.seed}/calling"), self.program)
        resized = replace(program, calling=replace(program.calling, warm_up="sizes"))
        return resized if self.symbolic else program


@dataclass(frozen=True)
class Stream:
    seed: int
    only: tuple[str, ...] = ()

    def __getitem__(self, number: int) -> Program:
        return self.drawn(number).program

    def drawn(self, number: int) -> Drawn:
        with _LOCK:
            done, rest = _block(self, number // BLOCK)
            done.extend(itertools.islice(rest, max(number % BLOCK + 1 - len(done), 0)))
            return done[number % BLOCK]


_LOCK = threading.Lock()


# Targets that are in the same block share one evaluation of each program.
@lru_cache(5)
def _block(stream: Stream, number: int) -> tuple[list[Drawn], Iterator[Drawn]]:
    return [], _programs(stream, range(number * BLOCK, (number + 1) * BLOCK))


def _programs(stream: Stream, numbers: range) -> Iterator[Drawn]:
    steered = _steered(stream, numbers)
    for number in numbers:
        if stream.only or (number + 1) % _SYMBOLIC:
            yield next(steered)
        else:
            seed = f"{stream.seed}/{number}/symbolic"
            program = draw_symbolic(Seeded(seed))
            expected = evaluate(program)
            yield Drawn(program, expected, coverage.traits(expected), seed, symbolic=True)


def _steered(stream: Stream, numbers: range) -> Iterator[Drawn]:
    counts: Counter[coverage.Pair] = Counter()
    banned: set[str] = set()
    for number in numbers:
        seed = f"{stream.seed}/{number}"
        steer = Seeded(f"{seed}/steering")
        if not number % _SWARM:
            banned = {edge for edge in _EDGES if steer.chance(_BANNED_PERCENT)}
        aims: tuple[str, ...] = ()
        if steer.chance(_AIMED_PERCENT):
            candidates = [
                (steer.pick(stream.only or INDEXING), steer.pick(_EDGES), steer.pick(_EDGES))
                for _ in range(_CANDIDATES)
            ]
            aims = min(
                candidates, key=lambda it: sum(counts[p] for p in coverage.pairs(it[0], it[1:]))
            )
            # A pair that cannot occur must not stay the least covered for ever.
            counts.update(coverage.pairs(aims[0], aims[1:]))
        program = draw_program(Seeded(seed, aims, banned), stream.only)
        expected = evaluate(program)
        traits = coverage.traits(expected)
        for call, found in traits.items():
            counts.update(coverage.pairs(expected.steps[call].op, found))
        yield Drawn(program, expected, traits, seed)

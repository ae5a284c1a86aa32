"""The numbered stream of programs that a seed stands for, steered by what it has covered.

Coverage starts anew in each block and never depends on an outcome. So a program depends only on
the seed and its number, and reaching it costs one block at most.
"""

import itertools
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from gatherdiff.generate import coverage
from gatherdiff.generate.calling import draw_calling
from gatherdiff.generate.choices import Seeded
from gatherdiff.generate.edges import Edge
from gatherdiff.generate.programs import draw_evaluated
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
        return RECENT.drawn(self, number)


class Blocks:
    """The blocks that were read last, at about 20 MB each. Their readers share the evaluations."""

    def __init__(self, room: int) -> None:
        self._block, self._lock = lru_cache(room)(_block), threading.Lock()

    def drawn(self, stream: Stream, number: int) -> Drawn:
        with self._lock:
            done, rest = self._block(stream, number // BLOCK)
            done.extend(itertools.islice(rest, max(number % BLOCK + 1 - len(done), 0)))
            return done[number % BLOCK]


def _block(stream: Stream, number: int) -> tuple[list[Drawn], Iterator[Drawn]]:
    return [], _programs(stream, range(number * BLOCK, (number + 1) * BLOCK))


RECENT = Blocks(5)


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


# An operation and two edges.
_Aims = tuple[str, str, str]


class _PairCounts:
    """How often two traits have met in a call, or were aimed at together."""

    def __init__(self) -> None:
        # A bit for each call that has the trait. So a call costs its traits, and not their pairs.
        self._calls: defaultdict[str, int] = defaultdict(int)
        self._bit = 1
        self._aimed: Counter[coverage.Pair] = Counter()

    def met(self, traits: Iterable[str]) -> None:
        for trait in traits:
            self._calls[trait] |= self._bit
        self._bit <<= 1

    def aimed_at(self, aims: _Aims) -> None:
        self._aimed.update(coverage.pairs(aims[0], aims[1:]))

    def total(self, aims: _Aims) -> int:
        """Over the three pairs. No call has a trait twice."""
        total, calls = 0, self._calls
        for pair in coverage.pairs(aims[0], aims[1:]):
            one, other = pair
            total += self._aimed.get(pair, 0)
            total += (calls[one] & calls[other]).bit_count() if one != other else 0
        return total


def _steered(stream: Stream, numbers: range) -> Iterator[Drawn]:
    counts = _PairCounts()
    banned: set[str] = set()
    for number in numbers:
        seed = f"{stream.seed}/{number}"
        steer = Seeded(f"{seed}/steering")
        if not number % _SWARM:
            banned = {edge for edge in _EDGES if steer.chance(_BANNED_PERCENT)}
        aims: _Aims | tuple[()] = ()
        if steer.chance(_AIMED_PERCENT):
            candidates = [
                (steer.pick(stream.only or INDEXING), steer.pick(_EDGES), steer.pick(_EDGES))
                for _ in range(_CANDIDATES)
            ]
            aims = min(candidates, key=counts.total)
            # A pair that cannot occur must not stay the least covered for ever.
            counts.aimed_at(aims)
        program, expected = draw_evaluated(Seeded(seed, aims, banned), stream.only)
        traits = coverage.traits(expected)
        for call, found in traits.items():
            counts.met((expected.steps[call].op, *found))
        yield Drawn(program, expected, traits, seed)

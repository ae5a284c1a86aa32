"""The numbered stream of programs that a seed stands for, steered by what it has covered.

Steering starts anew in each block, so reaching a program costs one block at most. Outcomes decide
only which programs are mutated.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from gatherdiff.drawing.choices import Choices, Seeded
from gatherdiff.features import INVALID
from gatherdiff.features.roles import called_like
from gatherdiff.generate import coverage
from gatherdiff.generate.calling import draw_calling, draw_passing
from gatherdiff.generate.chain import Brief
from gatherdiff.generate.large import draw_large
from gatherdiff.generate.mutation import mutants, neighbour
from gatherdiff.generate.programs import drafts
from gatherdiff.generate.repertoire import EVERYTHING, Repertoire
from gatherdiff.generate.steering import Steering
from gatherdiff.generate.symbolic import draw_symbolic
from gatherdiff.language.parser import parse
from gatherdiff.language.program import Program
from gatherdiff.language.tree import Calling
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.operations.registry import FURTHER
from gatherdiff.oracle.interpreter import Expected, evaluate

BLOCK = 1000
# One program in this many has symbolic sizes, and one in this many is a mutant.
_SYMBOLIC, _MUTANT = 20, 6
# Of the rest, one in this many has makers and moves, and one in this many is passed in other forms.
_WIDER, _PASSED = 4, 5
# One in this many is large enough for several threads, and one in this many where those are forced.
_LARGE, _LARGE_IF_FORCED = 101, 7
# A `strict` program keeps to the contract, and an `any` one to NumPy's rules.
_TEMPERS = {"strict": 54, "any": 30, "pushed": 16}
_TEMPERS_IF_COMPILED = {"strict": 68, "any": 16, "pushed": 16}
# The programs that are drawn for one number, before one is let through that does not fit.
_TRIES = 12
_MUTATION_TRIES, _RARE_ONE_IN = 6, 12
# The draws for a call in a certain spelling, and where it is rare or the program costs much to run.
_DRAWS, _DRAWS_IF_DEAR = 2, 32
# What converts to an int or to a dtype, and what `batch_dims` may be, is each framework's affair.
_NOT_OF_INDEXING = {INVALID + each.value for each in (Flaw.BOUND, Flaw.CAST, Flaw.BATCH_DIMS)}


@dataclass(frozen=True)
class Drawn:
    program: Program
    expected: Expected
    # Those that coverage counts, for each read and write by its number.
    features: dict[int, frozenset[str]]
    kind: str
    # The names that it was steered at, a spelling among them.
    aims: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Stream:
    seed: int
    only: tuple[str, ...] = ()
    repertoire: Repertoire = EVERYTHING
    # Programs to mutate: known bugs, and the text of those that reached something new before.
    bugs: tuple[Program, ...] = ()
    corpus: tuple[str, ...] = ()
    # Recorded calls. If there are any, every program is near one of them.
    near: tuple[Program, ...] = ()

    def __getitem__(self, number: int) -> Program:
        return self.drawn(number).program

    def drawn(self, number: int) -> Drawn:
        """For one thread at a time. `block` serves those that read the stream in order."""
        done, rest = _begun(self, number // BLOCK)
        done.extend(itertools.islice(rest, max(number % BLOCK + 1 - len(done), 0)))
        return done[number % BLOCK]


# A block takes about 20 MB.
@lru_cache(5)
def _begun(stream: Stream, number: int) -> tuple[list[Drawn], Iterator[Drawn]]:
    return [], block(stream, number)


def block(stream: Stream, number: int, novel: Sequence[Program] = ()) -> Iterator[Drawn]:
    """The programs of one block, each drawn when it is asked for.

    The caller may add to `novel` meanwhile: the programs that reached something new on a target.
    """
    source = _Source(stream, number, novel)
    forced = "threads" in stream.repertoire.forced
    threaded = forced or "threads" in stream.repertoire.switches
    large = _LARGE_IF_FORCED if forced else _LARGE
    for each in range(number * BLOCK, (number + 1) * BLOCK):
        seed, drawn = f"{stream.seed}/{each}", None
        if stream.near:
            drawn = _near(Seeded(seed), stream.near[each % len(stream.near)], stream.repertoire)
        elif threaded and not stream.only and not (each + 1) % large:
            drawn = source.large(Seeded(seed))
        elif not stream.only and not (each + 1) % _SYMBOLIC:
            drawn = source.symbolic(Seeded(seed))
        elif not stream.only and not (each + 1) % _MUTANT:
            drawn = source.mutant(Seeded(seed))
        yield drawn or source.fresh(seed, each % _WIDER == 2, each % _PASSED == 3)


def _near(draw: Choices, case: Program, repertoire: Repertoire) -> Drawn:
    sites = tuple(("near", each) for each in case.header("site"))
    program = replace(neighbour(draw, case, repertoire), metadata=sites)
    expected = evaluate(program)
    return Drawn(program, expected, coverage.counted(program, expected), "near")


class _Source:
    def __init__(self, stream: Stream, number: int, novel: Sequence[Program]) -> None:
        self._stream, self._novel, self._repertoire = stream, novel, stream.repertoire
        spellings = stream.repertoire.spellings
        spellings = {op: spellings[op] for op in stream.only if op in spellings} or spellings
        self._widens = not stream.only and any(op in stream.repertoire.operations for op in FURTHER)
        compiles = stream.repertoire.compiles
        self._steering = Steering(f"{stream.seed}/{number}/steering", spellings, compiles)
        self._tempers = _TEMPERS_IF_COMPILED if compiles else _TEMPERS
        self._by_spelling: defaultdict[str, list[Program]] = defaultdict(list)

    def fresh(self, seed: str, wider: bool, passed: bool) -> Drawn:
        temper = Seeded(f"{seed}/temper").weighted(self._tempers)
        draw, repertoire = self._steering.choices(seed, temper == "pushed"), self._repertoire
        if repertoire.aims:
            draw.aims = {*repertoire.aims, *(set(draw.aims) - set(dtypes.ALL))}
        insists = repertoire.compiles or self._steering.starves(draw.aims)
        tries = _DRAWS_IF_DEAR if insists else _DRAWS
        only, wider = self._stream.only, wider and self._widens
        brief = Brief(only, repertoire, temper != "any", temper == "pushed", tries, wider)
        # Where inputs can lie on several devices, that is what the mode is for.
        passed = passed or "split" in repertoire.forms
        aims = frozenset(draw.aims)
        for tried, (program, expected) in enumerate(drafts(draw, brief), 1):
            program = draw_calling(draw, program) if repertoire.callings else program
            program = draw_passing(draw, program, expected, repertoire) if passed else program
            strict = temper == "strict" and tried < _TRIES // 2
            last = tried == _TRIES * (1 + 20 * bool(repertoire.aims))
            if last or self._fits(program, expected, strict, tried):
                break
        drawn = Drawn(program, expected, coverage.counted(program, expected), "fresh", aims)
        for number, found in drawn.features.items():
            step = expected.steps[number]
            kinds = [each.dtype for each in step.arguments.values() if isinstance(each, Array)]
            takers = repertoire.takers(step)
            self._steering.met((step.op, *takers, *found, *kinds))
            for name in takers if expected.output is not None else ():
                self._by_spelling[name].append(program)
        return drawn

    def _fits(self, program: Program, expected: Expected, strict: bool, tried: int) -> bool:
        """With nothing split, a sharded mode would only repeat what eager mode does."""
        insists = "split" in self._repertoire.forms and tried < _TRIES // 2
        if insists and not any(form.startswith("split") for _, form in program.calling.passed):
            return False
        return self._repertoire.takes(program, expected, strict)

    def large(self, draw: Choices) -> Drawn | None:
        for _ in range(_TRIES):
            program = draw_large(draw, self._repertoire)
            if self._repertoire.takes(program, expected := evaluate(program), strict=True):
                return Drawn(program, expected, coverage.counted(program, expected), "large")
        return None

    def symbolic(self, draw: Choices) -> Drawn | None:
        for _ in range(_TRIES):
            program = draw_symbolic(draw)
            if self._repertoire.callings:
                calling = replace(draw_calling(draw, program).calling, warm_up="sizes")
                program = replace(program, calling=calling)
            if self._repertoire.takes(program, expected := evaluate(program)):
                return Drawn(program, expected, coverage.counted(program, expected), "symbolic")
        return None

    def mutant(self, draw: Choices) -> Drawn | None:
        temper, repertoire = draw.weighted(self._tempers), self._repertoire
        for _ in range(_TRIES if self._by_spelling else 0):
            parent = self._parent(draw)
            for program, expected in mutants(draw, parent, repertoire, _MUTATION_TRIES):
                if expected.undefined or (expected.error is not None) != (temper == "pushed"):
                    continue
                found = coverage.counted(program, expected)
                if any(_NOT_OF_INDEXING & each for each in found.values()) or draw.chance(35):
                    continue
                if repertoire.callings:
                    alike = parent.calling != Calling() and draw.chance(70)
                    program = called_like(program, parent) if alike else draw_calling(draw, program)
                if repertoire.takes(program, expected, temper == "strict"):
                    return Drawn(program, expected, found, "mutant")
        return None

    def _parent(self, draw: Choices) -> Program:
        """Those of a rare spelling give it the arguments that it would seldom get by chance."""
        stream, names = self._stream, [*self._by_spelling]
        rarest = min((draw.pick(names) for _ in range(_RARE_ONE_IN)), key=self._steering.calls)
        pools: list[Sequence[Program | str]] = [self._by_spelling[rarest]] * 3
        pools += filter(None, (self._novel, stream.bugs, stream.corpus) * 2)
        parent = draw.pick(draw.pick(pools))
        return parse(parent) if isinstance(parent, str) else parent

"""Choosing what each program aims at, from what its block has covered so far."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from gatherdiff.drawing.choices import Choices, Seeded, evened
from gatherdiff.features import STEERED
from gatherdiff.numerics import dtypes
from gatherdiff.operations.registry import OPERATIONS

# Each run of this many programs goes without some features, so that the others meet more often.
_SWARM = 40
_BANNED_PERCENT = 14
# A plain program leaves a bug no other to hide behind. A dense one has many edges on one call.
_KINDS = {"plain": 20, "aimed": 35, "dense": 25, "even": 20}
_FURTHER_AIMS = 4
# An aim is the least covered of this many triples.
_CANDIDATES = 4
_DTYPE_PERCENT = 15
_STARVED = 4
# What decides the code that a compiler writes, besides the call itself, and the
# percentage of its programs that aim at each.
_OF_COMPILERS = {
    "result used further": 60,
    "value read from the array": 40,
    "array is a constant": 20,
    "operand used again": 20,
    "index used twice": 20,
    "long axis": 20,
    "axis of size 1": 20,
    "computed": 15,
    "broadcast": 15,
    "transposed": 10,
}


class Steering:
    def __init__(self, seed: str, spellings: Mapping[str, Sequence[str]], compiles: bool) -> None:
        self._draw, self._spellings, self._compiles = Seeded(seed), spellings, compiles
        # An operation counts for its forms and for its spellings.
        records = map(OPERATIONS.__getitem__, spellings)
        self._weights = {
            it.name: it.weight * it.many_axes_factor + len(spellings[it.name]) for it in records
        }
        self._flatter = evened(self._weights)
        # A bit for each call that has the name, so a call costs its features, not their triples.
        self._calls: defaultdict[str, int] = defaultdict(int)
        self._bit, self._count = 1, 0
        self._aimed: Counter[tuple[str, ...]] = Counter()
        self._banned: set[str] = set()

    def met(self, names: Iterable[str]) -> None:
        """The operation of one call, with its spellings, features and dtypes."""
        for name in names:
            self._calls[name] |= self._bit
        self._bit <<= 1

    def calls(self, name: str) -> int:
        return self._calls[name].bit_count()

    def starves(self, aims: Iterable[str]) -> bool:
        """Whether a spelling among them has had far less than its share of its operation."""
        named = ((name, name.partition("/")[0]) for name in aims if "/" in name)
        return any(
            _STARVED * len(self._spellings[op]) * self.calls(name) <= self.calls(op)
            for name, op in named
        )

    def choices(self, seed: str, pushed: bool) -> Choices:
        """For the next program. Each function has checks of its own for a `pushed` one to try."""
        draw = self._draw
        if not self._count % _SWARM:
            self._banned = {name for name in STEERED if draw.chance(_BANNED_PERCENT)}
        self._count += 1
        kind, aims = draw.weighted(_KINDS), set[str]()
        if kind != "plain" or pushed:
            op = draw.weighted(self._flatter if pushed else self._weights)
            spelling = self._spelling(op)
            candidates = ((spelling, *self._pair(op)) for _ in range(_CANDIDATES))
            triple = min(candidates, key=self._covered)
            # One that cannot occur must not stay the least covered for ever.
            self._aimed.update([triple, (spelling,)])
            aims = {op, *triple}
        if kind == "dense":
            aims.update(self._feature(op) for _ in range(_FURTHER_AIMS))
        if self._compiles:
            aims.update(name for name, percent in _OF_COMPILERS.items() if draw.chance(percent))
        return Seeded(seed, aims, self._banned - aims, even=kind == "even")

    def _spelling(self, op: str) -> str:
        """The first takes the most forms, so it needs more programs than its rarity says."""
        draw, names = self._draw, self._spellings[op]
        if draw.chance(min(20 * OPERATIONS[op].many_axes_factor, 80)):
            return names[0]
        candidates = (draw.pick(names) for _ in range(_CANDIDATES))
        return min(candidates, key=lambda name: self.calls(name) + self._aimed[name,])

    def _pair(self, op: str) -> list[str]:
        draw = self._draw
        other = draw.pick(dtypes.ALL) if draw.chance(_DTYPE_PERCENT) else self._feature(op)
        return sorted((self._feature(op), other))

    def _feature(self, op: str) -> str:
        """Mostly one that this operation is known to be able to have."""
        name = self._draw.pick(STEERED)
        return name if self._calls[name] & self._calls[op] else self._draw.pick(STEERED)

    def _covered(self, triple: tuple[str, ...]) -> int:
        spelling, one, other = (self._calls[name] for name in triple)
        return (spelling & one & other).bit_count() + self._aimed[triple]

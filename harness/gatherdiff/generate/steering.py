"""Choosing what each program aims at, from what its block has covered so far."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from gatherdiff.drawing.choices import Choices, Seeded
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
# What decides the code that a compiler writes, besides the call itself.
_OF_COMPILERS = (
    "result used further",
    "operand used again",
    "index used twice",
    "value read from the array",
    "array is a constant",
    "computed",
    "broadcast",
    "transposed",
    "long axis",
    "axis of size 1",
)
_OF_COMPILERS_PERCENT = 22

# A spelling, and two features or dtypes.
_Triple = tuple[str, str, str]


class Steering:
    def __init__(self, seed: str, spellings: Mapping[str, Sequence[str]], compiles: bool) -> None:
        self._draw, self._spellings, self._compiles = Seeded(seed), spellings, compiles
        # An operation counts for its forms and for its spellings.
        self._weights = {op: OPERATIONS[op].weight + len(spellings[op]) for op in spellings}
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

    def choices(self, seed: str) -> Choices:
        """For the next program."""
        draw = self._draw
        if not self._count % _SWARM:
            self._banned = {name for name in STEERED if draw.chance(_BANNED_PERCENT)}
        self._count += 1
        kind, aims = draw.weighted(_KINDS), set[str]()
        if kind != "plain":
            op = draw.weighted(self._weights)
            triple = min((self._triple(op) for _ in range(_CANDIDATES)), key=self._covered)
            # One that cannot occur must not stay the least covered for ever.
            self._aimed.update([triple, triple[:1]])
            aims = {op, *triple}
        if kind == "dense":
            aims.update(self._feature(op) for _ in range(_FURTHER_AIMS))
        if self._compiles:
            aims.update(name for name in _OF_COMPILERS if draw.chance(_OF_COMPILERS_PERCENT))
        return Seeded(seed, aims, self._banned - aims, even=kind == "even")

    def _triple(self, op: str) -> _Triple:
        draw = self._draw
        other = draw.pick(dtypes.ALL) if draw.chance(_DTYPE_PERCENT) else self._feature(op)
        return draw.pick(self._spellings[op]), *sorted((self._feature(op), other))  # type: ignore[return-value]

    def _feature(self, op: str) -> str:
        """Mostly one that this operation is known to be able to have."""
        name = self._draw.pick(STEERED)
        return name if self._calls[name] & self._calls[op] else self._draw.pick(STEERED)

    def _covered(self, triple: _Triple) -> tuple[int, int]:
        """Among triples that are as new, the one with the rarest spelling comes first."""
        spelling, one, other = (self._calls[name] for name in triple)
        together = (spelling & one & other).bit_count() + self._aimed[triple]
        return together, spelling.bit_count() + self._aimed[triple[:1]]

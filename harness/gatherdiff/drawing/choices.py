"""The few kinds of choice that the generator makes. Simpler options come first."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


_AIMED_PERCENT = 70


class Choices(ABC):
    # The features and operations that this program should have, and those that it must not.
    aims: Collection[str] = ()
    banned: Collection[str] = ()

    @abstractmethod
    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""

    def chance(self, percent: int) -> bool:
        return self.integer(0, 99) >= 100 - percent

    def pick(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def weighted(self, weights: Mapping[T, int]) -> T:
        left = self.integer(0, sum(weights.values()) - 1)
        for option, weight in weights.items():
            left -= weight
            if left < 0:
                return option
        raise ValueError("every weight is zero")

    def feature(self, name: str, percent: int) -> bool:
        """A chance that steering raises or takes away."""
        if name in self.aims:
            return self.chance(max(percent, _AIMED_PERCENT))
        return name not in self.banned and self.chance(percent)

    def invite(self, name: str) -> None:
        """Aim at a feature that matters most beside one that was just drawn."""
        if name not in self.banned:
            self.aims = {*self.aims, name}

    def steered(self, weights: Mapping[T, int], features: Mapping[T, str]) -> T:
        """Like `weighted`, where some options lead to a feature."""
        if not frozenset(self.aims).isdisjoint(features.values()):
            aimed = {
                o: weights[o] for o, e in features.items() if e in self.aims and weights.get(o)
            }
            if aimed and self.chance(_AIMED_PERCENT):
                return self.weighted(aimed)
        option = self.weighted(weights)
        if features.get(option) in self.banned:
            allowed = {o: n for o, n in weights.items() if n and features.get(o) not in self.banned}
            return self.weighted(allowed or weights)
        return option

    def among(self, options: Collection[str]) -> str | None:
        """Mostly one of these that is aimed at, if any is."""
        aimed = [each for each in options if each in self.aims] if self.aims else []
        return self.pick(aimed) if aimed and self.chance(_AIMED_PERCENT) else None

    def sample(self, size: int, count: int) -> list[int]:
        """`count` distinct numbers below `size`, in any order."""
        pool = list(range(size))
        return [pool.pop(self.integer(0, len(pool) - 1)) for _ in range(count)]


def evened(weights: Mapping[T, int]) -> dict[T, int]:
    """In the ratio of their square roots."""
    return {option: math.isqrt(16 * weight) for option, weight in weights.items()}


class Seeded(Choices):
    def __init__(
        self,
        seed: str,
        aims: Collection[str] = (),
        banned: Collection[str] = (),
        even: bool = False,
    ) -> None:
        """If `even`, the odds of each choice are their square root, so all that is rare gains."""
        self.aims, self.banned, self._even = frozenset(aims), frozenset(banned), even
        # `random()` is the one method whose sequence Python keeps across releases.
        self._random = random.Random(seed).random

    def integer(self, low: int, high: int) -> int:
        return low + int(self._random() * (high - low + 1))

    def weighted(self, weights: Mapping[T, int]) -> T:
        return super().weighted(evened(weights) if self._even else weights)

    def chance(self, percent: int) -> bool:
        if self._even:
            yes, no = math.sqrt(percent), math.sqrt(100 - percent)
            return self._random() * (yes + no) >= no
        return self._random() * 100 >= 100 - percent

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

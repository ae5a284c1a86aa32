"""The few kinds of choice that the generator makes. Simpler options come first."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


class Choices(ABC):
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

    def sample(self, size: int, count: int) -> list[int]:
        """`count` distinct numbers below `size`, in any order."""
        pool = list(range(size))
        return [pool.pop(self.integer(0, len(pool) - 1)) for _ in range(count)]


class Seeded(Choices):
    def __init__(self, seed: str) -> None:
        # `random()` is the one method whose sequence Python keeps across releases.
        self._random = random.Random(seed).random

    def integer(self, low: int, high: int) -> int:
        return low + int(self._random() * (high - low + 1))

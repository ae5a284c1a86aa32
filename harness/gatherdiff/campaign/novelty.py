"""Giving a dear stage the programs that are least like those it has had."""

import math
from collections import Counter
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace

_BAR_STEP = 1.04


@dataclass
class Novelty:
    counts: Counter[Hashable] = field(default_factory=Counter)
    bar: float = 1

    def copy(self) -> "Novelty":
        return replace(self, counts=self.counts.copy())

    def worth(self, marks: Collection[Hashable]) -> float:
        """Marks that were seldom met count for most. The sum is exact in any order."""
        return math.fsum(1 / (1 + self.counts[mark]) ** 2 for mark in marks)

    def admits(self, marks: Collection[Hashable], cost: float, one_in: float, anyway: bool) -> bool:
        """The bar moves until the costs of those admitted add up to one in `one_in` offers."""
        if admitted := anyway or self.worth(marks) >= self.bar * cost:
            self.counts.update(marks)
        self.bar *= _BAR_STEP ** (admitted * cost * one_in - 1)
        return admitted

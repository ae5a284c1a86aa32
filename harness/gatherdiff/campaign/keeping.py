"""Choosing the programs that a run keeps, with their outcomes, for later runs."""

from collections.abc import Sequence

from gatherdiff.adapters.adapter import Mode
from gatherdiff.campaign import records
from gatherdiff.campaign.records import Passed
from gatherdiff.judge.trials import Trial

_MOST = 5000


class Keeper:
    """Takes programs as they come, and prefers those that added to the target's coverage."""

    def __init__(self, mode: Mode) -> None:
        self._most = _MOST // (3 * mode.one_in) if mode.slow else _MOST
        self._offered = 0
        self._preferred: dict[str, Passed] = {}
        self._others: dict[str, Passed] = {}

    def offer(self, trials: Sequence[Trial], preferred: bool) -> None:
        """The runs of one program."""
        passing = [each for each in trials if not each.verdict.is_finding]
        self.take(records.passed(passing) if passing and self.room(preferred) else None, preferred)

    def take(self, passed: Passed | None, preferred: bool) -> None:
        self._offered += 1
        if passed and self.room(preferred):
            (self._preferred if preferred else self._others).setdefault(passed.program, passed)

    def room(self, preferred: bool) -> bool:
        return len(self._preferred) + (0 if preferred else len(self._others)) < self._most

    def kept(self, timed: bool) -> list[Passed]:
        """A `timed` run keeps half at most, which leaves the next one time for new programs."""
        others = [each for text, each in self._others.items() if text not in self._preferred]
        most = min(self._most, self._offered // 2) if timed else self._most
        return [*self._preferred.values(), *others][:most]

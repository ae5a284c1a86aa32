"""What a task counts on one target: verdicts, coverage, and the programs for the corpus."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from gatherdiff.campaign.support import Support
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.trials import Trial
from gatherdiff.generate.coverage import Pair, pairs
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.store import corpus
from gatherdiff.store.corpus import Passed, Worth
from gatherdiff.store.records import Record
from gatherdiff.store.results import Coverage, Stage, TargetResult

# Of each read and write of a program, by the number of the call.
Features = Mapping[int, frozenset[str]]


def pairs_of(job: Job, features: Features) -> set[Pair]:
    spelt = ((job.lowered.spellings[number], each) for number, each in features.items())
    return {pair for spelling, each in spelt if spelling for pair in pairs(spelling.name, each)}


def _is_compared(trial: Trial) -> bool:
    outcome, expected = trial.outcome, trial.judgment.expected
    if outcome.values is None or expected.output is None:
        return False
    return outcome.grads is not None or expected.gradients is None


class Tally:
    def __init__(self, covered: Collection[Pair], wanted: Collection[Worth]) -> None:
        """Programs that are not `wanted` would not get into the corpus."""
        self.pairs, self._wanted = set(covered), wanted
        self.programs = self.skipped = self.replayed = self._input_sets = 0
        self.corpus: list[Passed] = []
        self.support = Support()
        self._counts, self._features = Counter[str](), Counter[str]()
        self.stages, self._forms = Counter[str](), Counter[str]()
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def count(self, trials: Sequence[Trial], verdicts: Sequence[Verdict]) -> None:
        """One program. It has a verdict for each trial, and then for each input set that failed."""
        self._counts[min(verdicts, key=lambda it: it.rank, default=Verdict.UNSUPPORTED)] += 1
        for trial, verdict in zip(trials, verdicts, strict=False):
            self._input_sets += trial.input_sets
            for spelling in set(trial.spellings):
                self._spellings[spelling][verdict] += 1
                if verdict is Verdict.AGREES and trial.outcome.grads is not None:
                    self._spellings[spelling]["gradients"] += 1

    def cover(self, trials: Sequence[Trial], features: Features) -> Worth:
        before, present = len(self.pairs), frozenset().union(*features.values())
        for trial in trials:
            self._features.update(present)
            self.pairs |= pairs_of(trial.job, features)
        return Worth.ADDS_COVERAGE if len(self.pairs) > before else Worth.OTHER

    def reached(self, screened: Trial | None, trials: Sequence[Trial]) -> None:
        """One generated program, with what the screen and the mode itself made of it."""
        real = any(map(_is_compared, trials))
        self.stages[Stage.RAN] += bool(trials)
        self.stages[Stage.COMPARED] += real or bool(screened and _is_compared(screened))
        self.stages[Stage.RAN_AND_COMPARED] += real
        if (
            screened
            and screened.outcome.forms is not None
            and (screen := screened.job.build.screen)
        ):
            self._forms.update(screened.outcome.forms.intersection(screen.reachable))
            lead = screened.verdict.is_finding
            self.stages[Stage.SCREENED] += 1
            self.stages[Stage.LEADS] += lead
            self.stages[Stage.CONFIRMED] += lead and any(it.verdict.is_finding for it in trials)

    def keep(
        self, trials: Sequence[Trial], worth: Worth, number: int = -1, mended: bool = False
    ) -> None:
        passing = [each for each in trials if not each.verdict.is_finding]
        if passing and worth in self._wanted and (passed := corpus.passed(passing)):
            self.corpus.append(replace(passed, worth=worth, number=number, mended=mended))

    def result(self, blank: TargetResult) -> TargetResult:
        return replace(
            blank,
            counts=dict(self._counts),
            programs=self.programs,
            skipped=self.skipped,
            replayed=self.replayed,
            draws=self._input_sets,
            spellings={name: dict(counts) for name, counts in self._spellings.items()},
            coverage=Coverage(
                pairs=len(self.pairs), traits=dict(self._features), forms=dict(self._forms)
            ),
            stages=dict(self.stages),
            support=self.support.cells(),
        )

    def record(self, blank: Record) -> Record:
        checksums = frozenset(zlib.crc32("\n".join(pair).encode()) for pair in self.pairs)
        return replace(blank, passed=self.corpus, pairs=checksums)

"""The work of a run: a lane for each target, and one for each pair of neighbouring releases."""

import time
from collections import Counter, defaultdict, deque
from functools import partial

from gatherdiff.campaign.covering import Covered, Picker
from gatherdiff.campaign.feed import Feed
from gatherdiff.campaign.keeping import Keeper
from gatherdiff.campaign.scheduling import Clock, Lane, Task
from gatherdiff.judge.changes import digest
from gatherdiff.judge.trials import Subject, Trial, judged
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.targets.jobs import Job
from gatherdiff.targets.target import Target
from gatherdiff.triage import known
from gatherdiff.triage.findings import Findings
from gatherdiff.triage.probes import ChangeProbe
from gatherdiff.triage.sorting import Sorter

_BATCH_SECONDS = 0.4
_LARGEST_BATCH = 250

# For each choice of spellings that ran, a number that differs where the outcomes may.
Summary = dict[tuple[str, ...], int]


class TargetLane(Lane):
    """Batches run in any order and are settled in stream order, so jobs do not change findings."""

    def __init__(self, target: Target, feed: Feed, clock: Clock, jobs: int) -> None:
        super().__init__()
        self.target = target
        self.findings = Findings(target.build, clock.out_of_time)
        self.counts: Counter[Verdict] = Counter()
        self.spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.covered, self._picker = Covered(), Picker(target.build, feed)
        self.keeper = Keeper(target.build.mode)
        self.skipped = 0
        # Every program before this position has its verdict.
        self.settled = 0
        self.listeners: list[deque[Summary]] = []
        self._feed, self._clock, self._backlog = feed, clock, jobs + 1
        self._issued, self._batch, self._settling = 0, 4, False
        # By first position, in order. None while it runs; a program is None if it was skipped.
        self._batches: dict[int, list[list[Trial] | None] | None] = {}

    def task(self) -> Task | None:
        if not self._settling and self._batches.get(self.settled) is not None:
            self._settling = True
            return self._settle
        start, end = self._issued, self._feed.end
        if start == end or len(self._batches) >= self._backlog:
            return None
        self._issued = start + self._batch if end is None else min(start + self._batch, end)
        self._batches[start] = None
        return partial(self._run, range(start, self._issued))

    def abort(self) -> None:
        self.target.abort()

    def _avoids(self, position: int, job: Job) -> bool:
        number = position - self._feed.cases
        return number >= 0 and self.findings.avoids(job, number)

    def _run(self, positions: range) -> None:
        build = self.target.build
        with self.target.worker() as worker:
            start = time.monotonic()
            subjects = [self._feed.subject(position, build.mode) for position in positions]
            offered = [self._picker.jobs(position) for position in positions]
            chosen = [
                [job for job in jobs or () if not self._avoids(position, job)]
                for position, jobs in zip(positions, offered, strict=True)
            ]
            outcomes = iter(worker.run([job for jobs in chosen for job in jobs]))
        self._batches[positions.start] = [
            [judged(subject, job, next(outcomes), build) for job in jobs]
            if jobs or any_ == []
            else None
            for subject, jobs, any_ in zip(subjects, chosen, offered, strict=True)
        ]
        fitting = len(positions) * _BATCH_SECONDS / (time.monotonic() - start)
        self._batch = max(1, min(int(fitting), 2 * len(positions), _LARGEST_BATCH))

    def _settle(self) -> None:
        start = self.settled
        for ran in self._batches[start] or ():
            if self._clock.closing():
                return
            # What was learnt since the batch began counts, as it would with a single job.
            trials = [trial for trial in ran or () if not self._avoids(self.settled, trial.job)]
            if ran == [] or trials:
                self._count(trials)
            else:
                self.skipped += 1
            for listener in self.listeners:
                listener.append(
                    {t.label: t.verdict is not Verdict.AGREES and digest(t) for t in trials}
                )
            self.settled += 1
        del self._batches[start]
        self._settling = False

    def _count(self, trials: list[Trial]) -> None:
        verdicts = [trial.verdict for trial in trials]
        is_case = self.settled < self._feed.cases
        if trials and (is_case or any(verdict.is_finding for verdict in verdicts)):
            with self.target.worker() as worker:
                verdicts = self.findings.settle(worker, trials, is_case)
        self.counts[min(verdicts, key=lambda it: it.rank, default=Verdict.UNSUPPORTED)] += 1
        traits = self._feed.traits(self.settled) or {}
        added = [self.covered.add(trial.job, traits) for trial in trials]
        self.keeper.offer(trials, preferred=is_case or any(added))
        for trial, verdict in zip(trials, verdicts, strict=True):
            for spelling in set(trial.spellings):
                self.spellings[spelling][verdict] += 1
                if verdict is Verdict.AGREES and trial.outcome.grads is not None:
                    self.spellings[spelling]["gradients"] += 1


class ChangeLane(Lane):
    """Runs a program again on both targets where their summaries differ."""

    urgent = True

    def __init__(self, old: TargetLane, new: TargetLane, feed: Feed, clock: Clock) -> None:
        super().__init__()
        self.old, self.new = old.target, new.target
        self.sorter = Sorter(self.new.adapter.name, self.new.mode, clock.out_of_time)
        self._feed, self._clock, self._position = feed, clock, 0
        self._summaries: tuple[deque[Summary], deque[Summary]] = deque(), deque()
        for lane, summaries in zip((old, new), self._summaries, strict=True):
            lane.listeners.append(summaries)

    def task(self) -> Task | None:
        return self._compare if not self.active and all(self._summaries) else None

    def abort(self) -> None:
        self.old.abort()
        self.new.abort()

    def _compare(self) -> None:
        while all(self._summaries) and not self._clock.closing():
            before, after = (summaries.popleft() for summaries in self._summaries)
            if any(before[run] != after[run] for run in before.keys() & after.keys()):
                self.sort(self._feed.subject(self._position, self.new.build.mode))
            self._position += 1

    def sort(self, subject: Subject) -> None:
        with self.old.worker() as old, self.new.worker() as new:
            probe = ChangeProbe(old, new)
            for sighting in probe.look(subject):
                for group in self.sorter.sort(probe, sighting) if sighting.symptom else ():
                    if known.accepts_change(subject.program, new.build, group):
                        known.annotate(group, subject.program)

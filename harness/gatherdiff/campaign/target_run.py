"""A block on one of its targets: select the runs, run a batch, triage it, count it, compare it."""

import contextlib
import dataclasses
import functools
import itertools
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator
from typing import Concatenate, ParamSpec

from msgspec.structs import replace
from packaging.version import Version

from gatherdiff.campaign.baseline.evidence import Earlier
from gatherdiff.campaign.baseline.replaying import Replay
from gatherdiff.campaign.executors import Host, explained
from gatherdiff.campaign.lines import departs
from gatherdiff.campaign.queueing import EAGER_RUNS, Entry, Queue, Slot
from gatherdiff.campaign.selecting import Selector
from gatherdiff.campaign.starting import State
from gatherdiff.campaign.tallying import Tally
from gatherdiff.errors import RunError
from gatherdiff.execute.trials import Subject, Trial
from gatherdiff.judge.changes import change
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.parser import parse
from gatherdiff.language.program import Program
from gatherdiff.reduce.probes import ChangeProbe
from gatherdiff.store.corpus import Worth
from gatherdiff.store.merging import Part
from gatherdiff.store.results import Stage
from gatherdiff.targets.process import Worker
from gatherdiff.triage.grouping import Group
from gatherdiff.triage.triaging import Triage

_P = ParamSpec("_P")

# A reduction, or a batch that is still running, gets this long after the block's time is up.
_GRACE_SECONDS = 30


def _guarded(
    step: Callable[Concatenate["TargetRun", _P], None],
) -> Callable[Concatenate["TargetRun", _P], None]:
    """An error ends the work on that target alone, and loses nothing that it has shown."""

    @functools.wraps(step)
    def guarded(run: "TargetRun", /, *arguments: _P.args, **options: _P.kwargs) -> None:
        try:
            if run.error is None:
                step(run, *arguments, **options)
        except Exception as error:
            run.error = run.error or explained(error)

    return guarded


class TargetRun:
    def __init__(
        self,
        state: State,
        wanted: Collection[Worth],
        previous: "TargetRun | None",
        post: Callable[[bool], None],
        novel: list[Program],
    ) -> None:
        """`previous` takes each step before it. `post` is told whether there is a new finding.

        It adds to `novel` the programs that are worth mutating.
        """
        self._novel, self._forms, self._novelty = novel, set(state.forms), state.novelty.copy()
        self._state, self._previous, self._post = state, previous, post
        self._triage, self._changes = Triage(state.findings.memory()), state.changes.memory()
        self._tally, self._earlier = Tally(state.covered, wanted), Earlier(state)
        self._departures: set[tuple[str, str]] = set()
        self.error: str | None = None
        self.end = self.stall = math.inf
        self.is_full = self._checked = False
        # For each program of the last batch.
        self._trials: list[list[Trial]] = []
        for grouper in self._triage.grouper, self._changes:
            grouper.out_of_time = lambda: time.monotonic() > self.end + _GRACE_SECONDS
            grouper.on_confirmed = lambda: post(True)

    @property
    def is_over(self) -> bool:
        return self.error is not None or (self._checked and time.monotonic() > self.end)

    @_guarded
    def start(self, host: Host, thins: bool) -> None:
        state, wanted = self._state, self._state.record.version
        target = host.started(state.portable() if host.remote else state.address)
        if Version(target.version).public != Version(wanted).public:
            raise RunError(f"{state.label} is {target.version} on one machine, not {wanted}")
        with target.worker() as worker:
            worker.refresh()
        self._target, self._mode = target, target.build.mode
        self._selector = Selector(target.build, self._triage.grouper, self._novelty, thins)
        self._queue = Queue(target, self._novelty, self._forms, self._novel)

    @_guarded
    def replay(self) -> None:
        """The baseline's programs, and its changes against the previous target."""
        if (baseline := self._state.baseline) is None:
            return
        with self._target.worker() as worker:
            Replay(worker, self._triage, self._tally, self._earlier).run(lambda: self._post(False))
        for found in baseline.changes:
            groups = self._changed(Subject.of(parse(found.program)))
            if heir := next((it for it in groups if it.cause.symptom == found.symptom), None):
                self._earlier.listed_changes[heir.cause].append(found)

    @_guarded
    def select(self, entry: Entry) -> None:
        selector = self._selector
        jobs = selector.case(entry.subject) if entry.number < 0 else selector.generated(*entry)
        self.is_full = self._queue.add(entry, jobs)
        self._checked = self._checked or self._queue.has_screened

    @_guarded
    def test(self) -> None:
        start, self.is_full = time.monotonic(), False
        with self._watched():
            batch = self._queue.run()
        late = time.monotonic() - start > self.stall and not self._mode.cost.slow
        self._trials = [slot.trials for slot in batch]
        with self._target.worker() as worker:
            for slot in batch:
                self._count(worker, slot)
        if late and all(cause.symptom != Verdict.HANG for cause in self._triage.grouper.groups):
            raise RunError(self._stalled())
        # A program whose outcomes differ runs again on both targets.
        for before, after in zip(
            self._previous._trials if self._previous else (), self._trials, strict=False
        ):
            pairs = ((old, new) for old in before for new in after if old.label == new.label)
            if any(itertools.starmap(change, pairs)):
                self._changed(after[0].subject)
        self._post(False)

    def part(self, last: bool = False) -> Part:
        findings, wider = self._earlier.findings(self._triage)
        changes, moved = self._earlier.drifts.reported()
        if self._previous:
            changes += self._earlier.changes(self._changes, self._previous._earlier)
        result = replace(self._tally.result(self._state.result), error=self.error)
        records = [replace(self._tally.record(self._state.record), moved=moved)] if last else []
        widened = {it.key: it for it in wider}
        return Part([result], findings, changes, records, widened, frozenset(self._departures))

    def learnt(self) -> State:
        baseline = self._state.baseline
        return dataclasses.replace(
            self._state,
            findings=self._triage.grouper.memory(),
            changes=self._changes.memory(),
            baseline=baseline and replace(baseline, passed=[], moved=[], pairs=frozenset()),
            unchanged=self._earlier.unchanged,
            covered=self._tally.pairs,
            forms=self._forms,
            novelty=self._novelty,
        )

    def _count(self, worker: Worker, slot: Slot) -> None:
        tally, entry, trials = self._tally, slot.entry, slot.trials
        if slot.jobs is None:
            tally.skipped += 1
        elif entry.number < 0:
            verdicts = self._triage.case(worker, trials) if trials else []
            tally.count(trials, verdicts)
            tally.support.offer(entry.subject.program, trials, verdicts)
            tally.keep(trials, Worth.CASE, entry.number)
            if departs(entry.subject.program, trials):
                self._departures.add((self._state.label, entry.subject.program.origin))
        else:
            failed = [it.failed_input_set for it in trials if it.failed_input_set]
            tally.count(trials, [self._triage.trial(worker, it)[0] for it in (*trials, *failed)])
            worth = tally.cover(trials, entry.features)
            # A later run compares the mode's own outcomes with those that are kept.
            tally.keep(slot.ran, Worth.ADDS_COVERAGE if slot.novel else worth, entry.number)
            self._checked |= bool(trials)
        if entry.number >= 0:
            tally.programs += 1
            tally.reached(slot.screened, slot.ran)
            tally.stages[Stage.ALONE] += slot.alone

    def _changed(self, subject: Subject) -> list[Group]:
        if self._previous is None or self._previous.error:
            return []
        with self._previous._target.worker() as old, self._target.worker() as new:
            probe = ChangeProbe(old, new)
            changed = [each for each in probe.look(subject) if each.symptom]
            groups = [group for each in changed for group in self._changes.group(probe, each)]
        for group in groups:
            group.shown_by(subject.program)
        return groups

    @contextlib.contextmanager
    def _watched(self) -> Iterator[None]:
        """The batches of a slow target take long by nature, and each program has its deadline."""

        def give_up() -> None:
            self.error = self._stalled()
            self._target.abort()

        if self.end == math.inf or self._mode.cost.slow:
            yield
            return
        timer = threading.Timer(max(self.end - time.monotonic(), 0) + _GRACE_SECONDS, give_up)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _stalled(self) -> str:
        return f"{self._state.label} stalled: a batch of {EAGER_RUNS} runs took far too long"

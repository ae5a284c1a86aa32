"""A block on one of its targets: select the runs, run a batch, triage it, count it, compare it."""

import contextlib
import dataclasses
import functools
import itertools
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator
from typing import Concatenate, NamedTuple, ParamSpec

from msgspec.structs import replace
from packaging.version import Version

from gatherdiff.adapters.batch import Batch
from gatherdiff.campaign import funnel
from gatherdiff.campaign.baseline.evidence import Earlier
from gatherdiff.campaign.baseline.replaying import Replay
from gatherdiff.campaign.executors import Host, explained
from gatherdiff.campaign.funnel import Route
from gatherdiff.campaign.selecting import Selector
from gatherdiff.campaign.starting import State
from gatherdiff.campaign.tallying import Features, Tally
from gatherdiff.errors import RunError
from gatherdiff.execute.batches import fills, run_batched
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.repeats import repeated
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
# The runs in a batch that shares no graph: on an eager target, and on a slow one.
_EAGER_RUNS, _SLOW_RUNS = 20, 2
# A graph that is not full by this many programs is compiled as it is.
_MOST_WAITING = 400


class Entry(NamedTuple):
    # In the stream. Negative for a case.
    number: int
    subject: Subject
    features: Features
    aims: Collection[str] = ()


@dataclasses.dataclass(eq=False)
class _Slot:
    """A program of the batch."""

    entry: Entry
    # Its runs in the mode itself. None if it is skipped.
    jobs: list[Job] | None
    alone: bool = False
    screened: Trial | None = None
    # Whether it lowered to a form that no earlier program did.
    novel: bool = False
    ran: list[Trial] = dataclasses.field(default_factory=list)

    @property
    def trials(self) -> list[Trial]:
        """Those whose verdicts stand."""
        return self.ran or ([self.screened] if self.screened and self.jobs is not None else [])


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

        It adds to `novel` the programs that lower to a new form, or fail on the screen.
        """
        self._novel, self._forms, self._novelty = novel, set(state.forms), state.novelty.copy()
        self._state, self._previous, self._post = state, previous, post
        self._triage, self._changes = Triage(state.findings.memory()), state.changes.memory()
        self._tally, self._earlier = Tally(state.covered, wanted), Earlier(state)
        self.error: str | None = None
        self.end = self.stall = math.inf
        self.is_full = self._checked = False
        self._batch: list[_Slot] = []
        self._unscreened: list[_Slot] = []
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
        """Add a program to the batch. Its size decides which share a graph, so no clock sets it."""
        if entry.number < 0:
            slot = _Slot(entry, self._selector.case(entry.subject), alone=True)
        else:
            slot = _Slot(entry, self._selector.generated(*entry))
        self._batch.append(slot)
        if (screen := self._target.build.screen) and slot.jobs and entry.number >= 0:
            self._unscreened.append(slot)
            waiting = [job for it in self._unscreened for job in it.jobs or ()]
            if screen.batch and not fills(waiting, screen.batch):
                return
            self._screen()
        due = [job for it in self._batch if it not in self._unscreened for job in it.jobs or ()]
        if (graph := self._mode.find(Batch)) and entry.number >= 0:
            self.is_full = len(due) >= graph.members and fills(due, graph)
        else:
            self.is_full = len(due) >= (_SLOW_RUNS if self._mode.cost.slow else _EAGER_RUNS)
        self.is_full |= len(self._batch) >= _MOST_WAITING

    @_guarded
    def test(self) -> None:
        self._screen()
        batch, self._batch, self.is_full = self._batch, [], False
        with self._target.worker() as worker:
            start = time.monotonic()
            with self._watched():
                for alone in (False, True):
                    slots = [it for it in batch if it.jobs and it.alone == alone]
                    jobs = [job for it in slots for job in it.jobs or ()]
                    ran = iter(run_batched(worker, jobs, alone))
                    for slot in slots:
                        slot.ran = [next(ran) for _ in slot.jobs or ()]
                for slot in (it for it in batch if it.ran and it.entry.number >= 0):
                    turn = slot.entry.number // _EAGER_RUNS % len(slot.ran)
                    slot.ran[turn] = repeated(worker, slot.entry.number, slot.ran[turn])
            late = time.monotonic() - start > self.stall and not self._mode.cost.slow
            self._trials = [slot.trials for slot in batch]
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

    def _screen(self) -> None:
        slots, self._unscreened = self._unscreened, []
        jobs = [dataclasses.replace(job, screened=True) for it in slots for job in it.jobs or ()]
        with self._target.worker() as worker:
            trials = run_batched(worker, jobs)
        for slot, trial in zip(slots, trials, strict=True):
            forms, entry = trial.outcome.forms or frozenset(), slot.entry
            slot.screened, slot.novel = trial, not forms <= self._forms
            self._forms |= forms
            if slot.novel or trial.verdict.is_finding:
                self._novel.append(entry.subject.program)
            route = funnel.route(entry.number, trial, entry.features, self._novelty)
            slot.jobs = {Route.STAYS: [], Route.UNCHECKED: None}.get(route, slot.jobs)
            slot.alone = route in (Route.ALONE, Route.LEAD)
            self._checked = True

    def part(self, last: bool = False) -> Part:
        findings, wider = self._earlier.findings(self._triage)
        changes, moved = self._earlier.drifts.reported()
        if self._previous:
            changes += self._earlier.changes(self._changes, self._previous._earlier)
        result = replace(self._tally.result(self._state.result), error=self.error)
        records = [replace(self._tally.record(self._state.record), moved=moved)] if last else []
        return Part([result], findings, changes, records, {it.key: it for it in wider})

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

    def _count(self, worker: Worker, slot: _Slot) -> None:
        tally, entry, trials = self._tally, slot.entry, slot.trials
        if slot.jobs is None:
            tally.skipped += 1
        elif entry.number < 0:
            verdicts = self._triage.case(worker, trials) if trials else []
            tally.count(trials, verdicts)
            tally.support.offer(entry.subject.program, trials, verdicts)
            tally.keep(trials, Worth.CASE, entry.number)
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
            return [group for each in changed for group in self._changes.group(probe, each)]

    @contextlib.contextmanager
    def _watched(self) -> Iterator[None]:
        """The batches of a slow target take long by nature, and each program has its deadline."""

        def give_up() -> None:
            self.error = self._stalled()
            self._target.abort()

        timer = threading.Timer(max(self.end - time.monotonic(), 0) + _GRACE_SECONDS, give_up)
        if self.end < math.inf and not self._mode.cost.slow:
            timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _stalled(self) -> str:
        return f"{self._state.label} stalled: a batch of {_EAGER_RUNS} runs took far too long"

"""The programs that wait on one target for their batch to fill, and the running of that batch."""

import dataclasses
from collections.abc import Collection
from typing import NamedTuple

from gatherdiff.adapters.batch import Batch
from gatherdiff.campaign import funnel
from gatherdiff.campaign.funnel import Route
from gatherdiff.campaign.novelty import Novelty
from gatherdiff.campaign.tallying import Features
from gatherdiff.execute.batches import fills, run_batched
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.repeats import repeated
from gatherdiff.execute.trials import Subject, Trial
from gatherdiff.language.program import Program
from gatherdiff.targets.process import Worker
from gatherdiff.targets.target import Target

# The runs in a batch that shares no graph: on an eager target, and on a slow one.
EAGER_RUNS, _SLOW_RUNS = 20, 2
# A graph that is not full by this many programs is compiled as it is.
_MOST_WAITING = 400


class Entry(NamedTuple):
    # In the stream. Negative for a case.
    number: int
    subject: Subject
    features: Features
    aims: Collection[str] = ()


@dataclasses.dataclass(eq=False)
class Slot:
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


class Queue:
    """Counts decide which programs share a graph, and no clock does."""

    def __init__(
        self, target: Target, novelty: Novelty, forms: set[str], novel: list[Program]
    ) -> None:
        """It adds to `novel` each program that fails on the screen, or that adds to `forms`."""
        self._target, self._novelty, self._forms, self._novel = target, novelty, forms, novel
        self._slots: list[Slot] = []
        self._unscreened: list[Slot] = []
        # The runs in the mode itself that are certain.
        self._due: list[Job] = []

    def add(self, entry: Entry, jobs: list[Job] | None) -> bool:
        """Whether the batch is now full."""
        build, is_case = self._target.build, entry.number < 0
        # Recorded cases are many, and none is there for what it does alone.
        alone = is_case and not entry.subject.program.places
        self._slots.append(slot := Slot(entry, jobs, alone=alone))
        if build.screen and jobs and not is_case:
            self._unscreened.append(slot)
            if not build.screen.batch or fills(_jobs(self._unscreened), build.screen.batch):
                self._screen()
        else:
            self._due += jobs or ()
        if len(self._slots) >= _MOST_WAITING:
            return True
        if (graph := build.mode.find(Batch)) and not alone:
            return len(self._due) >= graph.members and fills(self._due, graph)
        return len(self._due) >= (_SLOW_RUNS if build.mode.cost.slow else EAGER_RUNS)

    @property
    def has_screened(self) -> bool:
        return any(slot.screened for slot in self._slots)

    def run(self) -> list[Slot]:
        """Empties it."""
        self._screen()
        slots, self._slots, self._due = self._slots, [], []
        with self._target.worker() as worker:
            for alone in (False, True):
                alike = [each for each in slots if each.alone == alone]
                ran = iter(run_batched(worker, _jobs(alike), alone))
                for slot in alike:
                    slot.ran = [next(ran) for _ in slot.jobs or ()]
                    _repeat(worker, slot)
        return slots

    def _screen(self) -> None:
        slots, self._unscreened = self._unscreened, []
        if not slots:
            return
        with self._target.worker() as worker:
            jobs = [dataclasses.replace(job, screened=True) for job in _jobs(slots)]
            trials = run_batched(worker, jobs)
        for slot, trial in zip(slots, trials, strict=True):
            forms, entry = trial.outcome.forms or frozenset(), slot.entry
            slot.screened, slot.novel = trial, not forms <= self._forms
            self._forms |= forms
            if slot.novel or trial.verdict.is_finding:
                self._novel.append(entry.subject.program)
            route = funnel.route(entry.number, trial, entry.features, self._novelty)
            slot.jobs = {Route.STAYS: [], Route.UNCHECKED: None}.get(route, slot.jobs)
            slot.alone = route is Route.ALONE
            self._due += slot.jobs or ()


def _jobs(slots: list[Slot]) -> list[Job]:
    return [job for slot in slots for job in slot.jobs or ()]


def _repeat(worker: Worker, slot: Slot) -> None:
    """The spellings take turns at the further input sets."""
    if slot.ran and (number := slot.entry.number) >= 0:
        turn = number // EAGER_RUNS % len(slot.ran)
        slot.ran[turn] = repeated(worker, number, slot.ran[turn])

"""Looking for a symptom in a program: a finding on one target, or a change between two."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gatherdiff.execute.batches import passing
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.trials import Subject, Trial, infers, jobs_for, judged
from gatherdiff.features import DAMAGES
from gatherdiff.judge.changes import change
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.printer import show
from gatherdiff.reduce.editing import suspect
from gatherdiff.reduce.reproducers import reproducer
from gatherdiff.targets.process import Worker

# A failure that comes and goes is gone once its program has passed in this many.
FRESH_PROCESSES = 20

_STAGES: dict[str | None, int] = {Verdict.WRONG_GRADIENT: 2, Verdict.MUTATES_INPUT: 3, None: 4}


@dataclass(frozen=True)
class Sighting:
    """What one program showed in one choice of spellings."""

    # A verdict or a kind of change. None if the program passes.
    symptom: str | None
    # The first is of the program itself.
    trials: tuple[Trial, ...]

    @property
    def subject(self) -> Subject:
        return self.trials[0].subject

    @property
    def screened(self) -> bool:
        return self.trials[0].job.screened

    def pinned(self) -> "Sighting":
        """The same, of a program that names its spellings."""
        subject = Subject.of(self.trials[0].job.pinned())
        return replace(self, trials=(replace(self.trials[0], subject=subject), *self.trials[1:]))

    def alone(self) -> "Sighting":
        """Fit to be kept: it no longer holds every other program that its process ran."""
        trials = (replace(it, outcome=replace(it.outcome, history=())) for it in self.trials)
        return replace(self, trials=tuple(trials))

    @cached_property
    def number(self) -> int | None:
        return suspect(self.subject)

    @property
    def spelling(self) -> str:
        return self.spelling_at(self.number)

    def spelling_at(self, number: int | None) -> str:
        return _spelling(self.trials[0].job, number)

    @property
    def length(self) -> int:
        """Of its program's text. The shortest is the best example."""
        return len(show(self.subject.program))

    def uses(self, spelling: str) -> bool:
        return any(each and each.name == spelling for each in self.trials[0].job.lowered.spellings)

    @cached_property
    def script(self) -> str:
        """The reproducer of a finding."""
        return reproducer(self.trials, self.trials[0].job.build)

    @property
    def stage(self) -> int:
        """How far the program gets before something is wrong. Passing is the last stage."""
        if self.symptom == Verdict.REJECTS and self.trials[-1].outcome.values is not None:
            return 1
        return _STAGES.get(self.symptom, 0)

    @property
    def valid(self) -> bool:
        """Under the contract, which may give a meaning to what NumPy rejects."""
        return self.subject.expected.error is None or self.trials[0].judgment.expected.error is None

    @property
    def errors(self) -> tuple[tuple[str, bool], ...]:
        """The type of each error, and whether the backward pass raised it."""
        outcomes = [trial.outcome for trial in self.trials if not trial.outcome.death]
        return tuple((o.error.split(":")[0], o.values is not None) for o in outcomes if o.error)


def _spelling(job: Job, number: int | None) -> str:
    spelling = None if number is None else job.lowered.spellings[number]
    return spelling.name if spelling else "input"


def _jobs(worker: Worker, subject: Subject, spelling: str | None, like: Job | None) -> list[Job]:
    number = suspect(subject)
    jobs = [j for j in jobs_for(subject, worker.build) if spelling in (None, _spelling(j, number))]
    if like and infers(like.build):
        jobs = [j for j in jobs if not (j.inference if like.floating else j.floating)]
    return [replace(job, screened=True) for job in jobs] if like and like.screened else jobs


def of_trial(trial: Trial) -> Sighting:
    return Sighting(trial.verdict if trial.verdict.is_finding else None, (trial,))


class Probe(ABC):
    # Goes into the trigger of whatever this probe finds.
    marks: frozenset[str] = frozenset()

    # Whether what it looks for comes and goes, so that a look may miss it.
    by_chance = False

    def __init__(self, *workers: Worker) -> None:
        self.workers = workers
        # The most candidates that a reduction may show it.
        self.most_runs = workers[0].build.mode.cost.reduction_runs

    def plain(self) -> "Probe":
        """The probe that looks at one run of a program, on the same targets."""
        return (ChangeProbe if len(self.workers) > 1 else FindingProbe)(*self.workers)

    def look(
        self,
        subject: Subject,
        spelling: str | None = None,
        fresh: bool = False,
        patience: float = 1,
        like: Job | None = None,
    ) -> list[Sighting]:
        """One for each run of the program, or only those that spell its suspect call so.

        Where a mode runs it with and without gradients, `like` chooses between the two. They run on
        the screen if that does.
        """
        jobs = [_jobs(each, subject, spelling, like) for each in self.workers]
        found = []
        for paired in self._paired(jobs):
            for worker in self.workers if fresh else ():
                worker.refresh()
            found.append(self._sighting(subject, paired, patience))
        return found

    def again(self, sighting: Sighting, fresh: bool = True) -> Sighting:
        """The same run in the mode itself, with time to spare if it seemed to hang."""
        slow = any(trial.verdict is Verdict.HANG for trial in sighting.trials)
        for worker in self.workers if fresh else ():
            worker.refresh()
        jobs = [trial.job.unscreened() for trial in sighting.trials]
        return self._sighting(sighting.subject, jobs, 3 if slow else 1)

    def on_screen(self, sighting: Sighting) -> Sighting | None:
        """The same run on a screen. None if this probe can use none."""
        return None

    def _paired(self, jobs: list[list[Job]]) -> list[Sequence[Job]]:
        if len(jobs) == 1:
            return [[job] for job in jobs[0]]
        return [[old, new] for old in jobs[0] for new in jobs[1] if old.label == new.label]

    @abstractmethod
    def _sighting(self, subject: Subject, jobs: Sequence[Job], patience: float) -> Sighting: ...


def sift(
    worker: Worker, subjects: Sequence[Subject], spelling: str | None, like: Job
) -> list[bool]:
    """Whether each passes in a graph that they share."""
    jobs = [_jobs(worker, each, spelling, like) for each in subjects]
    passed = iter(passing(worker, [job for each in jobs for job in each]))
    return [sum(itertools.islice(passed, len(each))) == len(each) for each in jobs]


def run(worker: Worker, subject: Subject, job: Job, patience: float = 1) -> Trial:
    return judged(subject, job, worker.run([job], patience)[0], worker.build)


class FindingProbe(Probe):
    def on_screen(self, sighting: Sighting) -> Sighting | None:
        (worker,), (trial,) = self.workers, sighting.trials
        if not worker.build.screen or trial.outcome.death:
            return None
        trial = run(worker, sighting.subject, replace(trial.job, screened=True))
        return None if trial.outcome.forms is None else of_trial(trial)

    def _sighting(self, subject: Subject, jobs: Sequence[Job], patience: float) -> Sighting:
        trial = run(self.workers[0], subject, jobs[0], patience)
        if trial.job.screened and trial.outcome.forms is None:
            trial = run(self.workers[0], subject, trial.job.unscreened(), patience)
        return of_trial(trial)


class ChanceProbe(Probe):
    """Runs a program many times. It is `flaky` if it gets further in some runs than in others."""

    by_chance = True

    def __init__(self, worker: Worker) -> None:
        super().__init__(worker)
        mode = worker.build.mode
        # A fresh process compiles anew, and so does each run of a mode that has a warm-up.
        self._processes, self._repeats = (
            (2, 3 if mode.warm_up else 16) if mode.cost.slow else (5, 8)
        )
        self.most_runs //= 20 if mode.cost.slow else 5

    def _sighting(self, subject: Subject, jobs: Sequence[Job], patience: float) -> Sighting:
        (worker,), (job,) = self.workers, jobs
        by_stage: dict[int, Trial] = {}
        for _ in range(self._processes):
            worker.refresh()
            for count in (2, self._repeats - 2):
                for outcome in worker.run([job] * count, patience):
                    trial = judged(subject, job, outcome, worker.build)
                    by_stage.setdefault(of_trial(trial).stage, trial)
                if len(by_stage) > 1:
                    return Sighting(Verdict.FLAKY, (by_stage[min(by_stage)],))
                if trial.verdict is Verdict.HANG:
                    return of_trial(trial)
        return of_trial(trial)


class ChangeProbe(Probe):
    """Takes the workers of the old and the new target."""

    def _sighting(self, subject: Subject, jobs: Sequence[Job], patience: float) -> Sighting:
        old, new = (run(w, subject, j, patience) for w, j in zip(self.workers, jobs, strict=True))
        return Sighting(change(old, new), (old, new))


class DamageProbe(Probe):
    """Whether a program that is right itself makes a later one, its victim, go wrong."""

    marks = frozenset([DAMAGES])

    def __init__(self, worker: Worker, victim: Trial) -> None:
        super().__init__(worker)
        self._victim = victim

    def _sighting(self, subject: Subject, jobs: Sequence[Job], patience: float) -> Sighting:
        (worker,), victim = self.workers, self._victim
        worker.refresh()
        trials = run(worker, subject, jobs[0]), run(worker, victim.subject, victim.job, patience)
        worker.refresh()
        return Sighting(of_trial(trials[1]).symptom, trials)

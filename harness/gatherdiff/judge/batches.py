"""Screening many runs at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gatherdiff.judge.trials import Subject, Trial, judged
from gatherdiff.targets.jobs import Job
from gatherdiff.targets.process import Worker


@dataclass(slots=True)
class Screened:
    trial: Trial
    # The further draws of its inputs that were checked.
    draws: int = 0
    # The first of them that is a finding when it runs alone, if any is.
    failed_draws: list[Trial] = field(default_factory=list)


def screen(worker: Worker, runs: Sequence[tuple[Subject, Job]]) -> list[Screened]:
    """One for each run, in order. A trial that is a finding ran alone, in the ordinary way."""
    outcomes = worker.run([job for _, job in runs])
    return [
        Screened(judged(subject, job, outcome, worker.build))
        for (subject, job), outcome in zip(runs, outcomes, strict=True)
    ]

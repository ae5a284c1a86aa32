"""The corpus: programs that passed, as text with their outcomes, for later runs to repeat."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

import msgspec

from gatherdiff.adapters.adapter import Build
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.trials import Subject, Trial, jobs_for, judged
from gatherdiff.language.printer import show
from gatherdiff.targets.outcome import Outcome
from gatherdiff.targets.protocol import Packed, pack, unpack

MOST_PROGRAMS = 5000
_MOST_ELEMENTS = 2500


class Worth(IntEnum):
    """The first are kept first."""

    CASE = 0
    # A new pair of features, or a new lowered form. Later runs mutate these.
    ADDS_COVERAGE = 1
    OTHER = 2


class Stored(msgspec.Struct, frozen=True, omit_defaults=True):
    """An outcome."""

    dtype: str | None = None
    values: Packed | None = None
    grads: dict[str, Packed] | None = None
    error: str | None = None
    line: int | None = None
    direct: "Stored | None" = None
    # Of its job. Format 1 has none.
    label: tuple[str, ...] | None = None

    def outcome(self) -> Outcome:
        grads = None if self.grads is None else {n: unpack(g) for n, g in self.grads.items()}
        values = None if self.values is None else unpack(self.values)
        direct = self.direct.outcome() if self.direct else None
        return Outcome(self.dtype, values, grads, self.error, self.line, direct=direct)


class Passed(msgspec.Struct, frozen=True, omit_defaults=True):
    program: str
    # The runs that were no finding, by a digest of their source.
    outcomes: dict[str, Stored]
    # Whether it once failed, which makes it the last to be dropped.
    mended: bool = False
    worth: Worth = Worth.OTHER
    # In the stream. Among those of one worth, the earlier is kept.
    number: int = 0

    @property
    def rank(self) -> tuple[bool, Worth, int]:
        return not self.mended, self.worth, self.number

    def trials(self, subject: Subject, build: Build) -> dict[tuple[str, ...], Trial]:
        """By label: its runs on the build that gave them, judged by today's contract."""
        jobs = {_digest(job): job for job in jobs_for(subject, build)}
        same = {job.label: self.outcomes.get(key) for key, job in jobs.items()}
        # Its source may print otherwise now. With no label, only their order tells the runs apart.
        unclaimed = [it for key, it in self.outcomes.items() if key not in jobs]
        open_labels = [label for label, stored in same.items() if stored is None]
        if len(unclaimed) == len(open_labels) and not any(it.label for it in unclaimed):
            others = dict(zip(open_labels, unclaimed, strict=True))
        else:
            others = {each.label: each for each in unclaimed if each.label is not None}
        outcomes = {label: replace(it.outcome(), line=None) for label, it in others.items()}
        outcomes |= {label: stored.outcome() for label, stored in same.items() if stored}
        return {
            job.label: judged(subject, job, outcomes[job.label], build)
            for job in jobs.values()
            if job.label in outcomes
        }


def _digest(job: Job) -> str:
    return hashlib.sha256(f"{job.label}{job.lowered.source}".encode()).hexdigest()[:12]


def passed(trials: Sequence[Trial]) -> Passed | None:
    """From some runs of one program. None if it is too large to keep."""
    expected = trials[0].subject.expected
    arrays = [*expected.inputs.values(), *(each.outcome.values for each in trials)]
    if any(each is not None and each.size > _MOST_ELEMENTS for each in arrays):
        return None
    program = trials[0].subject.program
    text = show(replace(program, metadata=program.places))
    return Passed(text, {_digest(it.job): _stored(it.outcome, it.label) for it in trials})


def _stored(outcome: Outcome, label: tuple[str, ...] | None = None) -> Stored:
    return Stored(
        outcome.dtype,
        None if outcome.values is None else pack(outcome.values),
        None if outcome.grads is None else {name: pack(g) for name, g in outcome.grads.items()},
        outcome.error,
        outcome.line,
        _stored(outcome.direct) if outcome.direct else None,
        label,
    )

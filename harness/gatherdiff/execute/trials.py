"""Running programs on a target, in each of their spellings, and judging what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from gatherdiff.adapters import natives
from gatherdiff.adapters.adapter import Build
from gatherdiff.adapters.drivers import Compile
from gatherdiff.adapters.lowering import Unsupported, lower
from gatherdiff.execute.jobs import Job
from gatherdiff.judge.eager import Eager, unlike_eager
from gatherdiff.judge.verdicts import Judgment, Verdict, judge
from gatherdiff.language.program import Program
from gatherdiff.oracle.interpreter import Expected, evaluate
from gatherdiff.targets.outcome import Outcome
from gatherdiff.targets.process import Worker


@dataclass(frozen=True)
class Subject:
    """A program with the oracle's answer, which serves every target."""

    program: Program
    expected: Expected

    @classmethod
    def of(cls, program: Program) -> "Subject":
        """Raises ProgramError for a program past a limit, or with a `via` that no adapter has."""
        expected = evaluate(program)
        if any(step.get("via") for step in expected.steps):
            natives.check_vias(program)
        return cls(program, expected)


@dataclass(frozen=True)
class Trial:
    """One program, in one choice of spellings, on one target."""

    subject: Subject
    job: Job
    outcome: Outcome
    judgment: Judgment
    # Whether a converter's source framework refuses the program, or gets it wrong too.
    inherited: bool = False
    # The further input sets that went through its compiled graph.
    input_sets: int = 0
    # The first of them that failed there, if it is a finding when it runs alone too.
    failed_input_set: "Trial | None" = None

    @property
    def verdict(self) -> Verdict:
        return self.judgment.verdict

    @property
    def expected(self) -> Expected:
        return self.subject.expected

    @property
    def hazardous(self) -> bool:
        return self.job.hazardous

    @property
    def passing(self) -> object:
        return self.job.calling.passed, self.job.calling.switches

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.job.spellings

    @property
    def label(self) -> tuple[str, ...]:
        return self.job.label


def jobs_for(subject: Subject, build: Build) -> list[Job]:
    """Empty if the target cannot express the program."""
    try:
        runs = lower(subject.program, subject.expected, build)
    except Unsupported:
        return []
    hazardous = build.may_corrupt(subject.expected)
    jobs = [Job(subject.program, subject.expected, lowered, build, hazardous) for lowered in runs]
    return jobs + [replace(j, inference=True) for j in jobs if j.floating and infers(build)]


def infers(build: Build) -> bool:
    compiler = build.mode.find(Compile)
    return compiler is not None and compiler.infers


def judged(subject: Subject, job: Job, outcome: Outcome, build: Build) -> Trial:
    compiler, internal = build.mode.find(Compile), build.mode.internal_errors
    prunes, joint = (compiler.prunes, compiler.joint) if compiler else (False, False)
    expected = subject.expected.under(build.mode.derivative)
    held = partial(judge, subject.program, expected, job.lowered, internal_errors=internal)
    judgment = held(outcome, build.rules, prunes=prunes, joint=joint and bool(job.floating))
    if (direct := outcome.direct) is None:
        return Trial(subject, job, outcome, judgment)
    if build.adapter.source is None:
        if job.eager and not judgment.verdict.is_finding:
            eager = Eager(direct, held(replace(direct, mutated=()), job.eager_rules), prunes, joint)
            judgment = unlike_eager(job.expected, outcome, job.promised, eager) or judgment
        return Trial(subject, job, outcome, judgment)
    inherited = direct.error is not None or (
        judgment.verdict.is_finding and judged(subject, job, direct, build).verdict.is_finding
    )
    excused = Judgment(Verdict.UNDEFINED, judgment.expected)
    return Trial(subject, job, outcome, excused if inherited else judgment, inherited)


def attempt(worker: Worker, subjects: Sequence[Subject]) -> list[list[Trial]]:
    """For each subject, a trial of each choice of spellings."""
    jobs = [jobs_for(subject, worker.build) for subject in subjects]
    outcomes = iter(worker.run([job for each in jobs for job in each]))
    return [
        [judged(subject, job, next(outcomes), worker.build) for job in each]
        for subject, each in zip(subjects, jobs, strict=True)
    ]


def foremost(trials: Sequence[Trial]) -> Trial | None:
    return min(trials, key=lambda trial: trial.verdict.rank, default=None)


def verdict_of(trials: Sequence[Trial]) -> Verdict:
    first = foremost(trials)
    return first.verdict if first else Verdict.UNSUPPORTED

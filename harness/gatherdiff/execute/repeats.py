"""Further input sets for a program that ran eagerly. Its source is printed and compiled once."""

from dataclasses import replace

from gatherdiff.adapters.drivers import Compile, Convert
from gatherdiff.execute.input_sets import sampled
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.trials import Subject, Trial, judged
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.program import Program
from gatherdiff.oracle.interpreter import Expected
from gatherdiff.targets.process import Worker

_MOST = 12
# An input set costs less than a new program, and finds less. So one program in this many
# gets them, unless the target is slow: JAX then reuses what it has compiled.
_ONE_IN = 8


def input_sets(number: int, job: Job) -> list[Job]:
    """Those of that program of the stream, if it is one that gets any."""
    build, mode = job.build, job.build.mode
    if job.calling.passed:
        # What suits a form depends on the data.
        return []
    if mode.find(Compile) or mode.find(Convert) or (number % _ONE_IN and not mode.cost.slow):
        return []

    def fits(program: Program, expected: Expected) -> bool:
        pairs = zip(job.lowered.spellings, expected.steps, strict=True)
        spelt = all(spelling is None or spelling.fits(step) for spelling, step in pairs)
        return spelt and not build.may_corrupt(expected)

    sets = sampled(job.program, job.expected, _MOST, fits, compiled=False)
    return [replace(job, program=it.program, expected=it.expected) for it in sets]


def repeated(worker: Worker, number: int, trial: Trial) -> Trial:
    """The trial, with what its input sets showed."""
    job = trial.job
    passed = trial.verdict is Verdict.AGREES and trial.outcome.error is None
    if not (jobs := input_sets(number, job) if passed and not job.hazardous else []):
        return trial
    trials = (
        judged(Subject(each.program, each.expected), each, outcome, worker.build)
        for each, outcome in zip(jobs, worker.run(jobs), strict=True)
    )
    # Some forms print a number that the inputs decide, and are then not the source of this set.
    failed = (
        it for it in trials if it.verdict.is_finding and job.prints(it.job.program, it.expected)
    )
    return replace(trial, input_sets=len(jobs), failed_input_set=next(failed, None))

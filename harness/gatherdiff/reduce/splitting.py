"""Finding the one call of a failing program that fails by itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from gatherdiff.execute.jobs import Job
from gatherdiff.execute.trials import Subject
from gatherdiff.generate.builder import step_of
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.program import Program
from gatherdiff.oracle.interpreter import holds_missing
from gatherdiff.oracle.steps import Step
from gatherdiff.reduce import editing
from gatherdiff.reduce.probes import Probe, Sighting


@dataclass(frozen=True)
class Split:
    # The call, alone or else with as little of its chain as it needs.
    single: Sighting
    # The program without that call, if it still fails.
    rest: Sighting | None
    # Whether the whole program has a symptom that the call does not account for.
    hides_more: bool = False


def split(probe: Probe, whole: Sighting) -> Split | None:
    """None if only the whole program fails, or if the program is no more than one call."""
    subject, failing = whole.pinned().subject, _finder(probe, whole)
    steps, working = subject.expected.steps, editing.working_calls(subject)
    numbers = [number for number in working if steps[number].principal]
    for number in numbers:
        step = steps[number]
        if step.get("operator"):
            # `y[key] += v` reads before it writes, and the read may be what is wrong.
            read = editing.alone(subject, step_of("getitem", x=step.x, key=step.key))
            if single := failing(read):
                plain = editing.with_step(subject, number, step.but(operator=None))
                return Split(single, failing(plain))
        if len(working) < 2:
            return None
        alone = (editing.alone(subject, each) for each in (step, *_as_promised(whole, number)))
        singles = (failing(each, whole.spelling_at(number)) for each in alone)
        if single := next(filter(None, singles), None):
            rest = failing(editing.without_call(subject, number, numbers))
            accounted = _accounts_for(single, whole, is_last=number == working[-1])
            return Split(single, rest, hides_more=not accounted and rest is None)
    # Glue that gives a wrong dtype or shape has a later call refuse it.
    for number in sorted({*working[:-1]} - {*numbers}) if whole.symptom == Verdict.REJECTS else ():
        single = failing(editing.alone(subject, steps[number]))
        if single and single.symptom != whole.symptom:
            return Split(single, failing(editing.cut(subject, number)))
    # A call may fail only after others, as on an array whose size is known at run time.
    for number in numbers:
        start = editing.ending_at(subject, number) if working[0] < number < working[-1] else None
        # Or only before others, and then it may not matter which.
        used = editing.used_after(subject, number) if number != numbers[-1] else None
        for program in (start, used):
            if single := failing(program, whole.spelling_at(number)):
                return Split(single, None)
    return None


def _accounts_for(single: Sighting, whole: Sighting, is_last: bool) -> bool:
    """A wrong result can upset the calls after it. An error or a wrong gradient cannot."""
    contained = single.symptom in (Verdict.REJECTS, Verdict.WRONG_GRADIENT)
    if contained and single.stage > whole.stage:
        return False
    return single.symptom == whole.symptom or not (is_last or single.symptom == Verdict.REJECTS)


def _as_promised(whole: Sighting, number: int) -> list[Step]:
    """The call with the operands that it really gets, where a contract changes an earlier one."""
    own = [trial.judgment for trial in whole.trials if trial.subject is whole.subject]
    steps = [judgment.expected.steps[number] for judgment in own if judgment.rules]
    return [step for step in steps if not holds_missing(tuple(step.arguments.values()))]


def _finder(probe: Probe, whole: Sighting) -> Callable[..., Sighting | None]:
    """Gives a failing run of a program. It is sought on the screen, if that shows `whole`."""

    @cache
    def like() -> Job | None:
        seen = probe.on_screen(whole)
        return seen.trials[0].job if seen and seen.symptom == whole.symptom else None

    def failing(program: Program | None, spelling: str | None = None) -> Sighting | None:
        if program is None or editing.bloats(program, whole.subject.program):
            return None
        sightings = probe.look(Subject.of(program), spelling, like=like())
        real = (probe.again(it, False) if it.screened else it for it in sightings if it.symptom)
        return next((each for each in real if each.symptom), None)

    return failing

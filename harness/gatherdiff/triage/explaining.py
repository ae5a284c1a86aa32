"""Telling whether a known issue is the cause of a failure."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from gatherdiff import features
from gatherdiff.adapters.contract import Decision, Rule
from gatherdiff.execute.trials import Subject, Trial, judged
from gatherdiff.features import DAMAGES
from gatherdiff.findings import headers
from gatherdiff.findings.headers import Condition
from gatherdiff.findings.identity import Cause
from gatherdiff.findings.known import Issue
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.numerics.arrays import Invalid, Undetermined
from gatherdiff.oracle.steps import Step
from gatherdiff.reduce import context, editing
from gatherdiff.reduce.probes import FRESH_PROCESSES, Probe, Sighting, of_trial
from gatherdiff.reduce.reduction import Reduction


@dataclass(frozen=True)
class Match:
    """A call of a failing program that meets a condition of a known issue."""

    issue: Issue
    condition: Condition
    number: int

    @property
    def erratic(self) -> bool:
        return self.issue.erratic or Verdict.FLAKY in self.condition.symptoms


@dataclass
class Answer:
    match: Match | None = None
    # With a match: the nearest programs that fail in another way, for a cause of their own.
    others: list[Sighting] = field(default_factory=list)
    # With none: a nearest program that lacks a known condition, and fails just the same.
    remains: Sighting | None = None
    # With none: whether a condition is met, and the outcome is not the one that its model gives.
    unlike: bool = False


class Known:
    """The known issues of one target, or the accepted changes of a pair."""

    def __init__(
        self, issues: Sequence[Issue], causes: Callable[[Probe, Sighting], list[Cause]]
    ) -> None:
        """`causes` reduces a failure with no regard to known issues."""
        self.issues = sorted(issues, key=lambda issue: not issue.users)
        self._causes = causes
        self._shown: dict[Issue, bool] = {}
        self._derived: dict[Issue, list[Condition]] = {}

    def copy(self) -> "Known":
        new = copy.copy(self)
        new._shown, new._derived = dict(self._shown), dict(self._derived)
        return new

    def explain(self, probe: Probe, reduction: Reduction, plainest: bool) -> Answer:
        """Only in the `plainest` form of a program may a feature be one that no edit takes out."""
        answer, best = Answer(), reduction.best
        for match in self.matches(probe, best):
            others = _without(probe, reduction, match, plainest)
            if remains := next(filter(reduction.same, others or ()), None):
                answer.remains = answer.remains or remains
            elif not self._as_modelled(probe, best, match):
                answer.unlike = True
            elif others is not None:
                return Answer(match, [it for it in others if it.stage <= best.stage])
        return answer

    def matches(
        self, probe: Probe, sighting: Sighting, any_symptom: bool = False
    ) -> Iterator[Match]:
        """Of the issues that this build still has."""
        subject, spellings = sighting.subject, sighting.trials[0].job.lowered.spellings
        numbers = editing.working_calls(subject)[::-1]
        for issue in self.issues:
            for condition in self._conditions(probe, issue, sighting):
                if not (any_symptom or _lists(condition, probe, sighting.symptom)):
                    continue
                for number in numbers:
                    named = condition.names(spellings[number])
                    if named and meets(subject, number, condition) and self.shows(probe, issue):
                        yield Match(issue, condition, number)

    def modelled(self, probe: Probe, sighting: Sighting) -> bool:
        """Whether the outcome is the very one that the model of a known issue gives."""
        matches = (it for it in self.matches(probe, sighting) if it.issue.case.header("model"))
        return any(self._as_modelled(probe, sighting, each) for each in matches)

    def named(self, probe: Probe, cause: Cause) -> Issue | None:
        return next(
            (it for it in self.issues if it.is_named(cause) and self.shows(probe, it)), None
        )

    def saw(self, issue: Issue, symptoms: Sequence[str | None]) -> None:
        """What its own program showed when it ran as a case, which spares a further run."""
        if not _symptoms(issue).isdisjoint(symptoms):
            self._shown[issue] = True

    def shows(self, probe: Probe, issue: Issue) -> bool:
        """Whether its own program still fails. Without that, it explains nothing."""
        if issue not in self._shown:
            wanted, subject = _symptoms(issue), Subject.of(issue.case)
            by_chance = issue.erratic or Verdict.FLAKY in wanted
            self._shown[issue] = (issue.erratic and issue.seen) or any(
                each.symptom in wanted or (by_chance and each.symptom is not None)
                for _ in range(FRESH_PROCESSES if by_chance else 1)
                for each in probe.plain().look(subject, fresh=True)
            )
        return self._shown[issue]

    def _conditions(self, probe: Probe, issue: Issue, sighting: Sighting) -> list[Condition]:
        """A case with no `when` line stands for what its own program reduces to."""
        if issue.case.header("when") or sighting.symptom not in issue.symptoms:
            return issue.conditions
        if issue not in self._derived:
            plain, needed = probe.plain(), headers.trigger(issue.case)
            self._derived[issue] = [
                Condition(frozenset([cause.symptom]), (cause.spelling.lower(),), cause.trigger)
                for own in plain.look(Subject.of(issue.case), fresh=True)
                if own.symptom in issue.symptoms
                for cause in self._causes(plain, own)
                # A broader bug can fail the case too, which then needs less than its trigger.
                if cause.symptom in issue.symptoms and needed <= cause.trigger
            ]
        return self._derived[issue] + issue.conditions

    def _as_modelled(self, probe: Probe, sighting: Sighting, match: Match) -> bool:
        """True where it has no model. Two known bugs may meet in one call."""
        trial, issue = sighting.trials[0], match.issue
        if (model := headers.model(issue.case, trial.job.build.adapter.name)) is None:
            return True
        if trial.outcome.death or sighting.symptom != trial.verdict:
            return bears_on(model, sighting.subject.expected.steps[match.number])
        if (left := _left(trial, [issue])) is None:
            return True
        # A stray write can land in an input.
        if match.erratic and left.verdict is Verdict.MUTATES_INPUT:
            return True
        beside = [it for it in self.matches(probe, sighting, True) if it.issue is not issue]
        if of_trial(left).stage > sighting.stage:
            return any(left.verdict in each.condition.symptoms for each in beside)
        others = list(dict.fromkeys(it.issue for it in beside if it.issue.case.header("model")))
        if not others or _left(trial, others) is None:
            return False
        return any(_left(trial, both) is None for both in ([issue, *others], [*others, issue]))


def meets(subject: Subject, number: int, condition: Condition) -> bool:
    names = features.telling(condition.features - {DAMAGES})
    return all(context.has(subject, number, name) for name in names)


def _symptoms(issue: Issue) -> set[str]:
    return {*issue.symptoms, *(it for each in issue.conditions for it in each.symptoms)}


def _lists(condition: Condition, probe: Probe, symptom: str | None) -> bool:
    """The victim of a stray write can show any symptom."""
    if DAMAGES in probe.marks:
        return DAMAGES in condition.features or Verdict.FLAKY in condition.symptoms
    return symptom in condition.symptoms and DAMAGES not in condition.features


def _without(
    probe: Probe, reduction: Reduction, match: Match, plainest: bool
) -> list[Sighting] | None:
    """The nearest programs that each lack one feature of the condition. None if one has none."""
    subject, number = reduction.best.subject, match.number
    flaws = {features.flaw(subject.expected.steps[number]) or ""}
    nearest = []
    for name in features.telling(match.condition.features - flaws - {DAMAGES}):
        others = reduction.without(name, number)
        if name in features.implied_by(flaws):
            others = [each for each in others if each.subject.expected.error is None]
        elif not others and not plainest:
            return None
        nearest += others
    if not nearest:
        nearest = reduction.without_call(number)
    # The failing program ran just before them, and may have damaged the process.
    return [probe.again(each, not each.screened) if each.symptom else each for each in nearest]


def bears_on(model: Decision, step: Step) -> bool:
    """A model gives no crash and nothing by chance, but it still says which calls have the bug."""
    try:
        decided = model(step)
    except (Invalid, Undetermined):
        return True
    return decided is not None and decided is not False


def _left(trial: Trial, issues: Sequence[Issue]) -> Trial | None:
    """The finding that is left where the models of these issues count as documented."""
    build, rules = copy.copy(trial.job.build), []
    for issue in issues:
        on = [
            it for it in trial.job.lowered.spellings if any(c.names(it) for c in issue.conditions)
        ]
        if decide := headers.model(issue.case, build.adapter.name):
            names = tuple(each.name for each in on if each)
            rules.append(
                Rule(title="", on=names, decide=decide, link="", example="", promised=False)
            )
    build.rules = (*rules, *build.rules)
    job = replace(trial.job, build=build)
    again = judged(Subject(job.program, job.expected), job, trial.outcome, build)
    # No rule of a contract excuses an internal error, but a known issue may be one.
    foreseen = again.judgment.internal and any(rule in rules for rule in again.judgment.rules)
    return again if again.verdict.is_finding and not foreseen else None

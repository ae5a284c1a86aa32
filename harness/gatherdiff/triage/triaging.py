"""The triage of one target: from its raw trials to confirmed groups."""

from collections.abc import Sequence
from pathlib import Path

from gatherdiff.errors import RunError
from gatherdiff.execute.trials import Subject, Trial
from gatherdiff.findings.identity import Cause
from gatherdiff.findings.known import Issue
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.reduce import blame
from gatherdiff.reduce.probes import ChanceProbe, DamageProbe, FindingProbe, Sighting, of_trial
from gatherdiff.targets.process import Worker
from gatherdiff.triage.grouping import Group, Grouper


class Triage:
    def __init__(self, grouper: Grouper) -> None:
        self.grouper = grouper
        # Known issues that should show on this release and do not, each with a run that passes.
        self.fixed: list[tuple[Group, Sighting]] = []
        self._issues = {(each.case, each.case.origin): each for each in grouper.known.issues}
        # Timeouts that did not repeat.
        self._timeouts = 0

    def case(self, worker: Worker, trials: Sequence[Trial]) -> list[Verdict]:
        """The final verdict of each trial of a case, which may be that of a known issue."""
        program, grouper = trials[0].subject.program, self.grouper
        issue = self._issues.get((program, program.origin))
        if issue is None:
            return [self.trial(worker, trial)[0] for trial in trials]
        grouper.known.saw(issue, [trial.verdict for trial in trials])
        verdicts = []
        for trial in trials:
            verdict, groups = self.trial(worker, trial)
            verdicts.append(verdict)
            # An issue's own program is the best example of it.
            for group in (it for it in groups if it.issue is issue and not it.reduced):
                if group.cause.symptom == trial.verdict:
                    group.reduced = True
                    grouper.exemplify(group, of_trial(trial).pinned())
        due = issue.due and not (issue.erratic or any(it.is_finding for it in verdicts))
        if due and not grouper.known.shows(FindingProbe(worker), issue):
            own = of_trial(trials[0])
            self.fixed.append((Group(_former_cause(issue, own), issue=issue), own))
        return verdicts

    def trial(self, worker: Worker, trial: Trial) -> tuple[Verdict, list[Group]]:
        """Its final verdict, and the groups that it belongs to."""
        verdict, groups = self._failed(worker, trial) if trial.verdict.is_finding else (None, [])
        for group in groups:
            group.shown_by(trial.subject.program)
        return verdict or trial.verdict, groups

    def _failed(self, worker: Worker, trial: Trial) -> tuple[Verdict, list[Group]]:
        probe, sighting = FindingProbe(worker), of_trial(trial)
        # The reduction of a failure that comes and goes is slow, and leads nowhere.
        flaky = (it.spelling for it in self.grouper.groups if it.symptom == Verdict.FLAKY)
        if any(map(sighting.uses, flaky)) and (groups := self._flaky(worker, sighting)):
            return Verdict.FLAKY, groups
        if groups := self.grouper.group(probe, sighting):
            return trial.verdict, groups
        second = probe.again(sighting)
        differently = second.symptom not in (None, sighting.symptom)
        if differently and (groups := self.grouper.group(probe, second)):
            return second.trials[0].verdict, groups
        if groups := self._flaky(worker, sighting, passed=second.symptom is None):
            return Verdict.FLAKY, groups
        if second.symptom is None and trial.verdict is Verdict.HANG:
            self._forgive(trial)
            return second.trials[0].verdict, []
        if second.symptom is None:
            blamed = self._blame(worker, trial)
            if blamed is not None or trial.outcome.tainted:
                return second.trials[0].verdict, blamed or []
        return Verdict.FLAKY, [self.grouper.unrepeated(probe, sighting)]

    def _forgive(self, trial: Trial) -> None:
        """One timeout that does not repeat was the machine, or a first compilation."""
        stray = trial.outcome.tainted or trial.job.hazardous
        self._timeouts += not (stray or trial.job.build.mode.cost.slow)
        if self._timeouts > 1:
            name = trial.job.build.adapter.name
            raise RunError(f"{name} stalled twice, on programs that pass when they run alone")

    def _flaky(self, worker: Worker, sighting: Sighting, passed: bool = False) -> list[Group]:
        """Empty unless, with no other program before it, it fails and passes or has `passed`."""
        probe = ChanceProbe(worker)
        again = probe.again(sighting)
        if again.symptom == Verdict.FLAKY:
            return self.grouper.group(probe, again) or [self.grouper.unrepeated(probe, again)]
        return [self.grouper.unrepeated(probe, again)] if passed and again.symptom else []

    def _blame(self, worker: Worker, victim: Trial) -> list[Group] | None:
        """The groups of the earlier program that made the victim fail, or None if none did."""
        # Which programs may damage the process is known already, so only the others are tried.
        earlier = victim.outcome.history[: victim.outcome.position]
        job = blame.culprit(worker, victim, [it for it in earlier if not it.hazardous])
        if job is None:
            return None
        subject, probe = Subject.of(job.pinned()), DamageProbe(worker, victim)
        for sighting in probe.look(subject):
            # A culprit that is a finding in its own right has been triaged as one.
            if sighting.trials[0].verdict.is_finding:
                return []
            if sighting.symptom is not None and (groups := self.grouper.group(probe, sighting)):
                return groups
        return None


def _former_cause(issue: Issue, own: Sighting) -> Cause:
    """What it had while it failed, if its header tells that."""
    symptom, job = issue.symptoms[0], own.trials[0].job
    names = job.build.adapter.name, job.build.mode_name, symptom
    causes = (
        Cause(*names, spelling.name, condition.features)
        for condition in issue.conditions
        for spelling in reversed(job.lowered.spellings)
        if spelling and symptom in condition.symptoms and condition.names(spelling)
    )
    return next(causes, Cause(*names, own.spelling, frozenset(), Path(issue.case.origin).name))

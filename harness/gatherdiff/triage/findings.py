"""The triage of one target: from its raw trials to confirmed groups."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from gatherdiff.adapters.adapter import Build
from gatherdiff.judge.trials import Subject, Trial
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.program import Program
from gatherdiff.targets.jobs import Job
from gatherdiff.targets.process import Worker
from gatherdiff.triage import avoiding, blame, known
from gatherdiff.triage.groups import Cause, Group
from gatherdiff.triage.probes import DamageProbe, FindingProbe, of_trial
from gatherdiff.triage.sorting import Sorter


class Findings:
    def __init__(self, build: Build, out_of_time: Callable[[], bool]) -> None:
        self.sorter = Sorter(build.adapter.name, build.mode_name, out_of_time)
        # Known issues that should show on this release, and do not.
        self.fixed: list[Group] = []
        self._build, self._out_of_time = build, out_of_time
        # Known issues that no case can show alone, such as flaky ones.
        self._by_id: dict[str, Program] = {}
        # Replaced and never changed, since other threads read it.
        self.avoided: tuple[avoiding.Avoided, ...] = ()
        # How far along the stream the triage is, where it goes in order.
        self.number = -1

    def settle(self, worker: Worker, trials: Sequence[Trial], is_case: bool) -> list[Verdict]:
        """File the findings among one program's trials, and give the final verdict of each."""
        issue = None
        if is_case and trials:
            issue = known.issue_for(case := trials[0].subject.program, self._build)
            if issue and case.header("finding"):
                self._by_id.update(dict.fromkeys(case.header("finding"), case))
                issue = None
        verdicts, shown = [], False
        for trial in trials:
            verdict, groups = self.file(worker, trial)
            verdicts.append(verdict)
            for group in groups if issue else ():
                listed = issue and verdict in issue.verdicts and known.is_about(case, group)
                if listed or any(reach.holds(group) for reach in known.reaches(case)):
                    known.annotate(group, case)
                    shown = True
        if shown or (issue and issue.erratic):
            self.sorter.reaches += known.reaches(case)
            self._recognise(self.sorter.groups.values())
        passes = not any(verdict.is_finding for verdict in verdicts)
        if issue and issue.due and passes and not issue.erratic:
            sighting = of_trial(trials[0])
            names = self._build.adapter.name, self._build.mode_name, issue.verdicts[0]
            # With nothing to reduce, the id has to come from the case itself.
            cause = Cause(*names, sighting.spelling, frozenset({f"case {Path(case.origin).name}"}))
            self.fixed.append(Group(cause, sighting))
            known.annotate(self.fixed[-1], case)
        return verdicts

    def file(self, worker: Worker, trial: Trial) -> tuple[Verdict, list[Group]]:
        """The final verdict of one trial, and the groups that it belongs to."""
        if not trial.verdict.is_finding:
            return trial.verdict, []
        verdict, groups = self._settle(worker, trial)
        self._recognise(groups)
        return verdict, groups

    def adopt(self, cause: Cause, example: Trial) -> None:
        """Take over a group that an earlier run reduced, and whose example still fails."""
        group = self.sorter.groups.setdefault(cause, Group(cause, of_trial(example), 1))
        self._recognise([group])
        self._steer([group])

    def avoids(self, job: Job, number: int) -> bool:
        """Whether program `number` of the stream has the trigger of a known crash or hang."""
        return avoiding.avoids(self.avoided, job, number)

    def _recognise(self, groups: Iterable[Group]) -> None:
        """Mark those that a known issue names by their id, or that lie within its reach."""
        for group in (each for each in groups if each.known is None):
            within = (reach.case for reach in self.sorter.reaches if reach.holds(group))
            if case := self._by_id.get(group.cause.id) or next(within, None):
                known.annotate(group, case)

    def _settle(self, worker: Worker, trial: Trial) -> tuple[Verdict, list[Group]]:
        probe, sighting = FindingProbe(worker), of_trial(trial)
        groups = self.sorter.sort(probe, sighting)
        if groups:
            self._steer(groups)
            return trial.verdict, groups
        second = probe.again(sighting)
        differently = second.symptom not in (None, sighting.symptom)
        if differently and (groups := self.sorter.sort(probe, second)):
            return second.trials[0].verdict, groups
        # A timeout that does not repeat was the machine, or a first compilation.
        if second.symptom is None:
            innocent = trial.verdict is Verdict.HANG or trial.outcome.tainted
            blamed = [] if innocent else self._blame(worker, trial)
            if blamed is not None:
                return second.trials[0].verdict, blamed
        return Verdict.FLAKY, [self.sorter.flaky(sighting)]

    def _blame(self, worker: Worker, victim: Trial) -> list[Group] | None:
        """The groups of the earlier program that made the victim fail, or None if none did."""
        job = blame.culprit(worker, victim, self._out_of_time)
        if job is None:
            return None
        subject, probe = Subject.of(job.pinned()), DamageProbe(worker, victim)
        for sighting in probe.look(subject):
            # A culprit that is a finding in its own right has been filed as one.
            if sighting.trials[0].verdict.is_finding:
                return []
            if sighting.symptom is not None and (groups := self.sorter.sort(probe, sighting)):
                return groups
        return None

    def _steer(self, groups: list[Group]) -> None:
        for group in groups:
            fresh = all(each.cause != group.cause for each in self.avoided)
            if fresh and (avoided := avoiding.Avoided.of(group, self.number)):
                self.avoided += (avoided,)

"""Running a baseline's programs again on one target, and what that says of its findings."""

from collections.abc import Callable, Sequence
from functools import partial

from packaging.version import Version

from gatherdiff.adapters.adapter import Build
from gatherdiff.campaign import records
from gatherdiff.campaign.checking import check
from gatherdiff.campaign.lanes import TargetLane
from gatherdiff.campaign.records import Found, Passed, Record
from gatherdiff.campaign.results import Status
from gatherdiff.campaign.scheduling import Errands
from gatherdiff.generate import coverage
from gatherdiff.judge.changes import ChangeKind, change
from gatherdiff.judge.trials import Subject, Trial, attempt, jobs_for, judged
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.targets.environments import Progress, interpreter_for, ready
from gatherdiff.targets.jobs import Job
from gatherdiff.targets.process import Worker
from gatherdiff.targets.target import Target, release_spec
from gatherdiff.triage import probes
from gatherdiff.triage.groups import Cause, Group
from gatherdiff.triage.probes import Sighting

_BATCH = 50


class Replay(Errands):
    def __init__(self, lane: TargetLane, record: Record) -> None:
        self.lane, self.record, self.count = lane, record, 0
        # By id, the baseline's findings whose programs now pass.
        self.mended: dict[str, Trial] = {}
        # Those that the baseline missed, and that its release proves to have.
        self.shown_before: set[Cause] = set()
        # Between two outcomes of which neither is a finding. The old build is not there to reduce
        # them on, so they are grouped by the rules of the contract that explain them.
        self.changes: dict[Cause, Group] = {}
        self._old_ids = {each.id for each in record.findings}
        build = lane.target.build
        natives = frozenset(record.natives)
        source = Version(record.source_version) if record.source_version else None
        self._old = Build(build.adapter, build.mode_name, Version(record.version), natives, source)
        size = 2 if build.mode.slow else _BATCH
        batches = (record.passed[k : k + size] for k in range(0, len(record.passed), size))
        tasks: list[Callable[[], None]] = [partial(self._recheck, it) for it in record.findings]
        super().__init__([lane.target], tasks + [partial(self._compare, it) for it in batches])

    def status(self, main: Group, variants: Sequence[Group]) -> Status:
        if main.known is not None:
            # It is back, after a night on which it was reported as fixed.
            return "new" if main.regressed and main.known in self.record.fixed else "known"
        if main.regressed:
            return "new"
        return "persisting" if any(map(self.had, [main, *variants])) else "first-seen"

    def had(self, group: Group) -> bool:
        return group.cause.id in self._old_ids

    def question(self, progress: Progress) -> None:
        """Try the findings that lack evidence on the baseline's release, if that is still there."""
        record, target = self.record, self.lane.target
        groups = self.lane.findings.sorter.groups.values()
        unsure = [g for g in groups if g.cause.repeatable and self.status(g, []) == "first-seen"]
        version = Version(Version(record.version).public)
        if not (unsure and record.managed and version in ready(record.name, target.releases)):
            return
        with Target(release_spec(record.name, version, record.mode)) as earlier:
            # Whatever that environment held then, it is now the one that they were found in.
            if interpreter_for(earlier.spec, earlier.releases, progress) == target.interpreter:
                return
            progress(f"{target.label}: trying its first-seen findings on {earlier.label}")
            earlier.start(progress)
            for group in unsure:
                verdict = check(group.example.subject, earlier).verdict
                group.regressed = not verdict.is_finding and verdict is not Verdict.UNSUPPORTED
                if verdict == group.cause.symptom:
                    self.shown_before.add(group.cause)

    def _recheck(self, found: Found) -> None:
        cause = self.record.cause(found)
        if not cause.repeatable:
            return
        findings = self.lane.findings
        with self.lane.target.worker() as worker:
            worker.refresh()
            (trials,) = attempt(worker, [Subject.of(parse(found.program))])
            self.count += 1
            failing = [each for each in trials if each.verdict.is_finding]
            same = next((each for each in failing if each.verdict == found.symptom), None)
            if same and found.reduced:
                findings.adopt(cause, same)
            elif failing:
                _, groups = findings.file(worker, same or failing[0])
                # It has been reduced further now, which gave it another id.
                self._old_ids |= {group.cause.id for group in groups if same}
            elif trials:
                self.mended[found.id] = trials[0]
                self.lane.keeper.offer(trials, preferred=True)

    def _compare(self, batch: Sequence[Passed]) -> None:
        lane, build = self.lane, self.lane.target.build
        runs = [self._runs(each) for each in batch]
        with lane.target.worker() as worker:
            outcomes = iter(worker.run([job for each in runs for _, job in each]))
            for pairs in filter(None, runs):
                subject = pairs[0][0].subject
                trials = [judged(subject, job, next(outcomes), build) for _, job in pairs]
                for (old, _), new in zip(pairs, trials, strict=True):
                    if new.verdict.is_finding:
                        self._regress(worker, new)
                    elif kind := _change(old, new):
                        self._note(worker, kind, old, new)
                traits = coverage.traits(subject.expected)
                added = [lane.covered.add(each.job, traits) for each in trials]
                lane.keeper.offer(trials, any(added))
                self.count += 1

    def _runs(self, passed: Passed) -> list[tuple[Trial, Job]]:
        """Each stored run that passes by today's contract too, with the same run for today."""
        subject, old = Subject.of(parse(passed.program)), {}
        for job in jobs_for(subject, self._old):
            if stored := passed.outcomes.get(records.fingerprint(job)):
                old[job.label] = judged(subject, job, stored.outcome(), self._old)
        return [
            (old[job.label], job)
            for job in jobs_for(subject, self.lane.target.build)
            if job.label in old
            and not old[job.label].verdict.is_finding
            and not self.lane.findings.avoids(job, self.count)
        ]

    def _regress(self, worker: Worker, trial: Trial) -> None:
        verdict, groups = self.lane.findings.file(worker, trial)
        # A program that fails by chance, or through another's doing, may have passed by chance.
        unseen = [group for group in groups if not self.had(group) and group.cause.repeatable]
        # The calls of a chain are also run alone, where one may meet an old bug.
        for group in ([each for each in unseen if each.cause.symptom == verdict] or unseen)[:1]:
            group.regressed = True

    def _note(self, worker: Worker, kind: ChangeKind, old: Trial, new: Trial) -> None:
        sighting = Sighting(kind, (old, new))
        before, after = old.judgment.rules, new.judgment.rules
        rules = [rule for rule in before + after if (rule in before) != (rule in after)]
        rule = next(iter(rules or before + after), None)
        spellings = filter(None, new.job.lowered.spellings)
        ruled = (s.name for s in spellings if rule and {s.op, s.name, s.plain_name} & {*rule.on})
        names = self.record.name, self.record.mode, kind, next(ruled, sighting.spelling)
        cause = Cause(*names, frozenset([rule.title] if rule else []))
        if cause not in self.changes:
            worker.refresh()
            if _change(old, probes.run(worker, new.subject, new.job)) != kind:
                return
        group = self.changes.setdefault(cause, Group(cause, sighting, reduced=False))
        group.count += 1
        group.example = min(group.example, sighting, key=lambda it: len(show(it.subject.program)))


def _change(old: Trial, new: Trial) -> ChangeKind | None:
    """Where nothing is promised, even one build need not do the same twice."""
    promised = all(each.judgment.expected.undefined is None for each in (old, new))
    return change(old, new) if promised else None

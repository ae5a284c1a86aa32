"""Running a baseline's programs again on one target."""

import dataclasses
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from gatherdiff.adapters.adapter import Build, covers
from gatherdiff.campaign.baseline.evidence import Earlier, Relapse
from gatherdiff.campaign.selecting import would_repeat
from gatherdiff.campaign.tallying import Tally
from gatherdiff.errors import RunError
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.trials import Subject, Trial, attempt, jobs_for, judged
from gatherdiff.features import UNLIKE
from gatherdiff.generate import coverage
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.parser import parse
from gatherdiff.language.program import ProgramError
from gatherdiff.reduce.probes import of_trial
from gatherdiff.store.corpus import Passed, Worth
from gatherdiff.store.records import Found, Origin, Record
from gatherdiff.targets.process import Worker
from gatherdiff.triage.grouping import Group
from gatherdiff.triage.recurring import recurrence
from gatherdiff.triage.triaging import Triage

_BATCH = 50


class Replay:
    def __init__(self, worker: Worker, triage: Triage, tally: Tally, earlier: Earlier) -> None:
        assert earlier.record is not None
        self._worker, self._triage, self._tally, self._earlier = worker, triage, tally, earlier
        self._record: Record = earlier.record
        self._relapsed: set[Group] = set()
        self._old = {self._record.cause(it) for it in self._record.findings if not it.red_since}

    def run(self, after_each: Callable[[], None]) -> None:
        record, self._triage.grouper.red = self._record, frozenset()
        self._check_functions()
        for found in record.findings:
            self._recheck(found)
            after_each()
        for moved in record.moved:
            self._compare([moved.passed], moved.origin, moved.red_since)
        size = 2 if self._worker.build.mode.cost.slow else _BATCH
        for first in range(0, len(record.passed), size):
            self._compare(record.passed[first : first + size], record.origin)
            after_each()
        if record.passed and not self._tally.replayed:
            raise RunError(
                f"{self._earlier.label} could run none of the baseline's stored programs"
            )

    def _check_functions(self) -> None:
        """Of one that the adapter expects, the programs run anyway, and give a finding."""
        new = self._worker.build
        old = self._record.build(new)
        gone = {each for listed in old.spellings.values() for each in listed}
        gone -= {each for listed in new.spellings.values() for each in listed}
        names = sorted({each.native for each in gone if covers(each.versions, new.version)})
        if names and new.version >= old.version:
            raise RunError(
                f"{self._earlier.label} cannot run its stored programs: it lacks "
                f"{', '.join(names)}, which the baseline's build had. If that is meant, "
                "run once without the baseline"
            )

    def _recheck(self, found: Found) -> None:
        worker, grouper = self._worker, self._triage.grouper
        # The issue's own program tells whether it is still there.
        if not found.red_since and any(it.source == found.known for it in grouper.known.issues):
            return
        # First, or the group would get an example that shows only how the bug got wider.
        self._recheck_example(found)
        for trials in attempt(worker, list(map(_subject, found.passed_before))):
            self._tally.keep(trials, Worth.CASE, mended=True)
            for trial in trials:
                self._relapse(trial, found.red_since)

    def _recheck_example(self, found: Found) -> None:
        worker, grouper, cause = self._worker, self._triage.grouper, self._record.cause(found)
        victim = _subject(found.victim) if found.victim else None
        if (seen := recurrence(worker, cause, _subject(found.program), victim)) is None:
            return
        self._tally.replayed += 1
        probe, sighting = seen
        groups = []
        if sighting.symptom is None:
            self._tally.keep(sighting.trials[:1], Worth.CASE, mended=True)
        elif sighting.symptom == found.symptom and (found.reduced or not cause.repeatable):
            groups = grouper.adopt(probe, cause, sighting, found.reduced)
        else:
            groups = self._triage.trial(worker, sighting.trials[-1])[1]
        if heir := next((each for each in groups if _continues(each, found)), None):
            self._earlier.listed_findings[heir.cause].append(found)
        elif sighting.symptom is None or (groups and all(each.issue for each in groups)):
            self._earlier.mended.append((found, of_trial(sighting.trials[0])))

    def _compare(self, batch: Sequence[Passed], origin: Origin, since: str | None = None) -> None:
        worker, tally, earlier = self._worker, self._tally, origin.build(self._worker.build)
        runs = [self._runs(each, earlier) for each in batch]
        outcomes = iter(worker.run([job for each in runs for _, job in each]))
        for passed, pairs in zip(batch, runs, strict=True):
            if not pairs:
                tally.corpus.append(replace(passed, worth=Worth.OTHER, number=-1))
                continue
            subject = Subject(pairs[0][1].program, pairs[0][1].expected)
            trials = [judged(subject, job, next(outcomes), worker.build) for _, job in pairs]
            for (old, _), new in zip(pairs, trials, strict=True):
                # Format 1 kept no outcome of eager mode, and so proves nothing of the two.
                unasked = old and new.judgment.unlike_eager and old.outcome.direct is None
                if old is None or old.verdict.is_finding or unasked:
                    groups = self._triage.trial(worker, new)[1]
                    alike = (it.cause for it in groups if old and it.cause.symptom == old.verdict)
                    self._earlier.failed_before.update(alike)
                elif new.verdict.is_finding:
                    self._relapse(new, since)
                else:
                    self._earlier.drifts.compare(worker, old, new, origin, since)
            worth = tally.cover(trials, coverage.counted(subject.program, subject.expected))
            tally.keep(trials, worth, mended=passed.mended)
            tally.replayed += 1

    def _runs(self, passed: Passed, earlier: Build) -> list[tuple[Trial | None, Job]]:
        """Today's jobs, each with its stored run. If one of those fits none, all jobs run."""
        subject = _subject(passed.program)
        old = passed.trials(subject, earlier)
        # One that would only repeat a hang adds nothing, where that is a regression already.
        hangs = [it for it in self._relapsed if it.cause.symptom == Verdict.HANG]
        return [
            (old.get(job.label), job)
            for job in jobs_for(subject, self._worker.build)
            if job.label in old or len(old) < len(passed.outcomes)
            if not any(would_repeat(each, job) for each in hangs)
        ]

    def _relapse(self, trial: Trial, since: str | None) -> None:
        verdict, groups = self._triage.trial(self._worker, trial)
        if not groups:
            return
        program = dataclasses.replace(of_trial(trial), symptom=verdict).pinned().alone()
        self._earlier.relapses.append(Relapse(program, groups, since))
        # A plain program that now fails every time shows a change that the fingerprint missed.
        steady = all(it.cause.repeatable and not it.erratic for it in groups)
        self._earlier.unchanged &= not (steady and since is None and not trial.job.hazardous)
        if groups[0] not in self._relapsed:
            self._relapsed.add(groups[0])
            self._triage.grouper.red = frozenset(it.cause for it in self._relapsed) - self._old
            self._triage.grouper.on_confirmed()


def _subject(text: str) -> Subject:
    try:
        return Subject.of(parse(text))
    except ProgramError as error:
        raise RunError(f"the baseline is damaged: a stored program has {error}") from None


def _continues(group: Group, found: Found) -> bool:
    """Once a bug is fixed, its program may still meet a known issue that the bug had hidden."""
    hidden = UNLIKE in found.trigger and group.issue is not None and not group.issue.users
    return group.cause.symptom == found.symptom and not hidden

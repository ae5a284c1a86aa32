"""Which runs of a program a target makes, and which programs it does without."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from gatherdiff import features
from gatherdiff.adapters.adapter import Build
from gatherdiff.campaign.novelty import Novelty
from gatherdiff.campaign.tallying import Features, pairs_of
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.repertoires import is_plain
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.findings.headers import listings
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.files import shipped_cases
from gatherdiff.language.program import Program
from gatherdiff.numerics.arrays import Array
from gatherdiff.reduce import context
from gatherdiff.triage.grouping import Group, Grouper

# A trigger is avoided once it has failed this often, or less for a known issue or a slow target,
# and while at least this share of its programs fail.
_SEEN, _SEEN_IF_COSTLY, _LIKELY = 5, 2, 0.4
# One in this many of those programs is still run, in case it fails for another reason.
_STILL_TRIED = 10
# Most invalid programs are refused before anything is compiled.
_COST_IF_INVALID = 0.5
# Where a mode builds other code without gradients, one program in this many runs so.
_INFERENCE = 5


class Selector:
    """Its methods give no job if the target cannot express the program, and None to skip it."""

    def __init__(self, build: Build, grouper: Grouper, novelty: Novelty, thins: bool) -> None:
        """If it `thins`, a slow target with no screen leaves out the programs that add little."""
        self._build, self._grouper, self._novelty = build, grouper, novelty
        self._thins = thins and build.mode.cost.slow and not build.screen
        self._by_spelling: defaultdict[str, list[Group]] = defaultdict(list)
        self._listed = 0

    def case(self, subject: Subject) -> list[Job] | None:
        skipped = self._build.mode.cost.slow and self._is_for_others(subject.program)
        return None if skipped else jobs_for(subject, self._build)

    def generated(
        self, number: int, subject: Subject, found: Features, aims: Collection[str] = ()
    ) -> list[Job] | None:
        if not (jobs := jobs_for(subject, self._build)):
            return []
        repeats = {id(job): self._repeated(job) for job in jobs}
        jobs = [job for job in jobs if not self._avoids(repeats[id(job)], number)]
        if jobs and (self._thins or self._build.screen):
            jobs = [self._best(number, jobs, aims)]
        if jobs and self._thins and not self._is_novel(jobs[0], found):
            return None
        for group in {it for job in jobs for it in repeats[id(job)]}:
            group.tried += 1
        return jobs or None

    def _is_for_others(self, case: Program) -> bool:
        """Whether it is a shipped known issue that says nothing of this framework."""
        named, path = {each.framework for each in listings(case)}, Path(case.origin)
        # The other shipped cases are of a kind of indexing, and are named after it.
        is_issue = path.name.startswith(tuple(f"{name}-" for name in named))
        return path.parent == shipped_cases() and is_issue and self._build.adapter.name not in named

    def _best(self, number: int, jobs: list[Job], aims: Collection[str]) -> Job:
        """In the spelling that was aimed at, or else in one that has an answer."""
        # It is without gradients that a compiler reuses the memory of an argument.
        infers = not number % (2 if jobs[0].calling.in_place else _INFERENCE)
        jobs = [job for job in jobs if job.inference == infers] or jobs
        jobs = [job for job in jobs if any(name in aims for name in job.spellings)] or jobs
        if len(jobs) > 1:
            jobs = [job for job in jobs if is_plain(job.promised)] or jobs
        return jobs[number // _INFERENCE % len(jobs)]

    def _is_novel(self, job: Job, found: Features) -> bool:
        invalid = job.promised.expected.output is None
        # What the source framework refuses never reaches a converter.
        if self._build.adapter.source and invalid and job.expected.error is not None:
            return False
        cost, one_in = _COST_IF_INVALID if invalid else 1, self._build.mode.cost.one_in
        return self._novelty.admits(pairs_of(job, found), cost, one_in, anyway=False)

    def _repeated(self, job: Job) -> list[Group]:
        """The groups whose trigger one of its calls has."""
        groups = self._grouper.groups
        if len(groups) != self._listed:
            self._by_spelling.clear()
            for group in groups.values():
                self._by_spelling[group.cause.spelling].append(group)
            self._listed = len(groups)
        names = {name for it in job.lowered.spellings if it for name in (it.name, it.plain_name)}
        return [
            it for name in sorted(names) for it in self._by_spelling[name] if would_repeat(it, job)
        ]

    def _avoids(self, groups: Sequence[Group], number: int) -> bool:
        """A hang costs seconds. Any other failure costs several runs to explain."""
        if any(it.cause.symptom == Verdict.HANG and it.least for it in groups):
            return True
        costly = self._build.mode.cost.slow
        seen = [
            it for it in groups if it.count >= (_SEEN_IF_COSTLY if costly or it.issue else _SEEN)
        ]
        # One bug may have several symptoms, and each has its group.
        odds = sum(it.count / max(it.tried, it.count) for it in seen)
        return odds >= _LIKELY and number % _STILL_TRIED != 0


def would_repeat(group: Group, job: Job) -> bool:
    """A trigger says nothing of sizes, so an array smaller than that of a crash does not count."""
    subject, cause, least = Subject(job.program, job.expected), group.cause, group.least

    def fits(call: int) -> bool:
        x = job.expected.steps[call].get("x")
        if least and isinstance(x, Array) and (x.ndim < least[0] or x.size < least[1]):
            return False
        return all(context.has(subject, call, it) for it in _telling(cause.trigger))

    spellings = enumerate(job.lowered.spellings)
    return any(it and cause.spelling in (it.name, it.plain_name) and fits(k) for k, it in spellings)


_telling = cache(features.telling)

"""The results of a run, as its tasks report them."""

import dataclasses
import importlib.metadata
import itertools
import platform
import time
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from gatherdiff.campaign.block import Report
from gatherdiff.campaign.planning import Plan
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.store import records
from gatherdiff.store.concluding import concluded
from gatherdiff.store.corpus import Worth
from gatherdiff.store.merging import Part, merge
from gatherdiff.store.records import Record
from gatherdiff.store.results import Finding, Item, Key, Line, Run, TargetResult
from gatherdiff.store.shards import WHOLE

_NO_SPELLING = "it has no spelling for any of them; choose other operations or more programs"
_NO_WORK = "give it cases, a baseline or a budget"


class Progress(NamedTuple):
    target: str
    programs: int
    # From 0 to 1.
    fraction: float
    findings: int


class Collector:
    def __init__(self, plan: Plan, targets: Sequence[TargetResult]) -> None:
        self.done, self.finished, self._plan = Part(targets), False, plan
        # For each task under way, the latest of what each attempt at it has posted.
        self._posted: dict[int, dict[str, Part]] = {}
        self.lines: list[Line] = []
        self._numbers = itertools.count()
        self._followed: dict[Key, Finding] = {}
        self._id, self._started, self._start = uuid.uuid4().hex, datetime.now(UTC), time.monotonic()

    def add(self, *parts: Part) -> None:
        self.done = merge([self.done, *parts])

    def fail(self, labels: Sequence[str], error: str) -> None:
        """A target keeps its first error."""
        targets = [
            replace(it, error=it.error or error) if it.target in labels else it
            for it in self.done.targets
        ]
        self.done = dataclasses.replace(self.done, targets=targets)

    def begin(self) -> int:
        """The number of a new task."""
        self._posted[number := next(self._numbers)] = {}
        return number

    def so_far(self, report: Report) -> bool:
        """Returns whether it has a red finding or change that its task had not posted."""
        if (attempts := self._posted.get(report.task)) is None:
            return False
        before, attempts[report.attempt] = attempts.get(report.attempt, Part()), report.part
        return bool(_red(report.part) - _red(before))

    def end(self, task: int, report: Report | None) -> None:
        """What a lost attempt had confirmed stays, unless the last one has it too."""
        lost = [
            it for name, it in self._posted[task].items() if not report or name != report.attempt
        ]
        last = report.part if report else lost.pop() if lost else Part()
        has = {(it.target, it.symptom, it.operation) for it in last.items}

        def missed(items: Sequence[Item]) -> list[Item]:
            return [it for it in items if (it.target, it.symptom, it.operation) not in has]

        self.add(last, *(Part((), missed(it.findings), missed(it.changes)) for it in lost))
        del self._posted[task]

    def follow_up(self, finding: Finding) -> None:
        """It takes the place of that finding in the results."""
        self._followed[finding.key] = finding

    def targets(self) -> dict[str, TargetResult]:
        return {each.target: each for each in self.done.targets}

    def wanted(self) -> dict[str, set[Worth]]:
        return {each.target: each.wanted() for each in self.done.records}

    def check_that_it_looked(self, before: Mapping[str, TargetResult]) -> None:
        """`before` is what the targets had before the generated programs."""
        plan = self._plan
        for label, after in self.targets().items():
            if plan.generated != 0 and _checked(after) == _checked(before[label]):
                self.fail([label], f"{label} checked no generated program: {_NO_SPELLING}")
            elif plan.programs == 0 and not (plan.cases or after.replayed):
                self.fail([label], f"no program ran on {label}; {_NO_WORK}")

    def progress(self, seconds: float) -> list[Progress]:
        plan, part, found = self._plan, self._present(), []
        by_time = seconds / (plan.minutes * 60) if plan.minutes else 0
        for target in part.targets:
            count = sum(target.counts.values()) + target.skipped
            by_count = count / (len(plan.cases) + plan.generated) if plan.generated else 0
            own = sum(it.target == target.target and it.status != "fixed" for it in part.findings)
            found.append(Progress(target.target, count, min(max(by_count, by_time), 1), own))
        return found

    def _present(self) -> Part:
        done, posted = self.done, [it for each in self._posted.values() for it in each.values()]
        return merge([Part(done.targets, done.findings, done.changes, wider=done.wider), *posted])

    def results(self) -> Run:
        plan, part = self._plan, concluded(self._present(), self._plan.records)
        missing = plan.no_baseline
        compared = plan.baseline and (not missing or len(missing[1]) < len(plan.targets))
        run = Run(
            seed=plan.stream.seed,
            programs=max((each.programs for each in part.targets), default=0),
            targets=[
                it
                if it.version or it.error
                else replace(it, error=f"{it.target} was interrupted before it started")
                for it in part.targets
            ],
            findings=[self._followed.get(each.key, each) for each in part.findings],
            changes=list(part.changes),
            gatherdiff=importlib.metadata.version("gatherdiff"),
            platform=f"{platform.system()} {platform.machine()}",
            started=self._started.isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - self._start, 1),
            cases=len(plan.cases),
            only=list(plan.stream.only),
            interrupted=not self.finished,
            id=self._id,
            baseline=str(plan.baseline.folder) if plan.baseline and compared else None,
            no_baseline=missing,
            strict=plan.strict,
            lines=list(self.lines),
            shard=None if plan.shard == WHOLE else str(plan.shard),
        )
        return run.dated()

    def records(self, run: Run) -> list[Record]:
        """A target that did not finish hands its baseline on, with what it found to be red."""
        found, results = dict(self._plan.records), {each.target: each for each in run.targets}
        for own in self.done.records:
            result, earlier = results[own.target], found.get(own.target)
            listed = records.of_results(run, result)
            if not listed.complete:
                found[own.target] = earlier.taking_over(listed) if earlier else listed
                continue
            earlier, room = earlier or listed, own.room
            if self._plan.minutes is not None:
                # Half of what it ran, which leaves the next run time for new programs.
                ran = sum(result.counts.values()) + result.replayed
                room = min(room, max(ran // 2, len(earlier.passed)))
            found[own.target] = replace(
                own,
                passed=own.passed[:room],
                room=room,
                moved=[replace(it, red_since=it.red_since or run.started) for it in own.moved],
                fixed=earlier.fixed,
                accepted=sorted({*(own.accepted or ()), *(earlier.accepted or ())}),
            ).listing(listed)
        return [replace(record, target=label) for label, record in found.items()]


def _checked(target: TargetResult) -> int:
    return sum(target.counts.values()) - target.counts.get(Verdict.UNSUPPORTED, 0)


def _red(part: Part) -> set[object]:
    return {(it.key, it.evidence) for it in part.items if it.status in ("new", "first-seen")}

"""A whole run, from its plan to its results."""

import contextlib
import importlib.metadata
import platform
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from gatherdiff.campaign import collecting
from gatherdiff.campaign.feed import Feed
from gatherdiff.campaign.lanes import ChangeLane, TargetLane
from gatherdiff.campaign.results import Run
from gatherdiff.campaign.scheduling import Clock, drive
from gatherdiff.errors import RunError
from gatherdiff.generate.stream import Stream
from gatherdiff.language.program import Program
from gatherdiff.targets.target import DEFAULT_MEMORY, Target


@dataclass(frozen=True, kw_only=True)
class Plan:
    """At least one of `programs` and `minutes` is set. Whichever runs out first ends the run."""

    targets: Sequence[str]
    cases: Sequence[Program] = ()
    stream: Stream = Stream(0)  # noqa: RUF009 (it is frozen)
    programs: int | None = None
    minutes: float | None = None
    jobs: int = 1
    memory: int = DEFAULT_MEMORY


@dataclass(frozen=True)
class Progress:
    target: str
    programs: int
    # From 0 to 1.
    fraction: float
    findings: int


def run(
    plan: Plan,
    on_message: Callable[[str], None] = lambda message: None,
    on_progress: Callable[[list[Progress]], None] = lambda progress: None,
) -> Run:
    """A target that fails, or Ctrl-C, is recorded in the results with all that was done before."""
    targets = [Target(text, plan.memory) for text in plan.targets]
    feed = Feed(plan.cases, plan.stream)
    started, start = datetime.now(UTC), time.monotonic()
    with contextlib.ExitStack() as stack:
        errors, finished = _start(targets, stack, on_message)
        # Building environments and importing are outside the budget.
        clock = Clock()
        lanes = {t: TargetLane(t, feed, clock, plan.jobs) for t in targets if t not in errors}
        pairs = [ChangeLane(lanes[a], lanes[b], feed, clock) for a, b in _neighbours(list(lanes))]

        def tick() -> None:
            on_progress([_progress(lane, plan, clock) for lane in lanes.values()])

        # The cases finish whatever the budget, or a known issue could come out as new.
        finished = finished and drive([*lanes.values(), *pairs], plan.jobs, clock, tick)
        feed.end = None if plan.programs is None else feed.cases + plan.programs
        clock.allow(None if plan.minutes is None else plan.minutes * 60)
        finished = finished and drive([*lanes.values(), *pairs], plan.jobs, clock, tick)
        tick()
    errors |= {pair.new: pair.error for pair in pairs if pair.error}
    results = [
        collecting.target_result(
            lanes[target], feed.cases, lanes[target].error or errors.get(target)
        )
        if target in lanes
        else collecting.failed_target(target, errors[target])
        for target in targets
    ]
    return Run(
        seed=plan.stream.seed,
        programs=max((result.programs for result in results), default=0),
        targets=results,
        findings=[
            finding
            for target, lane in lanes.items()
            for finding in collecting.findings(lane, targets.index(target) + 1)
        ],
        changes=[change for pair in pairs for change in collecting.changes(pair)],
        gatherdiff=importlib.metadata.version("gatherdiff"),
        platform=f"{platform.system()} {platform.machine()}",
        started=started.isoformat(timespec="seconds"),
        seconds=round(time.monotonic() - start, 1),
        cases=feed.cases,
        only=list(plan.stream.only),
        interrupted=not finished,
    )


def _start(
    targets: list[Target], stack: contextlib.ExitStack, on_message: Callable[[str], None]
) -> tuple[dict[Target, str], bool]:
    """Why each target that did not start did not, and False if Ctrl-C cut this short."""
    errors = {target: f"{target.label} was interrupted before it started" for target in targets}
    try:
        for target in targets:
            on_message(f"{target.label}: starting")
            try:
                stack.enter_context(target).start(on_message)
                del errors[target]
            except RunError as error:
                errors[target] = str(error)
    except KeyboardInterrupt:
        return errors, False
    return errors, True


def _neighbours(targets: list[Target]) -> list[tuple[Target, Target]]:
    """Each target with the one before it of the same name and mode."""
    latest: dict[tuple[str, str], Target] = {}
    pairs = []
    for target in targets:
        key = target.adapter.name, target.mode
        if key in latest:
            pairs.append((latest[key], target))
        latest[key] = target
    return pairs


def _progress(lane: TargetLane, plan: Plan, clock: Clock) -> Progress:
    by_count = lane.settled / (len(plan.cases) + plan.programs) if plan.programs else 0
    by_time = (time.monotonic() - clock.start) / (plan.minutes * 60) if plan.minutes else 0
    found = len(lane.findings.sorter.groups)
    return Progress(lane.target.label, lane.settled, min(max(by_count, by_time), 1), found)

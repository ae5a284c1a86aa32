"""A whole run: it starts the targets, submits blocks to an executor, and collects the results."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from gatherdiff.campaign import budget, followups
from gatherdiff.campaign.baseline.questioning import questioned
from gatherdiff.campaign.block import Block, run_block
from gatherdiff.campaign.budget import Family
from gatherdiff.campaign.cluster import cluster
from gatherdiff.campaign.collecting import Collector, Progress
from gatherdiff.campaign.executors import Executor, explained, processes, threads
from gatherdiff.campaign.lines import lines
from gatherdiff.campaign.planning import Plan
from gatherdiff.campaign.starting import State, start, unstarted
from gatherdiff.errors import RunError
from gatherdiff.generate.stream import BLOCK
from gatherdiff.store.merging import Part, by
from gatherdiff.store.results import Run
from gatherdiff.targets.pool import Address, Pool

_T = TypeVar("_T")

_TICK_SECONDS, _SAVE_SECONDS = 0.1, 5
# For trying the findings on the other targets: a share of the run's time, and the least.
_FOLLOWUP_SHARE, _FOLLOWUP_SECONDS = 0.05, 10


class Hooks(NamedTuple):
    message: Callable[[str], None] = lambda text: None
    progress: Callable[[list[Progress]], None] = lambda progress: None
    # Gets the results so far: now and then, and as each finding is confirmed. Only a run that has
    # this keeps a corpus.
    save: Callable[[Run], None] | None = None


def run(plan: Plan) -> Run:
    return Campaign(plan).run()


class Campaign:
    def __init__(self, plan: Plan, pool: Pool | None = None) -> None:
        """The targets of a `pool` outlive the run."""
        self._plan, self._pool, self._owns_pool = plan, pool or Pool(), pool is None
        self._targets = {it: self._pool.target(Address(it, plan.memory)) for it in plan.targets}
        self.found = Collector(plan, list(map(unstarted, self._targets.values())))
        self._families: list[Family] = []
        self._saved, self._begun = -math.inf, time.monotonic()

    def run(self, hooks: Hooks = Hooks()) -> Run:  # noqa: B008 (it is a tuple)
        """A target that fails, or Ctrl-C, is in the results with all that was done before."""
        plan, self._hooks = self._plan, hooks
        with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
            if self._owns_pool:
                stack.callback(self._pool.close)
            remote = stack.enter_context(cluster(plan.scheduler)) if plan.scheduler else None
            local = stack.enter_context(self._local())
            self._start(local)
            # Building environments and importing are outside the budget.
            self._begun, families, executor = time.monotonic(), self._families, remote or local
            self._run_blocks(local, budget.stored(plan, families))
            before = self.found.targets()
            self._run_blocks(executor, budget.opening(plan, families))
            self._run_blocks(executor, budget.rest(plan, families, executor.size, self._spent()))
            self.found.check_that_it_looked(before)
            self._follow_up(local)
            self.found.finished = True
        return self.found.results()

    def _local(self) -> contextlib.AbstractContextManager[Executor]:
        """A process must import each framework anew, which one block does not pay for."""
        plan = self._plan
        few = plan.scheduler or (plan.generated is not None and plan.generated <= BLOCK)
        return threads(plan.jobs, self._pool) if few or plan.jobs == 1 else processes(plan.jobs)

    def _start(self, executor: Executor) -> None:
        plan, say, running, states = self._plan, self._hooks.message, {}, {}
        if missing := plan.no_baseline:
            say(f"{missing[0]} holds no baseline for {', '.join(missing[1])}")
        identifies = bool(self._hooks.save or plan.baseline)
        for label, target in self._targets.items():
            say(f"{label}: starting")
            try:
                address = Address(label, plan.memory, target.locate(say))
                running[executor.submit(start, address, plan.issues, identifies)] = label
            except RunError as error:
                self.found.fail([label], str(error))
        for label, future in self._completed(executor, running):
            try:
                state = states[label] = future.result().against(plan.records.get(label))
                self.found.add(Part([state.result], records=[state.record]))
            except Exception as error:
                self.found.fail([label], explained(error))
        working: list[State] = [states[label] for label in plan.targets if label in states]
        for alike in by(lambda it: (it.result.name, it.result.mode), working):
            later = [replace(new, previous=old.label) for old, new in itertools.pairwise(alike)]
            self._families.append(Family([alike[0], *later]))

    def _run_blocks(self, executor: Executor, blocks: Iterable[tuple[Family, Block]]) -> None:
        running: dict[Future[Any], tuple[int, Family, Block, float]] = {}
        waiting = iter(blocks)

        def refill() -> None:
            for family, block in itertools.islice(waiting, executor.size - len(running)):
                task = self.found.begin()
                wanted = self.found.wanted() if self._hooks.save else {}
                future = executor.submit(run_block, task, replace(block, wanted=wanted))
                running[future] = task, family, block, time.monotonic()
                family.running += 1

        refill()
        for (task, family, block, begun), future in self._completed(executor, running):
            family.running -= 1
            family.seconds += bool(block.numbers) * (time.monotonic() - begun) / len(block.targets)
            try:
                report = future.result()
                family.states = list(report.targets) or family.states
            except Exception as error:
                self.found.fail([each.label for each in block.targets], explained(error))
                report = None
            self.found.end(task, report)
            results = self.found.targets()
            family.states = [it for it in family.states if not results[it.label].error]
            refill()

    def _follow_up(self, executor: Executor) -> None:
        found, say, results = self.found, self._hooks.message, self.found.targets()
        working = (it for each in self._families for it in each.states)
        states = {it.label: it for it in working if not results[it.label].error}
        self._save()
        found.done = questioned(found.done, states, self._pool, say)
        if departures := found.done.departures:
            labels = [each for each in self._plan.targets if each in states]
            given = found.results(), self._plan.cases, departures, labels
            found.lines += lines(*given, lambda label: self._pool.started(states[label].address))
        findings = [each for each in found.results().findings if each.status != "fixed"]
        findings.sort(key=lambda it: (it.status != "new", it.status != "first-seen"))
        seconds, running = max(self._spent() * _FOLLOWUP_SHARE, _FOLLOWUP_SECONDS), {}
        seconds *= min(executor.size / max(len(states), 1), 1)
        for label, state in states.items():
            if others := [each for each in findings if each.target != label]:
                arguments = state.address, others, results, seconds
                running[executor.submit(followups.try_elsewhere, *arguments)] = label
        for label, future in self._completed(executor, running):
            try:
                tried = future.result()
            except Exception as error:
                say(f"the findings were not tried on {label}: {explained(error)}")
                continue
            for each in (it for it in found.results().findings if it.key in tried):
                found.follow_up(followups.with_other(each, tried[each.key], results))
        if self._plan.bisect:
            self._save()
            new = found.results().new_findings
            followups.bisect(new, self._targets, results, say, found.follow_up)

    def _completed(
        self, executor: Executor, running: dict[Future[Any], _T]
    ) -> Iterator[tuple[_T, Future[Any]]]:
        """Each task as it ends. `running` may grow meanwhile."""
        while running:
            try:
                done = wait(running, _TICK_SECONDS, FIRST_COMPLETED).done
            finally:
                reports = executor.receive()
                urgent = [self.found.so_far(each) for each in reports]
            if any(urgent) or (self._families and time.monotonic() - self._saved > _SAVE_SECONDS):
                self._save()
            if reports or done:
                self._hooks.progress(self.found.progress(self._spent()))
            yield from ((running.pop(future), future) for future in done)

    def _save(self) -> None:
        if self._hooks.save is not None:
            self._hooks.save(self.found.results())
        self._saved = time.monotonic()

    def _spent(self) -> float:
        return time.monotonic() - self._begun

"""Where a program's time goes: in a whole run, and with one stage run at a time."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator

import psutil

from gatherdiff.campaign.executors import collect_seldom
from gatherdiff.campaign.planning import Plan, cases_of, stream_of
from gatherdiff.campaign.running import Campaign
from gatherdiff.campaign.settings import Settings
from gatherdiff.execute.trials import Subject, jobs_for, judged
from gatherdiff.oracle.interpreter import evaluate
from gatherdiff.store.results import TargetResult
from gatherdiff.targets.pool import Address, Pool
from gatherdiff.targets.target import Target
from timing import rivals
from timing.meter import SEED

_BATCH = 400


def _workers_cpu() -> float:
    """Each figure also holds the time of the children that have been waited for."""
    return sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(recursive=True))


def whole_run(spec: str, programs: int) -> tuple[TargetResult, float]:
    """With the known issues, and its CPU seconds from when the target has started."""
    collect_seldom()
    settings, pool = Settings(seed=SEED), Pool()
    cases = cases_of(settings)
    plan = Plan(targets=[spec], known=cases, stream=stream_of(settings, cases), programs=programs)
    with contextlib.closing(pool):
        pool.started(Address(spec))
        before = time.process_time() + _workers_cpu()
        (result,) = Campaign(plan, pool).run().targets
        return result, time.process_time() + _workers_cpu() - before


def stages(spec: str, numbers: range) -> dict[str, float]:
    """CPU seconds for all of those programs."""
    spent: Counter[str] = Counter()

    @contextlib.contextmanager
    def stage(name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        spent[name] += time.process_time() - start

    collect_seldom()
    with Target(spec).start() as target, target.worker() as worker:
        stream = rivals.own_stream(target)
        # Reaching a program in the middle of a block costs the programs before it.
        stream.drawn(numbers.start - 1)
        before = _workers_cpu()
        for first in numbers[::_BATCH]:
            with stage("generate"):
                drawn = [stream.drawn(n) for n in range(first, min(first + _BATCH, numbers.stop))]
            with stage("oracle"):
                for each in drawn:
                    evaluate(each.program)
            with stage("print"):
                subjects = [Subject(each.program, each.expected) for each in drawn]
                runs = [(each, job) for each in subjects for job in jobs_for(each, target.build)]
            with stage("input sets"):
                sets = rivals.selected(target, range(first, first + len(drawn)))
                jobs = (it for each in sets for it in each if it.program != each[0].program)
                runs += [(Subject(it.program, it.expected), it) for it in jobs]
            with stage("passes"):
                for _, job in runs:
                    assert job.passes
            with stage("transfer"):
                outcomes = worker.run([job for _, job in runs])
            with stage("judge"):
                for run, outcome in zip(runs, outcomes, strict=True):
                    judged(*run, outcome, target.build)
        spent["transfer"] += _workers_cpu() - before
    *_, framework = rivals.bare(spec, numbers)
    return {
        # The generator evaluates each program as it goes.
        "generate": spent["generate"] - spent["oracle"],
        "oracle": spent["oracle"],
        "print": spent["print"] + spent["passes"],
        # Finding them prints each program again.
        "input sets": spent["input sets"] - spent["print"],
        "transfer": spent["transfer"] - framework,
        "framework": framework,
        "judge": spent["judge"],
    }

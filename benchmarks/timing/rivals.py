"""What gatherdiff is held against: a Hypothesis test, and a framework's bare loop."""

import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

from uv import find_uv_bin

from gatherdiff.campaign.block import stream_for
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.repeats import input_sets
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.generate.stream import Stream
from gatherdiff.language.program import Program
from gatherdiff.targets import worker
from gatherdiff.targets.protocol import mode_message
from gatherdiff.targets.target import DEFAULT_MEMORY, Target
from timing.meter import SEED

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def warm_up(numbers: range) -> range:
    """The programs that run before those, with the clock stopped."""
    return range(numbers.start * 4 // 5, numbers.start)


@cache
def built(spec: str) -> Target:
    """With its environment made and its build known, and no worker left running."""
    with Target(spec) as target:
        return target.start(lambda message: print(message, file=sys.stderr))


def own_stream(target: Target, only: tuple[str, ...] = ()) -> Stream:
    return stream_for(Stream(SEED, only), target.adapter, target.mode)


def runs(target: Target, numbers: range) -> Iterator[list[Job]]:
    for drawn in map(own_stream(target).drawn, numbers):
        yield jobs_for(Subject(drawn.program, drawn.expected), target.build)


def selected(target: Target, numbers: range) -> Iterator[list[Job]]:
    """For each of those programs, its runs on an eager target, and then its input sets."""
    for number, jobs in zip(numbers, runs(target, numbers), strict=True):
        valid = jobs and jobs[0].expected.output is not None and not jobs[0].hazardous
        yield jobs + (input_sets(number, jobs[0]) if valid else [])


def _figure(target: Target, script: str, *arguments: object, **variables: str) -> float:
    command = [target.interpreter, "-P", Path(__file__).with_name(script), *map(str, arguments)]
    environment = os.environ | _ONE_THREAD | dict(target.adapter.environment) | variables
    done = subprocess.run(command, env=environment, capture_output=True, errors="replace")
    if done.returncode:
        sys.exit(f"{script} failed on {target.label}:\n{done.stderr[-3000:]}")
    return float(done.stdout.split()[-1])


def hypothesis_rate(spec: str, examples: int, further: float) -> float:
    """Examples in a CPU second, each with `further` input sets on average.

    Hypothesis is installed beside the environment, not into it.
    """
    target = built(spec)
    with tempfile.TemporaryDirectory() as folder:
        install = [find_uv_bin(), "pip", "install", "--quiet", "--python", target.interpreter]
        wanted = f"hypothesis=={version('hypothesis')}"
        subprocess.run([*install, "--target", folder, wanted], check=True)
        variables = {"PYTHONPATH": folder, "HYPOTHESIS_STORAGE_DIRECTORY": folder}
        return _figure(target, "hypothesis_reads.py", examples, further, **variables)


def _looped(target: Target, untimed: list[Job], timed: list[Job]) -> float:
    mode, jobs = target.build.mode, [job.message() for job in untimed + timed]
    with tempfile.NamedTemporaryFile() as file:
        work = mode_message(mode, DEFAULT_MEMORY), mode.cost.deadline, len(untimed), jobs
        worker.send(file, work)
        return _figure(target, "bare_loop.py", worker.__file__, file.name)


@cache
def bare(spec: str, numbers: range) -> tuple[int, int, float]:
    """On an eager target: how many of those run, their further input sets, and the CPU seconds."""
    target = built(spec)
    untimed = [job for jobs in selected(target, warm_up(numbers)) for job in jobs]
    picked = list(filter(None, selected(target, numbers)))
    further = sum(job.program != jobs[0].program for jobs in picked for job in jobs)
    return len(picked), further, _looped(target, untimed, [it for jobs in picked for it in jobs])


def _is_simple(features: frozenset[str]) -> bool:
    return "index array" in features and features.isdisjoint(("mask", "empty index", "empty array"))


def alone(spec: str, count: int) -> float:
    """Reads by an index array in a CPU second, each compiled alone with its gradient."""
    target = built(spec)
    drawn = map(own_stream(target, ("getitem",)).drawn, itertools.count())
    # A view alone would need no kernel.
    reads = (it for it in drawn if any(_is_simple(each) for each in it.features.values()))
    subjects = (Subject(Program(it.program.statements), it.expected) for it in reads)
    jobs = (next(iter(jobs_for(each, target.build)), None) for each in subjects)
    valid = (it for it in jobs if it and it.floating and not it.promised.is_open)
    first, *rest = itertools.islice((it for it in valid if it.promised.expected.output), count + 1)
    return count / _looped(target, [first], rest)

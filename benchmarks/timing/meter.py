"""What a command costs, with every process that it starts. Linux only."""

import contextlib
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

GATHERDIFF = (sys.executable, "-m", "gatherdiff")
SEED = 0
_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    # The most resident memory of the command's own process, in MB.
    peak: float


@dataclass(frozen=True)
class Run:
    cost: Cost
    # Those that ran: neither skipped nor unsupported.
    programs: int
    # Further draws of inputs through a compiled program.
    draws: int


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measured(*command: str | Path) -> Cost:
    """No other child of this process may be alive."""
    # A worker whose parent is killed passes to this process, and so its time is not lost.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    cpu, start, peak = _children_cpu(), time.monotonic(), 0
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        # An empty folder, so that no project's settings apply.
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            peak = max(peak, watched.memory_info().rss)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        wall = time.monotonic() - start
        # Status 1 means a finding.
        if process.returncode not in (0, 1):
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read()}")
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return Cost(_children_cpu() - cpu, wall, peak / 1e6)


@cache
def run(spec: str, programs: int, *options: str, jobs: int = 1) -> Run:
    """One `gatherdiff run`. Measures that need the same one share it."""
    with tempfile.TemporaryDirectory() as out:
        words = f"run --no-cases --seed {SEED} --programs {programs} --jobs {jobs}".split()
        cost = measured(*GATHERDIFF, *words, *options, "--target", spec, "--out", out)
        (target,) = json.loads(Path(out, "results.json").read_text())["targets"]
    counts = target["counts"]
    return Run(cost, sum(counts.values()) - counts.get("unsupported", 0), target["draws"])


def stretch(spec: str, numbers: range, *options: str, jobs: int = 1) -> Run:
    """What those programs add to a run of the ones before them, which leaves start-up out."""
    short, long = (run(spec, end, *options, jobs=jobs) for end in (numbers.start, numbers.stop))
    cost = Cost(long.cost.cpu - short.cost.cpu, long.cost.wall - short.cost.wall, long.cost.peak)
    return Run(cost, long.programs - short.programs, long.draws - short.draws)

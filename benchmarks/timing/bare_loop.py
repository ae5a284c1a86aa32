"""Runs ready-made programs in a target's interpreter, compares nothing, and prints the CPU time.

python bare_loop.py WORKER_SCRIPT PICKLE
"""

import contextlib
import gc
import importlib
import linecache
import mmap
import os
import pickle
import resource
import runpy
import signal
import sys
import tempfile
import time
import warnings

import numpy as np

worker = runpy.run_path(sys.argv[1])
with open(sys.argv[2], "rb") as file:
    mode, deadline, warm_up, jobs = pickle.load(file)
namespace = {"np": np}
# The next job, and the seconds so far. They outlive a process that crashes.
progress = memoryview(mmap.mmap(-1, 16)).cast("d")


def call(runner, job):
    scope = dict(namespace)
    # Compilers read the function's source through `inspect`.
    linecache.cache["<program>"] = (0, None, job["lines"], "<program>")
    exec(job["source"], scope)
    scope.update(zip(job["names"], runner.tensors(job["inputs"])))  # noqa: B905
    exec(job["forward"], scope)
    if job["backward"]:
        dtype = runner.function(mode["dtype"])(scope["out"])
        if dtype in mode["periods"]:
            scope["w"] = runner.cotangent(dtype, tuple(scope["out"].shape))
            exec(job["backward"], scope)


def seconds():
    """With those of a C++ compiler that it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def loop():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (mode["memory"], mode["memory"]))
    runner = worker["Runner"](namespace, mode)
    for number in range(int(progress[0]), len(jobs)):
        progress[0] = number + 1
        signal.setitimer(signal.ITIMER_PROF, deadline)
        start = seconds()
        with contextlib.suppress(Exception):
            call(runner, jobs[number])
        if number >= warm_up:
            progress[1] += seconds() - start


exec(mode["imports"], namespace)
for name in mode["preload"]:
    with contextlib.suppress(ImportError):
        importlib.import_module(name)
warnings.simplefilter("ignore")
for job in jobs:
    job["lines"] = job["source"].splitlines(True)
    job["names"] = [each[0] for each in job["inputs"]]
    for part in ("source", "forward", "backward"):
        job[part] = job[part] and worker["compiled"](job[part], "<program>")
with tempfile.TemporaryDirectory() as scratch:
    namespace["scratch_"] = scratch
    exec(mode["preparation"], dict(namespace))
    gc.freeze()
    while progress[0] < len(jobs):
        before = progress[0]
        os.waitpid(worker["fork"](loop), 0)
        if progress[0] == before:
            sys.exit("the loop would not start")
print(f"\n{progress[1]}", flush=True)
# Some frameworks hang in their exit handlers.
os._exit(0)

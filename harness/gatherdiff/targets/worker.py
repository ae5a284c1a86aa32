"""The script that runs in a target's interpreter. It needs Python 3.7 and NumPy, and no more.

It imports the framework once, then forks a child for each socket that it is handed. A child runs
programs until its socket closes or it dies, so a fresh process costs a fork and not an import.
Messages are pickles of built-in types, and never pass through stdout.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import linecache
import os
import pickle
import resource
import shutil
import signal
import socket
import sys
import tempfile
import traceback
import warnings
from multiprocessing.reduction import recvfds
from typing import Any, BinaryIO

PROTOCOL = 4
PROGRAM_FILE = "<program>"
DRIVER_FILE = "<driver>"
MAX_MESSAGE = 2000


def send(stream: BinaryIO, message: Any) -> None:
    stream.write(pickle.dumps(message, PROTOCOL))
    stream.flush()


@functools.lru_cache(maxsize=4096)
def compiled(source: str, file: str) -> Any:
    return compile(source, file, "exec")


class Runner:
    """Runs programs in one mode. `mode` holds the mode's source, as `targets.protocol` packs it."""

    def __init__(self, namespace: dict[str, Any], mode: dict[str, Any]) -> None:
        self.namespace = namespace
        self.np = namespace["np"]
        self.mode = mode
        exec(mode["setup"], namespace)
        self.function = functools.lru_cache(maxsize=None)(self._function)

    def _function(self, source: str) -> Any:
        return eval(compile("lambda it: " + source, DRIVER_FILE, "eval"), self.namespace)

    def tensor(self, data: Any, dtype: str, differentiable: bool) -> Any:
        return self.function(self.mode["tensor"][dtype, differentiable])(data)

    def packed(self, tensor: Any, dtype: str) -> tuple[str, Any, bytes]:
        data = self.np.asarray(self.function(self.mode["array"][dtype])(tensor))
        return data.dtype.str, data.shape, data.tobytes()

    def run(self, job: dict[str, Any]) -> dict[str, Any]:
        if not job["direct"]:
            return self.call(job)
        direct = self.call({**job, "forward": job["direct"], "backward": None})
        return {**(self.call(job) if "dtype" in direct else direct), "direct": direct}

    def call(self, job: dict[str, Any]) -> dict[str, Any]:
        np, scope = self.np, dict(self.namespace)
        reply: dict[str, Any] = {}
        # Compilers read the function's source through `inspect`.
        linecache.cache[PROGRAM_FILE] = (0, None, job["source"].splitlines(True), PROGRAM_FILE)
        try:
            exec(compiled(job["source"], PROGRAM_FILE), scope)
            for name, dtype, differentiable, (kind, shape, raw) in job["inputs"]:
                data = np.frombuffer(raw, kind).reshape(shape).copy()
                scope[name] = self.tensor(data, dtype, differentiable)
        except Exception:
            return {"fault": traceback.format_exc()}
        try:
            exec(compiled(job["forward"], DRIVER_FILE), scope)
            dtype = self.function(self.mode["dtype"])(scope["out"])
            reply["output"] = self.packed(
                scope["out"], dtype if dtype in self.mode["array"] else ""
            )
            reply["dtype"] = dtype
            if job["backward"] and dtype in self.mode["periods"]:
                reply["grads"] = self.gradients(job, scope, dtype, reply["output"][1])
        except Exception as error:
            reply.update(describe(error))
        try:
            reply["mutated"] = [
                name
                for name, dtype, _, given in job["inputs"]
                if self.differ(self.packed(scope[name], dtype), given)
            ]
        except Exception as error:
            reply.setdefault("error", describe(error).get("error"))
        return reply

    def differ(self, one: Any, other: Any) -> bool:
        if one[2] == other[2]:
            return False
        # A conversion may change the bits of a NaN.
        a, b = (self.np.frombuffer(raw, kind) for kind, _, raw in (one, other))
        return a.shape != b.shape or bool(((a != b) & ((a == a) | (b == b))).any())

    def gradients(self, job: dict[str, Any], scope: dict[str, Any], dtype: str, shape: Any) -> Any:
        np = self.np
        w = 1 + np.arange(np.prod(shape, dtype=int)) % self.mode["periods"][dtype]
        w = w.reshape(shape).astype("float32" if dtype == "bfloat16" else dtype)
        scope["w"] = self.tensor(w, dtype, False)
        exec(compiled(job["backward"], DRIVER_FILE), scope)
        dtypes = [each[1] for each in job["inputs"] if each[2]]
        return [None if g is None else self.packed(g, d) for g, d in zip(scope["grads"], dtypes)]


def describe(error: Exception) -> dict[str, Any]:
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        # A module that loads its names lazily raises for a missing one on our behalf.
        if frame.f_code.co_name != "__getattr__"
    ]
    ours = frames[-1][0] in (PROGRAM_FILE, DRIVER_FILE, __file__)
    if ours and isinstance(error, (NameError, SyntaxError, AttributeError, ImportError)):
        return {"fault": traceback.format_exc()}
    # A function that was rewritten to call a compiled graph raises on its `def` line.
    lines = [line for file, line in frames if file == PROGRAM_FILE and line != 1]
    text = f"{type(error).__name__}: {error}".strip()
    if len(text) > MAX_MESSAGE:
        # Some frameworks put the cause after a long native stack trace.
        text = f"{text[: MAX_MESSAGE // 2]}\n...\n{text[-MAX_MESSAGE // 2 :]}"
    return {"error": text, "line": lines[0] if lines else None}


def evaluates(expression: str, namespace: dict[str, Any]) -> bool:
    try:
        eval(expression, namespace)
    except AttributeError:
        return False
    return True


def peak_memory() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def serve(descriptor: int, namespace: dict[str, Any], mode: dict[str, Any]) -> None:
    stream: Any = socket.socket(fileno=descriptor).makefile("rwb")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    runner = Runner(namespace, mode)
    # Unlike the address space, this leaves out what a framework maps and never uses.
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    cap = mode["memory"] if hard == resource.RLIM_INFINITY else min(mode["memory"], hard)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))
    born = peak_memory()
    send(stream, "ready")
    while stream.peek(1):
        kind, items, deadline = pickle.load(stream)
        for item in items:
            # CPU time, so that a busy machine makes no hang. The signal's default is to kill.
            signal.setitimer(signal.ITIMER_PROF, deadline)
            reply: Any = runner.run(item) if kind == "run" else evaluates(item, namespace)
            signal.setitimer(signal.ITIMER_PROF, 0)
            if kind == "run":
                # JAX keeps all that it compiles. It must not be a program that meets the cap.
                reply["spent"] = peak_memory() - born > cap / 4
            send(stream, reply)


def fork(body: Any) -> int:
    """The child leaves by `os._exit`, since some frameworks hang in their exit handlers."""
    child = os.fork()
    if child == 0:
        try:
            body()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return child


def leave(scratch: str) -> None:
    """End the whole process group, which may hold a compiler that a killed child left running."""
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def main(control: socket.socket, lifeline: int) -> None:
    scratch = tempfile.mkdtemp(prefix="gatherdiff-")

    def sentry() -> None:
        control.close()
        # The pipe closes when gatherdiff ends, however it ends.
        os.read(lifeline, 1)
        leave(scratch)

    guardian = fork(sentry)
    stream: Any = control.makefile("rwb")
    try:
        namespace: dict[str, Any] = {"np": importlib.import_module("numpy")}
        versions = [
            str(eval(version, {"framework": importlib.import_module(module)}))
            for module, version in pickle.load(stream)
        ]
        send(stream, (versions, sys.version.split()[0], namespace["np"].__version__))
        mode = pickle.load(stream)
        exec(mode["imports"], namespace)
        for name in mode["preload"]:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        warnings.simplefilter("ignore")
        namespace["scratch_"] = scratch
        exec(mode["preparation"], dict(namespace))
        send(stream, "ready")
        with contextlib.suppress(EOFError):
            while True:
                (descriptor,) = recvfds(control, 1)
                child = fork(functools.partial(serve, descriptor, namespace, mode))
                os.close(descriptor)
                send(stream, child)
                status = os.waitpid(child, 0)[1]
                send(stream, os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0)
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", flush=True)
    os.kill(guardian, signal.SIGKILL)
    os.waitpid(guardian, 0)
    leave(scratch)


if __name__ == "__main__":
    # Python puts this script's folder first, where its siblings could hide a framework's modules.
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    main(socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2]))

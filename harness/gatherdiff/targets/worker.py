"""The script that runs in a target's interpreter. It needs Python 3.7 and NumPy, and no more.

It imports the framework once, then forks a child for each socket that it is handed. A child runs
programs until its socket closes or it dies, so a fresh process costs a fork and not an import.
Messages are pickles of built-in types, and never pass through stdout.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import importlib
import linecache
import os
import pickle
import re
import resource
import shutil
import signal
import socket
import sys
import tempfile
import traceback
import warnings
from collections.abc import Iterator
from multiprocessing.reduction import recvfds
from types import SimpleNamespace
from typing import Any, BinaryIO

PROTOCOL = 4
PROGRAM_FILE = "<program>"
DRIVER_FILE = "<driver>"
BATCH_FILE = "<batch>"
SCREEN_FILE = "<screen>"
MAX_MESSAGE = 20000
COLOURS = re.compile("\x1b\\[[0-9;]*m")


def send(stream: BinaryIO, message: Any) -> None:
    stream.write(pickle.dumps(message, PROTOCOL))
    stream.flush()


@functools.lru_cache(maxsize=4096)
def compiled(source: str, file: str) -> Any:
    return compile(source, file, "exec")


class Fault(Exception):
    """The adapter's own source failed, so nothing is known of the framework."""


class Unscreened(Fault):
    """The stand-in for a compiler cannot run this program."""


class Runner:
    """Runs programs in one mode. `mode` holds the mode's source, as `targets.protocol` packs it."""

    def __init__(self, namespace: dict[str, Any], mode: dict[str, Any]) -> None:
        self.namespace = namespace
        self.np = namespace["np"]
        self.mode = mode
        exec(mode["setup"], namespace)
        self.function = functools.lru_cache(maxsize=None)(self._function)
        self.forms: set[str] = set()
        self.screens = functools.lru_cache(maxsize=None)(self._screens)

    def _screens(self) -> bool:
        """Whether the mode's screen works on this release. It is set up when first needed."""
        self.namespace.update(forms_=self.forms, Unscreened_=Unscreened, cotangent_=self.weights)
        try:
            exec(compiled(self.mode["screen"], SCREEN_FILE), self.namespace)
        except Exception:
            return False
        return True

    def _function(self, source: str) -> Any:
        return eval(compile("lambda it: " + source, DRIVER_FILE, "eval"), self.namespace)

    def tensor(self, data: Any, dtype: str, differentiable: bool) -> Any:
        return self.function(self.mode["tensor"][dtype, differentiable])(data)

    @contextlib.contextmanager
    def adapting(self, task: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # A device reports a kernel's error at whatever call comes next. And a result whose
            # shape is stray memory can claim more elements than any machine has.
            if self.poisoned() or isinstance(error, MemoryError) or "too big" in str(error):
                raise
            raise Fault(f"cannot {task}") from error

    def packed(self, tensor: Any, dtype: str) -> tuple[str, Any, bytes]:
        with self.adapting("convert a tensor to NumPy"):
            data = self.np.asarray(self.function(self.mode["array"][dtype])(tensor))
            if data.dtype.hasobject:
                raise TypeError(f"NumPy takes a {type(tensor).__name__} for an object")
        return data.dtype.str, data.shape, data.tobytes()

    def computed(self, tensor: Any) -> Any:
        return self.function(self.mode["computed"])(tensor)

    def run(self, job: dict[str, Any]) -> dict[str, Any]:
        if not job["screened"]:
            return self.passes(job)
        self.screens()
        self.forms.clear()
        return {**self.passes(job), "forms": list(self.forms)}

    def passes(self, job: dict[str, Any]) -> dict[str, Any]:
        if job["direct"]:
            direct = self.directly(job)
            reply = self.call(job) if "dtype" in direct else direct
        elif job["eager"]:
            reply = self.call(job)
            direct = self.call({**job, "forward": job["eager"][0], "backward": job["eager"][1]})
        else:
            return self.call(job)
        return direct if "fault" in direct else {**reply, "direct": direct}

    def poisoned(self) -> bool:
        try:
            exec(compiled(self.mode["health"], DRIVER_FILE), self.namespace)
        except Exception:
            return True
        return False

    def directly(self, job: dict[str, Any]) -> dict[str, Any]:
        return self.call({**job, "forward": job["direct"], "backward": None})

    def call(self, job: dict[str, Any]) -> dict[str, Any]:
        reply: dict[str, Any] = {}
        names = [each[0] for each in job["inputs"]]
        try:
            scope = self.defined(job["source"], PROGRAM_FILE)
            scope.update(zip(names, self.tensors(job["inputs"])))
        except Exception:
            return {"fault": traceback.format_exc()}
        try:
            exec(compiled(job["forward"], DRIVER_FILE), scope)
            reply = self.output(scope["out"])
            if job["backward"] and reply["dtype"] in self.mode["periods"]:
                scope["w"] = self.cotangent(reply["dtype"], reply["output"][1])
                exec(compiled(job["backward"], DRIVER_FILE), scope)
                reply["grads"] = self.gradients(job["inputs"], scope["grads"], job["tangents"])
        except Exception as error:
            reply.update(describe(error))
        try:
            reply["mutated"] = self.mutated(job["inputs"], [scope[name] for name in names])
        except Exception as error:
            reply = {**describe(error), **reply}
        return reply

    def defined(self, source: str, file: str) -> dict[str, Any]:
        scope = dict(self.namespace)
        # Compilers read the function's source through `inspect`.
        linecache.cache[file] = (0, None, source.splitlines(True), file)
        exec(compiled(source, file), scope)
        return scope

    def tensors(self, inputs: list[Any]) -> list[Any]:
        return [
            self.tensor(self.np.frombuffer(raw, kind).reshape(shape).copy(), dtype, differentiable)
            for _, dtype, differentiable, (kind, shape, raw) in inputs
        ]

    def output(self, out: Any) -> dict[str, Any]:
        out = self.computed(out)
        with self.adapting("read the dtype of the output"):
            dtype = self.function(self.mode["dtype"])(out)
        known = dtype if dtype in self.mode["array"] else ""
        return {"output": self.packed(out, known), "dtype": dtype}

    def mutated(self, inputs: list[Any], tensors: list[Any]) -> list[str]:
        return [each[0] for each, tensor in zip(inputs, tensors) if self.changed(each, tensor)]

    def changed(self, given: Any, tensor: Any) -> bool:
        _, dtype, _, data = given
        try:
            return self.differ(self.packed(tensor, dtype), data)
        except Fault:
            # If it can be read when it is made anew, it was the call that spoilt it.
            self.packed(self.tensors([given])[0], dtype)
            return True

    def differ(self, one: Any, other: Any) -> bool:
        if one[2] == other[2]:
            return False
        # A conversion may change the bits of a NaN.
        a, b = (self.np.frombuffer(raw, kind) for kind, _, raw in (one, other))
        return a.shape != b.shape or bool(((a != b) & ((a == a) | (b == b))).any())

    def weights(self, dtype: str, shape: Any) -> Any:
        w = 1 + self.np.arange(self.np.prod(shape, dtype=int)) % self.mode["periods"][dtype]
        return w.reshape(shape).astype("float32" if dtype == "bfloat16" else dtype)

    def cotangent(self, dtype: str, shape: Any) -> Any:
        with self.adapting("make the cotangent"):
            return self.tensor(self.weights(dtype, shape), dtype, False)

    def gradients(self, inputs: list[Any], grads: Any, tangents: bool = False) -> list[Any]:
        """Each has the dtype of its input. A tangent may lack even that of the output."""
        if tangents:
            return [None if g is None else self.output(g)["output"] for g in grads]
        dtypes = [each[1] for each in inputs if each[2]]
        pairs = zip(grads, dtypes)
        return [None if g is None else self.packed(self.computed(g), d) for g, d in pairs]


class Batch:
    """Several programs in one graph, as `execute.members` packs them."""

    def __init__(self, runner: Runner, jobs: list[dict[str, Any]]) -> None:
        self.runner, self.jobs = runner, jobs
        self.replies: list[list[dict[str, Any]]] = [[] for _ in jobs]
        self.forms: list[set[str]] = [set() for _ in jobs]
        self.number: int | None = None

    def run(self) -> dict[str, Any]:
        try:
            self.call([k for k, job in enumerate(self.jobs) if self.convertible(job)])
        except Exception as error:
            named = set(re.findall(r"program_(\d+)_", traceback.format_exc()))
            suspect = int(named.pop()) if len(named) == 1 else None
            return {**describe(error), "suspect": suspect, "call": self.number}
        return {"members": self.replies, "forms": self.forms}

    def convertible(self, job: dict[str, Any]) -> bool:
        """What a converter's source framework refuses would spoil the graph."""
        own = {**job, "inputs": job["calls"][-1]}
        return not job["direct"] or "dtype" in self.runner.directly(own)

    def member(self, position: int) -> SimpleNamespace:
        runner, job, name = self.runner, self.jobs[position], f"program_{position}_"
        return SimpleNamespace(
            name=name,
            forms=self.forms[position],
            program=runner.defined(job["source"], f"<{name}>")["program"],
            examples=runner.tensors(job["examples"]),
            dynamic=job["dynamic"],
            floating=[k for k, each in enumerate(job["examples"]) if each[2] and job["w"]],
            w=job["w"] and runner.cotangent(*job["w"]),
        )

    def call(self, positions: list[int]) -> None:
        if not positions:
            return
        runner, jobs = self.runner, [self.jobs[k] for k in positions]
        source = runner.mode[
            "screen batch" if jobs[0]["screened"] and runner.screens() else "batch"
        ]
        build = runner.defined(source, BATCH_FILE)["batch_"]
        function = build([self.member(k) for k in positions])
        tensors: list[Any] = [None] * len(jobs)
        for number in range(max(len(job["calls"]) for job in jobs)):
            self.number = number
            # A member that has no further call keeps its last inputs.
            due = {k: job["calls"][number] for k, job in enumerate(jobs) if job["calls"][number:]}
            for k, inputs in due.items():
                tensors[k] = runner.tensors(inputs)
            results = function(tensors)
            for k, inputs in due.items():
                if results[k] is not None:
                    reply = self.reply(jobs[k], inputs, tensors[k], *results[k])
                    self.replies[positions[k]].append(reply)

    def reply(self, job: Any, inputs: Any, tensors: Any, out: Any, grads: Any) -> dict[str, Any]:
        reply = self.runner.output(out)
        reply["mutated"] = self.runner.mutated(inputs, tensors)
        try:
            if job["w"]:
                reply["grads"] = self.runner.gradients(inputs, grads)
        except Exception as error:
            if "fault" in describe(error):
                raise
            # A sparse gradient is only checked when it is made dense.
            reply["error"] = describe(error)["error"]
        return reply


def describe(error: Exception) -> dict[str, Any]:
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        # A module that loads its names lazily raises for a missing one on our behalf.
        if frame.f_code.co_name != "__getattr__"
    ]
    ours = frames[-1][0] in (PROGRAM_FILE, DRIVER_FILE, BATCH_FILE, SCREEN_FILE, __file__)
    misspelt = isinstance(error, (NameError, SyntaxError, AttributeError, ImportError))
    if isinstance(error, Fault) or (ours and misspelt and not is_lacking(error)):
        return {"fault": traceback.format_exc(), "unreadable": isinstance(error, Fault)}
    # A function that was rewritten to call a compiled graph raises on its `def` line.
    lines = [line for file, line in frames if file == PROGRAM_FILE and line != 1]
    # A bare `assert` says nothing but where it stands.
    where = f"at {os.path.basename(frames[-1][0])}:{frames[-1][1]}"
    text = COLOURS.sub("", f"{type(error).__name__}: {str(error) or where}").strip()
    if len(text) > MAX_MESSAGE:
        # Some frameworks put the cause after a long native stack trace.
        text = f"{text[: MAX_MESSAGE // 2]}\n...\n{text[-MAX_MESSAGE // 2 :]}"
    return {"error": text, "line": lines[0] if lines else None}


def is_lacking(error: Exception) -> bool:
    """Whether it is what comes of calling a function that the release should have, and lacks."""
    scopes = [frame.f_globals for frame, _ in traceback.walk_tb(error.__traceback__)]
    scope = next((each for each in scopes if "expected_natives_" in each), None)
    if scope is None or not isinstance(error, AttributeError):
        return False
    for native in scope["expected_natives_"]:
        try:
            eval(native, scope)
        except Exception as lack:
            if attribute_in(lack) == attribute_in(error):
                return True
    return False


def attribute_in(error: Exception) -> str:
    """A class and its instance word the rest differently."""
    named = re.search(r"has no attribute '(\w+)'", str(error))
    return named.group(1) if named else str(error)


def evaluates(expression: str, namespace: dict[str, Any]) -> bool:
    try:
        eval(expression, namespace)
    except AttributeError:
        return False
    return True


def identify(module: str, version: str, landmarks: dict[str, str]) -> tuple[str, list[str]]:
    """The version that it claims, and the releases whose landmarks it has."""
    scope = {"framework": importlib.import_module(module)}
    return str(eval(version, scope)), [each for each in landmarks if eval(landmarks[each], scope)]


def surroundings(variables: dict[str, str]) -> dict[str, Any]:
    """The fields of `targets.fingerprint.Surroundings`."""
    imported = set()
    for name, module in list(sys.modules.items()):
        # Not `getattr`, which makes a lazy module load.
        with contextlib.suppress(Exception):
            fields = object.__getattribute__(module, "__dict__")
            if name != "__main__" and os.path.isfile(fields.get("__file__") or ""):
                imported.add(fields["__file__"])
            if "." not in name:
                imported.update(map(str, fields.get("__path__", ())))
    return {
        "executable": sys.executable,
        "flags": repr((sys.flags.optimize, sys.warnoptions, sys._xoptions)),
        "isolated": bool(sys.flags.ignore_environment),
        "standard_library": os.path.dirname(os.path.realpath(os.__file__)),
        "path": [os.path.abspath(entry) for entry in sys.path],
        "imported": [os.path.abspath(place) for place in imported],
        "libraries": libraries(),
        "variables": variables,
    }


def libraries() -> list[str] | None:
    try:
        with open("/proc/self/maps", errors="surrogateescape") as maps:
            mapped = set(re.findall(r"^\S+ ..x. .*? (/.*)$", maps.read(), re.M))
    except OSError:
        return None
    gone = {path for path in mapped if not os.path.isfile(path)}
    return None if any(".so" in path for path in gone) else list(mapped - gone)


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
    handlers: dict[str, Any] = {
        "run": runner.run,
        "batch": lambda jobs: Batch(runner, jobs).run(),
        "probe": lambda expression: evaluates(expression, namespace),
        "screens": lambda _: runner.screens(),
    }
    born = peak_memory()
    send(stream, "ready")
    while stream.peek(1):
        kind, items, deadline = pickle.load(stream)
        for item in items:
            # CPU time, so that a busy machine makes no hang. The signal's default is to kill.
            signal.setitimer(signal.ITIMER_PROF, deadline)
            reply = handlers[kind](item)
            signal.setitimer(signal.ITIMER_PROF, 0)
            if kind in ("run", "batch"):
                # JAX keeps all that it compiles. It must not be a program that meets the cap.
                reply["spent"] = peak_memory() - born > cap / 4
                reply["spent"] |= "error" in reply and runner.poisoned()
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
    # Before a framework adds its own, some of which name the process.
    variables = dict(os.environ)
    try:
        namespace: dict[str, Any] = {"np": importlib.import_module("numpy")}
        versions = [identify(*package) for package in pickle.load(stream)]
        send(stream, (versions, sys.version.split()[0], namespace["np"].__version__))
        mode = pickle.load(stream)
        exec(mode["imports"], namespace)
        for name in mode["preload"]:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        warnings.simplefilter("ignore")
        seen = surroundings(variables)
        namespace["scratch_"] = scratch
        namespace["expected_natives_"] = mode["expected"]
        exec(mode["preparation"], dict(namespace))
        # Otherwise each child's collector would walk, and so copy, all of the framework's objects.
        gc.freeze()
        send(stream, seen)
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

"""One worker, seen from the main process: starting it, running jobs on it, and ending it."""

import contextlib
import fcntl
import itertools
import os
import pickle
import signal
import socket
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from multiprocessing.reduction import sendfds
from typing import Any

from packaging.version import Version

from gatherdiff.adapters.adapter import Adapter, Build, covers
from gatherdiff.adapters.screen import Screen
from gatherdiff.errors import RunError
from gatherdiff.targets import worker
from gatherdiff.targets.fingerprint import Surroundings
from gatherdiff.targets.outcome import Outcome
from gatherdiff.targets.protocol import Message, Runnable, mode_message
from gatherdiff.targets.versions import told

_START_SECONDS = 600
# A process that is stuck uses no CPU time, so it gets this many times the deadline on the clock.
_CLOCK_FACTOR = 3
# A batch gets this many times the deadline of one program.
_BATCH_PATIENCE = 2
# A process is replaced after this many jobs, which bounds its leaks and its history.
_LIFETIME = 4000
# Or after this many that may have damaged it. A fork costs as much as 25 eager programs.
_MOST_HAZARDS = 12
# This many hangs in a row are not the programs' doing.
_STALL = 4
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class StartError(RunError):
    """The worker ended before it was ready."""


def _stalled(jobs: Sequence[Runnable], outcomes: Sequence[Outcome]) -> bool:
    """Whether the last few programs all hung, each in a process of its own."""
    done = reversed(list(zip(jobs, outcomes, strict=False)))
    hung = itertools.takewhile(lambda pair: pair[1].death == "hang", done)
    return len({job.program for job, _ in hung}) >= _STALL


class _Channel:
    """Pickles over one end of a socket pair. `far` is the end for the other process."""

    def __init__(self) -> None:
        self.socket, self.far = socket.socketpair()
        self._reader = self.socket.makefile("rb")

    def send(self, message: Any) -> None:
        self.socket.settimeout(_START_SECONDS)
        self.socket.sendall(pickle.dumps(message, worker.PROTOCOL))

    def receive(self, seconds: float = _START_SECONDS) -> Any:
        self.socket.settimeout(seconds)
        return pickle.load(self._reader)

    def close(self) -> None:
        self._reader.close()
        self.socket.close()
        self.far.close()


# What reading from a process that has died, or has overwritten its own memory, can raise.
_BROKEN = (EOFError, OSError, pickle.UnpicklingError, UnicodeDecodeError)


class Worker:
    """For one thread at a time, except that any thread may `abort` it."""

    def __init__(self, label: str, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self._label = label
        self._control = _Channel()
        self._child: tuple[int, _Channel] | None = None
        self._history: list[Runnable] = []
        self._hazards = 0
        # Appending lets this process empty the file while the worker holds it open.
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)
        self.variables = {**os.environ, **_ONE_THREAD, **environment}
        watched, self._lifeline = os.pipe()
        descriptors = (self._control.far.fileno(), watched)
        try:
            self._process = subprocess.Popen(
                [*command, os.path.realpath(worker.__file__), *map(str, descriptors)],
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                env=self.variables,
                start_new_session=True,
            )
        except OSError as error:
            raise RunError(f"{label} would not start: {command[0]}: {error.strerror}") from None
        finally:
            os.close(watched)
            self._control.far.close()

    def start(self, adapter: Adapter, mode: str, memory: int) -> None:
        """Import the framework, and learn its version and which spellings it has."""
        with self._starting():
            packages = [each.releases for each in (adapter, adapter.source) if each]
            self._control.send(
                [(each.first_import, each.version, dict(each.landmarks)) for each in packages]
            )
            claims, self.python, self.numpy = self._control.receive()
            versions = [
                told(self._label, each, *claim)
                for each, claim in zip(packages, claims, strict=True)
            ]
            self.version: str = versions[0]
            version, *of_source = map(Version, versions)
            if not any(covers(each.requires.versions, version) for each in adapter.modes[mode]):
                raise RunError(f"{self._label}: release {version} has no mode {mode}")
            self.build = Build(adapter, mode, version, frozenset())
            expected = {"expected": sorted(self.build.expected)}
            self._control.send(mode_message(self.build.mode, memory) | expected)
            self.surroundings = Surroundings(**self._control.receive())
            needed = self.build.mode.requires.native
            natives = [
                *filter(None, [needed]),
                *{each.native for each in adapter.spellings},
                *adapter.dtype_natives.values(),
            ]
            channel = self._channel()
            channel.send(("probe", natives, 0))
            present = frozenset(native for native in natives if channel.receive())
            if needed and needed not in present:
                raise RunError(
                    f"{self._label}: release {version} has no {needed}, so no mode {mode}"
                )
            self.build = Build(adapter, mode, version, present, *of_source)
            if (screen := self.build.mode.find(Screen)) and self._screens():
                self.build.screen = screen

    def run(self, jobs: Sequence[Runnable], patience: float = 1) -> list[Outcome]:
        """A crash or a hang is the outcome of its job; the rest go on in a fresh process."""
        outcomes: list[Outcome] = []
        while len(outcomes) < len(jobs):
            left = jobs[len(outcomes) :]
            history, deadline = self._history, patience * self.build.mode.cost.deadline
            hazards = self._hazards
            totals = itertools.accumulate((job.hazardous for job in left), initial=hazards)
            due = [job for job, total in zip(left, totals, strict=False) if total < _MOST_HAZARDS]
            for outcome, job in zip(self._run_until_death(due, deadline), due, strict=False):
                # The death may be an earlier program's doing, so this one gets a fresh process.
                if not (outcome.death and hazards):
                    outcomes.append(replace(outcome, history=history, position=len(history)))
                    history.append(job)
                    hazards += job.hazardous
            self._hazards = hazards if self._child else 0
            if _stalled(jobs, outcomes):
                raise RunError(f"{self._label} stalled: {_STALL} programs in a row gave no answer")
            if hazards >= _MOST_HAZARDS or len(history) >= _LIFETIME:
                self.refresh()
        return outcomes

    def run_batch(self, jobs: Sequence[Runnable], members: list[Message]) -> Message | None:
        """Compile the jobs into one graph, and make all of their calls. None if it dies."""
        deadline = _BATCH_PATIENCE * self.build.mode.cost.deadline
        with self._starting():
            channel = self._channel()
        self._log.truncate(0)
        try:
            channel.send(("batch", [members], deadline))
            reply: Message = channel.receive(_CLOCK_FACTOR * deadline)
        except _BROKEN:
            self.refresh()
            return None
        if "fault" in reply and jobs[0].screened:
            return None
        if "fault" in reply:
            self.refresh()
            raise self._fault(reply["fault"])
        self._history += jobs
        if reply["spent"] or len(self._history) >= _LIFETIME:
            self.refresh()
        return reply

    def refresh(self) -> int:
        """End the process that has been running programs. Returns the signal that ended it."""
        if self._child is None:
            return 0
        (pid, channel), self._child, self._history = self._child, None, []
        self._hazards = 0
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        channel.close()
        try:
            return int(self._control.receive())
        except _BROKEN:
            raise RunError(f"{self._label}: its worker was killed") from None

    def abort(self) -> None:
        """Make the job in hand fail at once."""
        with contextlib.suppress(OSError):
            self._control.socket.shutdown(socket.SHUT_RDWR)
        if child := self._child:
            with contextlib.suppress(OSError):
                os.kill(child[0], signal.SIGKILL)

    def close(self) -> None:
        with contextlib.suppress(RunError):
            self.refresh()
        self._control.close()
        # A worker that is still importing does not see its socket close.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        os.close(self._lifeline)
        self._process.wait()
        self._log.close()

    def _screens(self) -> bool:
        """A screen relies on a framework's insides, so on a strange build it may even crash."""
        try:
            (channel := self._channel()).send(("screens", [None], 0))
            return bool(channel.receive())
        except _BROKEN:
            self.refresh()
            return False

    def _run_until_death(self, jobs: Sequence[Runnable], deadline: float) -> Iterator[Outcome]:
        fresh = self._child is None
        with self._starting():
            channel = self._channel()
        self._log.truncate(0)
        try:
            channel.send(("run", [job.message() for job in jobs], deadline))
            for job in jobs:
                reply = channel.receive(_CLOCK_FACTOR * deadline)
                if "fault" in reply and not job.screened:
                    self.refresh()
                    if not fresh:
                        # An earlier program may have damaged the process, so try a new one.
                        return
                    if job.hazardous and reply.get("unreadable"):
                        # A stray write can land in the result's own shape or pointer.
                        yield Outcome(death="crash", error="its result is too corrupt to read")
                        return
                    raise self._fault(f"{job.lowered.source}\n{reply['fault']}")
                fresh = False
                yield job.outcome(reply)
                if reply["spent"]:
                    self.refresh()
                    return
        except _BROKEN as error:
            number = self.refresh()
            if isinstance(error, TimeoutError) or number == signal.SIGPROF:
                yield Outcome(death="hang", error=f"no answer within {deadline:g} CPU seconds")
            else:
                cause = signal.Signals(number).name if number else "an exit"
                yield Outcome(death="crash", error=f"killed by {cause}\n{self._output(6)}".strip())

    def _fault(self, text: str) -> RunError:
        return RunError(f"gatherdiff is at fault on {self._label}. Please report this:\n{text}")

    def _channel(self) -> _Channel:
        if self._child is None:
            channel = _Channel()
            sendfds(self._control.socket, [channel.far.fileno()])
            channel.far.close()
            self._child = self._control.receive(), channel
            channel.receive()
        return self._child[1]

    @contextlib.contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except _BROKEN:
            output = textwrap.indent(self._output(8) or "it printed nothing", "  ")
            raise StartError(f"{self._label} would not start:\n{output}") from None

    def _output(self, lines: int) -> str:
        size = os.fstat(self._log.fileno()).st_size
        tail = os.pread(self._log.fileno(), 2000, max(size - 2000, 0)).decode(errors="replace")
        return "\n".join(tail.strip().splitlines()[-lines:])

"""A target: a spec with its adapter and interpreter, and the pool of its workers."""

import contextlib
import ctypes.util
import functools
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import TracebackType

import psutil
from packaging.version import Version

from gatherdiff.adapters import registry
from gatherdiff.errors import RunError, UsageError
from gatherdiff.language.source import nearest
from gatherdiff.targets.environments import Progress, interpreter_for, is_installed, release_of
from gatherdiff.targets.fingerprint import fingerprint
from gatherdiff.targets.process import StartError, Worker
from gatherdiff.targets.spec import parse_spec
from gatherdiff.targets.versions import is_release

DEFAULT_MEMORY = 4 * 2**30


def default_specs() -> Sequence[str]:
    """The frameworks that are installed, or else the newest of all four."""
    return [
        name for name in registry.FRAMEWORKS if is_installed(registry.load(name).releases)
    ] or registry.FRAMEWORKS


def release_spec(name: str, version: object, mode: str) -> str:
    return f"{name}=={version}" + f":{mode}" * (mode != registry.load(name).default_mode)


class Target:
    """Making one only checks its spec. Leaving it as a context ends its workers."""

    def __init__(
        self,
        text: str,
        memory: int = DEFAULT_MEMORY,
        interpreter: Path | None = None,
        *,
        as_it_is: bool = False,
    ) -> None:
        """With `as_it_is`, a function that the build lacks is unsupported, whatever its release."""
        self.spec = parse_spec(text)
        self.label = text
        self.adapter = registry.load(self.spec.name)
        if as_it_is:
            self.adapter = replace(self.adapter, releases=replace(self.adapter.releases, offers={}))
        self.mode = self.adapter.mode_named(self.spec.modes)
        if self.mode not in self.adapter.modes:
            modes = ", ".join(self.adapter.modes)
            hint = nearest(self.mode, self.adapter.modes, f"it has {modes}")
            raise UsageError(
                f"bad target {text!r}: {self.spec.name} has no mode {self.mode}; {hint}"
            )
        self.releases = self.adapter.releases_for(self.mode)
        self._needed = max(each.requires.memory for each in self.adapter.modes[self.mode])
        self._memory = max(memory, self._needed)
        self._lock = threading.Lock()
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._aborted = False
        self._wanted: Version | None = None
        self.interpreter = interpreter

    def locate(self, progress: Progress = lambda message: None) -> Path:
        """Its interpreter. The environment is built if need be."""
        if self.interpreter is None:
            self._check_device()
            self.interpreter = interpreter_for(self.spec, self.releases, progress)
        return self.interpreter

    def start(self, progress: Progress = lambda message: None) -> "Target":
        self._check_memory()
        interpreter = self.locate(progress)
        self._wanted = release_of(interpreter) if self.managed else None
        with self.worker() as first:
            self.build, self.version = first.build, first.version
            self.python, self.numpy = first.python, first.numpy
            self._fingerprint = functools.cache(
                functools.partial(fingerprint, interpreter, first.surroundings, first.variables)
            )
        return self

    def fingerprint(self) -> str | None:
        """Equal for two builds only if their files and switches are. None if that cannot be told.

        The first call reads the files, so make it soon after `start`.
        """
        return self._fingerprint()

    def _check_device(self) -> None:
        """Before several GB are downloaded in vain."""
        plain = [name for name, (mode, *_) in self.adapter.modes.items() if not mode.gpu]
        if self.mode not in plain and ctypes.util.find_library("cuda") is None:
            raise RunError(
                f"{self.label} needs an NVIDIA GPU, and this machine has no driver for one. "
                f"These modes of {self.spec.name} need none: {', '.join(plain)}"
            )

    def _check_memory(self) -> None:
        free = psutil.virtual_memory().available
        if free < self._needed:
            raise RunError(
                f"{self.label} needs {self._needed / 2**30:.0f} GiB of free memory for each job, "
                f"and this machine has {free / 2**30:.1f}"
            )

    @property
    def managed(self) -> bool:
        """Whether gatherdiff built its environment. Known once it is located."""
        return self.spec.python is None and self.interpreter != Path(sys.executable)

    @contextlib.contextmanager
    def worker(self) -> Iterator[Worker]:
        """A worker for the calling thread alone, started if none is idle."""
        with self._lock:
            if self._aborted:
                raise RunError(f"{self.label} was stopped")
            fresh = not self._idle
            worker = self._new_worker() if fresh else self._idle.pop()
        if fresh:
            try:
                worker.start(self.adapter, self.mode, self._memory)
            except StartError as error:
                raise RunError(f"{error}\nhint: {self._remedy()}") from None
            self._check_version(Version(worker.version))
        yield worker
        with self._lock:
            self._idle.append(worker)

    def _check_version(self, found: Version) -> None:
        """Where no release was asked for, later workers must have what the first one had."""
        self._wanted = self._wanted or found
        if not is_release(found, self._wanted):
            hint = self._remedy() if self.managed else "it was replaced while it was being tested"
            raise RunError(
                f"{self.label} should be {self._wanted}, but {self.interpreter} imports {found}"
                f"\nhint: {hint}"
            )

    def _remedy(self) -> str:
        if not self.managed:
            needs = f"NumPy and {self.adapter.releases.module} installed or on PYTHONPATH"
            return f"{self.interpreter} must be Python 3.7 or later, with {needs}"
        release = f"{self.spec.name}=={self._wanted}"
        return f"if its environment is damaged, `gatherdiff targets --remove {release}` deletes it"

    def _new_worker(self) -> Worker:
        # PYTHONPATH belongs to an interpreter that is used as it is, never to a managed one.
        command = [str(self.interpreter), *(["-I"] if self.managed else [])]
        self._workers.append(Worker(self.label, command, self.adapter.environment))
        return self._workers[-1]

    def abort(self) -> None:
        with self._lock:
            self._aborted = True
            for worker in self._workers:
                worker.abort()

    def __enter__(self) -> "Target":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        """It starts new workers if it is used again."""
        self._aborted = False
        self._idle.clear()
        while self._workers:
            self._workers.pop().close()

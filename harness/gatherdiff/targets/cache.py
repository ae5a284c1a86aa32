"""The managed environments on disk.

An environment is built in place, under a lock, and its record is written last. A folder without a
sound record is unfinished, whatever else it holds.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from packaging.version import InvalidVersion, Version
from platformdirs import user_cache_path

from gatherdiff.errors import RunError


class Record(msgspec.Struct, frozen=True):
    python_version: str
    requirements: tuple[str, ...]
    module_file: str
    """Where the framework was imported from, relative to the environment."""


@dataclass(frozen=True, order=True)
class Environment:
    """The place of one build of one release in the cache, whether or not anything is there."""

    name: str
    version: Version
    build: str = ""

    def __str__(self) -> str:
        return f"{self.name}=={self.version}" + (f" ({self.build})" if self.build else "")

    @property
    def folder(self) -> Path:
        leaf = f"{self.version}-{self.build}" if self.build else str(self.version)
        return cache_folder() / "environments" / self.name / leaf

    @property
    def python(self) -> Path:
        return self.folder / "bin/python"

    def record(self) -> Record | None:
        """None unless the build finished, and its interpreter and framework are still there."""
        with suppress(OSError, ValueError, msgspec.DecodeError):
            record = msgspec.json.decode(self._record_file.read_bytes(), type=Record)
            if self.python.exists() and (self.folder / record.module_file).exists():
                return record
        return None

    def finish(self, record: Record) -> None:
        # A write that is cut short is not valid JSON, so it needs no rename to be atomic.
        self._record_file.write_bytes(msgspec.json.encode(record))

    def size(self) -> int:
        """Bytes in its files. uv shares most of them with its own cache, by links."""
        total = 0
        for parent, _, names in os.walk(self.folder):
            for name in names:
                # Another process may be building or removing it.
                with suppress(FileNotFoundError):
                    total += os.lstat(os.path.join(parent, name)).st_size
        return total

    def clear(self) -> None:
        """Delete it. The caller holds the lock."""
        if self.folder.is_dir() and not self.folder.is_symlink():
            self._record_file.unlink(missing_ok=True)
            shutil.rmtree(self.folder)
        else:
            self.folder.unlink(missing_ok=True)

    @contextmanager
    def locked(self, progress: Callable[[str], None]) -> Iterator[None]:
        """The right to change it. The system releases the lock of a process that dies."""
        lock = FileLock(cache_folder() / "locks" / f"{self.name}-{self.folder.name}.lock")
        with _explained():
            try:
                lock.acquire(blocking=False)
            except Timeout:
                progress("waiting for another process that is working on its environment")
                lock.acquire()
            try:
                yield
            finally:
                lock.release()

    @property
    def _record_file(self) -> Path:
        return self.folder / "gatherdiff.json"


def cache_folder() -> Path:
    chosen = os.environ.get("GATHERDIFF_CACHE")
    return Path(os.path.expanduser(chosen)).absolute() if chosen else user_cache_path("gatherdiff")


def locate(name: str, version: Version, build: str = "") -> Environment:
    """1.6 and 1.6.0 are one release, so they get one environment."""
    release = ".".join(map(str, version.release))
    padded = release + ".0" * (3 - len(version.release))
    return Environment(
        name, Version(str(version).replace(release, padded, 1)), re.sub(r"[^\w.]", "_", build)
    )


def cached() -> list[Environment]:
    """Every environment in the cache, finished or not, by name and then by version."""
    found = []
    with _explained():
        for folder in cache_folder().glob("environments/*/*"):
            version, _, build = folder.name.partition("-")
            with suppress(InvalidVersion):
                found.append(Environment(folder.parent.name, Version(version), build))
    return sorted(found)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"cannot use the cache in {cache_folder()}: {error}. "
            "Set GATHERDIFF_CACHE to a folder that you can write to."
        ) from error

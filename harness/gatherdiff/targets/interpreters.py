"""The Python interpreters that an environment can be built on, best first."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from gatherdiff.targets import uv

_OLDEST_FOR_WORKER = (3, 7)


@dataclass(frozen=True)
class Interpreter:
    minor: tuple[int, int]
    path: Path | None
    """None for one that uv has yet to download."""

    @property
    def version(self) -> str:
        return "{}.{}".format(*self.minor)


def interpreters(*, downloads: bool) -> Iterator[Interpreter]:
    """One per minor version: the running one, others on this machine, then those uv can download.

    The search is lazy, because the running interpreter usually fits.
    """
    seen = set()
    for interpreter in _candidates(downloads):
        if interpreter.minor >= _OLDEST_FOR_WORKER and interpreter.minor not in seen:
            seen.add(interpreter.minor)
            yield interpreter


def _candidates(downloads: bool) -> Iterator[Interpreter]:
    yield Interpreter(sys.version_info[:2], Path(sys.executable))
    yield from _newest_first([*_from_pyenv(), *_from_uv(installed=True)])
    if downloads:
        yield from _newest_first(list(_from_uv(installed=False)))


def _newest_first(found: list[tuple[Version, Path | None]]) -> Iterator[Interpreter]:
    for version, path in sorted(found, key=lambda pair: pair[0], reverse=True):
        yield Interpreter((version.major, version.minor), path)


def _from_pyenv() -> Iterator[tuple[Version, Path]]:
    """uv sees only pyenv's shims, which fail for every version that is not selected."""
    root = Path(os.environ.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv")).absolute()
    for path in root.glob("versions/3.*/bin/python"):
        name = path.parents[1].name
        # Other names are free-threaded or development builds, which few wheels fit.
        if all(part.isdecimal() for part in name.split(".")) and path.exists():
            yield Version(name), path


def _from_uv(*, installed: bool) -> Iterator[tuple[Version, Path | None]]:
    for python in uv.list_pythons(installed=installed):
        if (python["implementation"], python["variant"]) == ("cpython", "default"):
            version = Version(python["version"].rstrip("+"))
            if not version.is_prerelease:
                yield version, Path(python["path"]).absolute() if installed else None

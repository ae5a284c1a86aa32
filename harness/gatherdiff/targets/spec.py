"""How a user names a target: ``NAME[==VERSION | @PYTHON][:MODE[+MODE]]``."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from gatherdiff.adapters.registry import ARRAY_API
from gatherdiff.errors import UsageError

_NAME = re.compile(r"[A-Za-z](?:[\w-]*\w)?", re.ASCII)
_MODULE = re.compile(rf"{re.escape(ARRAY_API)}([A-Z_]\w*(?:\.[A-Z_]\w*)*)", re.ASCII | re.I)
_MODE = re.compile(r"[a-z][\w-]*", re.ASCII)
# A path may hold colons too, so only a last part that could not continue one counts as modes.
_MODES_AFTER_PATH = re.compile(r":\s*(?:[A-Za-z+][\w\s+,-]*)?\Z", re.ASCII)
_VERSION_WITHOUT_EQUALS = re.compile(r"([A-Za-z]+)[-@:]?(\d+(?:\.\d+)+)(?::.*)?")
CHANNELS = ("previous", "newest", "nightly")
_FORM = "write NAME[==VERSION | @PYTHON][:MODE[+MODE]], such as torch==1.5.1 or jax:jit"


@dataclass(frozen=True)
class Spec:
    """A target as it was asked for. At most one of `version`, `python` and `channel` is set."""

    text: str
    name: str
    version: str | None
    python: Path | None
    modes: tuple[str, ...]
    # One of `CHANNELS`, written in place of a version.
    channel: str | None = None


def parse_spec(text: str) -> Spec:
    """Check the syntax alone: whether the name and the modes exist is for the adapters to say."""
    if slip := _VERSION_WITHOUT_EQUALS.fullmatch(text.strip()):
        raise _bad(text, "for a release, write {}=={}".format(*slip.groups()))
    module = _MODULE.match(text.strip())
    match = module or _NAME.match(text.strip())
    if match is None:
        raise _bad(text, f"it does not start with the name of a framework; {_FORM}")
    name = ARRAY_API + module[1] if module else match.group().lower()
    if name == ARRAY_API.rstrip("."):
        raise _bad(text, f"name the module to import, as in {ARRAY_API}mylib")
    source, modes = _split_modes(text.strip()[match.end() :].strip())
    version = python = channel = None
    if source.startswith("@"):
        python = _parse_python(text, name, source[1:].strip())
    elif module:
        # The name of a module does not say which package has it, so nothing is ever installed.
        if source:
            raise _bad(text, f"a module must be installed already; write {name} or {name}@PYTHON")
        python = Path(sys.executable)
    elif source.startswith("==") and source[2:].strip().lower() in CHANNELS:
        channel = source[2:].strip().lower()
    elif source:
        version = _parse_version(text, name, source)
    listed = () if modes is None else _parse_modes(text, modes)
    return Spec(text, name, version, python, listed, channel)


def _split_modes(rest: str) -> tuple[str, str | None]:
    if rest.startswith("@") and not _MODES_AFTER_PATH.search(rest):
        return rest, None
    source, colon, modes = rest.rpartition(":") if rest.startswith("@") else rest.partition(":")
    return source.strip(), modes if colon else None


def _parse_python(text: str, name: str, path: str) -> Path:
    if not path or "\0" in path:
        raise _bad(text, f"@ needs the path of an interpreter, such as {name}@.venv/bin/python")
    # Shells leave a ~ in the middle of a word alone. Path.expanduser raises on an unknown user.
    return Path(os.path.expanduser(path))


def _parse_version(text: str, name: str, source: str) -> str:
    version = source.lstrip("=<>~! ")
    operator = source.removesuffix(version).strip()
    if "@" in version:
        raise _bad(text, "give either ==VERSION or @PYTHON, not both")
    if set(operator) & set("<>~!") or (operator and set(version) & set("*,")):
        raise _bad(text, f"a target is one release, not a range; write {name}==VERSION")
    try:
        parsed = Version(version)
    except InvalidVersion:
        problem = f"{version!r} is not a version, nor one of {', '.join(CHANNELS)}; "
        raise _bad(text, problem * bool(operator and version) + _FORM) from None
    if operator != "==":
        raise _bad(text, f"write {name}=={version}")
    return str(parsed)


def _parse_modes(text: str, joined: str) -> tuple[str, ...]:
    modes = tuple(mode.strip().lower() for mode in joined.split("+"))
    for mode in modes:
        if not _MODE.fullmatch(mode):
            problem = f"{mode!r} is not a mode" if mode else "a mode is missing"
            raise _bad(text, f"{problem}; {_FORM}")
        if modes.count(mode) > 1:
            raise _bad(text, f"the mode {mode} is given twice")
    return modes


def _bad(text: str, problem: str) -> UsageError:
    return UsageError(f"bad target {text!r}: {problem}")

"""A recording: the variables that start the recorder in a process, and what processes leave."""

import contextlib
import json
import os
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gatherdiff.record.inside.starting import VARIABLE

BOOT = Path(__file__).with_name("boot")
Entry = Mapping[str, Any]


class Site(NamedTuple):
    user: str
    # Where a library made the call for that line.
    library: str | None

    @property
    def call(self) -> str:
        return self.library or self.user


class Unsaid(NamedTuple):
    function: str
    site: Site
    reason: str


@dataclass
class Seen:
    calls: list[Entry] = field(default_factory=list)
    # The numbers of the calls that neither raised nor ended their process.
    returned: set[object] = field(default_factory=set)
    # By number, for a snippet.
    inputs: dict[object, Entry] = field(default_factory=dict)
    unsaid: Counter[Unsaid] = field(default_factory=Counter)
    # For each framework that was imported, what its hooks cannot see.
    blind: dict[str, str] = field(default_factory=dict)
    # For each that could not be given hooks, why.
    failed: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Session:
    folder: Path
    settings: str

    def variables(self, inherited: Mapping[str, str]) -> dict[str, str]:
        path = os.pathsep.join(filter(None, (str(BOOT), inherited.get("PYTHONPATH"))))
        return {VARIABLE: self.settings, "PYTHONPATH": path}

    def seen(self) -> Seen:
        seen = Seen()
        for entry in (it for path in sorted(self.folder.glob("*.log")) for it in _entries(path)):
            match entry["what"]:
                case "call":
                    seen.calls.append({**entry, "site": Site(*entry["site"])})
                case "returned":
                    seen.returned.update(entry["numbers"])
                case "input":
                    seen.inputs[entry["number"]] = entry
                case "unsaid":
                    key = Unsaid(entry["function"], Site(*entry["site"]), entry["reason"])
                    seen.unsaid[key] += entry["count"]
                case "attached":
                    seen.blind[entry["framework"]] = entry["blind"]
                case "failed":
                    seen.failed[entry["framework"]] = entry["reason"]
        return seen


@contextlib.contextmanager
def session(root: Path, **settings: object) -> Iterator[Session]:
    """Sites are relative to `root`. Its folder is private, and goes with it."""
    with tempfile.TemporaryDirectory(prefix="gatherdiff-", ignore_cleanup_errors=True) as folder:
        given = {"folder": folder, "root": str(root), "snippet": None} | settings
        yield Session(Path(folder), json.dumps(given))


def _entries(path: Path) -> Iterator[Entry]:
    """A process that was killed may have cut its last one short."""
    with path.open("rb") as file, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(file)

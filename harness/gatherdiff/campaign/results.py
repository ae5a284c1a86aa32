"""`results.json`. Fields are only ever added, and each new one has a default."""

from pathlib import Path
from typing import Literal

import msgspec

from gatherdiff.errors import UsageError

FORMAT = 1
FILE = "results.json"

Status = Literal["new", "known", "fixed"]


class Coverage(msgspec.Struct, frozen=True, kw_only=True):
    # The distinct pairs among spellings and traits that met in one call.
    pairs: int = 0
    # For each trait, the runs that had it. An edge that no run had is listed with 0.
    traits: dict[str, int] = {}


class TargetResult(msgspec.Struct, frozen=True, kw_only=True):
    target: str
    # None if it would not start.
    version: str | None
    # Programs by verdict, cases included.
    counts: dict[str, int]
    name: str
    mode: str
    python: str | None = None
    numpy: str | None = None
    # How far it got along the generated stream.
    programs: int = 0
    # Programs that were not run: they had the trigger of a crash or hang already found, or added
    # nothing to a slow target's coverage.
    skipped: int = 0
    # For each spelling, its runs by verdict, and under `gradients` those that agree on them too.
    spellings: dict[str, dict[str, int]] = {}
    coverage: Coverage = Coverage()
    error: str | None = None


class Example(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    program: str
    count: int
    operation: str
    spelling: str
    trigger: list[str]
    reduced: bool


class Variant(Example, frozen=True, kw_only=True):
    """Another symptom of the same cause."""

    symptom: str
    # None for a change.
    repro: str | None = None
    script: str | None = None


class Finding(Example, frozen=True, kw_only=True):
    target: str
    verdict: str
    title: str
    known: str | None
    status: Status
    # Both are None for a known issue that is fixed.
    repro: str | None
    script: str | None
    expected: str
    actual: str
    # The contract's rules that set what was expected, each as its title and link.
    rules: list[tuple[str, str]] = []
    variants: list[Variant] = []


class Change(Example, frozen=True, kw_only=True):
    old: str
    new: str
    kind: str
    title: str
    known: str | None
    status: Status
    before: str
    after: str
    variants: list[Variant] = []


class Run(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    seed: int
    # Generated programs, on the target that got furthest.
    programs: int
    targets: list[TargetResult]
    findings: list[Finding]
    changes: list[Change]
    gatherdiff: str
    platform: str
    started: str
    seconds: float
    cases: int
    only: list[str]
    interrupted: bool = False

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "new"]

    @property
    def new_changes(self) -> list[Change]:
        """A change for the better is left out, as it never fails a run."""
        return [each for each in self.changes if each.status == "new" and each.kind != "fix"]

    @property
    def exit_status(self) -> int:
        if self.interrupted or any(target.error for target in self.targets):
            return 3
        return 1 if self.new_findings or self.new_changes else 0


class _Versioned(msgspec.Struct):
    format: int


def encode(run: Run) -> bytes:
    return msgspec.json.format(msgspec.json.encode(run), indent=1) + b"\n"


def read(folder: Path) -> Run:
    path = folder if folder.name == FILE else folder / FILE
    try:
        stored = path.read_bytes()
        version = msgspec.json.decode(stored, type=_Versioned).format
        if version > FORMAT:
            raise UsageError(f"{path} has format {version}, which needs a newer gatherdiff")
        return msgspec.json.decode(stored, type=Run)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; give the folder of a run") from None
    except msgspec.DecodeError as error:
        raise UsageError(f"{path} does not hold a run's results: {error}") from None

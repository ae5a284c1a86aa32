"""`results.json`. Fields are only ever added, and each new one has a default."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace
from packaging.version import Version

from gatherdiff.findings.renames import current_counts
from gatherdiff.findings.status import Evidence, Reason, Status, is_red
from gatherdiff.judge.grids import Comparison
from gatherdiff.store import storage

FORMAT = 2
FILE = "results.json"

# Where a finding or change was seen, and last its id.
Key = tuple[str | None, ...]


class Stage(StrEnum):
    SCREENED = "screened"
    # Those that failed on the screen, and those of them that fail in the mode itself.
    LEADS = "leads"
    CONFIRMED = "confirmed"
    # Those that ran in the mode itself, and those of them that shared no graph by choice.
    RAN = "ran"
    ALONE = "alone"
    # Valid ones whose values were compared, and their gradients if they have any.
    COMPARED = "compared"
    RAN_AND_COMPARED = "ran and compared"


class Coverage(msgspec.Struct, frozen=True, kw_only=True):
    # The distinct pairs among spellings and features that met in one call.
    pairs: int = 0
    # For each feature, the runs that had it. A steered one that no run had is listed with 0.
    traits: dict[str, int] = {}
    # The target's spellings that no program used.
    unused: list[str] = []
    # For each form that indexing can lower to, the programs that had it on the screen.
    forms: dict[str, int] = {}


class Cell(msgspec.Struct, frozen=True, kw_only=True):
    """How one form of indexing fares on a target."""

    form: str
    state: Literal["works", "refused", "wrong", "not run"]
    # The smallest program that is in this state, and what the target did with it.
    program: str = ""
    detail: str = ""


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
    # Programs that were not checked: they had the trigger of a failure that is well seen, or added
    # too little to a slow target's coverage.
    skipped: int = 0
    # For each spelling, its runs by verdict, and under `gradients` those that agree on them too.
    spellings: dict[str, dict[str, int]] = {}
    coverage: Coverage = Coverage()
    error: str | None = None
    # The version in the baseline, if that has this target, and its programs that ran again.
    baseline: str | None = None
    replayed: int = 0
    # For a converter, the version of the framework that it converts from.
    source_version: str | None = None
    # What the mode leaves unchecked.
    caveat: str = ""
    support: list[Cell] = []
    # Further sets of indices and data that went through source which had been printed already.
    draws: int = 0
    gpu: bool = False
    # The name of its screen, if it has one.
    screen: str | None = None
    # Generated programs by how far they got. The keys are those of `Stage`.
    stages: dict[str, int] = {}
    # The start of the run that `baseline` is from.
    baseline_started: str | None = None


class Example(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    program: str
    count: int
    operation: str
    spelling: str
    trigger: list[str]
    reduced: bool
    # The line of the rule that gave it its status. Format 1 has none.
    reason: Reason | None = None
    evidence: Evidence = Evidence()
    # Those of one condition and status are shown together.
    condition: str = ""
    # The start of the first run that it made red, if it makes this one red.
    red_since: str | None = None
    # Programs that passed on a baseline's build, and show it now.
    passed_before: list[str] = []
    # Where `program` is one of those and the bug is an old one, the example that it had.
    older: str | None = None
    # The program that it breaks, if it damages the process.
    victim: str | None = None
    # `FILE:LINE` of each recorded call that shows it.
    sites: list[str] = []
    # Those of the recorded calls near which it was generated.
    near: list[str] = []

    @property
    def call(self) -> str:
        return f"{self.operation}/{self.spelling}".removesuffix("/")


class Variant(Example, frozen=True, kw_only=True):
    """Another symptom of the same condition or known issue, with the same status."""

    symptom: str
    status: Status | None = None
    # A change has a script, and no file for it.
    repro: str | None = None
    script: str | None = None


class Elsewhere(msgspec.Struct, frozen=True, kw_only=True):
    """What another target of the run did with a finding's program."""

    target: str
    verdict: str
    actual: str


class Release(msgspec.Struct, frozen=True, kw_only=True):
    """What one release of its own framework did with it."""

    version: str
    verdict: str
    source: Literal["history", "bisection", "baseline", "this run"]


class Bisection(msgspec.Struct, frozen=True, kw_only=True):
    # None if every release that was tried behaves like the new one.
    last_old: str | None
    first_new: str
    # Releases that could not be installed or started.
    skipped: list[str]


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
    arrays: list[Comparison] = []
    others: list[Elsewhere] = []
    releases: list[Release] = []
    bisection: Bisection | None = None
    # The start of the first run in the history that had it.
    first_seen: str | None = None
    # The ids of findings on its target that may have the same cause.
    related: list[str] = []

    @property
    def symptom(self) -> str:
        return self.verdict

    @property
    def key(self) -> Key:
        return self.target, self.id


class Change(Example, frozen=True, kw_only=True):
    old: str
    new: str
    kind: str
    title: str
    known: str | None
    status: Status
    before: str
    after: str
    # Of a regression, where it is not what `old` gave.
    expected: str | None = None
    # On `new`. Older runs do not have it.
    verdict: str | None = None
    variants: list[Variant] = []
    arrays: list[Comparison] = []
    # Set if `old` is a target of the baseline, and not of this run.
    baseline: str | None = None
    first_seen: str | None = None
    script: str | None = None
    # The title and link of the contract's rule that held on the baseline's build, and does not now.
    old_rule: tuple[str, str] | None = None

    @property
    def symptom(self) -> str:
        return self.kind

    @property
    def target(self) -> str:
        return self.new

    @property
    def key(self) -> Key:
        return self.new, self.old, self.baseline, self.id


Item = TypeVar("Item", Finding, Change)


class Line(msgspec.Struct, frozen=True, kw_only=True):
    """A recorded call that is wrong on a target, or differs there from the target before."""

    # `FILE:LINE` in the user's code, and in the libraries that made the call for it.
    sites: list[str]
    inside: list[str] = []
    program: str
    target: str
    # The target that it differs from. None if it is just wrong.
    old: str | None = None
    # A verdict, a kind of change, or `unsupported`.
    symptom: str
    before: str
    after: str
    # The finding or change that it shows.
    id: str | None = None
    # The target's source for a rewording that gives the result under `before`.
    instead: str | None = None

    @property
    def red(self) -> bool:
        """Whether it fails the run by itself. If it has a finding or a change, that decides."""
        return self.id is None and self.symptom in ("now-accepts", "now-rejects", "result-changed")


class Past(msgspec.Struct, frozen=True, kw_only=True):
    """One run in the history."""

    started: str
    seed: int
    programs: int
    exit_status: int
    # Findings and changes by status.
    counts: dict[str, int]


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
    # Also true of the results that a run saves while it goes on.
    interrupted: bool = False
    id: str = ""
    # The folder that it was compared with.
    baseline: str | None = None
    strict: bool = False
    # The latest runs in the history, oldest first, up to this one.
    trend: list[Past] = []
    # As `--shard` was given.
    shard: str | None = None
    # The folder that was given as a baseline, and the targets for which it held none.
    no_baseline: tuple[str, list[str]] | None = None
    # Whether `records.json.gz` belongs beside it.
    has_records: bool = False
    lines: list[Line] = []

    @property
    def items(self) -> list[Finding | Change]:
        return [*self.changes, *self.findings]

    def fails(self, item: Finding | Change) -> bool:
        """In format 1, a fix has the status `new`."""
        return is_red(item.status, self.strict) and item.symptom != "fix"

    @property
    def new_findings(self) -> list[Finding]:
        """Those that fail the run, which under `strict` includes the first-seen."""
        return list(filter(self.fails, self.findings))

    @property
    def new_changes(self) -> list[Change]:
        return list(filter(self.fails, self.changes))

    def dated(self) -> "Run":
        """What fails it, and failed no earlier run, has been red since its start."""

        def since(item: Item) -> Item:
            if not self.fails(item):
                return item
            variants = [replace(it, red_since=it.red_since or self.started) for it in item.variants]
            return replace(item, red_since=item.red_since or self.started, variants=variants)

        findings, changes = list(map(since, self.findings)), list(map(since, self.changes))
        return replace(self, findings=findings, changes=changes)

    @property
    def unfinished(self) -> bool:
        """Whether no target looked at all that it was asked to."""
        return self.interrupted or all(target.error for target in self.targets)

    @property
    def exit_status(self) -> int:
        if self.interrupted or any(target.error for target in self.targets):
            return 3
        return int(bool(self.new_findings or self.new_changes) or any(it.red for it in self.lines))


def members(item: Finding | Change) -> list[Finding | Change | Variant]:
    return [item, *item.variants]


def in_order(releases: Iterable[Release]) -> list[Release]:
    """Oldest first, and each verdict of a version once."""
    distinct = {(Version(each.version).public, each.verdict): each for each in releases}
    return sorted(distinct.values(), key=lambda each: Version(Version(each.version).public))


def encode(run: Run) -> bytes:
    return msgspec.json.format(msgspec.json.encode(run), indent=1) + b"\n"


def latest(path: Path) -> Path:
    """The folder of the run that was last begun in a folder, whether or not it finished."""
    folder = path.parent if path.name == FILE else path
    beside = folder / storage.UNFINISHED
    return beside if path == folder and (beside / FILE).exists() else folder


def read(folder: Path) -> Run:
    path = folder if folder.name == FILE else folder / FILE
    try:
        run = storage.decoded(path, path.read_bytes(), Run, FORMAT)
    except OSError as error:
        raise storage.DamagedError(
            f"{path}: {error.strerror}, so this is no folder of a run"
        ) from None
    return run if run.format > 1 else replace(run, targets=list(map(_renamed, run.targets)))


def _renamed(target: TargetResult) -> TargetResult:
    """A trigger keeps the names that its id was made of, and is translated where it is used."""
    counts = current_counts(target.coverage.traits)
    return replace(target, coverage=replace(target.coverage, traits=counts))

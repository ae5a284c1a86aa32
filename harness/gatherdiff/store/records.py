"""`records.json.gz`: what a run leaves for a later one that takes it as its baseline.

The build may be gone by then, so a record holds programs as text, with their outcomes.
"""

import gzip
import zlib
from pathlib import Path

import msgspec
from msgspec.structs import replace
from packaging.version import Version

from gatherdiff.adapters.adapter import Build
from gatherdiff.findings.identity import Cause
from gatherdiff.findings.renames import current
from gatherdiff.findings.status import Reason
from gatherdiff.store import storage
from gatherdiff.store.corpus import MOST_PROGRAMS, Passed, Worth
from gatherdiff.store.results import Change, Finding, Run, TargetResult, members
from gatherdiff.targets.spec import parse_spec

FORMAT = 2
FILE = "records.json.gz"

_PROVEN = (Reason.STILL_RED, Reason.REGRESSION)


class Found(msgspec.Struct, frozen=True, kw_only=True):
    """A finding or a change."""

    id: str
    title: str
    known: str | None
    symptom: str
    # With its operation.
    spelling: str
    trigger: list[str]
    program: str
    reduced: bool
    # The start of the first run that it made red, if it still does.
    red_since: str | None = None
    # Programs that show it, and that passed before it was red.
    passed_before: list[str] = []
    # Whether `program` failing keeps it red. Not if that failed before, too.
    red_itself: bool = True
    # The program that it breaks, if it damages the process.
    victim: str | None = None


class Origin(msgspec.Struct, frozen=True, kw_only=True):
    """A build that may be gone, with all that it takes to judge its outcomes."""

    target: str
    version: str
    # The native functions that it had.
    natives: list[str] = []
    # Of the framework that a converter converts from.
    source_version: str | None = None

    def build(self, today: Build) -> Build:
        source = Version(self.source_version) if self.source_version else None
        version = Version(self.version)
        return Build(today.adapter, today.mode_name, version, frozenset(self.natives), source)


class Moved(msgspec.Struct, frozen=True, kw_only=True):
    """A change against an earlier baseline that is still red."""

    id: str
    origin: Origin
    passed: Passed
    red_since: str


class Record(Origin, frozen=True, kw_only=True):
    name: str
    mode: str
    # Whether it ran in an environment of gatherdiff's own, which the version then identifies.
    managed: bool
    fingerprint: str | None = None
    # False if it holds only the red findings of a run that did not finish.
    complete: bool = True
    # The corpus, best first, and the most that it may hold.
    passed: list[Passed] = []
    room: int = MOST_PROGRAMS
    # A checksum of each pair of features that the run covered.
    pairs: frozenset[int] = frozenset()
    findings: list[Found] = []
    # Against the target before it in that run.
    changes: list[Found] = []
    moved: list[Moved] = []
    # The ids that this run or an earlier one reported as fixed.
    fixed: list[str] = []
    # The digests of the user's known issues. Format 1 has none.
    accepted: list[str] | None = None
    # The start of the run that made it. That is filled in when it is first read.
    started: str | None = None

    @property
    def origin(self) -> Origin:
        return Origin(**{name: getattr(self, name) for name in Origin.__struct_fields__})

    def cause(self, found: Found) -> Cause:
        trigger = frozenset(map(current, found.trigger))
        return Cause(self.name, self.mode, found.symptom, found.spelling, trigger)

    def wanted(self) -> set[Worth]:
        """What a program later in the stream must be worth to get into the corpus."""
        last = self.passed[-1] if len(self.passed) >= self.room else None
        return {it for it in Worth if last is None or (not last.mended and it < last.worth)}

    def listing(self, results: "Record") -> "Record":
        """With the findings and changes of a finished run, as `of_results` gives them."""
        fixed = sorted({*self.fixed, *results.fixed})
        return replace(self, findings=results.findings, changes=results.changes, fixed=fixed)

    def red(self) -> "Record":
        """No more than what a later run must take over from one that did not finish."""
        findings = [each for each in self.findings if each.red_since]
        changes = [each for each in self.changes if each.red_since]
        return replace(self, complete=False, passed=[], findings=findings, changes=changes)

    def taking_over(self, later: "Record") -> "Record":
        """With the red findings of a later run, in the place of its own entries for them."""

        def joined(own: list[Found], red: list[Found]) -> list[Found]:
            return list({(self.cause(it), it.program): it for it in own + red}.values())

        red = later.red()
        return replace(
            self,
            findings=joined(self.findings, red.findings),
            changes=joined(self.changes, red.changes),
            moved=self.moved + [each for each in later.moved if each not in self.moved],
        )


class _File(msgspec.Struct):
    format: int
    records: list[Record]


def of_results(run: Run, target: TargetResult) -> Record:
    """All that the results alone say. A run that was killed has left no more."""
    assert target.version is not None
    findings = [each for each in run.findings if each.target == target.target]
    changes = [each for each in run.changes if each.new == target.target and not each.baseline]
    ended = not (run.interrupted or target.error)
    record = Record(
        target=target.target,
        name=target.name,
        mode=target.mode,
        version=target.version,
        source_version=target.source_version,
        managed=parse_spec(target.target).version is not None,
        findings=[it for each in findings for it in _found(run, each, ended)],
        changes=[it for each in changes for it in _found(run, each, ended)],
        fixed=[each.id for each in findings if each.status == "fixed"],
    )
    return record if ended else record.red()


def _found(run: Run, item: Finding | Change, ended: bool) -> list[Found]:
    """A run that did not end has not looked for all that could show a finding to be old."""
    return [
        Found(
            id=each.id,
            title=item.title,
            known=item.known,
            symptom=each.symptom,
            spelling=each.call,
            trigger=each.trigger,
            program=each.older or each.program,
            reduced=each.reduced or each.older is not None,
            red_since=each.red_since or run.started if run.fails(item) else None,
            passed_before=each.passed_before,
            red_itself=each.older is None and (ended or each.reason in _PROVEN),
            victim=each.victim,
        )
        for each in members(item)
        if item.status != "fixed"
    ]


def encode(records: list[Record]) -> bytes:
    return gzip.compress(msgspec.json.encode(_File(FORMAT, records)), 5)


def read(folder: Path, run: Run) -> list[Record]:
    """`run` is the one in that folder. Format 1 kept there alone which findings were red."""
    path = folder / FILE
    try:
        stored = storage.decoded(path, gzip.decompress(path.read_bytes()), _File, FORMAT)
    except (OSError, EOFError, zlib.error) as error:
        raise storage.DamagedError(f"{path} cannot be read: {error}") from None
    if stored.format > 1:
        return stored.records
    ran = {each.target: of_results(run, each) for each in run.targets if each.version}
    return [it.taking_over(ran[it.target]) if it.target in ran else it for it in stored.records]

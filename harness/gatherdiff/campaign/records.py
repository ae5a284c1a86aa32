"""`records.json.gz`: what a run leaves for a later one that takes it as its baseline.

The build may be gone by then, so a record holds programs as text, with their outcomes.
"""

import gzip
import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from gatherdiff.campaign import storage
from gatherdiff.campaign.results import Change, Finding, Run, TargetResult, members
from gatherdiff.errors import UsageError
from gatherdiff.judge.trials import Trial
from gatherdiff.language.printer import show
from gatherdiff.targets.jobs import Job
from gatherdiff.targets.protocol import Outcome, Packed, pack, unpack
from gatherdiff.targets.spec import parse_spec
from gatherdiff.triage.groups import Cause

FORMAT = 1
FILE = "records.json.gz"

_MOST_ELEMENTS = 2500


class Stored(msgspec.Struct, frozen=True, omit_defaults=True):
    """An outcome. An error's message is cut short, since it never makes a change."""

    dtype: str | None = None
    values: Packed | None = None
    grads: dict[str, Packed] | None = None
    error: str | None = None
    line: int | None = None
    direct: "Stored | None" = None

    def outcome(self) -> Outcome:
        grads = None if self.grads is None else {n: unpack(g) for n, g in self.grads.items()}
        values = None if self.values is None else unpack(self.values)
        direct = self.direct.outcome() if self.direct else None
        return Outcome(self.dtype, values, grads, self.error, self.line, direct=direct)


class Passed(msgspec.Struct, frozen=True):
    program: str
    # The runs that were no finding, by `fingerprint`.
    outcomes: dict[str, Stored]


class Found(msgspec.Struct, frozen=True, kw_only=True):
    """A finding or a change, or a variant of one."""

    id: str
    # The id of the one that it is a variant of, or else its own.
    main: str
    title: str
    known: str | None
    symptom: str
    # With its operation.
    spelling: str
    trigger: list[str]
    program: str
    reduced: bool


class Record(msgspec.Struct, frozen=True, kw_only=True):
    target: str
    name: str
    mode: str
    version: str
    # Whether it ran in an environment of gatherdiff's own, which the version then identifies.
    managed: bool
    # The native functions that the build had.
    natives: list[str] = []
    passed: list[Passed] = []
    findings: list[Found] = []
    # Against the target before it in that run.
    changes: list[Found] = []
    # The sources of the known issues that it no longer had.
    fixed: list[str] = []
    # Of the framework that a converter converts from.
    source_version: str | None = None

    def cause(self, found: Found) -> Cause:
        return Cause(self.name, self.mode, found.symptom, found.spelling, frozenset(found.trigger))


class _File(msgspec.Struct):
    format: int
    records: list[Record]


def fingerprint(job: Job) -> str:
    """An outcome says nothing of other source, such as a later gatherdiff may write."""
    return hashlib.sha256(f"{job.label}{job.lowered.source}".encode()).hexdigest()[:12]


def passed(trials: Sequence[Trial]) -> Passed | None:
    """From some runs of one program. None if it is too large to keep."""
    expected = trials[0].subject.expected
    arrays = [*expected.inputs.values(), *(each.outcome.values for each in trials)]
    if any(each is not None and each.size > _MOST_ELEMENTS for each in arrays):
        return None
    text = show(replace(trials[0].subject.program, metadata=()))
    return Passed(text, {fingerprint(each.job): _stored(each.outcome) for each in trials})


def _stored(outcome: Outcome) -> Stored:
    return Stored(
        outcome.dtype,
        None if outcome.values is None else pack(outcome.values),
        None if outcome.grads is None else {name: pack(g) for name, g in outcome.grads.items()},
        outcome.error and outcome.error[:200],
        outcome.line,
        _stored(outcome.direct) if outcome.direct else None,
    )


def of_results(run: Run, target: TargetResult) -> Record:
    """All that the results alone say. A run that was killed has left no more."""
    assert target.version is not None
    findings = [each for each in run.findings if each.target == target.target]
    changes = [each for each in run.changes if each.new == target.target and not each.baseline]
    return Record(
        target=target.target,
        name=target.name,
        mode=target.mode,
        version=target.version,
        source_version=target.source_version,
        managed=parse_spec(target.target).version is not None,
        findings=[it for each in findings if each.status != "fixed" for it in _found(each)],
        changes=[it for each in changes for it in _found(each)],
        fixed=[each.known for each in findings if each.known and each.status == "fixed"],
    )


def _found(item: Finding | Change) -> list[Found]:
    return [
        Found(
            id=each.id,
            main=item.id,
            title=item.title,
            known=item.known,
            symptom=each.symptom,
            spelling=f"{each.operation}/{each.spelling}".removesuffix("/"),
            trigger=each.trigger,
            program=each.program,
            reduced=each.reduced,
        )
        for each in members(item)
    ]


def encode(records: list[Record]) -> bytes:
    return gzip.compress(msgspec.json.encode(_File(FORMAT, records)), 5)


def read(folder: Path) -> list[Record]:
    path = folder / FILE
    try:
        return storage.decoded(path, gzip.decompress(path.read_bytes()), _File, FORMAT).records
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{path} cannot be read: {error}; give another baseline") from None

"""The plan of a run, and how settings give one."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gatherdiff.campaign.settings import Settings
from gatherdiff.errors import UsageError
from gatherdiff.execute.trials import Subject
from gatherdiff.findings.headers import check_header
from gatherdiff.generate.programs import operations
from gatherdiff.generate.stream import Stream
from gatherdiff.language.files import read_cases, shipped_cases
from gatherdiff.language.program import Program
from gatherdiff.store import baselines
from gatherdiff.store.baselines import Baseline
from gatherdiff.store.merging import by
from gatherdiff.store.records import Record
from gatherdiff.store.shards import WHOLE, Shard
from gatherdiff.targets.target import DEFAULT_MEMORY, default_specs

# The keys of a header that `record` writes.
_RECORDED = {"site", "library", "note", "raised"}


@dataclass(frozen=True, kw_only=True)
class Plan:
    """One of `programs` and `minutes` is set. Making one checks its cases."""

    targets: Sequence[str]
    cases: Sequence[Program] = ()
    # Further cases, which explain findings and are not run for themselves.
    known: Sequence[Program] = ()
    stream: Stream = Stream(0)  # noqa: RUF009 (it is frozen)
    programs: int | None = None
    minutes: float | None = None
    jobs: int = 1
    memory: int = DEFAULT_MEMORY
    baseline: Baseline | None = None
    strict: bool = False
    bisect: bool = False
    shard: Shard = WHOLE
    # The address of a Dask scheduler.
    scheduler: str | None = None

    def __post_init__(self) -> None:
        for case in self.cases:
            check_header(case)
            Subject.of(case)

    @property
    def generated(self) -> int | None:
        """The programs of this shard. None if only time ends it."""
        return None if self.programs is None else len(self.shard.part(self.programs))

    @property
    def issues(self) -> list[Program]:
        """All that can make a finding known."""
        listed = [each for each in self.cases if each.metadata]
        return listed + [each for each in self.known if each not in listed]

    @property
    def records(self) -> Mapping[str, Record]:
        return self.baseline.records if self.baseline else {}

    @property
    def no_baseline(self) -> tuple[str, list[str]] | None:
        """The folder that was given, and the targets for which it holds none."""
        lacking = [it for it in self.targets if self.baseline and not self.baseline.has(it)]
        return (str(self.baseline.folder), lacking) if self.baseline and lacking else None


def cases_of(settings: Settings) -> list[Program]:
    return read_cases([shipped_cases()] * (not settings.no_cases) + [*map(Path, settings.cases)])


def stream_of(settings: Settings, cases: Sequence[Program]) -> Stream:
    bugs = tuple(each for each in cases if each.header("fails"))
    near = tuple(each for each in _joined(cases) if settings.near and each.header("site"))
    if settings.near and (settings.only or not near):
        raise UsageError("--near needs the --cases that gatherdiff record wrote, and no --only")
    return Stream(settings.seed_number, operations(settings.only), bugs=bugs, near=near)


def _joined(cases: Sequence[Program]) -> list[Program]:
    """Many lines make the same small call, which need run only once."""

    def kind(it: Program) -> object:
        plain = it.header("site") and {key for key, _ in it.metadata} <= _RECORDED
        return (it.statements, it.calling, *it.header("raised")) if plain else id(it)

    return [
        replace(
            first, metadata=(*dict.fromkeys(it for each in (first, *rest) for it in each.metadata),)
        )
        if rest
        else first
        for first, *rest in by(kind, cases)
    ]


def plan(settings: Settings) -> Plan:
    programs, minutes, gibibytes = settings.programs, settings.minutes, settings.memory
    if programs is not None and minutes is not None:
        raise UsageError("give either programs or minutes, and not both")
    if minutes is not None and not 0 < minutes < math.inf:
        raise UsageError("--minutes must be a number above 0")
    if gibibytes is not None and not 0.1 <= gibibytes <= 2**20:
        raise UsageError(f"the memory cap is in GiB, and cannot be {gibibytes}; try 4")
    specs = list(dict.fromkeys(settings.targets or default_specs()))
    cases = cases_of(settings)
    # To someone who asks about their own code, the shipped cases only explain what that meets.
    replays = any(it.header("site") for it in cases) and (programs == 0 or settings.near)
    shipped = [it for it in cases if replays and Path(it.origin).parent == shipped_cases()]
    origins = {each.origin for each in shipped}
    return Plan(
        targets=specs,
        cases=_joined([each for each in cases if each.origin not in origins]),
        known=shipped,
        stream=stream_of(settings, cases),
        programs=programs,
        minutes=1 if programs is None and minutes is None else minutes,
        jobs=settings.jobs or min(os.cpu_count() or 1, 8),
        memory=int(gibibytes * 2**30) if gibibytes else DEFAULT_MEMORY,
        baseline=baselines.load(Path(settings.baseline), specs) if settings.baseline else None,
        strict=settings.strict,
        bisect=settings.bisect,
        shard=Shard.parse(settings.shard) if settings.shard else WHOLE,
        scheduler=settings.scheduler,
    )

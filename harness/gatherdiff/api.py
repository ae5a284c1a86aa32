"""`gatherdiff.parse`, `gatherdiff.check` and `gatherdiff.run`."""

import atexit
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from gatherdiff.campaign import planning, running
from gatherdiff.campaign.settings import Settings
from gatherdiff.campaign.single import checking
from gatherdiff.campaign.single.checking import Checked
from gatherdiff.errors import UsageError
from gatherdiff.execute.trials import Subject
from gatherdiff.judge.descriptions import expected_json
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.files import read_case
from gatherdiff.language.parser import parse
from gatherdiff.language.program import Program
from gatherdiff.report.checks import check_summary, result_json
from gatherdiff.report.publishing import conduct
from gatherdiff.store.results import Run
from gatherdiff.targets.pool import Address, Pool

__all__ = ["Check", "check", "parse", "run"]

_Place = str | os.PathLike[str]

POOL = Pool()
atexit.register(POOL.close)


@dataclass(frozen=True, repr=False)
class Check:
    """What `gatherdiff check` shows, and prints as it does."""

    subject: Subject
    checked: Sequence[Checked]

    @property
    def program(self) -> Program:
        return self.subject.program

    @property
    def oracle(self) -> Mapping[str, Any]:
        """As in `check --json`: `shape`, `dtype`, `values` and `grads`, or else `error`."""
        return expected_json(self.subject.expected)

    @property
    def results(self) -> list[dict[str, Any]]:
        """As in `check --json`, in the order of the targets."""
        return list(map(result_json, self.checked))

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {each.target.label: each.verdict for each in self.checked}

    @property
    def ok(self) -> bool:
        """Whether no target has a finding, known or not."""
        return not any(each.verdict.is_finding for each in self.checked)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return check_summary(self.subject, self.checked)


def check(program: Program | str | os.PathLike[str], targets: str | Sequence[str] = ()) -> Check:
    """Run a program, its text or its case file on some targets, which then stay started."""
    if isinstance(program, str | os.PathLike):
        program = parse(program) if isinstance(program, str) else read_case(Path(program))
    if not isinstance(program, Program):
        raise UsageError(f"program={program!r}: give a Program, its text, or a Path")
    subject = Subject.of(program)
    started = (POOL.started(Address(it)) for it in _listed(targets))
    return Check(subject, [checking.check(subject, it) for it in started])


def run(
    targets: str | Sequence[str] = (),
    *,
    programs: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    cases: _Place | Sequence[_Place] = (),
    no_cases: bool = False,
    only: str | Sequence[str] = (),
    near: bool = False,
    baseline: _Place | None = None,
    strict: bool = False,
    bisect: bool = False,
    jobs: int | None = None,
    out: _Place | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
) -> Run:
    """Like `gatherdiff run`, but it reads no settings, and writes nothing unless given `out`."""
    given = Settings().overridden(
        targets=_listed(targets),
        programs=programs,
        minutes=minutes,
        seed=seed,
        cases=_listed(cases),
        no_cases=no_cases,
        only=_listed(only),
        near=near,
        baseline=baseline,
        strict=strict,
        bisect=bisect,
        jobs=jobs,
        out=out,
        shard=shard,
        scheduler=scheduler,
    )
    try:
        settings = msgspec.convert(msgspec.structs.asdict(given), Settings)
    except msgspec.ValidationError as error:
        raise UsageError(f"bad argument to run: {error}") from None
    return conduct(settings) if settings.out else running.run(planning.plan(settings))


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)

"""From a group and its example to a finding or a change: plain data, which can be merged."""

import dataclasses
import re
from collections.abc import Callable, Iterator
from typing import Any, cast

from msgspec.structs import replace

from gatherdiff.features import DAMAGES, FLAWS, telling
from gatherdiff.findings.known import Issue
from gatherdiff.findings.status import Evidence, reason_for
from gatherdiff.judge import grids
from gatherdiff.judge.changes import ChangeKind
from gatherdiff.judge.descriptions import describe_expected, describe_outcome
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.printer import show
from gatherdiff.reduce.probes import Sighting
from gatherdiff.reduce.reproducers import demonstration
from gatherdiff.store.concluding import heading
from gatherdiff.store.records import Origin
from gatherdiff.store.results import Change, Finding, Item, Release
from gatherdiff.triage.grouping import Group, Grouper


def reported(grouper: Grouper, describe: Callable[[Group, Sighting], Item]) -> Iterator[Item]:
    """What this task has to say. Of a group that it inherited, that is only a further count."""
    for cause, group in grouper.groups.items():
        if example := grouper.examples.get(cause):
            group.reported = describe(group, example)
        if example or group.count > group.inherited:
            count = group.count - group.inherited
            yield replace(cast(Item, group.reported), count=count, **_places(group))


def finding(
    origin: Origin, group: Group, example: Sighting, evidence: Evidence, issue: Issue | None
) -> Finding:
    trial, cause, fixed = example.trials[-1], group.cause, evidence.better
    backward = trial.verdict is Verdict.WRONG_GRADIENT or fixed
    stem = re.sub(r"[^\w.]+", "-", f"0-{cause.framework}-{origin.version}")
    now = trial.verdict if fixed else cause.symptom
    return Finding(
        **_common(group, example, evidence, issue, alone=fixed),
        target=origin.target,
        verdict=cause.symptom,
        repro=None if fixed else f"repro/{stem}-{cause.id}.py",
        script=None if fixed else example.script,
        expected=describe_expected(trial.judgment.expected, backward),
        actual=describe_outcome(trial.outcome, backward),
        rules=[(rule.title, rule.link) for rule in trial.judgment.rules],
        arrays=grids.of_finding(trial, fixed and cause.symptom == Verdict.WRONG_GRADIENT),
        releases=[Release(version=origin.version, verdict=now, source="this run")],
    )


def change(
    group: Group, example: Sighting, evidence: Evidence, issue: Issue | None, **where: Any
) -> Change:
    (old, new), kind = example.trials, group.cause.symptom
    backward = kind != ChangeKind.NOW_ACCEPTS
    # Where the older release rightly did something else, its outcome is no guide.
    moved = kind == ChangeKind.REGRESSION and old.verdict is not Verdict.AGREES
    return Change(
        **_common(group, example, evidence, issue, alone="baseline" in where),
        **where,
        kind=kind,
        verdict=new.verdict,
        before=describe_outcome(old.outcome, backward),
        after=describe_outcome(new.outcome, backward),
        expected=describe_expected(new.judgment.expected) if moved else None,
        arrays=grids.of_change(old.outcome, new.outcome),
        script=demonstration(old, new),
    )


def text(example: Sighting, trial: int = 0) -> str:
    return show(dataclasses.replace(example.trials[trial].subject.program, metadata=()))


def _places(group: Group) -> dict[str, list[str]]:
    fields = {"sites": "site", "near": "near"}
    return {it: sorted(at for key, at in group.places if key == fields[it]) for it in fields}


def _common(
    group: Group, example: Sighting, evidence: Evidence, issue: Issue | None, alone: bool
) -> dict[str, Any]:
    cause = group.cause
    operation, _, spelling = cause.spelling.partition("/")
    spellings = filter(None, example.trials[0].job.lowered.spellings)
    plain = next((it.plain_name for it in spellings if it.name == cause.spelling), cause.spelling)
    # Where the contract takes a call that NumPy refuses, that call fails as a valid one does.
    needed = [it for it in telling(cause.trigger) if not (example.valid and it in FLAWS)]
    return {
        **_places(group),
        "id": cause.id,
        "title": (issue and issue.title) or heading(cause.spelling, sorted(cause.trigger)),
        "program": text(example),
        "count": group.count,
        "operation": operation,
        "spelling": spelling,
        "trigger": sorted(cause.trigger),
        "condition": "" if alone else ", ".join([plain, *needed]),
        "reduced": group.reduced,
        "known": issue and issue.source,
        "evidence": evidence,
        "status": reason_for(evidence).status,
        "victim": text(example, -1) if DAMAGES in cause.trigger else None,
    }

"""From the lanes of a run to its results. The lanes may be at work in other threads."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from gatherdiff.campaign.comparing import ChangeLane
from gatherdiff.campaign.lanes import TargetLane
from gatherdiff.campaign.replaying import Replay
from gatherdiff.campaign.results import (
    Change,
    Coverage,
    Finding,
    Release,
    Status,
    TargetResult,
    Variant,
    in_order,
)
from gatherdiff.generate.edges import Edge
from gatherdiff.judge import grids
from gatherdiff.judge.changes import ChangeKind
from gatherdiff.judge.descriptions import describe_expected, describe_outcome
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.operations import OPERATIONS
from gatherdiff.language.printer import show
from gatherdiff.targets.target import Target
from gatherdiff.triage.features import telling
from gatherdiff.triage.groups import Group, folded
from gatherdiff.triage.probes import of_trial

_KINDS: list[str] = list(ChangeKind)


def failed_target(target: Target, error: str) -> TargetResult:
    name, mode = target.adapter.name, target.mode
    return TargetResult(
        target=target.label, version=None, counts={}, name=name, mode=mode, error=error
    )


def target_result(
    lane: TargetLane, cases: int, error: str | None, replay: Replay | None = None
) -> TargetResult:
    target, traits, used = lane.target, dict(lane.covered.traits), dict(lane.spellings)
    offered = {s.name for op, each in target.build.spellings.items() for s in each if _indexes(op)}
    return TargetResult(
        target=target.label,
        version=target.version,
        counts={str(verdict): lane.counts[verdict] for verdict in Verdict if lane.counts[verdict]},
        name=target.adapter.name,
        mode=target.mode,
        python=target.python,
        numpy=target.numpy,
        programs=max(lane.settled - cases, 0),
        skipped=lane.skipped,
        spellings={
            spelling: {str(key): count for key, count in sorted(dict(counts).items())}
            for spelling, counts in sorted(used.items())
        },
        coverage=Coverage(
            pairs=len(lane.covered.pairs),
            traits={str(name): traits.get(name, 0) for name in sorted({*Edge, *traits})},
            unused=sorted(offered - used.keys()),
        ),
        error=error,
        baseline=replay.record.version if replay else None,
        replayed=replay.count if replay else 0,
        source_version=str(source) if (source := target.build.source_version) else None,
        caveat=target.build.mode.caveat,
        support=lane.support.cells(),
        draws=lane.tally.draws,
        gpu=target.build.mode.gpu,
    )


def findings(
    lane: TargetLane, position: int, replay: Replay | None = None, unseen: Status = "new"
) -> list[Finding]:
    """`position` keeps the files of two targets with one version apart.

    Without a `replay`, a finding that is not known has the status `unseen`.
    """
    target, found = lane.target, []
    stem = re.sub(r"[^\w.]+", "-", f"{position}-{target.adapter.name}-{target.version}")

    def script(group: Group) -> dict[str, Any]:
        return {"repro": f"repro/{stem}-{group.cause.id}.py", "script": group.script}

    groups = list(lane.findings.sorter.groups.values())
    for group, variants in folded(groups, target.adapter):
        status = replay.status(group, variants) if replay else "known" if group.known else unseen
        listed = [_variant(each, **script(each)) for each in variants]
        before = _on_the_baseline(replay, group) if replay else None
        found.append(_finding(target, group, listed, status, before, **script(group)))
    for group in _fixed(lane, replay, groups):
        before = _on_the_baseline(replay, group) if replay else None
        found.append(_finding(target, group, [], "fixed", before, repro=None, script=None))
    return sorted(
        found, key=lambda it: (Verdict(it.verdict).rank, it.operation, it.spelling, it.id)
    )


def changes(
    lane: ChangeLane, status: Callable[[Sequence[Group]], Status] = lambda groups: "new"
) -> list[Change]:
    """`status` is that of a group and its variants, if it is not known."""
    labels = {"old": lane.old.label, "new": lane.new.label}
    return _sorted(
        _change(group, variants, "known" if group.known else status([group, *variants]), **labels)
        for group, variants in folded(list(lane.sorter.groups.values()), lane.new.adapter)
    )


def baseline_changes(replay: Replay) -> list[Change]:
    record = replay.record
    labels = {"old": record.target, "new": replay.lane.target.label, "baseline": record.version}
    return _sorted(_change(each, [], "new", **labels) for each in list(replay.changes.values()))


def _indexes(op: str) -> bool:
    return op in OPERATIONS and OPERATIONS[op].indexes


def _fixed(lane: TargetLane, replay: Replay | None, groups: list[Group]) -> list[Group]:
    """Known issues whose case passes, and the baseline's findings whose every program does."""
    fixed = list(lane.findings.fixed)
    if replay is None:
        return fixed
    present, sources = {group.cause.id for group in groups}, {group.known for group in fixed}
    for found in replay.record.findings:
        family = {each.id for each in replay.record.findings if each.main == found.id}
        gone = family and family <= replay.mended.keys() and family.isdisjoint(present)
        if gone and (found.known is None or found.known not in sources):
            cause, example = replay.record.cause(found), of_trial(replay.mended[found.id])
            fixed.append(Group(cause, example, 0, found.reduced, found.known, found.title))
    return fixed


def _on_the_baseline(replay: Replay, group: Group) -> Release | None:
    had = replay.had(group) or group.cause in replay.shown_before
    if not (had or group.regressed):
        return None
    verdict = group.cause.symptom if had else Verdict.AGREES
    return Release(version=replay.record.version, verdict=verdict, source="baseline")


def _finding(
    target: Target,
    group: Group,
    variants: list[Variant],
    status: Status,
    before: Release | None,
    **script: Any,
) -> Finding:
    trial = group.example.trials[-1]
    backward = trial.verdict is Verdict.WRONG_GRADIENT or status == "fixed"
    now = trial.verdict if status == "fixed" else group.cause.symptom
    releases = [before, Release(version=target.version, verdict=now, source="this run")]
    return Finding(
        **_common(group, variants, status),
        **script,
        expected=describe_expected(trial.judgment.expected, backward),
        actual=describe_outcome(trial.outcome, backward),
        rules=[(rule.title, rule.link) for rule in trial.judgment.rules],
        arrays=grids.of_finding(trial),
        target=target.label,
        verdict=group.cause.symptom,
        releases=in_order(filter(None, releases)),
    )


def _change(group: Group, variants: list[Group], status: Status, **labels: Any) -> Change:
    old, new = group.example.trials
    backward = group.cause.symptom != ChangeKind.NOW_ACCEPTS
    # Where the older release rightly did something else, its outcome is no guide.
    moved = group.cause.symptom == ChangeKind.REGRESSION and old.verdict is not Verdict.AGREES
    return Change(
        **_common(group, [_variant(each) for each in variants], status),
        **labels,
        kind=group.cause.symptom,
        before=describe_outcome(old.outcome, backward),
        after=describe_outcome(new.outcome, backward),
        expected=describe_expected(new.judgment.expected) if moved else None,
        arrays=grids.of_change(old.outcome, new.outcome),
    )


def _sorted(found: Iterable[Change]) -> list[Change]:
    return sorted(found, key=lambda it: (_KINDS.index(it.kind), it.operation, it.spelling, it.id))


def _example(group: Group) -> dict[str, Any]:
    operation, _, spelling = group.cause.spelling.partition("/")
    return {
        "id": group.cause.id,
        "program": show(replace(group.example.subject.program, metadata=())),
        "count": group.count,
        "operation": operation,
        "spelling": spelling,
        "trigger": sorted(group.cause.trigger),
        "reduced": group.reduced,
    }


def _variant(group: Group, **script: Any) -> Variant:
    return Variant(**_example(group), **script, symptom=group.cause.symptom)


def _common(group: Group, variants: list[Variant], status: Status) -> dict[str, Any]:
    fields = _example(group)
    operation, spelling = fields["operation"], fields["spelling"]
    trigger = telling(group.cause.trigger)
    subject = operation if spelling.strip("_") in ("", operation) else f"{operation} via {spelling}"
    return fields | {
        "count": group.count + sum(each.count for each in variants),
        "title": group.title or subject + (f": {', '.join(trigger)}" if trigger else ""),
        "known": group.known,
        "status": status,
        "variants": variants,
    }

"""From the lanes of a run to its results."""

import re
from dataclasses import replace
from typing import Any

from gatherdiff.campaign.lanes import ChangeLane, TargetLane
from gatherdiff.campaign.results import Change, Coverage, Finding, Status, TargetResult, Variant
from gatherdiff.generate.edges import Edge
from gatherdiff.judge.changes import ChangeKind
from gatherdiff.judge.descriptions import describe_expected, describe_outcome
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.printer import show
from gatherdiff.targets.target import Target
from gatherdiff.triage.features import telling
from gatherdiff.triage.groups import Group, folded
from gatherdiff.triage.reproducers import reproducer


def failed_target(target: Target, error: str) -> TargetResult:
    name, mode = target.adapter.name, target.mode
    return TargetResult(
        target=target.label, version=None, counts={}, name=name, mode=mode, error=error
    )


def target_result(lane: TargetLane, cases: int, error: str | None) -> TargetResult:
    target, traits = lane.target, lane.covered.traits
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
            spelling: {str(key): count for key, count in sorted(counts.items())}
            for spelling, counts in sorted(lane.spellings.items())
        },
        coverage=Coverage(
            pairs=len(lane.covered.pairs),
            traits={str(name): traits[name] for name in sorted({*Edge, *traits})},
        ),
        error=error,
    )


def findings(lane: TargetLane, position: int) -> list[Finding]:
    """`position` keeps the files of two targets with one version apart."""
    target, found = lane.target, []
    stem = re.sub(r"[^\w.]+", "-", f"{position}-{target.adapter.name}-{target.version}")

    def script(group: Group) -> dict[str, Any]:
        source = reproducer(group.example.trials, target.build)
        return {"repro": f"repro/{stem}-{group.cause.id}.py", "script": source}

    for group, variants in folded(lane.findings.sorter.groups.values(), target.adapter):
        trial = group.example.trials[-1]
        backward = trial.verdict is Verdict.WRONG_GRADIENT
        found.append(
            Finding(
                **_common(group, [_variant(each, **script(each)) for each in variants]),
                **script(group),
                target=target.label,
                verdict=group.cause.symptom,
                expected=describe_expected(trial.judgment.expected, backward),
                actual=describe_outcome(trial.outcome, backward),
                rules=[(rule.title, rule.link) for rule in trial.judgment.rules],
            )
        )
    for group in lane.findings.fixed:
        trial = group.example.trials[0]
        found.append(
            Finding(
                **_common(group, [], "fixed"),
                target=target.label,
                verdict=group.cause.symptom,
                repro=None,
                script=None,
                expected=describe_expected(trial.judgment.expected),
                actual=describe_outcome(trial.outcome),
            )
        )
    return sorted(
        found, key=lambda it: (Verdict(it.verdict).rank, it.operation, it.spelling, it.id)
    )


def changes(lane: ChangeLane) -> list[Change]:
    kinds: list[str] = list(ChangeKind)
    found = []
    for group, variants in folded(lane.sorter.groups.values(), lane.new.adapter):
        old, new = group.example.trials
        backward = group.cause.symptom != ChangeKind.NOW_ACCEPTS
        found.append(
            Change(
                **_common(group, [_variant(each) for each in variants]),
                old=lane.old.label,
                new=lane.new.label,
                kind=group.cause.symptom,
                before=describe_outcome(old.outcome, backward),
                after=describe_outcome(new.outcome, backward),
            )
        )
    return sorted(found, key=lambda it: (kinds.index(it.kind), it.operation, it.spelling, it.id))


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


def _common(group: Group, variants: list[Variant], known: Status = "known") -> dict[str, Any]:
    fields = _example(group)
    operation, spelling = fields["operation"], fields["spelling"]
    trigger = telling(group.cause.trigger)
    subject = operation if spelling.strip("_") in ("", operation) else f"{operation} via {spelling}"
    return fields | {
        "count": group.count + sum(each.count for each in variants),
        "title": group.title or subject + (f": {', '.join(trigger)}" if trigger else ""),
        "known": group.known,
        "status": known if group.known else "new",
        "variants": variants,
    }

"""One run out of several small ones, such as the tests of a pytest session."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from gatherdiff.campaign.results import Coverage, Finding, Run, TargetResult, Variant

_Scripted = TypeVar("_Scripted", Finding, Variant)


def merged(runs: Sequence[Run]) -> Run:
    """Findings with one id on one target become one. The runs must have no changes."""
    parts = defaultdict(list)
    for target in (target for run in runs for target in run.targets):
        parts[target.target].append(target)
    targets = [_target(parts[label]) for label in sorted(parts)]
    findings: dict[tuple[str, str], Finding] = {}
    for each in (finding for run in runs for finding in run.findings):
        first = findings.get((each.target, each.id), replace(each, count=0))
        leading = each if each.known and not first.known else first
        findings[each.target, each.id] = replace(leading, count=first.count + each.count)
    positions = {target.target: k for k, target in enumerate(targets, 1)}
    return replace(
        min(runs, key=lambda run: run.started),
        programs=max(target.programs for target in targets),
        targets=targets,
        findings=[_placed(each, positions[each.target]) for _, each in sorted(findings.items())],
        seconds=round(sum(run.seconds for run in runs), 1),
        cases=max(sum(r.cases for r in runs if r.targets[0].target == label) for label in parts),
        interrupted=any(run.interrupted for run in runs),
    )


def _target(parts: Sequence[TargetResult]) -> TargetResult:
    names = sorted({name for part in parts for name in part.spellings})
    return replace(
        parts[0],
        counts=_total(part.counts for part in parts),
        programs=sum(part.programs for part in parts),
        skipped=sum(part.skipped for part in parts),
        spellings={name: _total(part.spellings.get(name, {}) for part in parts) for name in names},
        coverage=Coverage(
            pairs=max(part.coverage.pairs for part in parts),
            traits=_total(part.coverage.traits for part in parts),
            unused=[name for name in parts[0].coverage.unused if name not in names],
        ),
        error=next(filter(None, (part.error for part in parts)), None),
    )


def _total(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return dict(total)


def _placed(finding: Finding, position: int) -> Finding:
    """A reproducer's name begins with the position of its target."""

    def renamed(each: _Scripted) -> _Scripted:
        return replace(
            each, repro=each.repro and re.sub(r"\d+", str(position), each.repro, count=1)
        )

    return replace(renamed(finding), variants=list(map(renamed, finding.variants)))

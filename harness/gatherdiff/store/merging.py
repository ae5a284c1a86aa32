"""The one merge: of the blocks of a run, of its shards, or of the tests of a pytest session.

Findings merge by identity and counts add up, so the order of the parts does not matter. Targets are
listed as the parts first name them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeVar, get_args

from msgspec.structs import replace

from gatherdiff.findings.status import Status
from gatherdiff.judge.changes import ChangeKind
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.store.corpus import Passed
from gatherdiff.store.records import Record
from gatherdiff.store.results import (
    Cell,
    Change,
    Coverage,
    Example,
    Finding,
    Item,
    Key,
    Run,
    TargetResult,
    Variant,
    members,
)

_T = TypeVar("_T")
_Example = TypeVar("_Example", bound=Example)
_Scripted = TypeVar("_Scripted", Finding, Variant)

SYMPTOMS: list[str] = [*Verdict, *ChangeKind]
_WORST_STATES = ("wrong", "refused", "works", "not run")


@dataclass(frozen=True)
class Part:
    """What some programs showed."""

    targets: Sequence[TargetResult] = ()
    findings: Sequence[Finding] = ()
    changes: Sequence[Change] = ()
    records: Sequence[Record] = ()
    # For a finding that broke stored programs, the same with one of those as its example.
    wider: Mapping[Key, Finding] = field(default_factory=dict)
    # Each target, with the file of a recorded case that does not simply agree there.
    departures: frozenset[tuple[str, str]] = frozenset()

    @property
    def items(self) -> list[Finding | Change]:
        return [*self.changes, *self.findings]


def merge(parts: Sequence[Part]) -> Part:
    records = [
        _record(each)
        for each in by(lambda it: it.target, chain.from_iterable(it.records for it in parts))
    ]
    pairs = {each.target: len(each.pairs) for each in records}
    targets = [
        _target(each, pairs.get(each[0].target, 0))
        for each in by(lambda it: it.target, chain.from_iterable(it.targets for it in parts))
    ]
    positions = {target.target: k for k, target in enumerate(targets, 1)}

    def order(it: Finding | Change) -> tuple[int | str, ...]:
        paired = isinstance(it, Change) and it.baseline is None
        return paired, positions[it.target], SYMPTOMS.index(it.symptom), it.call, it.id

    findings = sorted(_joined(chain.from_iterable(it.findings for it in parts)), key=order)
    return Part(
        targets,
        [_placed(each, positions[each.target]) for each in findings],
        sorted(_joined(chain.from_iterable(it.changes for it in parts)), key=order),
        records,
        {key: each for part in parts for key, each in part.wider.items()},
        frozenset().union(*(part.departures for part in parts)),
    )


def merged(runs: Sequence[Run]) -> Run:
    whole = merge([Part(run.targets, run.findings, run.changes) for run in runs])
    cases = _total({it.target: run.cases for it in run.targets} for run in runs)
    return replace(
        min(runs, key=lambda run: run.started),
        programs=max(target.programs for target in whole.targets),
        targets=whole.targets,
        findings=whole.findings,
        changes=whole.changes,
        seconds=round(sum(run.seconds for run in runs), 1),
        cases=max(cases.values()),
        interrupted=any(run.interrupted for run in runs),
        shard=None,
        lines=[*{repr(line): line for run in runs for line in run.lines}.values()],
    )


def by(key: Callable[[_T], object], items: Iterable[_T]) -> list[list[_T]]:
    """Those with one key together, in the order in which they come."""
    found = defaultdict(list)
    for item in items:
        found[key(item)].append(item)
    return list(found.values())


def combined(cells: Iterable[Cell]) -> list[Cell]:
    """One for each form: its worst state, with the shortest program that is in it."""
    return [
        min(alike, key=lambda cell: (_WORST_STATES.index(cell.state), len(cell.program)))
        for alike in by(lambda cell: cell.form, cells)
    ]


def _joined(items: Iterable[Item]) -> list[Item]:
    """The worst status and the plainest example win. One run's lead may be another's variant."""

    def order(it: Finding | Change) -> tuple[int | str, ...]:
        status: tuple[int, ...] = get_args(Status).index(it.status), it.older is None
        return *status, not it.reduced, len(it.trigger), len(it.program), it.id, it.program

    joined: list[Item] = []
    homes: dict[Key, int] = {}
    for item in sorted(items, key=order):
        home = homes.get(item.key)
        # Its variants would take on a status that is not theirs.
        if home is None or (item.variants and item.status != joined[home].status):
            home = len(joined)
            joined.append(replace(item, count=0, variants=[]))
        joined[home] = _taking_in(joined[home], item)
        for key in _keys(item):
            homes.setdefault(key, home)
    return joined


def _keys(item: Finding | Change) -> list[Key]:
    return [(*item.key[:-1], member.id) for member in members(item)]


def _taking_in(main: Item, other: Item) -> Item:
    alike = by(lambda it: it.id, [it for it in main.variants + other.variants if it.id != main.id])
    variants = [together(each) for each in alike]
    return replace(together([main, other]), variants=variants)


def together(alike: Sequence[_Example]) -> _Example:
    """The first, with the programs and the sites of them all."""
    return replace(
        alike[0],
        count=sum(each.count for each in alike),
        sites=sorted({site for each in alike for site in each.sites}),
        near=sorted({site for each in alike for site in each.near}),
    )


def _target(parts: Sequence[TargetResult], pairs: int) -> TargetResult:
    names = sorted({name for part in parts for name in part.spellings})
    first, counts = (
        next((it for it in parts if it.version), parts[0]),
        _total(it.counts for it in parts),
    )
    return replace(
        first,
        counts={str(verdict): counts[verdict] for verdict in Verdict if verdict in counts},
        programs=sum(part.programs for part in parts),
        skipped=sum(part.skipped for part in parts),
        draws=sum(part.draws for part in parts),
        stages=_total(part.stages for part in parts),
        replayed=max(part.replayed for part in parts),
        support=combined(chain.from_iterable(part.support for part in parts)),
        spellings={name: _total(part.spellings.get(name, {}) for part in parts) for name in names},
        coverage=Coverage(
            pairs=max(pairs, *(part.coverage.pairs for part in parts)),
            traits=_total(part.coverage.traits for part in parts),
            forms=_total(part.coverage.forms for part in parts),
            unused=[name for name in first.coverage.unused if name not in names],
        ),
        error=next(filter(None, (part.error for part in parts)), None),
    )


def _record(parts: Sequence[Record]) -> Record:
    corpus: dict[str, Passed] = {}
    for each in sorted(chain.from_iterable(it.passed for it in parts), key=lambda it: it.rank):
        corpus.setdefault(each.program, each)
    first, room = parts[0], max(each.room for each in parts)
    return replace(
        first,
        managed=all(each.managed for each in parts),
        fingerprint=first.fingerprint if len({it.fingerprint for it in parts}) == 1 else None,
        passed=[*corpus.values()][:room],
        room=room,
        pairs=first.pairs.union(*(each.pairs for each in parts)),
        moved=[*{it.id: it for it in chain.from_iterable(each.moved for each in parts)}.values()],
    )


def _total(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return {str(name): total[name] for name in sorted(total)}


def _placed(finding: Finding, position: int) -> Finding:
    """A reproducer's name begins with the position of its target."""

    def renamed(each: _Scripted) -> _Scripted:
        repro = each.repro and re.sub(r"\d+", str(position), each.repro, count=1)
        return replace(each, repro=repro)

    return replace(renamed(finding), variants=list(map(renamed, finding.variants)))

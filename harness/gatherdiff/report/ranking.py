"""The order in which findings, changes and recorded lines are shown: by harm."""

from collections.abc import Iterable
from enum import IntEnum
from typing import TypeVar

from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.store.results import Change, Finding, Line, Run, members

_Ranked = TypeVar("_Ranked", bound=Finding | Change)


class Harm(IntEnum):
    SILENT = 0
    ACCEPTED = 1
    REJECTED = 2
    CRASH = 3
    OTHER = 4


_HARMS = {
    **dict.fromkeys(("wrong-value", "wrong-gradient", "wrong-shape", "wrong-dtype"), Harm.SILENT),
    **dict.fromkeys(("mutates-input", "result-changed"), Harm.SILENT),
    **dict.fromkeys(("accepts", "now-accepts"), Harm.ACCEPTED),
    **dict.fromkeys(("rejects", "now-rejects"), Harm.REJECTED),
    **dict.fromkeys(("crash", "hang"), Harm.CRASH),
}


def harm(item: Finding | Change | Line) -> Harm:
    """A regression does the harm of the finding that it brings."""
    brought = item.verdict if isinstance(item, Change) and item.kind == "regression" else None
    return _HARMS.get(brought or item.symptom, Harm.OTHER)


def on_both(run: Run, item: Finding | Change) -> bool:
    """Whether it is a finding that another release in the run has too, in the same mode."""
    if isinstance(item, Change):
        return False
    kinds = {each.target: (each.name, each.mode) for each in run.targets}
    siblings = {it for it, kind in kinds.items() if kind == kinds[item.target]} - {item.target}
    if tried := [it.verdict for it in item.others if it.target in siblings]:
        return set(tried) == {item.verdict}
    ids = [
        {it.id for each in run.findings if each.target == sibling for it in members(each)}
        for sibling in siblings
    ]
    return bool(ids) and all(item.id in each for each in ids)


def ranked(run: Run, items: Iterable[_Ranked]) -> list[_Ranked]:
    """What the user's code meets, then what differs between releases, and each by harm.

    Of equal harm, indexing comes before glue, and what more programs showed before the rest.
    """

    def order(it: _Ranked) -> tuple[int, ...]:
        indexing = it.operation in OPERATIONS and OPERATIONS[it.operation].principal
        side = not isinstance(it, Change), on_both(run, it)
        return not it.sites, *side, not (indexing and it.reduced), harm(it), -it.count

    return sorted(items, key=order)


def ranked_lines(run: Run) -> list[Line]:
    """Known issues come first: to this user they are the news."""
    known = {it.id for each in run.findings if each.known for it in members(each)}
    return sorted(run.lines, key=lambda it: (it.id not in known, harm(it)))

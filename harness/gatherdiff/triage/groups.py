"""A group: the programs that fail for one cause, with its smallest example."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from gatherdiff.judge.changes import ChangeKind
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.triage.probes import Sighting

_SYMPTOMS: list[str] = [*Verdict, *ChangeKind]


@dataclass(frozen=True)
class Cause:
    framework: str
    mode: str
    # A verdict or a kind of change.
    symptom: str
    # With its operation, as in `take/index_select`.
    spelling: str
    # The features without which the program passes.
    trigger: frozenset[str]

    @property
    def id(self) -> str:
        parts = (self.framework, self.mode, self.symptom, self.spelling, *sorted(self.trigger))
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]


@dataclass
class Group:
    cause: Cause
    example: Sighting
    count: int = 0
    # False if time ran out, or the symptom comes and goes.
    reduced: bool = True
    # The upstream report, or else the case file, that makes it a known issue.
    known: str | None = None
    title: str | None = None


def folded(groups: Iterable[Group]) -> list[tuple[Group, list[Group]]]:
    """One bug often has several symptoms, as a misplaced axis gives a wrong shape or an error.

    So a group becomes a variant of one in the same spelling whose trigger is part of its own.
    A known issue never takes in a new group, which keeps its match narrow.
    """

    def order(group: Group) -> tuple[bool, int, int, str]:
        cause = group.cause
        return not group.reduced, len(cause.trigger), _SYMPTOMS.index(cause.symptom), cause.id

    result: list[tuple[Group, list[Group]]] = []
    for group in sorted(groups, key=order):
        variants = next((each for main, each in result if _takes_in(main, group)), None)
        if variants is None:
            result.append((group, []))
        else:
            variants.append(group)
    return result


def _takes_in(main: Group, other: Group) -> bool:
    one, two = main.cause, other.cause
    if one.spelling != two.spelling or main.known != other.known:
        return False
    # A fix must not hide a regression.
    if one.symptom != two.symptom and isinstance(one.symptom, ChangeKind):
        return False
    return bool(one.trigger) and one.trigger <= two.trigger

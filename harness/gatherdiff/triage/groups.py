"""A group: the programs that fail for one cause, with its smallest example."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from gatherdiff.triage.probes import Sighting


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


def folded(
    groups: Iterable[Group], ranks: list[str], apart: Collection[str] = ()
) -> list[tuple[Group, list[Group]]]:
    """One bug often has several symptoms, as a misplaced axis gives a wrong shape or an error.

    So a group becomes a variant of one in the same spelling whose trigger is part of its own.
    A known issue never takes in a new group, which keeps its match narrow. Nor do the
    symptoms in `apart` mix with the others.
    """

    def order(group: Group) -> tuple[bool, int, int, str]:
        cause = group.cause
        return not group.reduced, len(cause.trigger), ranks.index(cause.symptom), cause.id

    result: list[tuple[Group, list[Group]]] = []
    for group in sorted(groups, key=order):
        for main, variants in result:
            same = main.cause.spelling == group.cause.spelling and main.known == group.known
            same &= (main.cause.symptom in apart) == (group.cause.symptom in apart)
            if same and main.cause.trigger and main.cause.trigger <= group.cause.trigger:
                variants.append(group)
                break
        else:
            result.append((group, []))
    return result

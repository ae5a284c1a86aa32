"""A group: the programs that fail for one cause, with its smallest example."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from gatherdiff.adapters.adapter import Adapter
from gatherdiff.judge.changes import ChangeKind
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.triage.features import INCIDENTAL, INVALID, implied_by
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


def folded(groups: Iterable[Group], adapter: Adapter) -> list[tuple[Group, list[Group]]]:
    """Each main group, with its variants.

    One bug often has several symptoms, as a misplaced axis gives a wrong shape or an error, and
    shows in every spelling that shares its implementation. So a group becomes a variant of one in
    the same implementation whose trigger is part of its own.
    """
    spellings = [spelling.name for spelling in adapter.spellings] + ["input"]

    def order(group: Group) -> tuple[bool, bool, int, int, int, str]:
        cause = group.cause
        ranks = _SYMPTOMS.index(cause.symptom), spellings.index(cause.spelling)
        return group.known is None, not group.reduced, len(cause.trigger), *ranks, cause.id

    def takes_in(main: Group, other: Group) -> bool:
        one, two = main.cause, other.cause
        if adapter.implementation(one.spelling) != adapter.implementation(two.spelling):
            return False
        if other.known is not None:
            return other.known == main.known
        if one.symptom != two.symptom:
            # A known issue must not hide another kind of failure, nor a fix a regression.
            narrow = main.known is not None or isinstance(one.symptom, ChangeKind)
            return not narrow and _may_show_as(one, two)
        if one.trigger:
            return one.trigger <= two.trigger
        # The plainest call fails, which says nothing of a call that needs a feature to fail.
        return all(name.startswith(INVALID) for name in two.trigger)

    result: list[tuple[Group, list[Group]]] = []
    for group in sorted(groups, key=order):
        variants = next((each for main, each in result if takes_in(main, group)), None)
        if variants is None:
            result.append((group, []))
        else:
            variants.append(group)
    return result


def _may_show_as(one: Cause, two: Cause) -> bool:
    """Whether two causes with different symptoms are near enough to be one bug."""
    if not one.trigger or not one.trigger <= two.trigger:
        return False
    extra = two.trigger - one.trigger - INCIDENTAL
    if one.symptom == Verdict.WRONG_GRADIENT and two.symptom not in (Verdict.CRASH, Verdict.HANG):
        return not extra
    # A special case of one of its features, as a mask is of an index array.
    return all(implied_by([name]) & one.trigger for name in extra)

"""A group: the programs that fail for one cause, with its smallest example."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from gatherdiff.adapters.adapter import Adapter
from gatherdiff.judge.changes import ChangeKind
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.triage.kinship import Likeness, covers, resembles
from gatherdiff.triage.probes import DamageProbe, Sighting
from gatherdiff.triage.reproducers import reproducer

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

    @property
    def repeatable(self) -> bool:
        """Whether a program shows it every time and alone, so that one pass proves something."""
        return self.symptom != Verdict.FLAKY and DamageProbe.marks.isdisjoint(self.trigger)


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
    # Whether a program that shows it is known to have passed on the baseline.
    regressed: bool = False

    @cached_property
    def script(self) -> str:
        """The reproducer of a finding."""
        return reproducer(self.example.trials, self.example.trials[0].job.build)


def folded(groups: Iterable[Group], adapter: Adapter) -> list[tuple[Group, list[Group]]]:
    """Each main group, with its variants.

    One bug often has several symptoms, as a misplaced axis gives a wrong shape or an error, and
    shows in every spelling that shares its implementation. So a group becomes a variant of the
    first one that is near enough to it. Every case of a known issue stands for what it covers,
    whichever of them leads.
    """
    spellings = [spelling.name for spelling in adapter.spellings] + ["input"]

    def order(group: Group) -> tuple[bool, bool, bool, int, int, int, str]:
        cause = group.cause
        # A regression goes first, so that no old finding hides it.
        standing = not group.regressed, group.known is None, not group.reduced
        ranks = _SYMPTOMS.index(cause.symptom), spellings.index(cause.spelling)
        return *standing, len(cause.trigger), *ranks, cause.id

    def likeness(group: Group) -> Likeness:
        cause = group.cause
        raised = cause.symptom == Verdict.REJECTS and cause.repeatable and group.example
        error = group.example.trials[-1].outcome.error if raised else None
        code = adapter.implementation(cause.spelling)
        return Likeness.of(cause.symptom, cause.spelling, code, cause.trigger, error or "")

    def takes_in(main: Group, variants: list[Group], other: Group) -> bool:
        one, two = likenesses[main.cause], likenesses[other.cause]
        if other.known is not None:
            near = one.implementation == two.implementation or resembles(one, two)
            titled = other.title is not None and other.title == main.title
            return (near or titled) and other.known == main.known
        if any(each.known and covers(likenesses[each.cause], two) for each in variants):
            return True
        # A known issue must not hide another kind of failure, nor a fix a regression.
        narrow = main.known is not None or isinstance(one.symptom, ChangeKind)
        return covers(one, two) or (not narrow and resembles(one, two))

    ordered = sorted(groups, key=order)
    likenesses = {group.cause: likeness(group) for group in ordered}
    result: list[tuple[Group, list[Group]]] = []
    for group in ordered:
        variants = next((each for main, each in result if takes_in(main, each, group)), None)
        if variants is None:
            result.append((group, []))
        else:
            variants.append(group)
    return result

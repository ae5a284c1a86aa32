"""The user's own lines that change or are wrong: each recorded case, target against target."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache

from gatherdiff.campaign.single import porting
from gatherdiff.campaign.single.checking import Checked, check
from gatherdiff.execute.trials import Subject, Trial
from gatherdiff.judge.changes import ChangeKind, change
from gatherdiff.judge.descriptions import describe_expected, describe_outcome
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.printer import show
from gatherdiff.language.program import Program
from gatherdiff.store.results import Change, Finding, Line, Run, members
from gatherdiff.targets.target import Target


def departs(case: Program, trials: Sequence[Trial]) -> bool:
    """False for a case that is not recorded. Two targets on which it is false give one result."""
    plain = (it.verdict is Verdict.AGREES and not _unlike_recorded(case, it) for it in trials)
    return bool(case.header("site")) and not (trials and all(plain))


def _unlike_recorded(case: Program, trial: Trial) -> ChangeKind | None:
    raises, raised = trial.outcome.values is None, bool(case.header("raised"))
    if raises == raised:
        return None
    return ChangeKind.NOW_REJECTS if raises else ChangeKind.NOW_ACCEPTS


def lines(
    run: Run,
    cases: Sequence[Program],
    departures: Collection[tuple[str, str]],
    targets: Sequence[str],
    started: Callable[[str], Target],
) -> Iterator[Line]:
    """Each target is held against the release before it, or else against the first target.

    The last is held against the recording too, since all of them may differ from that alike.
    """
    kinds = {each.target: (each.name, each.mode) for each in run.targets}
    for case in (it for it in cases if any((label, it.origin) in departures for label in targets)):
        subject = Subject.of(case)
        checked = cache(lambda label, subject=subject: check(subject, started(label)))
        for position, label in enumerate(targets):
            releases = [it for it in targets[:position] if kinds[it] == kinds[label]]
            old = releases[-1] if releases else targets[0] if position else None
            if any((each, case.origin) in departures for each in (label, old)):
                before = checked(old) if old else None
                sides = before, checked(label), bool(releases), label == targets[-1]
                if line := _line(run, subject, *sides):
                    yield line


def _line(
    run: Run, subject: Subject, old: Checked | None, new: Checked, is_release: bool, is_last: bool
) -> Line | None:
    case, verdict = subject.program, new.verdict
    old = old if old and old.runs else None
    trial = new.runs[0][1] if new.runs else None
    kind = _difference(old, new, is_release) if old and trial else None
    if trial and not kind:
        old, kind = None, _unlike_recorded(case, trial) if is_last else None
        if not (kind or verdict.is_finding):
            return None
    backward = Verdict.WRONG_GRADIENT in (verdict, old and old.verdict)
    wanted = porting.result_of(old) if old else trial and trial.judgment.expected
    if old:
        before = describe_outcome(old.runs[0][1].outcome, backward)
    elif kind and not verdict.is_finding:
        before = f"it {'raised' if case.header('raised') else 'returned'} when it was recorded"
        wanted = None if case.header("raised") else subject.expected
    else:
        before = describe_expected(wanted or subject.expected, backward)
    symptom = kind if kind and not verdict.is_finding else verdict
    # A release that lacks a spelling may well have the function, and a fix needs no remedy.
    helps = wanted and wanted.output is not None and (trial or not is_release)
    other = porting.search(subject, new, wanted) if helps and wanted else None
    return Line(
        sites=case.header("site"),
        inside=case.header("library"),
        program=show(replace(case, metadata=())),
        target=new.target.label,
        old=old.target.label if old else None,
        symptom=symptom,
        before=before,
        after=describe_outcome(trial.outcome, backward) if trial else new.lack or "",
        id=_shown(run, case, new.target.label, (symptom, kind)),
        instead=other.job.lowered.source if other else None,
    )


def _difference(old: Checked, new: Checked, is_release: bool) -> ChangeKind | None:
    trial = new.runs[0][1]
    if is_release:
        pairs = ((a, b) for _, a in old.runs for _, b in new.runs if a.label == b.label)
        return next(filter(None, (change(*pair) for pair in pairs)), None)
    if old.verdict.is_finding:
        return None
    before = old.runs[0][1].outcome
    if (before.error is None) != (trial.outcome.error is None):
        return ChangeKind.NOW_REJECTS if before.error is None else ChangeKind.NOW_ACCEPTS
    wanted = porting.result_of(old)
    return ChangeKind.RESULT_CHANGED if wanted and not porting.gives(trial, wanted) else None


def _shown(run: Run, case: Program, target: str, symptoms: Collection[object]) -> str | None:
    """The finding that the case shows there, or else the change."""
    sites, operation = set(case.header("site")), [*case.calls()][-1].op
    items: list[Finding | Change] = [*run.findings, *run.changes]
    found = [
        (member.operation != operation, item.id)
        for item in items
        for member in members(item)
        if item.target == target and member.symptom in symptoms and sites <= set(member.sites)
    ]
    return min(found, key=lambda it: it[0])[1] if found else None

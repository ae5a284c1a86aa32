"""From merged findings and changes to the results: their statuses, and what is shown together."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gatherdiff.features import telling
from gatherdiff.findings.status import Reason, reason_for
from gatherdiff.judge.changes import ChangeKind
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.store.merging import SYMPTOMS, Part, by, merge, together
from gatherdiff.store.records import Record
from gatherdiff.store.results import Change, Finding, Item, Release, Variant, in_order

# What a title says of a function after each kind of change that is no bug's coming or going.
NOW: dict[str, str] = {
    ChangeKind.NOW_ACCEPTS: "now accepts a call that it refused",
    ChangeKind.NOW_REJECTS: "now refuses a call that it accepted",
    ChangeKind.RESULT_CHANGED: "now returns another result",
    ChangeKind.IMPROVEMENT: "now supports a call that it refused",
}


def concluded(part: Part, baseline: Mapping[str, Record]) -> Part:
    findings = [_decided(_widened(each, part.wider.get(each.key))) for each in part.findings]
    findings = _with_variants([_on_the_baseline(it, baseline.get(it.target)) for it in findings])
    findings = [replace(each, related=_related(each, findings)) for each in findings]
    return merge([Part(part.targets, findings, _with_variants(list(map(_decided, part.changes))))])


def heading(call: str, trigger: Sequence[str]) -> str:
    """The title of what no known issue gives one."""
    operation, _, spelling = call.partition("/")
    subject = operation if spelling.strip("_") in ("", operation) else f"{operation} via {spelling}"
    return subject + (f": {', '.join(telling(trigger))}" if trigger else "")


def _decided(item: Item) -> Item:
    reason = reason_for(item.evidence)
    item = replace(item, status=reason.status, reason=reason)
    return item if item.status == "new" else replace(item, red_since=None, passed_before=[])


def _widened(finding: Finding, wider: Finding | None) -> Finding:
    """Where an old bug has got wider, it is a program that used to pass which shows that."""
    evidence = finding.evidence
    if wider is None or not evidence.old or reason_for(evidence).status != "new":
        return finding
    own = {"count": finding.count, "repro": finding.repro, "older": finding.program}
    wider = replace(wider, sites=finding.sites, near=finding.near)
    return replace(wider, **own, evidence=evidence, reduced=False)


def _on_the_baseline(finding: Finding, record: Record | None) -> Finding:
    shown, passed = finding.evidence, finding.reason is Reason.REGRESSION
    # A known issue is reported as fixed for as long as its header says that it fails.
    failed = (
        not finding.known if shown.better else shown.listed or shown.baseline_fails or shown.was_red
    )
    if record is None or not (passed or failed):
        return finding
    verdict = Verdict.AGREES if passed else finding.verdict
    release = Release(version=record.version, verdict=verdict, source="baseline")
    return replace(finding, releases=in_order([release, *finding.releases]))


def _with_variants(items: Sequence[Item]) -> list[Item]:
    """For display: of one status, the symptoms of one known issue or of one condition."""

    def order(it: Finding | Change) -> tuple[bool, bool, int, int, str]:
        """What is proven to have got worse leads."""
        proven = it.evidence.passed_before or it.evidence.was_red
        return not proven, not it.reduced, SYMPTOMS.index(it.symptom), len(it.call), it.id

    def kind(it: Finding | Change) -> object:
        issue = it.known, it.title != heading(it.call, it.trigger) and it.title
        shared = issue if it.status == "known" else it.condition
        return it.key[:-1], it.status, shared if it.condition else it.id

    def variant(it: Finding | Change) -> Variant:
        return Variant(
            **{name: getattr(it, name) for name in Variant.__struct_fields__ if hasattr(it, name)}
        )

    def shown(alike: Sequence[Item]) -> Item:
        return replace(together(alike), variants=[*map(variant, alike[1:])])

    return list(map(shown, by(kind, sorted(items, key=order))))


def _related(finding: Finding, others: Sequence[Finding]) -> list[str]:
    """For display: those with the same trigger, or in one operation with a part of the other's."""
    own = set(finding.trigger)
    return sorted(
        it.id
        for it in others
        if it is not finding and it.target == finding.target and own and (its := set(it.trigger))
        if own == its or (it.operation == finding.operation and (own < its or its < own))
    )

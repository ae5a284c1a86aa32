"""Changes against a baseline's stored outcomes, where neither side is a finding.

The old build is not there to reduce them on, so they are grouped by the rule that explains them.
"""

import dataclasses
import hashlib
from dataclasses import dataclass

from msgspec.structs import replace

from gatherdiff.adapters.contract import Rule
from gatherdiff.campaign import describing
from gatherdiff.campaign.starting import State
from gatherdiff.execute.trials import Subject, Trial, jobs_for
from gatherdiff.findings.identity import Cause
from gatherdiff.findings.known import Issue
from gatherdiff.findings.status import Evidence
from gatherdiff.judge.changes import ChangeKind, change
from gatherdiff.reduce import probes
from gatherdiff.reduce.probes import Sighting
from gatherdiff.store import corpus
from gatherdiff.store.concluding import NOW
from gatherdiff.store.records import Moved, Origin
from gatherdiff.store.results import Change
from gatherdiff.targets.process import Worker
from gatherdiff.triage.grouping import Group

_OPPOSITES: dict[str, str] = {
    ChangeKind.NOW_ACCEPTS: ChangeKind.NOW_REJECTS,
    ChangeKind.NOW_REJECTS: ChangeKind.NOW_ACCEPTS,
}


@dataclass
class _Drift:
    group: Group
    example: Sighting
    rule: Rule | None
    # The build that the example's first trial ran on.
    origin: Origin
    # The start of the run that it made red, unless that is this one.
    since: str | None

    def explained(self, change: Change, titled: bool) -> Change:
        """What one rule explains is one change, in however many functions it shows."""
        rule = self.rule
        holds = rule if rule in self.example.trials[1].judgment.rules else None
        now = f": {holds.title}" if holds else f" {NOW[change.kind]}"
        function = change.call.partition(":")[0].rstrip("_")
        return replace(
            change,
            title=change.title if titled else change.title + now,
            condition=f"{change.kind}: {rule.title if rule else function}",
            old_rule=(rule.title, rule.link) if rule and not holds else None,
        )

    def is_accepted_by(self, issue: Issue) -> bool:
        """It is of that kind, and the same rule bears on its program in the same spelling."""
        cause = self.group.cause
        if cause.symptom not in issue.symptoms or self.rule is None:
            return cause.symptom in issue.symptoms and issue.is_named(cause)
        case, builds = Subject.of(issue.case), (trial.job.build for trial in self.example.trials)
        for job in (job for build in builds for job in jobs_for(case, build)):
            spellings, it = (
                {each.plain_name for each in job.lowered.spellings if each},
                job.promised,
            )
            rules = [*it.changed, *it.may_raise.values(), *it.backward_may_raise]
            if self.rule in rules and cause.spelling in spellings:
                return True
        return False


class Drifts:
    def __init__(self, state: State) -> None:
        self._state, self._found = state, dict[Cause, _Drift]()

    def reported(self) -> tuple[list[Change], list[Moved]]:
        """Also gives what later runs need to keep the red ones red."""
        state, changes, moved = self._state, [], []
        undone = {each.id for each in (state.baseline.moved if state.baseline else ())}
        undone -= {cause.id for cause in self._found}
        for cause, it in self._found.items():
            issue = next(filter(it.is_accepted_by, state.changes.known.issues), None)
            opposite = dataclasses.replace(
                cause, symptom=_OPPOSITES.get(cause.symptom, cause.symptom)
            )
            evidence = Evidence(
                better=ChangeKind(cause.symptom).for_the_better or opposite.id in undone,
                accepted=issue is not None,
                was_red=it.since is not None,
                passed_before=True,
            )
            where = {"old": it.origin.target, "new": state.label, "baseline": it.origin.version}
            change = describing.change(it.group, it.example, evidence, issue, **where)
            changes.append(replace(it.explained(change, titled=bool(issue)), red_since=it.since))
            if change.status == "new" and (passed := corpus.passed(it.example.trials[:1])):
                moved.append(
                    Moved(id=cause.id, origin=it.origin, passed=passed, red_since=it.since or "")
                )
        return changes, moved

    def compare(
        self, worker: Worker, old: Trial, new: Trial, origin: Origin, since: str | None
    ) -> None:
        if (kind := _change(old, new)) is None:
            return
        sighting = Sighting(kind, (old, new)).alone()
        before, after = old.judgment.rules, new.judgment.rules
        rules = [rule for rule in before + after if (rule in before) != (rule in after)]
        rule = next(iter(rules or before + after), None)
        spellings = filter(None, new.job.lowered.spellings)
        ruled = (s for s in spellings if rule and {s.op, s.name, s.plain_name} & {*rule.on})
        spelling = next((each.plain_name for each in ruled), sighting.spelling)
        # A rule's example stays when its title is reworded.
        key = hashlib.sha256(rule.example.encode()).hexdigest() if rule else ""
        cause = Cause(
            self._state.record.name, self._state.record.mode, kind, spelling, frozenset(), key
        )
        if cause not in self._found:
            worker.refresh()
            if _change(old, probes.run(worker, new.subject, new.job)) != kind:
                return
            self._found[cause] = _Drift(Group(cause, reduced=False), sighting, rule, origin, since)
        drift = self._found[cause]
        drift.group.count += 1
        drift.group.shown_by(new.subject.program)
        if sighting.length < drift.example.length:
            drift.example, drift.origin = sighting, origin


def _change(old: Trial, new: Trial) -> ChangeKind | None:
    """Where nothing is promised, even one build need not give the same values twice."""
    kind, promised = change(old, new), not any(it.judgment.expected.undefined for it in (old, new))
    return (
        kind
        if promised or (kind is not ChangeKind.RESULT_CHANGED and not new.job.hazardous)
        else None
    )

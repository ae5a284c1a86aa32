"""Telling whether the findings of a single check are known issues."""

from collections.abc import Sequence

from gatherdiff.campaign.checking import Checked
from gatherdiff.judge.trials import Subject, attempt
from gatherdiff.language.program import Program
from gatherdiff.targets.target import Target
from gatherdiff.triage import known
from gatherdiff.triage.findings import Findings
from gatherdiff.triage.groups import folded


def issues_on(target: Target, cases: Sequence[Program]) -> list[Program]:
    """The cases whose headers say that they may fail on it."""
    return [case for case in cases if known.issue_for(case, target.build)]


class Excuses:
    """Making one runs and reduces the target's known issues."""

    def __init__(self, target: Target, cases: Sequence[Program]) -> None:
        self._findings = Findings(target.build, lambda: False)
        with target.worker() as worker:
            for trials in attempt(worker, list(map(Subject.of, issues_on(target, cases)))):
                self._findings.settle(worker, trials, is_case=True)

    def sources(self, checked: Checked) -> list[str]:
        """Of the known issues that explain all its findings. Empty if any is left over."""
        failing = [trial for verdict, trial in checked.runs if verdict.is_finding]
        with checked.target.worker() as worker:
            filed = [self._findings.file(worker, trial)[1] for trial in failing]
        families = folded(self._findings.sorter.groups.values(), checked.target.adapter)
        known_as = {it.cause: main.known for main, rest in families for it in (main, *rest)}
        found = [known_as[group.cause] for groups in filed for group in groups]
        return list(dict.fromkeys(filter(None, found))) if all(filed) and all(found) else []

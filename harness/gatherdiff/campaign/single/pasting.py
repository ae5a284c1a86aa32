"""Checking pasted code: where it runs, and which of its chains are worth showing."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from gatherdiff.adapters import registry
from gatherdiff.campaign.single.checking import Checked, check
from gatherdiff.errors import RunError, UsageError
from gatherdiff.execute.trials import Subject
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.record import snippets
from gatherdiff.record.cases import unsaid_line
from gatherdiff.record.pasted import Snippet
from gatherdiff.record.snippets import Chain
from gatherdiff.targets.environments import Progress, is_installed
from gatherdiff.targets.target import Target


def chains(snippet: Snippet, targets: Sequence[Target], say: Progress) -> list[Chain]:
    """It runs the snippet."""
    variables, python, where = dict(os.environ), Path(sys.executable), "gatherdiff"
    if host := _host(snippet, targets):
        python, where = host.locate(say), host.label
        if host.managed:
            variables = {name: it for name, it in variables.items() if name[:6] != "PYTHON"}
            variables["PYTHONNOUSERSITE"] = "1"
        variables = {**host.adapter.environment, **variables}
    say(f"Running {snippet.name} in the interpreter of {where}, to record its calls.")
    status, seen = snippets.run(snippet, python, variables)
    if status is None:
        say(f"It was stopped after {snippets.SECONDS} seconds.")
    elif status:
        say(f"It ended with status {status}." if status > 0 else f"It died of signal {-status}.")
    for name, reason in seen.failed.items():
        raise RunError(f"the calls of {name} cannot be recorded: {reason}")
    found = snippets.chains(snippet, seen)
    for each in seen.unsaid.items():
        say(f"Not checked: {unsaid_line(*each)}")
    if not found:
        raise UsageError(
            f"{snippet.name}: it made no indexing call that the language can say"
            "\nhint: it must make its own arrays, and call the functions that it defines"
        )
    return found


def _host(snippet: Snippet, targets: Sequence[Target]) -> Target | None:
    """None for gatherdiff's own interpreter."""
    wanted = snippet.frameworks or ["numpy"]
    for target in targets:
        if (target.adapter.source or target.adapter).name in wanted:
            return target
    if any(is_installed(registry.load(name).releases) for name in wanted):
        return None
    raise UsageError(
        f"{snippet.name}: it uses {wanted[0]}, and no target has that"
        f"\nhint: add --target {wanted[0]}, or --target {wanted[0]}==VERSION"
    )


def checked(
    found: Sequence[Chain], targets: Sequence[Target]
) -> Iterator[tuple[Subject, list[Checked]]]:
    """The whole chains, then each start of one that tells more: a later call may hide a fault."""
    told: set[tuple[str, Verdict]] = set()
    for chain in sorted(found, key=lambda it: not it.whole):
        subject = Subject.of(chain.program)
        results = [check(subject, target) for target in targets]
        verdicts = {(each.target.label, each.verdict) for each in results}
        telling = (
            verdict.is_finding or (label, Verdict.UNSUPPORTED) in told
            for label, verdict in verdicts - told
        )
        if chain.whole or not told or any(telling):
            told |= verdicts or {("", Verdict.AGREES)}
            yield subject, results

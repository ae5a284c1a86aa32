"""The summary that `run` prints."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from gatherdiff.campaign.results import Change, Finding, Run, TargetResult
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.report.text import labelled, printable

# After this many, findings and changes get one line each.
_IN_FULL = 10


def run_summary(run: Run, folder: Path) -> str:
    new: list[Finding | Change] = [*run.new_changes, *run.new_findings]
    lines = [line for item in new[:_IN_FULL] for line in _in_full(item, folder)]
    lines += [_heading(item) for item in new[_IN_FULL:]]
    good: list[Finding | Change] = [each for each in run.findings if each.status == "fixed"]
    good += [each for each in run.changes if each.kind == "fix"]
    lines += [_heading(item) for item in good]
    lines += [""] * bool(lines and lines[-1])
    lines += [_counts(target) for target in run.targets]
    known = sum(each.status == "known" for each in run.findings)
    known += sum(each.status == "known" for each in run.changes)
    totals = (
        f"{_many(len(run.new_findings), 'new finding')}, "
        f"{_many(len(run.new_changes), 'new change')}, "
        f"{known} known, {len(good)} fixed (seed {run.seed}, {run.seconds:.0f} s)."
    )
    lines += ["", "Interrupted. " * run.interrupted + totals, f"Report: {folder / 'index.html'}"]
    return printable("\n".join(lines))


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _heading(item: Finding | Change) -> str:
    if isinstance(item, Change):
        return f"{item.id}  {item.kind}  {item.old} -> {item.new}  {item.title}"
    label = "fixed" if item.status == "fixed" else item.verdict
    others = sorted({each.symptom for each in item.variants} - {item.verdict})
    also = f" (also {', '.join(others)})" if others else ""
    return f"{item.id}  {label}  {item.target}  {item.title}{also}"


def _in_full(item: Finding | Change, folder: Path) -> Iterator[str]:
    yield _heading(item)
    yield textwrap.indent(item.program.rstrip(), "    ")
    if isinstance(item, Change):
        yield from (labelled("before", item.before), labelled("after", item.after))
    else:
        yield from (labelled("expected", item.expected), labelled("actual", item.actual))
        yield labelled("script", str(folder / (item.repro or "")))
    yield ""


def _counts(target: TargetResult) -> str:
    if target.version is None:
        return f"{target.target}: did not start"
    version = "" if target.version in target.target else f" ({target.version})"
    ordered = sorted(target.counts.items(), key=lambda pair: Verdict(pair[0]).is_finding)
    counts = [f"{count:,} {verdict}" for verdict, count in ordered]
    counts += [f"{target.skipped:,} skipped"] * bool(target.skipped)
    return f"{target.target}{version}: {', '.join(counts) or 'no program ran'}"

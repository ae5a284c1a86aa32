"""The summary that `run` prints: a screenful, with the worst first."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from gatherdiff.report import phrases
from gatherdiff.report.phrases import Item, many
from gatherdiff.report.ranking import on_both, ranked, ranked_lines
from gatherdiff.report.text import labelled, printable
from gatherdiff.store.history import Seen
from gatherdiff.store.merging import by
from gatherdiff.store.results import Finding, Line, Run, members

# Entries are given in full up to this many lines, and then by their headings up to that many.
_IN_FULL, _HEADINGS = 22, 32
_MOST_NAMED = 4


def run_summary(run: Run, folder: Path) -> str:
    sections = phrases.sections(run)
    lines = [phrases.no_baseline(run), ""] * bool(run.no_baseline)
    unseen = ranked(run, sections.get("new", [])) + ranked(run, sections.get("first-seen", []))
    shared = [each for each in unseen if on_both(run, each) and not each.sites]
    told = {line.id for line in run.lines} | {it.id for it in shared}
    entries = _own_lines(run)
    entries += [
        [*in_full(run, each, folder)]
        for each in unseen
        if each.id not in told and not _is_regression(run, each)
    ]
    lines += _screenful(entries)
    if shared:
        ids = [*dict.fromkeys(each.id for each in shared)]
        lines.append(f"Both releases have {many(len(ids), 'new finding')}: {_some(ids)}")
    fixed = [each for each in sections.get("fixed", []) if each.id not in told]
    lines += map(heading, fixed if len(fixed) <= _MOST_NAMED else [])
    lines += _unchecked(run)
    lines += [""] * bool(lines and lines[-1])
    for target in run.targets:
        lines.append(f"{phrases.named(target)}: {phrases.tally(target)}")
        lines += [labelled("caveat", target.caveat)] * bool(target.caveat)
    findings = sum(isinstance(each, Finding) for each in sections.get("new", []))
    others = ["first-seen", "persisting"] * bool(run.baseline) + ["known", "fixed"]
    red = phrases.red_lines(run)
    totals = [
        *[many(red, "changed line")] * bool(red),
        many(findings, "new finding"),
        many(len(sections.get("new", [])) - findings, "new change"),
        *(f"{len(sections.get(name, []))} {name}" for name in others),
    ]
    last = f"{', '.join(totals)} (seed {run.seed}, {run.seconds:.0f} s)."
    ending = "Interrupted. " if run.interrupted else "Did not finish. " * (run.exit_status == 3)
    lines += ["", ending + last, f"Report: {folder / 'index.html'}"]
    return printable("\n".join(lines))


def _is_regression(run: Run, item: Item) -> bool:
    """Whether a change between two of the run's targets tells of this finding already."""
    return isinstance(item, Finding) and any(
        (each.call, each.trigger) == (item.call, item.trigger)
        for change in run.new_changes
        if change.new == item.target and change.baseline is None
        for each in members(change)
        if each.symptom == "regression"
    )


def _screenful(entries: Sequence[list[str]]) -> list[str]:
    """The first line of an entry is its heading."""
    lines: list[str] = []
    whole = True
    for number, entry in enumerate(entries):
        rows = "\n".join(entry).split("\n")
        whole = whole and (not number or len(lines) + len(rows) <= _IN_FULL)
        if not whole and len(lines) >= _HEADINGS:
            return [*lines, f"The page has {len(entries) - number:,} more."]
        lines += rows if whole else rows[:1]
    return lines


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def _is_unchecked(line: Line) -> bool:
    return line.symptom == "unsupported" and line.instead is None


def _own_lines(run: Run) -> list[list[str]]:
    """One for each fault at some lines, however many of their calls and targets show it."""
    listed = (each for each in ranked_lines(run) if not _is_unchecked(each))
    faults = by(lambda it: (*it.sites, *it.inside, it.symptom, it.id), listed)
    return [[*line_in_full(run, alike)] for alike in faults]


def line_in_full(run: Run, alike: Sequence[Line]) -> Iterator[str]:
    line = min(alike, key=lambda it: (it.instead is None, len(it.program)))
    where = dict.fromkeys(" -> ".join(filter(None, (it.old, it.target))) for it in alike)
    yield f"{_some(line.sites)}  {line.symptom}  {', '.join(where)}  {line.id or ''}".rstrip()
    if line.inside:
        yield labelled("in", _some(line.inside))
    if issue := next((it for it in run.findings if it.known and it.id == line.id), None):
        yield labelled("known", f"{issue.title}\n{issue.known}")
    yield textwrap.indent(line.program.rstrip(), "    ")
    sides = ("before", "after") if line.old or line.red else ("expected", "actual")
    yield from (labelled(*side, 4) for side in zip(sides, (line.before, line.after), strict=True))
    if line.instead:
        yield labelled("instead", line.instead, 12)
    yield ""


def _unchecked(run: Run) -> Iterator[str]:
    for alike in by(lambda it: it.target, filter(_is_unchecked, run.lines)):
        sites = [*dict.fromkeys(site for each in alike for site in each.inside or each.sites)]
        yield f"No spelling on {alike[0].target}, so not checked there: {_some(sites)}"


def heading(item: Item) -> str:
    if isinstance(item, Finding) and item.status == "fixed":
        return f"{item.id}  fixed  {item.target}  {item.title}"
    label = item.symptom + " (first-seen)" * (item.status == "first-seen")
    others = sorted({each.symptom for each in item.variants} - {item.symptom})
    also = f" (also {', '.join(others)})" if others else ""
    return f"{item.id}  {label}  {phrases.where(item)}  {item.title}{also}"


def in_full(run: Run, item: Item, folder: Path | None = None) -> Iterator[str]:
    yield heading(item)
    yield from (
        labelled(*it) for it in (("at", _some(item.sites)), ("near", _some(item.near))) if it[1]
    )
    yield textwrap.indent(item.program.rstrip(), "    ")
    yield from (labelled(*side) for side in phrases.sides(item))
    if since := phrases.since(run, item):
        yield labelled("when", since)
    if folder is not None and isinstance(item, Finding) and item.repro:
        yield labelled("script", str(folder / item.repro))
    yield ""


def seen_summary(seen: Seen) -> str:
    first, last = (each[:16].replace("T", " ") for each in (seen.first_seen, seen.last_seen))
    lines = [
        f"{seen.id}  {seen.symptom}  {seen.status}  {' '.join(seen.title.split())}",
        labelled("seen", f"{first} to {last} UTC, in {many(seen.runs, 'run')}"),
        labelled("on", f"{', '.join(seen.targets)}: {', '.join(seen.versions)}"),
    ]
    return printable("\n".join(lines))

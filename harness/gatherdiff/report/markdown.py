"""`summary.md`: the page that a CI server shows for a job."""

from collections.abc import Iterator, Sequence

from gatherdiff.campaign.results import Run
from gatherdiff.report import phrases
from gatherdiff.report.phrases import Item
from gatherdiff.report.text import fenced, inline

# With these, it stays under the 1 MiB that GitHub shows.
_IN_FULL, _MOST_ROWS, _MOST_CHARACTERS = 5, 50, 2000


def summary(run: Run) -> str:
    blocks = [f"# gatherdiff: {phrases.headline(run)}"]
    blocks += ["**The run was interrupted.** This is what it had found."] * run.interrupted
    blocks += [_block(target.error) for target in run.targets if target.error]
    for name, items in phrases.sections(run).items():
        title, meaning = phrases.SECTIONS[name]
        blocks += [f"## {title} ({len(items):,})", meaning]
        shown = _IN_FULL if name in ("new", "first-seen") else 0
        blocks += [block for item in items[:shown] for block in _in_full(run, item)]
        rows = [
            (each.id, each.symptom, each.title, phrases.where(each), phrases.since(run, each))
            for each in items[shown:][:_MOST_ROWS]
        ]
        blocks += [_table(("id", "verdict", "title", "target", "when"), rows)] * bool(rows)
        if (left := len(items) - shown - _MOST_ROWS) > 0:
            blocks.append(f"`index.html` has {left:,} more.")
    targets = [(each.target, each.version or "", phrases.tally(each)) for each in run.targets]
    blocks += ["## Targets", _table(("target", "version", "programs"), targets)]
    blocks.append(f"Seed {run.seed}, {run.seconds:.0f} s, gatherdiff {inline(run.gatherdiff)}.")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _in_full(run: Run, item: Item) -> Iterator[str]:
    yield f"### {_line(item.title)}"
    facts = item.symptom, phrases.where(item), phrases.since(run, item), item.id
    yield " · ".join(map(_line, filter(None, facts)))
    yield _block(item.program, "python")
    yield _block("\n".join(f"{name}: {text[:800]}" for name, text in phrases.sides(item)))


def _table(headings: tuple[str, ...], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ("---",) * len(headings), *([_line(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _line(text: str) -> str:
    return inline(text[: _MOST_CHARACTERS // 5])


def _block(text: str, language: str = "text") -> str:
    return fenced(text[:_MOST_CHARACTERS] + "..." * (len(text) > _MOST_CHARACTERS), language)

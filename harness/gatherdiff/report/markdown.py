"""`summary.md`, the page that a CI server shows for a job, and `support.md`."""

from collections.abc import Iterator, Sequence

from gatherdiff.report import phrases, support
from gatherdiff.report.phrases import Item
from gatherdiff.report.ranking import ranked, ranked_lines
from gatherdiff.report.text import fenced, inline
from gatherdiff.store.results import Run

# With these, it stays under the 1 MiB that GitHub shows.
_IN_FULL, _MOST_ROWS, _MOST_CHARACTERS = 5, 50, 2000


def summary(run: Run) -> str:
    blocks = [f"# gatherdiff: {phrases.headline(run)}", _line(phrases.no_baseline(run))]
    blocks += ["**The run was interrupted.** This is what it had found."] * run.interrupted
    blocks += [_block(target.error) for target in run.targets if target.error]
    blocks += map(_line, phrases.caveats(run))
    blocks += _recorded(run)
    for name, unranked in phrases.sections(run).items():
        items, (title, meaning) = ranked(run, unranked), phrases.SECTIONS[name]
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


def support_table(run: Run) -> str:
    blocks = ["# Forms of indexing by target"]
    if not (rows := support.rows(run)):
        return f"{blocks[0]}\n\nThis run had no case with a `form` header.\n"
    names = [phrases.named(target) for target in run.targets]
    states = [(row.form, row.gist, *map(support.label, row.cells)) for row in rows]
    blocks += [inline(support.LEGEND), _table(("form", "example", *map(_line, names)), states)]
    blocks += map(_line, phrases.caveats(run))
    for row in rows:
        blocks.append(f"## {_line(row.form)}")
        for program in row.programs:
            alike: dict[tuple[str, str], list[str]] = {}
            for name, cell in zip(names, row.cells, strict=True):
                if cell.program == program:
                    alike.setdefault((support.label(cell), cell.detail), []).append(name)
            blocks.append(_block(program, "python"))
            for (state, detail), targets in alike.items():
                blocks.append(_line(f"{state}: {', '.join(targets)}"))
                blocks += [_block(detail)] * (state != "works")
    return "\n\n".join(blocks) + "\n"


def _recorded(run: Run) -> list[str]:
    rows = [
        (
            ", ".join(it.sites),
            it.symptom,
            " -> ".join(filter(None, [it.old, it.target])),
            it.id or "",
        )
        for it in ranked_lines(run)[:_MOST_ROWS]
    ]
    table = _table(("line", "verdict", "target", "id"), rows)
    return [f"## Your lines ({len(run.lines):,})", table] * bool(rows)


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

"""What a card of the page says of one finding or change, and what finds it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gatherdiff.findings.status import Reason
from gatherdiff.judge.descriptions import beside_arrays
from gatherdiff.report import outline, phrases
from gatherdiff.report.outline import Section
from gatherdiff.report.phrases import Item
from gatherdiff.report.text import spans
from gatherdiff.report.titles import parts, title
from gatherdiff.store.concluding import heading
from gatherdiff.store.results import Change, Example, Key, Line, Run, members


class Home(NamedTuple):
    anchor: str
    item: Item


def anchors(sections: Sequence[Section]) -> dict[str, list[str]]:
    """Of each section's cards. One finding may be on several targets, and the first has its id."""
    seen = Counter[str]()

    def anchor(item: Item) -> str:
        seen[item.id] += 1
        return item.id if seen[item.id] == 1 else f"{item.id}-{seen[item.id]}"

    return {each.name: list(map(anchor, each.items)) for each in sections}


def homes(sections: Sequence[Section], anchors: Mapping[str, list[str]]) -> dict[Key, Home]:
    """By target and id, the first card that shows it, perhaps as a variant."""
    found: dict[Key, Home] = {}
    for section in sections:
        for item, anchor in zip(section.items, anchors[section.name], strict=True):
            for each in members(item):
                found.setdefault((item.target, each.id), Home(anchor, item))
    return found


def verdicts(item: Item) -> list[str]:
    """Its own, those of its variants, and that of the finding which a regression brings."""
    brought = item.verdict if isinstance(item, Change) and item.kind == "regression" else None
    return list(dict.fromkeys(filter(None, [*(it.symptom for it in members(item)), brought])))


def headings(item: Item) -> tuple[str, str]:
    """Its title, and below that the rule of the contract that came or went."""
    if not (isinstance(item, Change) and item.baseline):
        return title(item), ""
    happens, rule = parts(item)
    if item.old_rule:
        return happens, f"No longer true: {item.old_rule[0]}"
    return happens, rule and f"The rule: {rule}"


def call(example: Example) -> str:
    """The function, with its trigger."""
    return heading(example.call, example.trigger)


def functions(item: Item) -> list[str]:
    """Those that it shows in, unless its title names the only one."""
    # In-place and `out=` forms count as the function itself.
    calls = (each.call.partition(":")[0].rstrip("_") for each in members(item))
    names = list(dict.fromkeys(heading(each, []) for each in calls))
    return [] if len(names) == 1 and title(item).startswith(names[0]) else names


def where(item: Item) -> str:
    if isinstance(item, Change) and item.baseline:
        return f"{item.baseline} (baseline) → {item.new}"
    return phrases.where(item).replace(" -> ", " → ")


def excuse(run: Run, item: Item) -> str:
    """Why what passed on the baseline's build leaves the run green."""
    if run.fails(item) or isinstance(item, Change) or not outline.passed_before(item):
        return ""
    if item.reason is Reason.ACCEPTED:
        return "you have accepted it"
    return "this bug comes and goes, so the baseline's pass may have been luck"


def beside_grids(item: Item, side: str, text: str) -> str:
    """What one side says beyond the arrays that are drawn for it."""
    drawn = [each.name for each in item.arrays if getattr(each, side)]
    return beside_arrays(text, gradients=len(drawn) > 1) if drawn else text


def searched(item: Item) -> str:
    """What a search looks in, the most telling first. Scripts and other targets are left out."""
    everyone, titles = members(item), [*headings(item), item.title]
    return _lines(
        *("".join(part for part, _ in spans(each)) for each in titles),
        *outline.sites(item),
        *(each.program for each in everyone),
        *map(call, everyone),
        *(text for _, text in phrases.sides(item)),
        *verdicts(item),
        *(each.id for each in everyone),
        where(item),
        phrases.upstream_link(item) or "",
    )


def searched_line(line: Line) -> str:
    facts = line.symptom, line.target, line.old or "", line.id or "", line.instead or ""
    return _lines(*line.sites, *line.inside, line.program, line.before, line.after, *facts)


def _lines(*texts: str) -> str:
    return "\n".join(dict.fromkeys(line for text in texts for line in text.splitlines()))

"""What the page lists first, and what it says of why the run failed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse

from gatherdiff.report import phrases
from gatherdiff.report.phrases import Item, many
from gatherdiff.report.ranking import Harm, harm, ranked
from gatherdiff.store.results import Change, Run, members

# In the order in which they are shown, each with its heading and what it means.
_SECTIONS = {
    "yours": ("Met by your code", "Your recorded calls show these, be they known or new."),
    "worse": ("Got worse", "A program that passed on an earlier build fails now."),
    "changed": ("Changed", "The newer release does something else, which need not be a bug."),
    **phrases.SECTIONS,
    "new": ("New", "Nobody has accepted these, and nothing shows them to be old."),
}
_CHARGES = {
    "yours": ("new finding or change is in your code", "new findings or changes are in your code"),
    "worse": ("got worse", "got worse"),
    "changed": ("behaviour changed", "behaviours changed"),
    "new": ("finding is new", "findings are new"),
    "first-seen": ("is first seen, under --strict", "are first seen, under --strict"),
}
_QUIET = ("fixed", "persisting", "known")
_HARMS = {
    Harm.SILENT: ("silently wrong result", "silently wrong results"),
    Harm.ACCEPTED: ("missing error", "missing errors"),
    Harm.REJECTED: ("refusal", "refusals"),
    Harm.CRASH: ("crash or hang", "crashes or hangs"),
    Harm.OTHER: ("other", "others"),
}
# These need not be bugs.
_CHANGES = {
    "result-changed": ("different result", "different results"),
    "now-accepts": ("call now accepted", "calls now accepted"),
    "now-rejects": ("call now refused", "calls now refused"),
}


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    meaning: str
    items: list[Item]
    # Those of them that fail the run, and the rest.
    red: list[Item]
    spared: list[Item]

    @property
    def quiet(self) -> bool:
        """Whether it asks nothing of the reader."""
        return self.name in _QUIET

    @property
    def charge(self) -> str:
        """What of it fails the run."""
        count = len(self.red)
        return f"{count:,} {_CHARGES[self.name][count > 1]}"


def sections(run: Run) -> list[Section]:
    """Those that are not empty. Each item is in one."""
    found: dict[str, list[Item]] = {name: [] for name in _SECTIONS}
    for item in ranked(run, run.items):
        found[_place(item)].append(item)
    found["worse"].sort(key=lambda it: not run.fails(it))
    found["yours"].sort(key=lambda it: not it.known)
    return [
        Section(
            name, *_SECTIONS[name], its, [*filter(run.fails, its)], [*filterfalse(run.fails, its)]
        )
        for name, its in found.items()
        if its
    ]


def sites(item: Item) -> list[str]:
    return list(dict.fromkeys(site for each in members(item) for site in each.sites))


def passed_before(item: Item) -> bool:
    """On the very same build, a pass was luck."""
    shown = (each.evidence for each in members(item))
    return any(it.passed_before and not it.same_build for it in shown)


def _place(item: Item) -> str:
    status = phrases.section(item)
    if sites(item) and (status != "fixed" or isinstance(item, Change)):
        return "yours"
    if isinstance(item, Change) and status == "new":
        return "worse" if item.kind == "regression" else "changed"
    if isinstance(item, Change) or status == "fixed":
        return status
    return "worse" if passed_before(item) or (status == "new" and item.passed_before) else status


def harms(items: Iterable[Item]) -> str:
    nouns = (_CHANGES.get(it.symptom, _HARMS[harm(it)]) for it in sorted(items, key=harm))
    return ", ".join(f"{count:,} {noun[count > 1]}" for noun, count in Counter(nouns).items())


def still_red(run: Run) -> str:
    dates = [it.red_since for it in run.items if it.red_since and it.red_since < run.started]
    if not dates:
        return ""
    return f"{len(dates):,} failed an earlier run too, as far back as {min(dates)[:10]}."


def acquittal(run: Run) -> str:
    """Why a run passed."""
    if all(phrases.section(item) == "fixed" for item in run.items):
        return "No program failed."
    return "Each failure is a known issue, is accepted, or is shown to be old."


def your_lines(run: Run) -> str:
    count = len({site for line in run.lines for site in line.sites})
    return f"{many(count, 'line')} of your code {'needs' if count == 1 else 'need'} a look"

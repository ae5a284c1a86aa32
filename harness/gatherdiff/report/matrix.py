"""A run as a table of operations by targets."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gatherdiff.judge.verdicts import Verdict
from gatherdiff.operations.registry import FURTHER, INDEXING, PRINCIPAL
from gatherdiff.report import phrases
from gatherdiff.report.phrases import Item
from gatherdiff.store.results import Run, TargetResult, members

NO_FUNCTION, NOT_RUN, NOT_COUNTED = "no such function", "not run", "not counted"


@dataclass
class Cell:
    # The runs that had the operation, by the verdict of their whole program.
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    # Those that are still there.
    items: list[Item] = field(default_factory=list)

    @property
    def runs(self) -> int:
        return self.verdicts.total()

    @property
    def passed(self) -> int:
        return sum(count for verdict, count in self.verdicts.items() if not verdict.is_finding)

    @property
    def statuses(self) -> dict[str, int]:
        """Its items by status, the worst first."""
        counts = Counter[str](each.status for each in self.items)
        return {name: counts[name] for name in phrases.SECTIONS if name in counts}

    @property
    def state(self) -> str:
        return next(iter(self.statuses), "passed" if self.runs else "untested")


Column = Mapping[str, Cell]


def operations(item: Item) -> list[str]:
    return list(dict.fromkeys(each.operation for each in members(item)))


def column(run: Run, target: TargetResult) -> defaultdict[str, Cell]:
    """Every read and write, and any other operation that was counted or has a finding."""
    cells = defaultdict(Cell, {name: Cell() for name in INDEXING})
    for spelling, counts in target.spellings.items():
        verdicts = {verdict: counts.get(verdict, 0) for verdict in Verdict}
        cells[_operation(spelling)].verdicts.update(verdicts)
    for item in run.items:
        if item.target == target.target and phrases.section(item) != "fixed":
            for name in operations(item):
                cells[name].items.append(item)
    return cells


def rows(columns: Sequence[Column]) -> dict[str, list[str]]:
    """The operations under their headings."""
    names = dict.fromkeys(name for each in columns for name in each)
    groups = {
        "Reads and writes": list(INDEXING),
        "Indices and moves": [it for it in FURTHER if it in names],
        "Others with findings": sorted(it for it in names if it not in PRINCIPAL),
    }
    return {heading: group for heading, group in groups.items() if group}


def absence(run: Run, target: TargetResult, operation: str) -> str:
    """Why a target has no run with the operation."""
    if target.version is None:
        return NOT_RUN
    if operation not in PRINCIPAL:
        return NOT_COUNTED
    if operation in FURTHER and not has_further(target):
        return NOT_RUN
    # Format 1 need not say what a target could have run.
    if run.format > 1 and operation not in _offered(target):
        return NO_FUNCTION
    return NOT_COUNTED if target.replayed else NOT_RUN


def has_further(target: TargetResult) -> bool:
    """An old release has `sort` and its like too, but its adapter does not spell them."""
    return not _offered(target).isdisjoint(FURTHER)


def lacking(run: Run, target: TargetResult) -> list[str]:
    return [name for name in PRINCIPAL if absence(run, target, name) == NO_FUNCTION]


def unused(target: TargetResult) -> list[str]:
    """The operations that it has, and that no case or generated program used."""
    used = set(map(_operation, target.spellings))
    return [name for name in PRINCIPAL if name in _offered(target) - used]


def unused_functions(target: TargetResult) -> list[str]:
    """The further ways to write the operations that were used."""
    used = set(map(_operation, target.spellings))
    left = (each.partition("/") for each in target.coverage.unused)
    return [f"{name} via {function}" for name, _, function in left if name in used]


def undefined(cells: Column) -> list[str]:
    counts = {name: cell.verdicts[Verdict.UNDEFINED] for name, cell in cells.items()}
    return [f"{name} ({count:,})" for name, count in counts.items() if count]


def _offered(target: TargetResult) -> set[str]:
    return set(map(_operation, [*target.spellings, *target.coverage.unused]))


def _operation(spelling: str) -> str:
    return spelling.partition("/")[0]

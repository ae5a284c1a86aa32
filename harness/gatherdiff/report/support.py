"""The support table: forms of indexing by targets."""

from dataclasses import dataclass

from gatherdiff.judge.verdicts import Verdict
from gatherdiff.store.results import Cell, Run

KEY = {
    "works": "the right answer; with *, one that is not NumPy's and that the target documents",
    "refused": "a clean error",
    "wrong": "another answer, a crash or a hang",
    "not run": (
        "the target cannot write it, did not get to it, or converts from a framework that fails "
        "on it"
    ),
}
LEGEND = " ".join(
    ["Each form is tried on small examples.", *(f"{state}: {it}." for state, it in KEY.items())]
)


@dataclass(frozen=True)
class Row:
    form: str
    # One for each target of the run.
    cells: list[Cell]

    @property
    def programs(self) -> list[str]:
        """Shortest first."""
        return sorted(dict.fromkeys(cell.program for cell in self.cells if cell.program), key=len)

    @property
    def gist(self) -> str:
        """The last statement of its shortest program."""
        lines = "".join(self.programs[:1]).splitlines()
        return next((line.removeprefix("out = ") for line in lines[::-1] if "= " in line), "")


def rows(run: Run) -> list[Row]:
    """Empty if the run had no case with a form."""
    columns = [{cell.form: cell for cell in target.support} for target in run.targets]
    # A target that stopped early has only some of the forms, so it does not set their order.
    forms = dict.fromkeys(form for each in sorted(columns, key=len, reverse=True) for form in each)
    return [Row(form, [each.get(form) or _absent(form) for each in columns]) for form in forms]


def _absent(form: str) -> Cell:
    return Cell(form=form, state="not run", detail="The run did not get to it on this target.")


def label(cell: Cell) -> str:
    return cell.state + "*" * (cell.state == "works" and cell.detail.startswith(Verdict.DOCUMENTED))

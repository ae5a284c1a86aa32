"""Two outcomes side by side, as rows of numbers with the differing ones marked."""

import math
from collections.abc import Mapping

import msgspec
import numpy as np

from gatherdiff.judge.descriptions import as_outcome
from gatherdiff.judge.verdicts import Judged, Verdict, wrong_gradients
from gatherdiff.numerics.arrays import Data
from gatherdiff.targets.outcome import Outcome

_OUTPUT = "output"
_MOST_ROWS, _MOST_COLUMNS = 8, 12


class Row(msgspec.Struct, frozen=True):
    # Where its first cell is in the array.
    index: tuple[int, ...]
    cells: list[str]
    # Positions in `cells`.
    marked: list[int]


class Grid(msgspec.Struct, frozen=True):
    """A large array is cut to the rows and columns around its first difference."""

    dtype: str
    shape: tuple[int, ...]
    rows: list[Row]

    @property
    def is_cut(self) -> bool:
        return sum(len(row.cells) for row in self.rows) < math.prod(self.shape)


class Comparison(msgspec.Struct, frozen=True):
    # "output", or "gradient of x".
    name: str
    # Expected and actual, or before and after. None where there is no such array.
    left: Grid | None
    right: Grid | None


def of_finding(trial: Judged, every_gradient: bool = False) -> list[Comparison]:
    expected, outcome = trial.judgment.expected, trial.outcome
    marks: dict[str, Data] = {}
    if trial.verdict is Verdict.WRONG_VALUE and outcome.values is not None:
        marks[_OUTPUT] = expected.wrong_values(outcome.values)
    elif outcome.values is not None:
        # It may be another of the allowed results.
        marks[_OUTPUT] = np.zeros(outcome.values.shape, bool)
    names = wrong_gradients(expected, outcome) if trial.verdict is Verdict.WRONG_GRADIENT else []
    grads = outcome.grads or {}
    if (
        names
        and expected.gradients
        and all(grads[n].shape == expected.inputs[n].shape for n in names)
    ):
        marks |= expected.gradients.wrong(grads)
    if every_gradient and expected.gradients:
        names = list(grads)
        marks |= {name: np.zeros(grads[name].shape, bool) for name in names}
    return _compared(as_outcome(expected), outcome, names, marks)


def of_change(old: Outcome, new: Outcome) -> list[Comparison]:
    before, after = old.grads or {}, new.grads or {}
    names = [n for n in before if n in after and not np.array_equal(before[n], after[n], True)]
    return _compared(old, new, names, {})


def _compared(
    left: Outcome, right: Outcome, gradients: list[str], marks: Mapping[str, Data]
) -> list[Comparison]:
    """An array without an entry in `marks` is marked wherever the two sides differ."""
    found = []
    if left.values is not None or right.values is not None:
        mask = marks.get(_OUTPUT, _unequal(left.values, right.values))
        sides = (_grid(each.values, each.dtype, mask) for each in (left, right))
        found.append(Comparison(_OUTPUT, *sides))
    for name in gradients:
        one, two = ((each.grads or {}).get(name) for each in (left, right))
        mask = marks.get(name, _unequal(one, two))
        found.append(Comparison(f"gradient of {name}", _grid(one, "", mask), _grid(two, "", mask)))
    return found


def _unequal(one: Data | None, two: Data | None) -> Data | None:
    if one is None or two is None or one.shape != two.shape:
        return None
    return np.asarray((one != two) & ((one == one) | (two == two)))


def _grid(data: Data | None, dtype: str | None, mask: Data | None) -> Grid | None:
    if data is None:
        return None
    if not data.size:
        return Grid(dtype or "", data.shape, [])
    width = data.shape[-1] if data.ndim else 1
    if mask is None or mask.shape != data.shape:
        mask = np.zeros(data.shape, bool)
    table, marked = data.reshape(-1, width), mask.reshape(-1, width)
    row, column = divmod(int(marked.argmax()), width)
    columns = _window(column, width, _MOST_COLUMNS)
    rows = [
        Row(
            tuple(map(int, np.unravel_index(k * width + columns.start, data.shape))),
            [_number(each) for each in table[k, columns].tolist()],
            marked[k, columns].nonzero()[0].tolist(),
        )
        for k in range(len(table))[_window(row, len(table), _MOST_ROWS)]
    ]
    return Grid(dtype or "", data.shape, rows)


def _window(around: int, size: int, most: int) -> slice:
    start = max(min(around - most // 2, size - most), 0)
    return slice(start, start + most)


def _number(value: object) -> str:
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.7g}"
    return str(value).strip("()")

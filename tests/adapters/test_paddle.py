"""The Paddle adapter, on real releases."""

from pathlib import Path

import pytest

from gatherdiff.adapters.paddle import ADAPTER, further
from gatherdiff.execute.trials import Subject, verdict_of
from gatherdiff.language.parser import parse
from glue import REARRANGEMENTS

pytestmark = pytest.mark.framework

CURRENT, FLUID = "paddle==3.3.1", "paddle==1.8.5"
CASES = Path(__file__).parents[2] / "cases"

INPUTS = """\
x = arange((2, 3), "float32", 1)
v = arange((2, 3), "float32", 11)
rows = array([1, 0], "int64")
columns = array([[2, 0, 1], [0, 2, 1]], "int64")
points = array([[1, 2], [0, 0], [1, 1]], "int64")
m = array([[True, False, True], [False, False, True]], "bool")
"""
EVERYWHERE = (
    "out = x[1:, ::2]",
    "out = gather(x, 1, columns)",
    "out = take(x, rows, 0)",
    "out = gather_nd(x, points)",
    'out = scatter_nd(x, points, v[0], reduce="add")',
    "out = transpose(reshape(x, (x.shape[1], -1)), (1, 0))",
    "out = squeeze(expand_dims(x, 1), 1)",
    "out = sum(flip(concat([x, v], 0), 1), 0)",
    'out = astype(copy(x) * v - zeros_like(x) + full_like(x, 2), "float64")',
    'out = astype(iota(3), "float32") + x[0]',
    *(f'out = astype(x {sign} 2, "float32") * x' for sign in ("<", "<=", ">", ">=", "==", "!=")),
)
SINCE_2 = (
    "out = take_along_axis(x, columns, 1)",
    "out = take(x, columns)",
    'out = take(x, columns * 5, mode="clip")',
    'out = take(x, columns * 5, mode="wrap")',
    "out = masked_select(x, m)",
    "x[:, 1:] = v[:, :2]",
    "x[rows] += v",
    "out = base(x[:, 1:])",
    "out = x.at[:, ::2].set(v[:, :2])",
    "out = x.at[:, 1].set(v[:, 0])",
    "out = x.at[rows].set(v)",
    "out = x.at[rows].add(v)",
    *(
        f"out = {write}, reduce={reduce!r}, include_self={keep})"
        for write in ("scatter(x, 1, columns, v", "put_along_axis(x, columns, v, 1")
        for reduce, keep in (
            (None, True),
            ("add", True),
            ("mul", True),
            ("max", True),
            ("mean", False),
        )
    ),
    "out = put(x, rows, v, 0)",
    "out = put(x, rows, 7, 1)",
    'out = put(x, rows, v, 0, reduce="add")',
    'out = put(x, rows, v, 0, reduce="add", include_self=False)',
    "out = masked_fill(x, m, 7)",
    "out = masked_scatter(x, m, v)",
    "out = where(m, x, broadcast_to(v[0], (2, 3)))",
)


def agreeing(trials, spec, statements):
    """The spellings that these statements use, all of which must agree."""
    used = set()
    for statement in statements:
        for trial in trials(spec, INPUTS + statement):
            assert trial.verdict == "agrees", (trial.job.lowered.source, trial.outcome)
            assert trial.outcome.grads
            used.update(spelling.name for spelling in trial.job.lowered.spellings if spelling)
    return used


def test_every_spelling_agrees_with_gradients(target, trials):
    expected = {each.name for group in target(CURRENT).build.spellings.values() for each in group}
    expected -= {each.name for each in further.SPELLINGS}
    assert agreeing(trials, CURRENT, EVERYWHERE + SINCE_2 + REARRANGEMENTS) == expected


def test_every_fluid_spelling_agrees_with_gradients(target, trials):
    expected = {each.name for group in target(FLUID).build.spellings.values() for each in group}
    # The gradient of its `scatter` is wrong, which is among the bugs below.
    assert agreeing(trials, FLUID, EVERYWHERE) == expected - {"put/scatter"}


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "bfloat16", "float64", "complex64"])
def test_a_dtype_survives_the_trip(trials, dtype):
    assert verdict_of(trials(CURRENT, f'x = arange((2, 3), "{dtype}")\nout = x[1]')) == "agrees"


@pytest.mark.parametrize("statement", ["out = x + z", "out = z * x", "out = x < z", "x[1:] += z"])
def test_an_operand_without_axes_is_promoted_as_the_contract_says(trials, statement):
    kinds = ["bool", "int32", "int64", "float32", "float64", "complex64"]
    verdicts = {
        (a, b): verdict_of(
            trials(CURRENT, f'x = array([1, 1], "{a}")\nz = array(1, "{b}")\n{statement}')
        )
        for a in kinds
        for b in kinds
    }
    assert [pair for pair, verdict in verdicts.items() if verdict.is_finding] == []
    assert verdicts["float32", "int64"] in ("agrees", "documented")


@pytest.mark.parametrize(
    ("spec", "case", "verdict"),
    [
        (FLUID, "strided-slice-between-ints", "wrong-shape"),
        (FLUID, "slice-and-list-read", "rejects"),
        ("paddle==2.6.2", "slice-and-list-read", "agrees"),
        *(
            (CURRENT, case, "agrees")
            for case in (
                *("gather-index-rank-0", "gather-index-rank-1", "gather-index-rank-3"),
                *("gather-smaller-index", "like-after-transpose", "merged-batch-time"),
                *("one-index-tensor", "three-index-tensors", "scatter-index-rank"),
                *("slice-and-list-read", "slice-and-list-write", "strided-slice-between-ints"),
            )
        ),
    ],
)
def test_a_founding_case_gives_what_its_note_says(trials, spec, case, verdict):
    assert verdict_of(trials(spec, (CASES / f"{case}.case").read_text())) == verdict


@pytest.mark.parametrize(
    ("spec", "statement", "verdict"),
    [
        (FLUID, "out = put(x, rows, v, 0)", "wrong-gradient"),
        ("paddle==2.6.2", "x[2:0] = 7", "rejects"),
        ("paddle==2.6.2", 'y = array(3, "float32")\nout = y[True]', "crash"),
        (CURRENT, "out = x[None, :, rows]", "wrong-shape"),
        (CURRENT, 'out = put_along_axis(x - 1, columns, v, 1, reduce="mul")', "wrong-gradient"),
        (CURRENT, 'out = put_along_axis(x, array([[0], [-1]], "int64"), 7.0, 1)', "wrong-gradient"),
        (CURRENT, "out = x.at[rows[:1], rows[:1] - 5].set(v[0, :1])", "accepts"),
    ],
)
def test_a_reported_bug_stays_a_finding(trials, spec, statement, verdict):
    assert verdict_of(trials(spec, INPUTS + statement)) == verdict


@pytest.mark.parametrize(
    ("statement", "replaced"),
    [
        ("out = x[1:, rows]", False),
        ("out = take(x, rows, 0)", False),
        ("x[0] = v[0]", False),
        ("x[rows + 1] = 0", True),
        ("out = take(x, rows - 2, 0)", True),
        ("out = x[None, :, rows]", True),
        ("out = masked_scatter(x, m, v)", True),
    ],
)
def test_the_process_is_replaced_after_a_program_that_can_damage_it(statement, replaced):
    assert ADAPTER.may_corrupt(Subject.of(parse(INPUTS + statement)).expected) == replaced

"""The JAX adapter, on real releases."""

import pytest

from gatherdiff.adapters.jax import further
from gatherdiff.execute.trials import Subject, attempt, verdict_of
from gatherdiff.language.parser import parse
from glue import REARRANGEMENTS

pytestmark = pytest.mark.framework

CURRENT, OLD = "jax==0.10.2", "jax==0.4.13"

INPUTS = """\
x = arange((2, 3), "float32", 1)
v = arange((2,), "float32", 7)
i = array([1, 0], "int64")
ordered = array([0, 1], "int64")
far = array([1, 9], "int64")
"""
# JAX gives a factor no gradient, so this one is a constant.
TWOS = "full_like(x, 2)"
# Between them, these use every spelling.
STATEMENTS = (
    "out = x[i, 1]",
    'out = x.at[far, 1].get(mode="fill", fill_value=99)',
    "out = take_along_axis(x, i[:, None], 1)",
    'out = take_along_axis(x, far[:, None], 1, mode="fill", fill_value=99)',
    'out = take(x, far, 1, mode="wrap")',
    "out = take(x, i, 1, batch_dims=1)",
    "out = x[1:, :2]",
    "out = x[:, x[0] > 1]",
    "out = masked_select(x, x > 4)",
    "out = gather_nd(x, i[:, None])",
    "out = gather_nd(x, i[:, None], batch_dims=1)",
    "x[i, 1] = v",
    "x[i * 0, 1] += 2",
    'out = x.at[far, 1].set(v, mode="drop")',
    "out = x.at[i * 0, 1].add(v)",
    "out = x.at[:, 1].mul(v)",
    "out = x.at[i, 1].min(v - 4)",
    "out = x.at[i, 1].max(v - 4)",
    "out = x.at[:, 1:2].set(v[:, None])",
    "out = x.at[i, 1].set(v)",
    "out = x.at[i, 1].mul(3)",
    *(
        f"out = {write}, reduce={reduce!r})"
        for reduce, value in (("add", "x * 9"), ("mul", TWOS), ("min", "x - 9"), ("max", "x + 9"))
        for write in (
            f"scatter_nd(x, i[:, None], {value}",
            f"put(x, i, {value}, 0, include_self=False",
        )
    ),
    "out = scatter_nd(x, i[:, None], x * 9)",
    "out = gather(x, 1, i[:, None])",
    "out = x[ordered]",
    "out = gather_nd(x, ordered[:, None])",
    *(f"out = x.at[ordered, :].{method}(3)" for method in ("set", "add", "mul", "min", "max")),
    "x[ordered] -= 3",
    *(
        f"out = {write}, reduce={reduce!r})"
        for reduce in (None, "add", "mul", "min", "max")
        for write in (
            f"scatter_nd(x, ordered[:, None], {TWOS}",
            "scatter(x, 1, i[:, None], full_like(v[:, None], 3)",
            "put_along_axis(x, i[:, None], full_like(v[:, None], 3), 1",
        )
    ),
    "out = put_along_axis(x, i[:, None], v[:, None], 1)",
    'out = put(x, far, v, mode="clip")',
    "out = masked_fill(x, x >= 4, v[0])",
    "out = masked_scatter(x, x <= 2, v)",
    "out = squeeze(expand_dims(transpose(reshape(x, (x.shape[1], -1)), (1, 0)), 0), 0)",
    "out = sum(flip(concat([copy(x), zeros_like(x), full_like(x, 2)], 0), 1), 0)",
    'out = where(iota(2) < 1, broadcast_to(v, (3, 2)), astype(i, "float32"))',
    "out = where(x == 2, x + 1, where(x != 3, x, 0))",
    *REARRANGEMENTS,
)


@pytest.fixture(scope="module")
def agreeing(target):
    with target(CURRENT).worker() as worker:
        found = attempt(worker, [Subject.of(parse(INPUTS + each)) for each in STATEMENTS])
    return dict(zip(STATEMENTS, found, strict=True))


@pytest.mark.parametrize("statement", STATEMENTS)
def test_values_and_gradients_agree(statement, agreeing):
    assert agreeing[statement]
    for trial in agreeing[statement]:
        assert trial.verdict == "agrees", trial.outcome
        assert trial.outcome.grads


def test_those_statements_use_every_spelling(agreeing, target):
    used = {s for each in agreeing.values() for trial in each for s in trial.job.lowered.spellings}
    spellings = [s for group in target(CURRENT).build.spellings.values() for s in group]
    assert [s.name for s in spellings if s not in used and s not in further.SPELLINGS] == []


def test_a_refused_backward_pass_keeps_the_values(trials):
    (trial,) = trials(CURRENT, INPUTS + 'out = x.at[i, 1].mul(v, via="multiply")')
    assert trial.verdict == "documented"
    assert trial.outcome.values.tolist() == [[1, 16, 3], [4, 35, 6]]


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        pytest.param(
            'x = arange((129, 1), "float32")\nout = take(x, zeros((129,), "int8"), 1, 1)',
            # The read goes outside the array, so it may also kill the process.
            "wrong-value crash",
            id="a batch counted in int8",
        ),
        pytest.param(
            'x = arange((2, 3), "int32")\nout = x[None, array([True, False], "bool")]',
            "rejects",
            id="a mask after None",
        ),
        pytest.param(
            'x = arange((3, 2, 2), "int32")\ni = array([0, 1], "int32")\nout = x[:, i, ..., i]',
            "wrong-shape",
            id="an empty ellipsis between index arrays",
        ),
    ],
)
def test_a_fixed_bug_is_a_finding_on_the_old_release_alone(text, verdicts, trials):
    assert verdict_of(trials(OLD, text)) in verdicts.split()
    assert verdict_of(trials(CURRENT, text)) == "agrees"


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ('out = v.at[array([0, 5], "int64")].max(v + 1, mode="clip")', "wrong-gradient"),
        ("out = take_along_axis(v[:0], i, 0)", "wrong-value"),
        ("v[:] = v[None]", "rejects"),
        ('out = v[:0].at[0].get(mode="fill", fill_value=1)', "rejects"),
    ],
)
def test_the_contract_leaves_undocumented_behaviour_a_finding(statement, verdict, trials):
    assert verdict_of(trials(CURRENT, INPUTS + statement)) == verdict

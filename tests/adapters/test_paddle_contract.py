"""What Paddle's contract must not excuse, and the models of those bugs."""

from dataclasses import replace

import pytest

from gatherdiff.adapters.paddle import ADAPTER
from gatherdiff.execute.trials import verdict_of
from gatherdiff.judge.verdicts import judge

pytestmark = pytest.mark.framework

CURRENT, OLDER = "paddle==3.3.1", "paddle==2.6.2"
INPUTS = """\
x = arange((3, 2), "float32", 1001)
h = arange((2, 2), "float16")
i = array([[0, 1], [1, 0]], "int64")
"""


def test_a_read_before_the_table_is_a_finding(trials):
    text = 'y = x[1:]\nout = take(y, array([-1], "int64"), 0, via="embedding")'
    trial = trials(CURRENT, INPUTS + text)[0]
    assert trial.verdict == "accepts"
    assert trial.outcome.values.tolist() == [[1001, 1002]]


@pytest.mark.parametrize(
    ("spec", "statement", "verdict"),
    [
        # The docstring lists float16 from 3.0 on.
        (OLDER, "out = take_along_axis(h, i, 0)", "documented"),
        (CURRENT, "out = take_along_axis(h, i, 0)", "rejects"),
        # One kernel serves both, and only the second lists float16.
        (CURRENT, 'out = take(h, i[0], via="take")', "documented"),
        (CURRENT, 'out = take(h, i[0], 0, via="index_select")', "rejects"),
        (CURRENT, 'out = take_along_axis(x, astype(i, "int8"), 0)', "wrong-value"),
        (CURRENT, "out = put_along_axis(x, i, 7, 0)", "documented"),
        (CURRENT, 'out = put_along_axis(astype(x, "float64"), i, 7.0, 0)', "rejects"),
    ],
)
def test_a_rule_goes_no_further_than_its_source(trials, spec, statement, verdict):
    assert verdict_of(trials(spec, INPUTS + statement)) == verdict


@pytest.mark.parametrize(
    ("spec", "model", "op", "statement"),
    [
        (CURRENT, "refuses-16-bit-floats", "add", "out = h + h"),
        (CURRENT, "refuses-float16", "gather_nd", "out = gather_nd(h, i)"),
        (CURRENT, "nan-may-lose", "scatter", 'out = scatter(x, 0, i, nan, reduce="max")'),
        (CURRENT, "indexes-strided-view", "getitem", "out = narrow(x, 1, 0, 1)[:, i[0, :1]]"),
        (OLDER, "left-dtype-wins", "add", "out = i + x[:2]"),
    ],
)
def test_a_model_gives_what_the_bug_does(target, trials, spec, model, op, statement):
    rules = target(spec).build.rules
    modelled = replace(rules[0], on=(op,), decide=ADAPTER.models[model])
    trial = trials(spec, INPUTS + statement)[0]
    evidence = trial.subject.program, trial.subject.expected, trial.job.lowered, trial.outcome
    assert trial.verdict.is_finding
    assert not judge(*evidence, [modelled, *rules]).verdict.is_finding

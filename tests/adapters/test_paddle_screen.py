"""The screen of `paddle:to_static`, on real releases."""

from dataclasses import replace

import pytest

from gatherdiff.execute.batches import run_batched
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.language.parser import parse

pytestmark = pytest.mark.framework

INPUTS = 'x = arange((3, 2), "float32")\ni = array([2, 2, 0], "int64")\n'


@pytest.fixture(params=["2.6.2", "3.3.1"])
def screened(request, target):
    """`screened(text)` runs a program's first spelling on the screen."""
    with target(f"paddle=={request.param}:to_static").worker() as worker:
        assert worker.build.screen

        def run(text):
            job = jobs_for(Subject.of(parse(INPUTS + text)), worker.build)[0]
            return run_batched(worker, [replace(job, screened=True)])[0]

        yield run


@pytest.mark.parametrize("calling", ["", 'warm_up("sizes")'])
def test_it_gives_values_gradients_and_forms(screened, calling):
    trial = screened(f'out = take(x, i, 0, via="index_select")\n{calling}')
    assert trial.verdict == "agrees", trial.outcome
    assert trial.outcome.values.tolist() == [[4, 5], [4, 5], [0, 1]]
    assert trial.outcome.grads["x"].tolist() == [[5, 6], [0, 0], [4, 6]]
    assert {"index_select", "index_select_grad"} <= trial.outcome.forms
    assert ("index_select:dynamic" in trial.outcome.forms) == bool(calling)


def test_a_later_statement_sees_a_write(screened):
    assert screened("i[1] = 7\nout = i + 1").outcome.values.tolist() == [3, 8, 1]


def test_a_refusal_while_tracing_gives_no_forms(screened):
    outcome = screened("out = reshape(x, (5,))").outcome
    assert outcome.error
    assert outcome.forms == frozenset()

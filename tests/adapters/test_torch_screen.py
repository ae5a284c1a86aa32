"""The screen of `torch.compile`, on a real release."""

from dataclasses import replace
from pathlib import Path

import pytest

from gatherdiff.execute.batches import run_batched
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.language.parser import parse

pytestmark = [pytest.mark.framework, pytest.mark.slow]

CASES = Path(__file__).parents[2] / "cases"
X = 'x = arange((3,), "float32")\n'
READ = X + 'i = array([2, 0], "int64")\nout = x[i]\n'
SLICE = X + "out = x[::2] * 2\n"
NO_INPUT = "out = iota(4)[1:] + 1\n"


@pytest.fixture
def screened(target):
    """`screened(*texts)` runs the first job of each, which wants a gradient if any does."""

    def run(*texts, singly=True, job=0):
        with target("torch==2.13.0:compile").worker() as worker:
            jobs = [jobs_for(Subject.of(parse(text)), worker.build)[job] for text in texts]
            return run_batched(worker, [replace(it, screened=True) for it in jobs], singly)

    return run


@pytest.mark.parametrize("calling", ["", 'warm_up("sizes")'])
def test_a_program_has_its_values_its_gradient_and_the_forms_of_both(screened, calling):
    (trial,) = screened(READ + calling)
    assert trial.verdict == "agrees"
    assert trial.outcome.grads["x"].tolist() == [2, 0, 1]
    assert {"index", "index float", "index_put"} <= trial.outcome.forms
    assert ("index self: symbolic" in trial.outcome.forms) == bool(calling)


@pytest.mark.parametrize("texts", [(READ, SLICE), (NO_INPUT, READ.replace("float32", "int32"))])
def test_each_member_of_a_graph_has_the_forms_that_it_has_alone(screened, texts):
    shared, alone = screened(*texts, singly=False), screened(*texts)
    assert [trial.verdict for trial in shared] == ["agrees"] * 2
    # Only a run of its own has a place in the history of a process.
    assert not any(trial.outcome.history for trial in shared)
    assert shared[0].outcome.forms != shared[1].outcome.forms
    assert [it.outcome.forms for it in shared] == [it.outcome.forms for it in alone]


def test_what_is_refused_while_tracing_has_no_forms(screened):
    (trial,) = screened(X + "out = x[0, 0]")
    assert trial.outcome.error
    assert trial.outcome.forms == frozenset()


def test_an_index_out_of_range_has_forms(screened):
    (trial,) = screened(READ.replace("[2, 0]", "[5, 0]"))
    assert "out of bounds" in trial.outcome.error
    assert "index" in trial.outcome.forms


def test_a_bug_in_inductors_passes_shows(screened):
    (trial,) = screened((CASES / "torch-198094.case").read_text(), job=-1)
    assert trial.verdict == "wrong-value"

"""The screen of `tensorflow:xla`, on real releases."""

from dataclasses import replace

import pytest

from gatherdiff.execute.batches import run_batched
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.language.parser import parse

pytestmark = pytest.mark.framework

INPUTS = 'x = arange((3, 2), "float32")\ni = array([2, 2, 0], "int64")\n'


@pytest.fixture(params=["2.19.0", "2.22.0"])
def screened(request, target):
    """`screened(text)` runs a program's first spelling on the screen."""
    with target(f"tensorflow=={request.param}:xla").worker() as worker:
        assert worker.build.screen

        def run(text):
            job = jobs_for(Subject.of(parse(INPUTS + text)), worker.build)[0]
            return run_batched(worker, [replace(job, screened=True)])[0]

        yield run


def test_it_gives_values_gradients_and_forms(screened):
    trial = screened('out = take(x, i, 0, via="gather")[::-1]\nwarm_up("sizes")')
    assert trial.verdict == "agrees", trial.outcome
    assert trial.outcome.values.tolist() == [[0, 1], [4, 5], [4, 5]]
    assert trial.outcome.grads["x"].tolist() == [[1, 2], [0, 0], [8, 10]]
    assert {"GatherV2:dynamic", "GatherV2>StridedSlice", "StridedSliceGrad"} <= trial.outcome.forms


def test_it_clamps_an_index_as_xla_does(screened):
    trial = screened('out = take(i, array([7], "int32"), 0, via="gather")')
    assert trial.outcome.values.tolist() == [0]


def test_a_result_has_the_size_that_its_mask_gives_it(screened):
    assert screened("out = i[i > 0]").outcome.values.tolist() == [2, 2]


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "bfloat16", "complex64"])
def test_every_kind_of_literal_crosses_over(screened, dtype):
    trial = screened(f'y = arange((2, 3), "{dtype}")\nout = transpose(y, (1, 0))[1:]')
    assert trial.verdict == "agrees", trial.outcome


def test_only_a_refusal_while_tracing_gives_no_forms(screened):
    traced = screened("out = x[0, 0, 0]").outcome
    assert traced.error
    assert traced.forms == frozenset()
    bridged = screened("x[::2] = x[:2]").outcome
    assert bridged.error
    assert "TensorStridedSliceUpdate:strided" in bridged.forms

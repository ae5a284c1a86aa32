"""Several programs in one graph, on real compilers."""

import pytest

from batching import batched
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.language.parser import parse
from gatherdiff.reduce.probes import sift

pytestmark = pytest.mark.framework

JIT, XLA = "jax==0.10.2:jit", "tensorflow==2.22.0:xla"
MATRIX = 'x = arange((4, 3), "float32")\n'
GATHER = MATRIX + 'i = array([2, 0, 2], "int64")\nout = take(x, i, 0)'
SLICE = MATRIX + "out = x[1:, ::2]"
WRONG_FUSION = 'x = arange((3,), "int32")\nout = x.at[1:].set(x[:-1], via="set")[None]'


@pytest.mark.parametrize(
    "spec", [JIT, XLA, pytest.param("torch==2.13.0:compile", marks=pytest.mark.nightly)]
)
def test_members_agree_with_gradients_and_get_input_sets(target, spec):
    gather, sliced = batched(target(spec), GATHER, SLICE)
    assert [each.verdict for each in (gather, sliced)] == ["agrees"] * 2
    assert gather.outcome.grads["x"][0].tolist() == [4, 5, 6]
    assert gather.input_sets > 5 > sliced.input_sets > 0


def test_a_wrong_member_runs_again_alone_and_spares_the_others(target):
    before, wrong, after = batched(target(JIT), GATHER, WRONG_FUSION, SLICE)
    assert (wrong.verdict, wrong.failed_input_set) == ("wrong-value", None)
    # Only a run of its own has a place in the history of a process.
    assert wrong.outcome.history
    assert [(each.verdict, each.input_sets > 0) for each in (before, after)] == [
        ("agrees", True)
    ] * 2


def test_a_member_that_the_compiler_refuses_is_split_off(target):
    refused = 'x = arange((2,), "float32")\nout = x[3::2]'
    found = batched(target(XLA), GATHER, refused, SLICE)
    assert [each.verdict.is_finding for each in found] == [False, True, False]
    assert found[0].input_sets > 10


def test_an_invalid_program_stays_out_of_the_graph(target):
    invalid, valid = batched(target(JIT), MATRIX + "out = x[0, 0, 0]", GATHER)
    assert (invalid.verdict, invalid.input_sets, valid.input_sets > 5) == ("agrees", 0, True)
    assert "IndexError" in invalid.outcome.error


def test_candidates_are_sifted_in_one_graph(target):
    subjects = [Subject.of(parse(text)) for text in (SLICE, WRONG_FUSION, GATHER)]
    with target(JIT).worker() as worker:
        like = jobs_for(subjects[1], worker.build)[0]
        assert sift(worker, subjects, None, like) == [True, False, True]

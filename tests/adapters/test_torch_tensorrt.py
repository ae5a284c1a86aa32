"""Torch-TensorRT, as far as it goes without a GPU."""

import pytest

import gatherdiff
from converting import TENSORRT, check_own_rule, checked, own_rules, plain_run
from gatherdiff.report import markdown

pytestmark = [pytest.mark.framework, pytest.mark.nightly]


@pytest.mark.parametrize("name", ["one-index-tensor", "three-index-tensors"])
def test_index_tensors_convert(target, name):
    assert checked(target(TENSORRT), name).verdict == "agrees"


def test_a_write_at_a_negative_int_breaks_the_lowering(target, trials):
    text = 'x = arange((2, 3), "float32")\nv = arange((2,), "float32", 7)\nx[:, {}] = v'
    (passing,), (failing,) = (trials(TENSORRT, text.format(place)) for place in (2, -1))
    assert (passing.verdict, failing.verdict) == ("agrees", "rejects")
    assert plain_run(target(TENSORRT), failing).returncode == 1


def test_the_report_says_that_no_engine_was_run():
    run = gatherdiff.run(TENSORRT, programs=0, no_cases=True)
    assert "No engine was run" in markdown.summary(run)


@pytest.mark.parametrize("rule", own_rules("torch-tensorrt"), ids=lambda rule: rule.title)
def test_the_example_needs_the_rule(rule, target, trials):
    check_own_rule(TENSORRT, rule, target, trials)

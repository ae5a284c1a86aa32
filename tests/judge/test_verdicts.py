"""The judge, on real outcomes that are then altered in one way each."""

from dataclasses import replace

import numpy as np
import pytest

from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.execute.trials import judged
from gatherdiff.judge.changes import ChangeKind, change
from gatherdiff.judge.verdicts import Verdict, judge
from gatherdiff.targets.outcome import Outcome

pytestmark = pytest.mark.framework

TORCH = "torch==2.13.0"
X = 'x = arange((3,), "float32")\n'


@pytest.fixture
def altered(trials, target):
    def run(text, **changes):
        trial = trials(TORCH, text)[0]
        outcome = changes.get("outcome") or replace(trial.outcome, **changes)
        return judged(trial.subject, trial.job, outcome, target(TORCH).build)

    return run


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, "agrees"),
        ({"values": np.array([[1.0, 2.0]]), "dtype": "float64"}, "wrong-shape"),
        ({"values": np.array([1.0, 3.0]), "dtype": "float64"}, "wrong-dtype"),
        ({"values": np.array([1.0, np.nan]), "grads": {"x": np.zeros(3)}}, "wrong-value"),
        ({"grads": {"x": np.zeros(3)}, "mutated": ("x",)}, "wrong-gradient"),
        ({"grads": {"x": np.array([[0.0, 1.0, 2.0]])}}, "wrong-gradient"),
        ({"mutated": ("x",)}, "mutates-input"),
        ({"grads": None, "error": "no backward"}, "rejects"),
        ({"outcome": Outcome(error="no")}, "rejects"),
        ({"outcome": Outcome(death="hang", error="")}, "hang"),
    ],
)
def test_the_first_verdict_that_applies(altered, changes, verdict):
    assert altered(X + "out = x[1:]", **changes).verdict == verdict


def test_an_invalid_program_must_raise(altered):
    assert altered(X + "out = x[3]").verdict is Verdict.AGREES
    returned = Outcome("float32", np.array(0.0))
    assert altered(X + "out = x[3]", outcome=returned).verdict is Verdict.ACCEPTS


def test_a_bug_inside_a_documented_difference_still_shows(altered):
    text = 'x = arange((2, 3, 4), "float32")\nout = x[0, :, [0, 1]]'
    documented = altered(text)
    assert documented.verdict is Verdict.DOCUMENTED
    assert altered(text, values=documented.outcome.values[::-1]).verdict is Verdict.WRONG_VALUE


def test_no_rule_excuses_a_crash(altered):
    assert altered(X + "out = x[::-1]").verdict is Verdict.DOCUMENTED
    assert altered(X + "out = x[::-1]", outcome=Outcome(death="crash")).verdict is Verdict.CRASH


def test_a_rule_excuses_an_error_of_its_own_statement_alone(altered):
    text = X + 'i = array([-1], "int64")\ny = x[1:]\nout = take(y, i, 0)'
    excused = altered(text)
    assert excused.verdict is Verdict.UNDEFINED
    assert altered(text, line=excused.outcome.line - 1).verdict is Verdict.REJECTS


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize(("error", "verdict"), [("a shard", "documented"), ("a typo", "rejects")])
def test_a_rule_that_names_its_error_excuses_no_other(altered, backward, error, verdict):
    trial = altered(X + "out = x[1:]")
    ruling = Ruling.BACKWARD_MAY_RAISE if backward else Ruling.MAY_RAISE
    rule = Rule(
        title="", on=("getitem",), decide=lambda _: ruling, link="", example="", error="shard"
    )
    outcome = replace(trial.outcome, grads=None, error=error) if backward else Outcome(error=error)
    given = trial.subject.program, trial.expected, trial.job.lowered, outcome
    assert judge(*given, [rule]).verdict == verdict


def test_repeated_indices_allow_each_candidate_and_no_other_value(altered):
    text = X + 'x[array([0, 0], "int64")] = array([7, 8], "float32")'
    for values, verdict in (
        ([7, 1, 2], "agrees"),
        ([15, 1, 2], "wrong-value"),
        ([8, 7, 2], "wrong-value"),
    ):
        assert altered(text, values=np.array(values, "float32")).verdict == verdict


def test_kinds_of_change(altered):
    text = X + "out = x[1:]"
    right, wrong = altered(text), altered(text, values=np.zeros(2))
    refused = altered(text, outcome=Outcome(error="no"))
    assert change(right, wrong) is ChangeKind.REGRESSION
    assert change(wrong, right) is ChangeKind.FIX
    assert change(wrong, refused) is ChangeKind.NOW_REJECTS
    assert change(refused, wrong) is ChangeKind.NOW_ACCEPTS
    assert change(wrong, altered(text, values=np.zeros(3))) is ChangeKind.RESULT_CHANGED


def test_another_message_or_allowed_pick_is_no_change(altered):
    backwards = X + "out = x[::-1]"
    assert change(altered(backwards), altered(backwards, error="other words")) is None
    repeated = X + 'x[array([0, 0], "int64")] = array([7, 8], "float32")'
    first, last = (altered(repeated, values=np.array([v, 1.0, 2.0])) for v in (7, 8))
    assert change(first, last) is None


def test_a_documented_refusal_that_goes_away_is_a_change(trials):
    text = 'x = arange((2, 2), "int64")\nout = gather(x, 1, array([[0]], "int64"))'
    old, new = trials("torch==1.5.1", text)[0], trials("torch==1.6.0", text)[0]
    assert (old.verdict, new.verdict) == ("documented", "agrees")
    assert change(old, new) is ChangeKind.NOW_ACCEPTS
    assert change(new, old) is ChangeKind.NOW_REJECTS


def test_a_form_that_one_release_is_not_given_makes_no_change(trials):
    text = X + 'out = x * x\npassed(x="overwritten")'
    old, new = trials("torch==1.6.0", text)[0], trials("torch==2.13.0", text)[0]
    assert (old.outcome.error is None, new.outcome.error is None) == (True, False)
    assert change(old, new) is None


def test_what_the_heap_decides_is_no_change(altered, trials):
    def hazardous(trial):
        return replace(trial, job=replace(trial.job, hazardous=True))

    text = X + "out = x[1:]"
    right, wrong = altered(text), altered(text, values=np.zeros(2))
    crashed = altered(text, outcome=Outcome(death="crash"))
    assert change(wrong, crashed) is ChangeKind.NOW_REJECTS
    assert change(hazardous(wrong), hazardous(crashed)) is None
    assert change(hazardous(right), hazardous(crashed)) is ChangeKind.REGRESSION

    text = X + 'out = gather(x, 0, array([1, 0], "int8"), via="take_along_axis")'
    (read,) = trials("paddle==3.3.1", text)
    others = [
        judged(read.subject, read.job, replace(read.outcome, values=values), read.job.build)
        for values in (np.full(2, 7.0), np.full(2, 8.0), np.full(3, 8.0))
    ]
    assert [change(others[0], each) for each in others[1:]] == [None, ChangeKind.RESULT_CHANGED]

from dataclasses import replace
from types import SimpleNamespace

import pytest

from gatherdiff.adapters import registry
from gatherdiff.targets.protocol import Outcome
from gatherdiff.triage.groups import Cause, Group, folded

SCATTER = "scatter/scatter"
READ, WRITE = "getitem/__getitem__", "setitem/__setitem__"


def group(symptom, spelling, *trigger, known=None):
    return Group(Cause("paddle", "eager", symptom, spelling, frozenset(trigger)), None, known=known)


@pytest.mark.parametrize(
    ("other", "is_variant"),
    [
        (group("crash", SCATTER, "negative index"), True),
        (group("crash", SCATTER, "negative index", "axis of size 1"), True),
        (group("wrong-value", SCATTER, "negative index", "empty"), True),
        (group("wrong-value", "scatter/scatter_add", "negative index"), True),
        (group("crash", SCATTER, "negative index", "empty"), False),
        (group("wrong-value", SCATTER, "empty"), False),
        (group("wrong-value", "put/scatter", "negative index"), False),
    ],
)
def test_what_becomes_a_variant(other, is_variant):
    main = group("wrong-value", SCATTER, "negative index")
    for groups in ([main, other], [other, main]):
        assert ((main, [other]) in folded(groups, registry.load("paddle"))) == is_variant


def test_a_special_case_of_a_trigger_is_a_variant():
    read = "getitem/__getitem__"
    main = group("wrong-shape", read, "None", "index array")
    masked = group("rejects", read, "None", "index array", "mask")
    assert folded([masked, main], registry.load("paddle")) == [(main, [masked])]


def test_a_known_issue_hides_no_other_verdict():
    known = group("wrong-value", SCATTER, "negative index", known="https://example.org/1")
    crash = group("crash", SCATTER, "negative index")
    assert folded([crash, known], registry.load("paddle")) == [(known, []), (crash, [])]


def test_a_known_issue_covers_as_much_when_another_of_its_cases_leads():
    lead = replace(group("wrong-gradient", SCATTER, known="a report"), title="one bug")
    second = replace(group("wrong-gradient", WRITE, "mask", known="a report"), title="one bug")
    covered, apart = group("wrong-gradient", WRITE, "mask", "None"), group("crash", WRITE, "mask")
    found = folded([covered, apart, second, lead], registry.load("paddle"))
    assert found == [(lead, [second, covered]), (apart, [])]


def refused(spelling, error, *trigger, known=None):
    found = group("rejects", spelling, *trigger, known=known)
    found.example = SimpleNamespace(trials=[SimpleNamespace(outcome=Outcome(error=error))])
    return found


ASSERTION = 'INTERNAL ASSERT FAILED at "ir/alias_analysis.cpp":623\nno op for {}'


@pytest.mark.parametrize(
    ("one", "two", "count"),
    [
        (
            group("wrong-shape", READ, "None", "mask"),
            group("rejects", WRITE, "None", "mask", "value of another shape"),
            1,
        ),
        (group("wrong-value", READ, "mask"), group("wrong-value", WRITE, "mask"), 2),
        (group("crash", READ, "None", "mask"), group("wrong-value", WRITE, "None", "mask"), 2),
        (group("crash", READ, "shared index"), group("crash", READ, "index is a constant"), 1),
        (
            refused("take/gather", ASSERTION.format("gather")),
            refused(SCATTER, ASSERTION.format("scatter"), "Python value"),
            1,
        ),
        (
            refused("take/gather", ASSERTION.format("gather"), known="a report"),
            refused(SCATTER, ASSERTION.format("scatter"), "Python value"),
            2,
        ),
        (
            refused(WRITE, "a bad shape [2, 1]", "None", "step"),
            refused(WRITE, "a bad shape [3]", "None", "mask"),
            1,
        ),
        (
            refused(WRITE, "a bad shape [2, 1]", "step"),
            refused(WRITE, "a bad shape [3]", "mask"),
            2,
        ),
    ],
)
def test_other_signs_of_one_cause(one, two, count):
    assert len(folded([one, two], registry.load("paddle"))) == count


def test_an_old_finding_does_not_hide_a_regression():
    old = group("wrong-value", SCATTER, "negative index")
    new = replace(group("wrong-value", SCATTER, "negative index", "empty"), regressed=True)
    assert folded([old, new], registry.load("paddle")) == [(new, []), (old, [])]


def test_an_id_is_stable():
    """Users keep ids in their case files and baselines."""
    cause = Cause("torch", "eager", "rejects", "put/index_fill", frozenset({"negative index"}))
    assert cause.id == "f24c44131e3d"

import pytest

from gatherdiff.adapters import registry
from gatherdiff.triage.groups import Cause, Group, folded

SCATTER = "scatter/scatter"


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


def test_an_id_is_stable():
    """Users keep ids in their case files and baselines."""
    cause = Cause("torch", "eager", "rejects", "put/index_fill", frozenset({"negative index"}))
    assert cause.id == "f24c44131e3d"

"""The headers of the shipped known issues, against the real releases."""

import pytest

from converting import OPENVINO, RETURNN, TENSORRT, TO_RETURNN
from gatherdiff.campaign.single.checking import check
from gatherdiff.campaign.single.excusing import Excuses
from gatherdiff.execute.trials import Subject
from gatherdiff.findings.headers import conditions
from gatherdiff.language.files import read_case, read_cases, shipped_cases
from gatherdiff.language.parser import parse

pytestmark = [pytest.mark.framework, pytest.mark.slow]

CURRENT = "torch==2.13.0", "paddle==3.3.1", "tensorflow==2.22.0", "jax==0.10.2", "numpy==2.4.6"
OTHERS = [
    pytest.param(spec, marks=pytest.mark.nightly)
    for spec in (
        *("torch==1.5.1", "torch==1.13.1", "paddle==1.8.5", "paddle==2.6.2"),
        *("tensorflow==2.12.0", "jax==0.4.13"),
        *(OPENVINO, TENSORRT, TO_RETURNN, RETURNN, f"{RETURNN}:tensorflow"),
    )
]


@pytest.mark.parametrize("spec", [*CURRENT, *OTHERS])
def test_each_case_does_what_its_header_says_and_is_explained_by_it(target, spec):
    started, cases = target(spec), read_cases([shipped_cases()])
    excuses, wrong, strays = Excuses(started, cases), {}, {}
    for case in cases:
        subject = Subject.of(case)
        listed = {line.split()[1] for line in case.header("fails") if line.split()[0] == spec}
        stated = listed.union(*(each.symptoms for each in conditions(case)))
        if listed and "flaky" in stated:
            # The heap decides whether a stray access shows, and as which of the stated symptoms.
            verdicts = (check(subject, started).verdict for _ in range(5))
            shown = next((each for each in verdicts if each.is_finding), None)
            strays[case.origin] = bool(shown) or "flaky" in listed
            wrong[case.origin] = None if shown in stated else shown
        elif listed:
            checked = check(subject, started)
            explained = checked.verdict in listed and excuses.sources(checked)
            wrong[case.origin] = None if explained else checked.verdict
        elif spec in [each for line in case.header("clean") for each in line.split(", ")]:
            verdict = check(subject, started).verdict
            wrong[case.origin] = verdict if verdict.is_finding else None
    assert wrong
    assert {origin: verdict for origin, verdict in wrong.items() if verdict} == {}
    silent = [origin for origin, shown in strays.items() if not shown]
    assert len(silent) <= len(strays) // 10, silent


def test_a_known_error_in_a_gradient_excuses_no_wrong_value_after_it(target):
    started = target("tensorflow==2.22.0:xla")
    text = 'x = arange((3, 2), "float32", 1)\nm = array([True, False, True], "bool")\n'
    checked = check(Subject.of(parse(text + "out = nonzero(transpose(x[m], (1, 0)))")), started)
    excuses = Excuses(started, [read_case(shipped_cases() / "tensorflow-119382.case")])
    assert (checked.verdict, excuses.sources(checked)) == ("wrong-value", [])

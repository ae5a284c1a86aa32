"""The headers of the shipped known issues, against the real releases."""

import pytest

from converting import OPENVINO, RETURNN, TENSORRT, TO_RETURNN
from gatherdiff.campaign.checking import check
from gatherdiff.judge.trials import Subject
from gatherdiff.language.files import read_cases, shipped_cases

pytestmark = pytest.mark.framework

SPECS = (
    *("torch==1.5.1", "torch==1.13.1", "torch==2.13.0"),
    *("paddle==1.8.5", "paddle==2.6.2", "paddle==3.3.1"),
    *("tensorflow==2.12.0", "tensorflow==2.22.0", "jax==0.4.13", "jax==0.10.2", "numpy==2.4.6"),
)
CONVERTERS = [
    pytest.param(spec, marks=pytest.mark.nightly)
    for spec in (OPENVINO, TENSORRT, TO_RETURNN, RETURNN, f"{RETURNN}:tensorflow")
]


# These read outside an array, where the adapter expects no harm.
STRAY_READS = ("jax-16557.case",)


def finding(subject, target):
    verdict = check(subject, target).verdict
    return verdict if verdict.is_finding else None


@pytest.mark.parametrize("spec", [*SPECS, *CONVERTERS])
def test_each_case_does_what_its_header_says(target, spec):
    recorded, found, strays = {}, {}, {}
    for case in read_cases([shipped_cases()]):
        verdicts = dict(line.split() for line in case.header("fails"))
        clean = [each for line in case.header("clean") for each in line.split(", ")]
        if spec not in (*verdicts, *clean):
            continue
        subject, started = Subject.of(case), target(spec)
        stray = case.origin.endswith(STRAY_READS) or started.adapter.may_corrupt(subject.expected)
        if verdicts.get(spec) == "flaky":
            continue
        if stray and spec in verdicts:
            strays[case.origin] = any(finding(subject, started) for _ in range(5))
        else:
            listed, shown = verdicts.get(spec), finding(subject, started)
            # A wrong result can come of a stray write, which kills some processes and not others.
            fatal = listed and listed.startswith("wrong") and shown in ("crash", "flaky")
            recorded[case.origin], found[case.origin] = listed, listed if fatal else shown
    assert found == recorded != {}
    # The heap, which differs between machines, decides whether a stray access shows, and as what.
    silent = [origin for origin, shown in strays.items() if not shown]
    assert len(silent) <= len(strays) // 10, silent

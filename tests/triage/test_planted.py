"""The detector itself: generation alone must find bugs that are planted in real torch."""

import subprocess
from dataclasses import replace

import pytest

import gatherdiff
from gatherdiff.adapters import registry
from planting import (
    BUGS,
    TORCH,
    interpreter,
    is_small,
    once_per_operation,
    planted_findings,
    rounds,
)

pytestmark = [pytest.mark.framework, pytest.mark.slow, pytest.mark.nightly]


@pytest.fixture(scope="module", autouse=True)
def impatient():
    """One of the bugs hangs, and would take most of the time. No sound program comes near this."""
    with pytest.MonkeyPatch.context() as patch:
        for mode in registry.load("torch").modes["eager"]:
            patch.setitem(vars(mode), "cost", replace(mode.cost, deadline=1))
        yield


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """`benchmarks/planted_bugs.py` goes on to the end in every function."""
    folder = tmp_path_factory.mktemp("planted")
    return planted_findings(folder, programs=20_000, seed=0, at_least=500)


def test_there_are_enough_bugs_and_each_is_planted():
    assert len(BUGS) >= 30
    assert sorted(name for names in rounds() for name in names) == sorted(BUGS)


@pytest.mark.parametrize("name", BUGS)
def test_the_bug_is_found(found, name):
    assert found[name].findings


@pytest.mark.parametrize("names", rounds(), ids=lambda names: names[0])
def test_no_shipped_known_issue_hides_a_planted_bug(found, names, tmp_path):
    for name in names:
        (tmp_path / f"{name}.case").write_text(found[name].findings[0].program)
    run = gatherdiff.run(f"torch@{found[names[0]].python}", programs=0, cases=tmp_path, jobs=1)
    new = {f"{each.operation}/{each.spelling}" for each in run.findings if each.status == "new"}
    assert [name for name in names if BUGS[name][0] not in new] == []
    assert any(each.status == "known" for each in run.findings)


def test_nine_in_ten_are_reported_once_and_small(found):
    poor = [
        name
        for name, each in found.items()
        if not (once_per_operation(each.findings) and all(map(is_small, each.findings)))
    ]
    assert len(poor) <= len(BUGS) // 10, poor


@pytest.mark.parametrize(
    "name",
    [
        "negative_int_off_by_one",
        "embedding_keeps_an_axis_for_a_0d_index",
        "take_along_dim_widens_halves",
        "scalar_write_keeps_the_old_gradient",
        "take_normalises_its_index_in_place",
        "embedding_refuses_int32",
        "gather_skips_its_bounds_check",
        "gather_crashes_on_a_smaller_index",
    ],
)
def test_a_reproducer_of_each_verdict_fails_with_the_bug_and_passes_without(found, name):
    script = found[name].findings[0].script
    assert len(script.splitlines()) < 25
    broken, mended = (
        subprocess.run([python, "-c", script], capture_output=True, text=True)
        for python in (found[name].python, interpreter(TORCH))
    )
    assert broken.returncode != 0
    assert "expected:" in broken.stdout
    assert "Traceback" not in broken.stderr
    assert (mended.returncode, "actual:" in mended.stdout) == (0, True), mended.stderr

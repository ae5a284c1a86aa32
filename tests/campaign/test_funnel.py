"""The funnel, on a mode of NumPy whose compiler and whose screen can each be given a bug."""

from dataclasses import replace

import pytest

from gatherdiff.adapters import registry
from gatherdiff.adapters.drivers import Compile, Cost, Startup
from gatherdiff.adapters.screen import Screen
from gatherdiff.campaign.planning import Plan
from gatherdiff.campaign.running import Campaign, Hooks
from gatherdiff.generate.stream import Stream
from gatherdiff.report.phrases import tally
from gatherdiff.store.results import Stage

ONE_IN = 5
# It gives a wrong answer for a result of two axes, and notes each call in a file.
STAGE = """
def {name}(out):
    with open({log!r}, "a") as log:
        log.write("{name}\\n")
    return np.ones_like(out) if {broken} and np.ndim(out) == 2 else out
"""
SCREENED = "out = screen_({function}({inputs}))\nforms_.add('rank %d' % np.ndim(out))"


@pytest.fixture
def funnel(monkeypatch, tmp_path):
    def run(broken=(), setup="", forward=SCREENED, programs=300):
        log, numpy = tmp_path / "log", registry.load("numpy")
        compiler, screen = (
            STAGE.format(name=name, log=str(log), broken=name in broken)
            for name in ("compiler_", "screen_")
        )
        mode = numpy.modes["eager"][0].under(
            Compile("out = compiler_({function}({inputs}))", warm_up=None),
            Startup(setup=compiler),
            Cost(slow=True, one_in=1),
            Screen(
                name="a stand-in",
                setup=screen + setup,
                forward=forward,
                backward=None,
                one_in=ONE_IN,
                reachable=("rank 1", "rank 3", "rank 40"),
            ),
        )
        adapter = replace(numpy, modes={**numpy.modes, "compiled": (mode,)})
        monkeypatch.setattr(registry, "load", lambda name: adapter)
        plan = Plan(targets=["numpy:compiled"], stream=Stream(0, ("take",)), programs=programs)
        campaign = Campaign(plan)
        results = campaign.run(Hooks(save=lambda run: None))
        assert results.targets[0].error is None
        return results, log.read_text().split(), campaign

    return run


def test_every_program_is_screened_and_a_share_is_compiled(funnel):
    run, calls, campaign = funnel()
    (target,) = run.targets
    assert not run.findings
    assert target.stages[Stage.SCREENED] == 300
    assert 0.7 < target.stages[Stage.RAN] * ONE_IN / 300 < 1.7
    assert calls.count("compiler_") == target.stages[Stage.RAN]
    assert f"300 ran on a stand-in and {target.stages[Stage.RAN]} in the mode itself" in tally(
        target
    )
    assert [form for form, count in target.coverage.forms.items() if not count] == ["rank 40"]
    # A later run must compare like with like.
    assert len(campaign.found.records(run)[0].passed) <= target.stages[Stage.RAN]


def test_what_fails_only_on_the_screen_is_no_finding(funnel):
    run, _, _ = funnel(broken=["screen_"])
    assert not run.findings
    assert run.targets[0].stages[Stage.LEADS] > 20
    assert run.targets[0].stages[Stage.CONFIRMED] == 0


def test_what_fails_only_in_the_compiler_is_found(funnel):
    run, _, _ = funnel(broken=["compiler_"])
    assert {each.verdict for each in run.findings} == {"wrong-value"}
    assert run.targets[0].stages[Stage.LEADS] == 0


def test_what_fails_on_both_is_reduced_on_the_screen(funnel):
    run, calls, _ = funnel(broken=["compiler_", "screen_"], programs=12)
    (target,) = run.targets
    assert run.findings
    assert all(each.reduced and "screen_" not in each.script for each in run.findings)
    assert target.stages[Stage.CONFIRMED] == target.stages[Stage.LEADS] > 0
    assert calls.count("screen_") - 12 > calls.count("compiler_") - target.stages[Stage.RAN]


@pytest.mark.parametrize("setup", ["raise ImportError", "import os; os.abort()"])
def test_a_release_whose_screen_does_not_work_just_compiles(funnel, setup):
    run, calls, _ = funnel(setup=setup, programs=30)
    assert run.targets[0].screen is None
    assert set(calls) == {"compiler_"}


def test_a_program_that_the_screen_cannot_run_is_compiled(funnel):
    run, _, _ = funnel(forward="raise Unscreened_", programs=30)
    assert run.targets[0].stages[Stage.RAN] == 30
    assert Stage.SCREENED not in run.targets[0].stages

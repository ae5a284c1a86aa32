"""Coverage in the results, and the runs that a slow target skips."""

from dataclasses import replace

import pytest

from gatherdiff.campaign.block import stream_for
from gatherdiff.campaign.novelty import Novelty
from gatherdiff.campaign.planning import Plan
from gatherdiff.campaign.running import run
from gatherdiff.campaign.selecting import Selector
from gatherdiff.execute.trials import Subject
from gatherdiff.findings.identity import Cause
from gatherdiff.generate.stream import Stream
from gatherdiff.language.files import read_case, shipped_cases
from gatherdiff.triage.grouping import Group, Grouper


def test_each_target_reports_what_it_covered():
    (result,) = run(Plan(targets=["numpy"], stream=Stream(0, ("take",)), programs=100)).targets
    assert result.coverage.pairs > 50
    assert result.coverage.traits["negative index"] > 0
    assert result.coverage.traits["ellipsis"] == 0


def picks(build, grouper, stream, numbers):
    selector = Selector(build, grouper, Novelty(), thins=True)
    drawn = ((number, stream.drawn(number)) for number in numbers)
    return [selector.generated(k, Subject(it.program, it.expected), it.features) for k, it in drawn]


@pytest.mark.framework
def test_a_slow_target_with_no_screen_runs_about_its_share_of_a_block(target):
    build = target("jax==0.4.13").build
    picked = picks(build, Grouper(), stream_for(Stream(0), build.adapter, "eager"), range(400))
    runs = sum(map(len, filter(None, picked[200:])))
    expressible = sum(jobs != [] for jobs in picked[200:])
    assert 0.6 < runs / expressible * build.mode.cost.one_in < 1.6


@pytest.mark.parametrize(("count", "tried", "runs"), [(3, 3, 50), (90, 90, 5), (30, 900, 50)])
def test_a_trigger_that_nearly_always_fails_is_seldom_run_again(target, count, tried, runs):
    build, grouper = target("numpy").build, Grouper()
    stream = stream_for(Stream(0, ("masked_select",)), build.adapter, "eager")
    (name,) = stream.repertoire.spellings["masked_select"]
    cause = Cause("numpy", "eager", "rejects", name, frozenset())
    grouper.groups[cause] = Group(cause, count, tried=tried)
    assert sum(map(bool, picks(build, grouper, stream, range(50)))) == runs


@pytest.mark.framework
def test_a_slow_target_skips_only_the_shipped_issues_of_others(target):
    names = "paddle-79716", "jax-48716", "slice-and-list-read"
    cases = [read_case(shipped_cases() / f"{name}.case") for name in names]
    cases.append(replace(cases[0], origin="mine/paddle-79716.case"))
    for spec, skipped in [("jax==0.10.2", [0]), ("numpy", [])]:
        selector = Selector(target(spec).build, Grouper(), Novelty(), thins=True)
        assert [k for k, it in enumerate(cases) if selector.case(Subject.of(it)) is None] == skipped

"""Coverage in the results, and the runs that a slow target skips."""

import copy
from dataclasses import replace

import pytest

from gatherdiff.campaign.covering import Picker
from gatherdiff.campaign.feed import Feed
from gatherdiff.campaign.running import Plan, run
from gatherdiff.generate.edges import Edge
from gatherdiff.generate.stream import Stream
from gatherdiff.language.files import read_case, shipped_cases
from gatherdiff.language.parser import parse


def test_each_target_reports_what_it_covered():
    (result,) = run(Plan(targets=["numpy"], stream=Stream(0, ("take",)), programs=100)).targets
    assert result.coverage.pairs > 50
    assert result.coverage.traits[Edge.NEGATIVE_INDEX] > 0
    assert result.coverage.traits[Edge.ELLIPSIS] == 0


@pytest.mark.framework
def test_a_slow_target_skips_the_same_programs_in_any_order_and_never_a_case(target):
    build = copy.copy(target("torch==2.13.0").build)
    build.mode = replace(build.mode, slow=True)
    feed = Feed([parse('x = arange((2,), "int64"); y = x[0]')] * 2, Stream(0))

    def picked(positions):
        picker = Picker(build, feed)
        found = {position: picker.jobs(position) for position in positions}
        return [jobs and [job.lowered.source for job in jobs] for _, jobs in sorted(found.items())]

    forwards = picked(range(600))
    assert forwards == picked(reversed(range(600)))
    assert all(forwards[:2])
    runs = sum(map(len, filter(None, forwards[300:])))
    assert 0.4 < runs / 300 * build.mode.one_in < 2


@pytest.mark.framework
def test_a_slow_target_skips_only_the_shipped_issues_of_others(target):
    names = "paddle-79716", "jax-48716", "slice-and-list-read"
    cases = [read_case(shipped_cases() / f"{name}.case") for name in names]
    feed = Feed([*cases, replace(cases[0], origin="mine/paddle-79716.case")], Stream(0))
    for spec, skipped in [("jax==0.10.2", [0]), ("numpy", [])]:
        picker = Picker(target(spec).build, feed)
        assert [each for each in range(4) if picker.jobs(each) is None] == skipped

"""A block is a function of its fields, and blocks merge in any order."""

import contextlib
import functools
import itertools
import pickle
from dataclasses import replace

import pytest

from gatherdiff.campaign.block import Block, run_block
from gatherdiff.campaign.collecting import Collector
from gatherdiff.campaign.executors import threads
from gatherdiff.campaign.planning import Plan
from gatherdiff.campaign.starting import start
from gatherdiff.generate.stream import Stream
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.store.corpus import Worth
from gatherdiff.store.merging import Part, merge
from gatherdiff.targets.pool import Address, Pool
from planting import planted_numpy

STREAM = Stream(0, ("take", "masked_select"))
BUGS = "take__clips_negative_indices", "extract__loses_an_element"


@pytest.fixture(scope="module")
def executor():
    with contextlib.closing(Pool()) as pool, threads(1, pool) as executor:
        yield executor


@pytest.fixture(scope="module")
def state(executor, tmp_path_factory):
    spec = planted_numpy(tmp_path_factory.mktemp("planted"), *BUGS)
    return start(executor.host, Address(spec), [], False)


@pytest.fixture(scope="module")
def run(executor, state):
    def run(first, state=state, task=0):
        block = Block(
            targets=[state],
            stream=STREAM,
            numbers=range(first, first + 60),
            wanted={state.label: set(Worth)},
            teaches=True,
        )
        return run_block(executor.host, task, pickle.loads(pickle.dumps(block)))

    return run


def test_a_block_gives_the_same_whatever_ran_before_it(run):
    first, _, again = run(0), run(1000), run(0)
    assert first.part == again.part
    assert {each.operation for each in first.part.findings} == {"take", "masked_select"}


def test_blocks_merge_by_identity_in_any_order(run):
    parts = [run(first).part for first in (0, 1000, 2000)]
    whole = merge(parts)
    for order in itertools.permutations(parts):
        assert functools.reduce(lambda *two: merge(two), order) == whole
    assert len({each.id for each in whole.findings}) == len(whole.findings)
    counts = [sum(each.count for each in part.findings) for part in (whole, *parts)]
    assert (counts[0], whole.targets[0].programs) == (sum(counts[1:]), 180)
    assert whole.targets[0].coverage.pairs > max(it.targets[0].coverage.pairs for it in parts)


def test_a_block_reports_only_its_own_count_of_what_it_inherits(run):
    first = run(0)
    informed, alone = run(1000, first.targets[0]).part, run(1000).part
    failed = sum(
        n for verdict, n in informed.targets[0].counts.items() if Verdict(verdict).is_finding
    )
    assert sum(it.count for it in informed.findings) == failed
    assert 0 < failed < sum(it.count for it in alone.findings), "it avoids what it knows"
    assert {it.program for it in informed.findings} <= {it.program for it in first.part.findings}


def test_a_finding_of_a_lost_attempt_stays_although_the_next_attempt_misses_it(
    run, state, executor
):
    found = Collector(Plan(targets=[state.label], programs=60), [state.result])
    task = found.begin()
    executor.receive()
    whole = run(0, task=task)
    assert True in [found.so_far(each) for each in executor.receive()]
    second = Part(whole.part.targets, whole.part.findings[:1])
    found.end(task, replace(whole, attempt="second", part=second))
    results = found.results()
    assert [it.id for it in results.findings] == [it.id for it in whole.part.findings]
    assert (results.programs, results.findings[0].count) == (60, whole.part.findings[0].count)

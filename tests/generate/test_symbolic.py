"""The programs with symbolic sizes, over a fixed set of seeds."""

from functools import cache

import pytest

from gatherdiff.adapters import registry
from gatherdiff.campaign.block import stream_for
from gatherdiff.drawing.choices import Seeded
from gatherdiff.execute.input_sets import nearby
from gatherdiff.generate.stream import Stream
from gatherdiff.generate.symbolic import draw_symbolic
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.oracle.interpreter import evaluate


@cache
def drawn():
    programs = [draw_symbolic(Seeded(f"test/{number}")) for number in range(600)]
    return [(program, evaluate(program)) for program in programs]


def stages(expected):
    """What happens to the floating data, in order."""
    found = []
    for step, result in zip(expected.steps, expected.results, strict=True):
        if isinstance(result, Array) and result.floating:
            if step.op == "reshape":
                found.append("merge" if result.ndim < step.x.ndim else "split")
            elif step.op in ("getitem", "take", "setitem", "concat", "add"):
                found.append(step.op)
    return tuple(found)


def test_all_are_valid_and_read_back():
    for program, expected in drawn():
        assert expected.output is not None, show(program)
        assert expected.output.dtype == "float32"
        assert parse(show(program)) == program


def test_batch_and_time_can_grow():
    for program, expected in drawn()[:60]:
        other = evaluate(nearby(program, expected, True, lambda *_: True).program)
        sizes, grown = expected.inputs["x"].shape[:2], other.inputs["x"].shape[:2]
        assert all(a < b for a, b in zip(sizes, grown, strict=True)), show(program)


@pytest.mark.parametrize(
    "wanted",
    [
        ("getitem",),
        ("merge", "getitem", "split"),
        ("merge", "getitem", "split", "concat"),
        ("getitem", "add"),
        ("getitem", "merge", "getitem"),
        ("merge", "setitem", "split"),
    ],
)
def test_the_stages_combine(wanted):
    assert any(stages(expected)[: len(wanted)] == wanted for _, expected in drawn())


def test_keys_hold_ints_slices_and_indices_of_two_ranks():
    steps = [step for _, expected in drawn() for step in expected.steps if step.op == "getitem"]
    parts = [part for step in steps for part in as_tuple(step.key) if part != slice(None)]
    assert {getattr(part, "ndim", type(part)) for part in parts} == {int, slice, 1, 2}


def test_the_stream_has_them_and_runs_them_at_two_sizes():
    stream = stream_for(Stream(0), registry.load("torch"), "export")
    found = [each for each in map(stream.drawn, range(40)) if each.kind == "symbolic"]
    assert found
    assert all(each.program.calling.warm_up == "sizes" for each in found)

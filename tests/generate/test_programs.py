from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatherdiff.drawing.choices import Choices, Seeded
from gatherdiff.errors import UsageError
from gatherdiff.generate.programs import draw_program, operations
from gatherdiff.generate.stream import Stream
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.numerics.keys import Role
from gatherdiff.operations.record import Family
from gatherdiff.operations.registry import INDEXING, OPERATIONS
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.interpreter import evaluate
from gatherdiff.reduce import editing


@pytest.fixture(scope="module")
def subjects():
    return [Stream(0).drawn(number) for number in range(2000)]


@pytest.fixture(scope="module")
def steps(subjects):
    return [each.expected.steps[n] for each in subjects for n in editing.working_calls(each)]


def test_most_programs_are_valid_and_few_are_empty(subjects):
    outputs = [each.expected.output for each in subjects if each.expected.output is not None]
    invalid = sum(each.expected.error is not None for each in subjects)
    assert len(outputs) >= 0.8 * len(subjects)
    assert 0 < sum(not output.size for output in outputs) <= 0.15 * len(outputs)
    assert 0.1 <= invalid / len(subjects) <= 0.18


def test_chains_have_one_to_six_statements(subjects):
    chains = [each.program for each in subjects if each.kind == "fresh"]
    lengths = {sum(not s.is_input for s in chain.statements) for chain in chains}
    assert lengths == {1, 2, 3, 4, 5, 6}


def test_every_read_write_and_glue_call_is_drawn(subjects):
    drawn = {call.op for each in subjects for call in each.program.calls()}
    assert drawn == set(OPERATIONS)


def test_every_pair_of_key_parts_is_drawn(steps):
    pairs = {(a.role, b.role) for step in steps for a in key_parts(step) for b in key_parts(step)}
    assert len(pairs) == len(Role) ** 2


@pytest.mark.parametrize("op", ["gather", "scatter", "take_along_axis", "put_along_axis"])
def test_every_relation_between_sizes_is_drawn(op):
    relations = set()
    for number in range(300):
        step = Stream(0, (op,)).drawn(number).expected.steps[-1]
        for k, (given_, size) in enumerate(zip(step.index.shape, step.x.shape, strict=False)):
            relations.add((k == step.axis % step.x.ndim, (given_ > size) - (given_ < size)))
    assert len(relations) == 6


@pytest.mark.parametrize("op", INDEXING)
def test_only_gives_one_indexing_statement(op):
    invalid = Counter()
    for number in range(150):
        subject = Stream(1, operations([op.upper()])).drawn(number)
        assert [call.op for call in subject.program.calls() if call.operation.indexes] == [op]
        invalid[subject.expected.error is not None] += 1
    assert invalid[False] > 110
    assert invalid[True] > 0


def test_an_unknown_operation_gets_a_hint():
    with pytest.raises(UsageError, match="did you mean gather"):
        operations(["gahter"])


@settings(max_examples=200)
@given(st.data())
def test_any_choices_give_a_program(data):
    class Drawn(Choices):
        def integer(self, low, high):
            return data.draw(st.integers(low, high))

    program = draw_program(Drawn())
    assert parse(show(program)) == program
    assert any(call.operation.family is not Family.INPUT for call in program.calls())


def test_a_program_past_a_limit_is_drawn_again(monkeypatch):
    seeds = [str(seed) for seed in range(200)]
    usual = [draw_program(Seeded(seed)) for seed in seeds]
    monkeypatch.setattr("gatherdiff.numerics.arrays.MAX_ELEMENTS", 100)
    small = [draw_program(Seeded(seed)) for seed in seeds]
    assert small != usual
    made = (zip(it.steps, it.results, strict=True) for it in map(evaluate, small))
    assert all(x.size <= 100 for each in made for step, x in each if step.op == "arange")

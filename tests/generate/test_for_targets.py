"""The stream of a framework and mode, and its mutants."""

import itertools

import pytest

from gatherdiff.adapters import registry
from gatherdiff.campaign.block import stream_for
from gatherdiff.drawing.choices import Seeded
from gatherdiff.execute.repertoires import is_plain
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.generate.mutation import mutants
from gatherdiff.generate.repertoire import EVERYTHING
from gatherdiff.generate.stream import Stream, block
from gatherdiff.language.files import read_cases, shipped_cases
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.oracle.interpreter import evaluate

# No generated program has this name.
MARKED = 'marked = arange((3, 4), "float32")\ni = array([2, 0], "int64")\nout = marked[:, i]'


def first(stream, count, novel=()):
    return list(itertools.islice(block(stream, 0, novel), count))


@pytest.mark.framework
@pytest.mark.parametrize(
    ("spec", "plain"),
    [("torch==2.13.0", 0.6), ("paddle==3.3.1", 0.6), ("jax==0.10.2:jit", 0.85)],
)
def test_a_target_can_spell_its_programs_and_answers_most(target, spec, plain):
    build = target(spec).build
    drawn = first(stream_for(Stream(0), build.adapter, build.mode_name), 200)
    runs = [jobs_for(Subject(it.program, it.expected), build) for it in drawn]
    assert runs.count([]) < 0.03 * len(runs)
    answered = sum(any(is_plain(job.promised) for job in jobs) for jobs in runs)
    assert plain * len(runs) < answered < len(runs)


def test_most_programs_for_a_sharded_mode_split_an_input():
    drawn = first(stream_for(Stream(0), registry.load("jax"), "sharded"), 60)
    fresh = [it.program.calling for it in drawn if it.kind == "fresh"]
    split = [it for it in fresh if any(form.startswith("split") for _, form in it.passed)]
    assert len(split) > 0.7 * len(fresh)
    assert sum("explicit" in it.switches for it in split) > 0.15 * len(fresh)


def test_only_keeps_a_move_beside_a_read():
    stream = stream_for(Stream(0, ("gather", "pad")), registry.load("torch"), "eager")
    ops = {step.op for it in first(stream, 40) for step in it.expected.steps if step.principal}
    assert {"gather", "pad"} <= ops


def test_for_a_compiler_a_move_often_has_all_its_options_or_a_view_of_a_result():
    def steps(op):
        drawn = first(stream_for(Stream(0, (op,)), registry.load("jax"), "jit"), 80)
        return [step for it in drawn for step in it.expected.steps if step.op == op]

    assert sum(step.fill_after is not None for step in steps("pad")) > 16
    assert sum(bool(step.x.viewing) for step in steps("diagonal")) > 24


@pytest.mark.parametrize("source", ["bugs", "corpus", "novel"])
def test_mutants_come_from_each_source_and_leave_the_rest_as_it_is(source):
    given = {"bugs": (parse(MARKED),), "corpus": (MARKED,)}
    stream = Stream(0, **{name: it for name, it in given.items() if name == source})
    drawn = first(stream, 120, [parse(MARKED)] * (source == "novel"))
    assert {it.kind for it in drawn if "marked" in show(it.program)} == {"mutant"}
    for one, other in zip(drawn, first(Stream(0), 120), strict=True):
        assert one.kind == "mutant" or one.program == other.program


def test_only_a_frameworks_own_bugs_are_mutated():
    common = Stream(0, bugs=tuple(read_cases([shipped_cases()])))
    bugs = stream_for(common, registry.load("jax"), "jit").bugs
    assert 0 < len(bugs) < len(common.bugs) / 2
    assert all("jax" in "".join(it.header("fails") + it.header("clean")) for it in bugs)


def test_any_case_can_be_mutated_into_a_program_that_reads_back():
    made = 0
    for case in read_cases([shipped_cases()]):
        for program, _ in mutants(Seeded(case.header("title")[0]), case, EVERYTHING, 4):
            assert parse(show(program)) == program, show(program)
            made += 1
    assert made > 500


@pytest.mark.parametrize("name", ["torch", "paddle", "tensorflow", "jax"])
@pytest.mark.parametrize("dtype", ["complex64", "float32", "bool"])
def test_a_mutant_may_use_an_array_of_any_dtype_as_an_index(name, dtype):
    text = f'x = zeros((2,), "{dtype}")\nout = put(x, x, x, 0, "add", False)'
    program, stream = parse(text), stream_for(Stream(0), registry.load(name), "eager")
    assert stream.repertoire.takes(program, evaluate(program)) in (True, False)


@pytest.mark.parametrize(
    ("mode", "within", "beyond", "text"),
    [
        ("eager", "9", "65537", 'x = arange((SOME,), "float32")\nout = unique_inverse(x)'),
        (
            "huge",
            "None",
            '"add"',
            'x = arange((2,), "uint8")\ni = array([0, 1], "int64")\n'
            "out = put_along_axis(x, i, x, 0, SOME)",
        ),
    ],
)
def test_paddle_gets_no_call_that_needs_more_time_or_memory_than_it_has(mode, within, beyond, text):
    offered = stream_for(Stream(0), registry.load("paddle"), mode).repertoire
    programs = (parse(text.replace("SOME", each)) for each in (within, beyond))
    assert [offered.takes(it, evaluate(it)) for it in programs] == [True, False]

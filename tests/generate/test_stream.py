"""The stream: its reproducibility, its steering, and the nearby input sets of its programs."""

import itertools
import subprocess
import sys

from gatherdiff.drawing.choices import Seeded
from gatherdiff.execute.input_sets import nearby
from gatherdiff.features import STEERED
from gatherdiff.generate import coverage
from gatherdiff.generate.programs import draw_program
from gatherdiff.generate.stream import BLOCK, Stream, block
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.registry import INDEXING
from gatherdiff.oracle.interpreter import evaluate


def features_of(program):
    return set().union(*coverage.counted(program, evaluate(program)).values())


def pairs_of(programs):
    return {
        pair
        for program in programs
        for expected in [evaluate(program)]
        for number, found in coverage.counted(program, expected).items()
        for pair in coverage.pairs(expected.steps[number].op, found & {*STEERED})
    }


def test_a_program_depends_on_its_seed_and_number_alone():
    """Another process, with other string hashes, starts in the second block."""
    source = (
        "from gatherdiff.generate.stream import Stream\n"
        "from gatherdiff.language.printer import show\n"
        f"print(show(Stream(0)[{BLOCK + 59}]), end='')"
    )
    printed = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True).stdout
    here = [Stream(0)[number] for number in range(BLOCK + 60)]
    assert printed == show(here[-1])
    assert len({Stream(0)[n] for n in range(50)} & {Stream(8)[n] for n in range(50)}) < 3


def test_every_steered_feature_is_drawn():
    drawn = [Stream(0).drawn(number).features.values() for number in range(2 * BLOCK)]
    assert {*STEERED} <= {name for each in drawn for found in each for name in found}


def test_the_generator_names_the_steered_features_and_no_others():
    named = set()

    class Noting(set):
        def __contains__(self, name):
            named.add(name)
            return False

    for number in range(500):
        draw = Seeded(str(number))
        draw.banned = Noting()
        draw_program(draw, ("getitem", "masked_fill")[number % 2 :] if number < 20 else ())
        named.update(draw.aims, draw.banned)
    assert named - {None, *INDEXING} == {*STEERED}


def test_steering_covers_more_pairs_than_chance():
    steered = pairs_of(Stream(0)[number] for number in range(BLOCK))
    plain = pairs_of(draw_program(Seeded(str(number))) for number in range(BLOCK))
    assert len(steered) > 1.05 * len(plain)


def test_a_feature_can_be_aimed_at_or_banned():
    def count(**steering):
        programs = (draw_program(Seeded(str(n), **steering), ("getitem",)) for n in range(100))
        return sum("None" in features_of(program) for program in programs)

    assert count(banned={"None"}) == 0
    assert count(aims={"None"}) > 2 * count() > 0


def test_the_largest_arrays_stay_within_the_limits():
    for aims in (
        {"axis past 32,767", "long index", "put"},
        {"five or more axes", "index used twice"},
    ):
        for number in range(150):
            results = evaluate(draw_program(Seeded(str(number), aims))).results
            arrays = [each for each in results if isinstance(each, Array)]
            assert all(each.size < 200_000 and each.ndim < 14 for each in arrays)


def test_a_companion_is_valid_and_mostly_differs():
    valid = [it for it in map(Stream(0).drawn, range(150)) if it.expected.output is not None]
    other_data = other_sizes = 0
    for drawn in valid:
        same, grown = (
            nearby(drawn.program, drawn.expected, resized, lambda *_: True).program
            for resized in (False, True)
        )
        assert evaluate(same).output.shape == drawn.expected.output.shape
        assert evaluate(grown).output is not None
        other_data += same != drawn.program
        shapes = [[x.shape for x in evaluate(each).inputs.values()] for each in (same, grown)]
        other_sizes += shapes[0] != shapes[1]
    assert other_data > 0.85 * len(valid)
    assert other_sizes > 0.6 * len(valid)


def test_a_companion_moves_a_single_index_and_keeps_tied_sizes_together():
    program = parse(
        """x = arange((2, 3), "float32"); i = array(0, "int64"); v = arange((3,), "float32")
        x[i] = v"""
    )
    inputs = evaluate(nearby(program, evaluate(program), True, lambda *_: True).program).inputs
    assert (inputs["x"].shape, inputs["v"].shape, inputs["i"].data.tolist()) == ((3, 4), (4,), 1)


def test_a_block_gives_the_programs_of_the_stream_in_order():
    first = [each.program for each in itertools.islice(block(Stream(0), 1), 45)]
    assert first == [Stream(0)[BLOCK + number] for number in range(45)]
    assert sum(1 for _ in block(Stream(0, ("take",)), 0)) == BLOCK

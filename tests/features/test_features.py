"""The edits that reduction relies on, over generated programs."""

from collections import Counter, defaultdict

import pytest

from gatherdiff import features
from gatherdiff.drawing.choices import Seeded
from gatherdiff.execute.trials import Subject
from gatherdiff.features.facts import Facts
from gatherdiff.features.feature import Family
from gatherdiff.generate import coverage
from gatherdiff.generate.calling import draw_calling
from gatherdiff.generate.stream import Stream
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.reduce import context, editing
from gatherdiff.reduce.shrinks import SHRINKS
from gatherdiff.reduce.tidying import tidy

ZERO_D = 'x = arange((2,), "float32")\nout = gather(x, 0, array(1, "int64"))'


@pytest.fixture(scope="module")
def subjects():
    drawn = (Stream(3).drawn(number) for number in range(500))
    small = (it for it in drawn if all(x.size <= 300 for x in it.expected.inputs.values()))
    return [
        Subject(draw_calling(Seeded(str(k)), it.program), it.expected) for k, it in enumerate(small)
    ]


def checked(program):
    assert parse(show(program)) == program
    return Subject.of(program)


def output(subject):
    found = subject.expected.output
    return found and (found.dtype, found.shape, (found.wide() + 0).tobytes())


def test_a_feature_can_nearly_always_be_taken_out_of_a_valid_call(subjects):
    present, removed = Counter(), Counter()
    for whole in subjects:
        # A reduction first cuts off the glue that follows, which may depend on the result's shape.
        subject = Subject.of(editing.ending_at(whole, editing.suspect(whole)))
        number = editing.suspect(subject)
        for name in context.features_at(subject, number):
            others = [checked(program) for program in context.without(subject, number, name)]
            present[name] += subject.expected.output is not None
            removed[name] += subject.expected.output is not None and any(
                other.expected.output is not None
                and (
                    editing.suspect(other) is None
                    or not context.has(other, editing.suspect(other), name)
                )
                for other in others
            )
    rates = {name: removed[name] / count for name, count in present.items() if count >= 10}
    assert len(rates) > 35
    assert {name: rate for name, rate in rates.items() if rate < 0.75} == {}


def test_every_shrink_is_a_program(subjects):
    made = Counter()
    for subject in [*subjects[:50], Subject.of(parse(ZERO_D))]:
        for number in editing.working_calls(subject):
            for shrink in SHRINKS:
                for step in editing.edited(subject.expected.steps[number], shrink):
                    valid = checked(editing.with_step(subject, number, step)).expected.error is None
                    made[shrink] += valid
    assert all(made[shrink] for shrink in SHRINKS)


def test_tidying_and_cutting_keep_the_output(subjects):
    # A program may be invalid at a statement that nothing reads, which tidying drops.
    for subject in (it for it in subjects[:200] if it.expected.error is None):
        assert output(checked(tidy(subject.program, subject.program))) == output(subject)
        # An input in a view's place has no base behind it.
        viewed = any(call.op == "base" for call in subject.program.calls())
        valid = subject.expected.output is not None
        for number in editing.working_calls(subject)[:-1] if valid and not viewed else []:
            assert output(checked(editing.cut(subject, number))) == output(subject)


def test_tidying_keeps_apart_names_that_a_write_separates():
    subject = Subject.of(parse('a = arange((2,), "int64")\nb = a\nb[0] = 7\nc = concat([a, b], 0)'))
    tidied = checked(tidy(subject.program, subject.program))
    assert tidied.expected.output.data.tolist() == [0, 1, 7, 1]


def test_an_edit_keeps_the_way_of_calling_under_new_names():
    text = """a = arange((3,), "int64"); k = array([1], "int64"); b = a + 1; c = b[k]
    shared(k); warm_up("sizes")"""
    subject = Subject.of(parse(text))
    assert show(editing.cut(subject, 2)).splitlines()[-3:] == [
        "out = x[i]",
        "shared(i)",
        'warm_up("sizes")',
    ]


def test_a_title_leaves_out_implied_features():
    assert features.telling({"ellipsis", "empty ellipsis", "int"}) == ["empty ellipsis", "int"]


def test_a_feature_is_declared_once():
    declared = [each for module in features._MODULES for each in module.FEATURES]
    assert declared == list(features.VOCABULARY.values())


def test_what_a_feature_implies_can_stand_in_a_trigger():
    assert features.implied_by(features.VOCABULARY) <= features.IN_TRIGGERS


def test_every_feature_that_can_be_taken_out_of_a_step_is_drawn():
    missing = {name for name, each in features.VOCABULARY.items() if callable(each.removal)}
    for drawn in map(Stream(0).drawn, range(2000)):
        subject = Subject(drawn.program, drawn.expected)
        for number in editing.working_calls(subject):
            missing -= features.found(
                Facts(drawn.program, drawn.expected, number), frozenset(missing)
            )
    assert missing == set()


def test_coverage_and_triggers_agree(subjects):
    shared = features.COUNTED & features.IN_TRIGGERS
    for subject in subjects:
        for number, found in coverage.counted(subject.program, subject.expected).items():
            assert found & shared == context.features_at(subject, number) & shared


def test_a_family_names_only_its_own_members(subjects):
    """A name that is misspelt in a detector would be dropped in silence."""
    members = defaultdict(set)
    for name, each in features.VOCABULARY.items():
        if isinstance(each.detector, Family):
            members[each.detector].add(name)
    for subject in subjects:
        for number in coverage.counted(subject.program, subject.expected):
            call = Facts(subject.program, subject.expected, number)
            assert all({*family.names(call)} <= names for family, names in members.items())


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("gather(x, 0, array([0], 'int64'))", "the index has _ axes and the array has _"),
        ("x[[0, 1], [0, 1, 2]]", "the shapes _ do not broadcast"),
        ("x[None][[0], [0, 1], [0, 1, 2]]", "the shapes _ do not broadcast"),
        ("x[7]", "an index is out of range"),
    ],
)
def test_a_broken_precondition_is_named_without_its_sizes(call, words):
    subject = Subject.of(parse(f"x = arange((2, 3), 'float32')\nout = {call}"))
    assert features.flaw(subject.expected.steps[-1]) == f"invalid: {words}"


@pytest.mark.parametrize(("axis", "long"), [(None, True), (0, False)])
def test_an_array_that_is_flattened_is_one_long_axis(axis, long):
    subject = Subject.of(parse(f"x = arange((4, 5), 'float32')\nout = take(x, [0], {axis})"))
    assert context.has(subject, editing.suspect(subject), "long axis") == long


@pytest.mark.parametrize(
    "call", ["x[[{}]]", "x[0, [{}]]", "take(x, {}, 0)", "put(x, [0], [{}], 0)"]
)
def test_an_int_that_fits_no_dtype_is_left_as_it_is(call):
    subject = Subject.of(parse(f'x = arange((3, 2), "float32"); out = {call.format(2**64)}'))
    names = context.features_at(subject, 1)
    edits = [it for name in names for it in context.without(subject, 1, name)]
    edits += [it for edit in SHRINKS for it in editing.edited(subject.expected.steps[1], edit)]
    assert (bool(names), edits) == (True, [])

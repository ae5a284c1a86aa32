from dataclasses import replace

import numpy as np
import pytest
from packaging.version import Version

from gatherdiff.adapters import registry
from gatherdiff.adapters.adapter import Build
from gatherdiff.adapters.lowering import Unsupported, literal, lower
from gatherdiff.execute.trials import Subject
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show

pytestmark = pytest.mark.framework

TORCH = "torch==2.13.0"
X = 'x = arange((3,), "float32")\n'
TAKE = 'x = arange((3, 2), "float32")\ni = array([1, 0], "int64")\n'


@pytest.mark.parametrize(
    ("text", "copies"),
    [
        ("x[0] = 5", 1),
        ("y = x + 1\ny[0] = 5\ny[1] = 6", 0),
        ("y = x[1:]\ny[0] = 5", 1),
        ("y = x + 1\nv = y[1:]\ny[1] = 9\nout = concat([y, v], 0)", 1),
        ("y = x + 1\nv = y\ny[1] = 9\nout = y + v", 1),
        ("y = x + 1\ny[1:] = y[:-1]", 1),
        ("x[1:] = x[:-1]", 2),
        ("y = x + 1\nz = y * y\ny[0] = 5\nout = y + z", 1),
        ('i = array([1, 2, 0], "int64")\ni[i] = array([7, 8, 9], "int64")', 1),
    ],
)
def test_a_write_changes_one_name_and_copies_only_what_it_must(trials, text, copies):
    (trial,) = trials(TORCH, X + text)
    assert trial.verdict is Verdict.AGREES
    assert trial.job.lowered.source.count(".clone()") == copies


@pytest.mark.parametrize("spec", [TORCH, "numpy==2.4.6"])
def test_a_write_through_a_view_is_made_on_the_view_itself(trials, spec):
    (trial, *_) = trials(spec, X + "v = x[1:]\nv[0] = 9\nout = concat([base(v), x], 0)")
    assert trial.verdict is Verdict.AGREES
    assert trial.outcome.values.tolist() == [0, 9, 2, 0, 1, 2]


def test_a_view_that_two_names_hold_is_not_written_through(trials):
    assert trials(TORCH, X + "v = x[1:]\nu = v\nu[0] = 9\nout = concat([base(u), v], 0)") == []


@pytest.mark.parametrize("name", ["torch", "np", "program", "w", "grads", "out", "len", "expected"])
def test_a_program_may_use_the_names_around_it(trials, name):
    text = (
        f'{name} = arange((3,), "float32")\n{name}_ = {name} + 1\ny = gather({name}_, 0, iota(2))'
    )
    trial = trials(TORCH, text)[0]
    assert trial.verdict is Verdict.AGREES
    assert trial.outcome.grads[name].tolist() == [1, 2, 0]


def test_two_inputs_may_share_a_name(trials):
    (trial,) = trials(TORCH, X + 'y = x * 2\nx = arange((3,), "float32", 10)\nout = x + y')
    assert trial.verdict is Verdict.AGREES
    assert {k: g.tolist() for k, g in trial.outcome.grads.items()} == {
        "x": [2, 4, 6],
        "x_2": [1, 2, 3],
    }


def test_each_spelling_runs_and_a_finding_can_pin_it(trials):
    found = trials(TORCH, TAKE + "y = take(x, i, 0)\nout = take(y, i)")
    assert [trial.spellings for trial in found] == [
        ("take/index_select", "take/take"),
        ("take/embedding", "take/take:out"),
        ("take/index_select:out", "take/take"),
        ("take/embedding:sparse", "take/take:out"),
    ]
    (pinned,) = trials(TORCH, show(found[1].job.pinned()))
    assert pinned.job.lowered.source == found[1].job.lowered.source


def test_a_target_without_the_named_spelling_runs_its_own(trials):
    assert len(trials(TORCH, TAKE + 'out = take(x, i, 0, via="embedding_lookup")')) == 4


def test_what_has_no_spelling_is_not_run(trials):
    assert trials(TORCH, TAKE + "out = gather_nd(x, i)") == []
    assert trials("paddle==3.3.1", f'x = zeros({(1,) * 10}, "int64")\nout = x[0]') == []
    assert trials("torch==1.5.1", 'x = arange((2,), "uint32")\nout = x[0]') == []


def test_statements_after_an_invalid_one_are_still_printed(trials):
    (trial,) = trials(
        "jax==0.10.2", X + "y = x.at[1:].set(x[array(7, 'int64')], via='set')\nout = y + 1"
    )[:1]
    assert trial.verdict is Verdict.DOCUMENTED
    assert trial.outcome.values.tolist() == [1, 3, 3]


def test_an_error_in_the_value_of_a_write_is_on_the_line_of_the_write(trials):
    text = 'x = arange((2,), "uint16")\nv = arange((2,), "uint16")\nx[:] = v + 2'
    (trial,) = trials(TORCH, text)
    assert (trial.outcome.line, trial.verdict) == (3, Verdict.DOCUMENTED)


def test_a_write_is_unsupported_where_nothing_spells_its_copy():
    torch = registry.load("torch")
    natives = frozenset(each.native for each in torch.spellings if each.op != "copy")
    adapter = replace(torch, spellings=tuple(it for it in torch.spellings if it.op != "copy"))
    subject = Subject.of(parse(X + "x[0] = 5"))
    with pytest.raises(Unsupported, match="copy"):
        lower(subject.program, subject.expected, Build(adapter, "eager", Version("2.13"), natives))


@pytest.mark.parametrize("imaginary", [np.nan, np.inf, -np.inf, 2.0])
def test_a_literal_gives_its_value_back(imaginary):
    values = [[complex(np.nan, imaginary), complex(0, imaginary)], [1j, complex(-np.inf, 0)]]
    back = np.array(eval(literal(values), {"np": np}))
    np.testing.assert_array_equal(back.view(float), np.array(values).view(float))

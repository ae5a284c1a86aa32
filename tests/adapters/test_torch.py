"""The PyTorch adapter, on real releases."""

from pathlib import Path

import pytest

from gatherdiff.adapters import registry
from gatherdiff.execute.trials import verdict_of
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.operations.registry import INDEXING

pytestmark = pytest.mark.framework

CURRENT = "torch==2.13.0"
CASES = Path(__file__).parents[2] / "cases"
INPUTS = """
x = arange((2, 3), "float32", 1)
v = arange((2, 3), "float32", 11)
i = array([1, 0], "int64")
j = array([[1, 0, 1], [0, 1, 0]], "int64")
m = x > 2
"""
# Each call's `via` names, in the order in which they run.
CALLS = {
    "out = x[i, 1:]": "__getitem__",
    "out = x[..., -1]": "__getitem__ select",
    "out = x[:, 1 : x.shape[0]]": "__getitem__ narrow",
    "out = gather(x, 0, j)": "gather gather:out gather:sparse_grad",
    "out = gather(v * 2, 0, j)": "gather gather:out",
    "out = take_along_axis(x, j[:1, :], 1)": "take_along_dim take_along_dim:out",
    "out = take(x, j)": "take take:out",
    "out = take(x, i, 0)": "index_select embedding index_select:out embedding:sparse",
    "out = masked_select(x, m)": "masked_select masked_select:out",
    "x[i] = v": "__setitem__",
    "x[i] *= v": "__setitem__",
    "out = x.at[i].set(v)": "index_put index_put_",
    "out = x.at[i * 0].add(v)": "index_put index_put_",
    "out = x.at[1].set(sum(v, 0))": "select_scatter",
    "out = x.at[:, ::2].set(v[:, ::2])": "slice_scatter",
    "out = scatter(x, 0, j, v)": "scatter scatter_ scatter:out",
    'out = scatter(x, 1, j, v, reduce="add", via="scatter_add")': "scatter_add",
    'out = scatter(x, 1, j, v, reduce="add", via="scatter_add_")': "scatter_add_",
    'out = scatter(x, 1, j, v, reduce="add", via="scatter_add:out")': "scatter_add:out",
    'out = scatter(x, 1, j, v, reduce="mean", include_self=False)': (
        "scatter_reduce scatter_reduce_ scatter_reduce:out"
    ),
    'out = put(x, j, v, reduce="add")': "put_ put",
    "out = put(x, i, v, 0)": "index_copy index_copy_ index_copy:out",
    "out = put(x, i, 7, 1)": "index_fill index_fill_",
    'out = put(x, i, v, 0, reduce="add")': "index_add index_add_ index_add:out",
    'out = put(x, i, v, 0, reduce="mul")': "index_reduce index_reduce_ index_reduce:out",
    "out = masked_fill(x, m, 7)": "masked_fill masked_fill_",
    "out = masked_scatter(x, m, v)": "masked_scatter masked_scatter_",
}
GLUE = """
x = arange((2, 3), "float32", 1)
n = x.shape[0]
y = squeeze(expand_dims(transpose(reshape(x, (n, -1)), (1, 0)), 0), 0)
y = concat([flip(y, 0), copy(y) * full_like(y, 2) - zeros_like(y)], 1)
y = where(y >= 3, y, broadcast_to(astype(iota(n * 2), "float32"), (3, 4)))
out = sum(y, 0) + sum(y)
"""
ELLIPSIS = 'x = arange((2, 1, 1), "float32")\nout = x[:, [0], ..., [0]]'
WRAPS = 'x = arange((2,), "float32")\nout = take_along_axis(x, array([2], "int64"), 0)'
FILLS_TWICE = """
x = zeros((1,), "float32")
v = array(5, "float32")
out = put(x, array([0, 0], "int64"), v, 0, via="index_fill")
"""
INT_AFTER_MASK = 'x = arange((1, 2, 2), "float32")\nout = x[array([[True, True]], "bool"), ..., 0]'
TRANSPOSED = """
x = arange((2, 2), "float32")
out = masked_select(transpose(x, (1, 0)), array([True], "bool"))
"""
EXCLUDED_TIE = """
x = array([1], "float32")
v = array([1], "float32")
out = scatter(x, 0, iota(1), v, reduce="max", include_self=False)
"""


@pytest.mark.parametrize(("call", "names"), CALLS.items())
def test_a_spelling_agrees_with_gradients(call, names, trials):
    found = trials(CURRENT, INPUTS + call)
    assert [trial.spellings[-1].partition("/")[2] for trial in found] == names.split()
    for trial in found:
        assert trial.verdict is Verdict.AGREES
        assert bool(trial.outcome.grads) != trial.spellings[-1].endswith(":out")


def test_no_spelling_is_left_out():
    spellings = [it for it in registry.load("torch").spellings if not it.on_request]
    spellings = [it for it in spellings if "huge" not in it.only_in]
    tested = {name for names in CALLS.values() for name in names.split()}
    assert tested == {spelling.via for spelling in spellings if spelling.op in INDEXING}


@pytest.mark.parametrize("spec", ["torch==1.5.1", CURRENT])
def test_glue_agrees(spec, trials):
    assert verdict_of(trials(spec, GLUE)) is Verdict.AGREES


@pytest.mark.parametrize(("version", "verdict"), [("1.5.1", "documented"), ("1.6.0", "agrees")])
def test_gather_takes_a_smaller_index_from_1_6(version, verdict, trials):
    text = (CASES / "gather-smaller-index.case").read_text()
    assert verdict_of(trials(f"torch=={version}", text)) == verdict


@pytest.mark.parametrize(
    ("text", "version", "verdict"),
    [
        (ELLIPSIS, "2.13.0", "wrong-shape"),
        (WRAPS, "2.13.0", "accepts"),
        (WRAPS, "1.13.1", "agrees"),
        (FILLS_TWICE, "1.6.0", "wrong-gradient"),
        (FILLS_TWICE, "2.13.0", "agrees"),
        (INT_AFTER_MASK, "1.13.1", "wrong-value"),
        (INT_AFTER_MASK, "2.13.0", "agrees"),
        (TRANSPOSED, "1.13.1", "wrong-gradient"),
        (TRANSPOSED, "2.13.0", "agrees"),
        (EXCLUDED_TIE, "2.13.0", "wrong-gradient"),
    ],
)
def test_the_contract_excuses_no_real_bug(text, version, verdict, trials):
    assert verdict_of(trials(f"torch=={version}", text)) == verdict


def test_a_bug_shows_through_a_documented_difference(trials):
    text = 'x = arange((2, 3, 1, 1), "float32")\nout = x[0, :, [0], ..., [0]]'
    (trial,) = trials(CURRENT, text)
    assert trial.judgment.rules
    assert trial.verdict is Verdict.WRONG_SHAPE


@pytest.mark.parametrize(
    "text",
    [
        'x = zeros((2, 0), "float32")\n'
        'out = put(x, array([2], "int64"), array(1, "float32") * sum(x), 0, via="index_fill")',
        'x = zeros((2, 2, 2, 0), "float32")\ny = x[0, :, array([0, 0, 0, 0], "int64")]\n'
        'out = take(y, array([3], "int64"), 0, via="index_select")',
    ],
    ids=["in the backward pass", "after a documented difference"],
)
def test_an_invalid_call_that_is_sometimes_let_through_may_still_raise(trials, text):
    (trial,) = trials(CURRENT, text)
    assert (trial.verdict, "out of DATA bounds" in trial.outcome.error) == ("undefined", True)


@pytest.mark.parametrize(("mask", "refused"), [("[0, 1]", True), ("[1, 1]", False)])
def test_an_update_through_bytes_may_be_refused_only_if_it_selects_one(trials, mask, refused):
    (trial,) = trials(CURRENT, f'x = arange((2,), "float32")\nx[array({mask}, "uint8")] += 3')
    assert trial.verdict is Verdict.DOCUMENTED
    assert bool(trial.outcome.error) == refused
    assert any("may be refused" in rule.title for rule in trial.judgment.rules) == refused


@pytest.mark.parametrize(
    "text",
    [
        'x = array([49, 50, 97], "bfloat16")\nv = array(1, "bfloat16")\n'
        'out = scatter(x, 0, zeros((0,), "int64"), v[None, None], "mul", via="scatter_reduce")',
        'x = arange((7,), "float16", 323)\nv = arange((7,), "float32", 10)\nx[:] *= v',
        'x = zeros((99,), "bfloat16")\nv = arange((1,), "float32")\nx[:] += v',
    ],
    ids=["a product of one", "a wider factor", "a wider term"],
)
def test_a_gradient_may_be_rounded_to_16_bits(trials, text):
    (trial,) = trials(CURRENT, text)
    exact = trial.judgment.expected.gradients.shown
    assert any((grad != exact[name]).any() for name, grad in trial.outcome.grads.items())
    assert not trial.verdict.is_finding

"""The makers and the moves: their answers, their errors, and what they draw."""

import numpy as np
import pytest

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Seeded
from gatherdiff.generate.builder import Builder
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.oracle.interpreter import evaluate

INPUTS = """
x = array([3, 1, 2, 1], "float32")
n = array([2, nan, 1], "float32")
g = arange((2, 3), "float32")
i = array([2, 0, 2], "int64")
m = array([True, False, True], "bool")
"""


def answer(expression):
    return evaluate(parse(f"{INPUTS}out = {expression}"))


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("sort(n)", [1, 2, np.nan]),
        ("topk(n, 2)", [np.nan, 2]),
        ("argsort(x, descending=True, stable=True)", [0, 2, 1, 3]),
        ("argtopk(g, 1, 0, largest=False)", [[0, 0, 0]]),
        ("argmin(x)", 1),
        ("argmin(n)", 1),
        ("nonzero(g > 3)", [[1, 1], [1, 2]]),
        ("searchsorted(sort(x), x, right=True)", [4, 2, 3, 2]),
        ("unique_inverse(x)", [2, 0, 1, 0]),
        ("unique_counts(x)", [2, 1, 1]),
        ("cumsum(m, 0)", [1, 1, 2]),
        ("cumsum(g, -1)", [[0, 1, 3], [3, 7, 12]]),
        ("clip(x, 2, None)", [3, 2, 2, 2]),
        ("maximum(n, 1.5)", [2, np.nan, 1.5]),
        ("triu(g, 1)", [[0, 1, 2], [0, 0, 5]]),
        ("(i - 3) // 2", [-1, -2, -1]),
        ("(i - 3) % -2", [-1, -1, -1]),
        ("~m | (i > 1) ^ m & m", [False, True, False]),
        ("repeat(g[0], i)", [0, 0, 2, 2]),
        ("tile(i, (2, 1))", [[2, 0, 2], [2, 0, 2]]),
        ("pad(x, (-1,), (1,), fill=9)", [1, 2, 1, 9]),
        ('pad(x, (2,), (0,), style="reflect")', [2, 1, 3, 1, 2, 1]),
        ("pad(g[:1, :1], (1, 1), (1, 1), fill=5, fill_after=7)", [[5, 5, 7], [5, 0, 7], [5, 7, 7]]),
        ("diagonal_scatter(g, x[:2], 1)", [[0, 3, 2], [3, 4, 1]]),
        ("narrow(x, 0, i[0] - 5, 2)", [1, 2]),
        ("slices(g, (-1, 0), (1, -1), (9, 9))", [[4, 5]]),
        ("split(x, (1, 3), 0, 1)", [1, 2, 1]),
        ("stack([i, i + 1], -1)", [[2, 3], [0, 1], [2, 3]]),
        ("unfold(x, 0, 2, 2)", [[3, 1], [2, 1]]),
        ("as_strided(g[:, 1::2], (2, 2), (2, 1))", [[1, 2], [3, 4]]),
        ('bitcast(x[1:2], "uint16")', [0, 0x3F80]),
        ("one_hot(i[:2], 3)", [[0, 0, 1], [1, 0, 0]]),
        ("nll_loss(g, i[:2], ignore=0)", [-2, 0]),
        ("bincount(i, x[:3], minlength=4)", [1, 0, 5, 0]),
        ('embedding_bag(g, i // 2, i[1:], pool="mean", padding_idx=0)', [[3, 4, 5], [3, 4, 5]]),
        ('segment_reduce(x, i[::2], pool="mul")', [3, 2]),
    ],
)
def test_values(expression, values):
    np.testing.assert_array_equal(answer(expression).output.data, values)


@pytest.mark.parametrize(
    ("expression", "name", "gradient"),
    [
        ("cumsum(x, 0)", "x", [10, 9, 7, 4]),
        ("unfold(x, 0, 2, 1)", "x", [1, 5, 9, 6]),
        ("embedding(g, i // 2, padding_idx=0)", "g", [[0, 0, 0], [8, 10, 12]]),
        ("nll_loss(g, i[:2])", "g", [[0, 0, -1], [-2, 0, 0]]),
    ],
)
def test_gradients(expression, name, gradient):
    assert answer(expression).gradients.shown[name].tolist() == gradient


@pytest.mark.parametrize(
    "expression",
    [
        *("topk(x, 5)", "argmax(x[:0])", "x & x", "repeat(x, i)", "pad(x, (-3,), (-2,))"),
        *("narrow(x, 0, 3, 2)", "slices(g, (1, -1), (0, 0), (1, 1))", "split(x, 3, 0, 0)"),
        *("as_strided(x, (3,), (2,))", "one_hot(i, 2)", "bincount(i - 1)", "diagonal(g, 0, 1, -1)"),
    ],
)
def test_errors(expression):
    assert answer(expression).error


@pytest.mark.parametrize(
    "expression",
    [
        *("i // (i - i)", "x % 2", "searchsorted(x, x)", "unique(n)", "x[argsort(x)]"),
        "as_strided(flip(x, 0), (2,), (1,))",
    ],
)
def test_what_frameworks_may_decide_is_undefined(expression):
    assert answer(expression).undefined


def test_tied_positions_may_come_in_any_order_but_each_only_once():
    expected = answer("argsort(x)")
    wrong = [
        expected.wrong_values(np.array(it)).any()
        for it in ([3, 1, 2, 0], [1, 1, 2, 0], [1, 2, 3, 0])
    ]
    assert wrong == [False, True, True]


def test_a_tie_across_the_end_of_topk_allows_either_element():
    expected = answer("argtopk(x, 3)")
    assert [expected.wrong_values(np.array([0, 2, last])).any() for last in (1, 3, 2)] == [0, 0, 1]


def test_only_the_gradients_of_equal_elements_go_uncompared():
    low, high = answer("sort(x)").gradients.range["x"]
    assert (low.tolist(), high.tolist()) == ([4, -np.inf, 3, -np.inf], [4, np.inf, 3, np.inf])


@pytest.mark.parametrize(
    "text", ["~(m & m)[0]", "(~m)[0]", "(i | i) & i ^ i % (i + 1) // 2", "i & 1 == 0"]
)
def test_operators_are_printed_as_they_are_parsed(text):
    assert show(parse(f"{INPUTS}out = {text}")).endswith(f"out = {text}\n")


@pytest.mark.parametrize("op", [name for name, each in OPERATIONS.items() if each.compute])
def test_a_computed_index_is_the_one_that_was_asked_for(op):
    made = 0
    for seed in range(300):
        draw, builder = Seeded(f"{op}/{seed}"), Builder()
        shape = operands.labels(draw).shape
        mask, index = (
            Array(operands.flags(draw, shape)),
            operands.whole(draw, shape, -(seed % 2), 5),
        )
        for wanted in (mask, index):
            if draft := OPERATIONS[op].compute(draw, wanted):
                found = builder.value(builder.glue(draft, "out"))
                assert (found.dtype, found.choices) == (wanted.dtype, None)
                np.testing.assert_array_equal(found.data, wanted.data, strict=True)
                made += 1
    assert made

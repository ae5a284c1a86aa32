"""Tangents and second derivatives, against values worked out by hand."""

import numpy as np
import pytest

from gatherdiff.language.parser import parse
from gatherdiff.numerics.derivatives import Derivative
from gatherdiff.oracle.interpreter import evaluate

# Their tangents are [1, 2] and [4, 5].
INPUTS = 'x = array([2, 3], "float64")\nv = array(V, "float64")\ni = array([0, 0], "int64")\n'


def derived(derivative, expression, v="[3, 5]"):
    program = parse(f"{INPUTS.replace('V', v)}out = {expression}")
    return evaluate(program).under(derivative).gradients


@pytest.mark.parametrize(
    ("expression", "of_x", "of_v"),
    [
        ("x[[1, 1, 0]]", [2, 2, 1], [0, 0, 0]),
        ("x * v", [3, 10], [8, 15]),
        ("x.at[i].add(v)", [1, 2], [9, 0]),
        ("x.at[i].mul(v)", [15, 2], [70, 0]),
    ],
)
def test_each_input_has_a_tangent_of_the_outputs_shape(expression, of_x, of_v):
    shown = derived(Derivative.TANGENT, expression).shown
    assert (shown["x"].tolist(), shown["v"].tolist()) == (of_x, of_v)


@pytest.mark.parametrize(
    ("expression", "v", "of_x", "of_v"),
    [
        # The loss is (x1**2 + 2 * x1**2 + 3 * x0**2) / 2.
        ("x[[1, 1, 0]]", "[3, 5]", [3, 6], [0, 0]),
        # It is (x0 * v0)**2 / 2.
        ("x[0] * v[0]", "[3, 5]", [57, 0], [28, 0]),
        # It is (x0 * v0 * v1)**2 / 2, whose Hessian has one entry at v0 = 0.
        ("x.at[i].mul(v)[0]", "[0, 5]", [0, 0], [400, 0]),
    ],
)
def test_second_derivatives(expression, v, of_x, of_v):
    shown = derived(Derivative.SECOND, expression, v).shown
    assert (shown["x"].tolist(), shown["v"].tolist()) == (of_x, of_v)


@pytest.mark.parametrize("v", ["[3, 5]", "[0, 5]", "[0, 0]"])
def test_a_reduced_product_has_the_second_derivative_of_its_factors_written_out(v):
    reduced = derived(Derivative.SECOND, "x.at[i].mul(v)[0] + 1", v)
    written = derived(Derivative.SECOND, "x[0] * v[0] * v[1] + 1", v).shown
    assert not reduced.wrong(written)
    assert set(reduced.wrong({name: it + 1e-6 for name, it in written.items()})) == {"x", "v"}


def test_a_wrong_tangent_is_caught_and_one_that_is_open_is_not():
    tangents = derived(Derivative.TANGENT, "x.at[i].set(v)")
    assert not tangents.wrong({"x": np.array([0, 2]), "v": np.array([4, 0])})
    assert list(tangents.wrong({"x": np.array([0, 2]), "v": np.array([5, 1])})) == ["v"]

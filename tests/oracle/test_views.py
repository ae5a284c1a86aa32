"""`base`, against writes through NumPy's own views."""

import numpy as np
import pytest

from gatherdiff.language.parser import parse
from gatherdiff.oracle.interpreter import evaluate

X = 'x = arange((3, 4), "float32")\n'


@pytest.mark.parametrize(
    "lines",
    [
        "v = x[1:]; v[0] = 50",
        "v = x[::-2, None, 1]; v[[1]] += 50",
        "v = transpose(x[:, 1:], (1, 0)); v[2, 1:] = 50",
        "v = squeeze(expand_dims(x, 1), 1); v[1] *= 2; v = v[:, 2]; v[0] = 50",
        "x[0] = 9; v = x[1]; v[v.shape[0] - 1] = 50",
    ],
)
def test_a_write_to_a_view_shows_in_its_base(lines):
    x = np.arange(12, dtype="float32").reshape(3, 4)
    exec(lines, {**vars(np), "x": x})
    assert evaluate(parse(f"{X}{lines}\nout = base(v)")).output.data.tolist() == x.tolist()


@pytest.mark.parametrize(
    "made", ["copy(x[1:])", "x[[1, 2]]", "x[1:] + 0", "reshape(x[1:], (2, 4))"]
)
def test_what_is_no_view_is_its_own_base(made):
    output = evaluate(parse(f"{X}v = {made}\nv[0] = 50\nout = base(v)")).output
    assert output.data.tolist() == [[50] * 4, [8, 9, 10, 11]]


def test_the_name_behind_the_view_stays_as_it_was():
    assert evaluate(parse(f"{X}v = x[1:]; v[0] = 50; out = x + 0")).output.data.max() == 11


def test_the_gradient_goes_through_the_view():
    text = 'x = arange((3,), "float32"); u = array(7, "float32"); v = x[1:]; v[0] = u; y = base(v)'
    shown = evaluate(parse(text)).gradients.shown
    assert (shown["x"].tolist(), shown["u"].tolist()) == ([1, 0, 3], 2)

"""Gradients against finite differences of the oracle's values."""

from itertools import product

import numpy as np
import pytest

from gatherdiff.generate.stream import Stream
from gatherdiff.language.parser import parse
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.registry import FURTHER
from gatherdiff.oracle.interpreter import evaluate
from oracle_checks import MODES, run

STEP = 1e-6


def in_float64(program, base=None, shifts=()):
    """With `base`, inputs move by `shifts` while masks, indices and sizes stay as they were."""

    def override(number, step):
        before = base and base.results[number]
        if base and not (isinstance(before, Array) and before.inexact):
            return before
        result = (
            step.but(dtype="float64") if step.get("dtype") in dtypes.FLOATING else step
        ).evaluate()
        # `copy` gives back its operand, which has moved already.
        moves = before in shifts and "x" not in step.arguments
        return Array(result.data + shifts[before]) if moves else result

    return evaluate(program, override)


def slope(program, base, direction):
    def values(step):
        shifts = {base.inputs[name]: step * each for name, each in direction.items()}
        return in_float64(program, base, shifts).output.data.ravel()

    return (values(STEP) - values(-STEP)) / (2 * STEP)


def assert_matches_differences(program):
    """Returns how many directions could be checked."""
    base, random = in_float64(program), np.random.default_rng(0)
    if base.gradients is None or base.output.dtype != "float64":
        return 0
    if any(isinstance(r, Array) and r.dtype in dtypes.COMPLEX for r in base.results):
        return 0
    # A padding row has no gradient by definition, and positions and bits jump.
    jumps = ("embedding", "bitcast", "nonzero", "searchsorted", "unique", "arg")
    if any(step.op.startswith(jumps) and step.x.floating for step in base.steps):
        return 0
    # The oracle puts no element in order once it has been rounded.
    if any(
        step.op in ("sort", "topk") and step.x not in base.inputs.values() for step in base.steps
    ):
        return 0
    finite, checked = np.isfinite(base.output.data.ravel()), 0
    w = 1 + np.arange(finite.size) % 1021
    may_tie = any(step.get("reduce") in ("min", "max") or step.op in FURTHER for step in base.steps)
    for name, shown in base.gradients.shown.items():
        low, high = base.gradients.range[name]
        # At a tie the output has no slope, and so the gradient has a range. An endless one can
        # hide a tie.
        smooth = (high - low < 1e-6) | (np.isinf(low) & (not may_tie))
        direction = random.uniform(1, 2, shown.shape) * smooth
        with np.errstate(all="ignore"):
            measured = slope(program, base, {name: direction})
        if finite.all() and np.isfinite(shown).all():
            noise = 1e-8 * (1 + np.abs(base.output.data.ravel()) @ w)
            assert measured @ w == pytest.approx((shown * direction).sum(), rel=1e-6, abs=noise)
            checked += 1
    return checked


X = 'x = array([[1.5, -2.25, 0], [4.5, 0.75, -6.5]], "float64")'
V = 'v = array([[2.5, -3.5, 0.25], [-1.25, 5.5, 3.25]], "float64")'
INDEX = "[[0, 2, 0], [1, -2, 1]]"


@pytest.mark.parametrize(
    "line",
    [
        "y = x[[1, 1, 0], None, ::-2] * v[0, 0]",
        f"y = gather(x, 1, {INDEX}) - take_along_axis(v, [[1, 1, 0]], 0)",
        'y = take(x, [[0, 9], [2, 2]], 1, 1, mode="fill", fill_value=3) + v[:, :2]',
        "y = gather_nd(x, [[1], [1]]) * masked_select(v, [[True], [False]])",
        "y = masked_scatter(x, [True, False, True], v)",
        "y = masked_fill(x, x > 1, v[1, 1])",
        "y = where(x > 1, x * x, v[0])",
        "y = concat([flip(x, 1), v, x], 0) * sum(x, 0)",
        "y = broadcast_to(expand_dims(transpose(x, (1, 0)), 0), (2, 3, 2)) * reshape(v, (3, 2))",
        'y = full_like(x, 2) * astype(astype(v, "int32"), "float64")',
        "x[:, [0, 2]] *= v[:, :2]",
        "x[[0, 0], 1] -= v[:, 1]",
        "x[[0, 0], 1] = v[0, 1]",
        "y = x.at[0, [2, 2, 1]].mul(x[0])",
        'y = scatter_nd(x, [[1], [1]], v, "mul")',
    ],
)
def test_each_operation(line):
    assert assert_matches_differences(parse(f"{X}\n{V}\n{line}")) == 2


@pytest.mark.parametrize("reduce", [None, "add", "mul", "min", "max", "mean"])
def test_each_reduction(reduce):
    for include_self, mode in product((True, False), MODES):
        index = "[[0, 5, 0], [1, -2, -4]]" if mode else INDEX
        line = f"y = scatter(x, 1, {index}, v, {reduce!r}, {include_self}, mode={mode!r})"
        assert assert_matches_differences(parse(f"{X}\n{V}\n{line}")) == 2


def test_generated_programs():
    assert sum(assert_matches_differences(Stream(11)[n]) for n in range(700)) > 300


@pytest.mark.parametrize(
    ("dtype", "period"), [("float16", 13), ("bfloat16", 13), ("float32", 1021), ("float64", 1021)]
)
def test_the_weights(dtype, period):
    shown = run(f'x = zeros((2, 600), "{dtype}")').gradients.shown["x"]
    assert shown.ravel().tolist() == [1 + k % period for k in range(1200)]


def test_only_floating_inputs_have_one_and_an_unused_one_has_zeros():
    gradients = run(
        'x = arange(2, "float32")',
        'i = array([1], "int64")',
        'x = arange(2, "float32")',
        'y = x[i] + arange(1, "float32")',
    ).gradients
    assert {n: g.tolist() for n, g in gradients.shown.items()} == {"x": [0, 0], "x_2": [0, 1]}
    assert list(gradients.wrong({"x": np.array([0, 1e-30]), "x_2": np.array([0, 1.0])})) == ["x"]

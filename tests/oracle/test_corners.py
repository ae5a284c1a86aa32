"""Where several results are allowed, each of them passes and their neighbours fail."""

from itertools import product
from math import inf, nan

import numpy as np
import pytest

from oracle_checks import run


def allows(expected, values):
    return not expected.wrong_values(np.array(values, expected.output.data.dtype)).any()


def allows_gradients(expected, **given):
    actual = expected.gradients.shown | {n: np.array(g, float) for n, g in given.items()}
    return not expected.gradients.wrong(actual)


X = 'x = array([1, 2, 3], "float32")'
REPEATED = (X, 'v = array([10, 20, 30], "float32")', "x[[0, 1, 0]] = v")


def test_a_repeated_index_takes_any_one_candidate():
    expected = run(*REPEATED)
    assert expected.output.data.tolist() == [30, 20, 3]
    assert allows(expected, [10, 20, 3])
    for miss in ([1, 20, 3], [20, 20, 3], [40, 20, 3], [nan, 20, 3], [10, 10, 3], [10, 20, 4]):
        assert not allows(expected, miss)


def test_only_the_gradients_of_competing_values_are_free():
    expected = run(*REPEATED)
    assert expected.gradients.shown["v"].tolist() == [0, 2, 1]
    for free in ([1, 2, 1], [1, 2, 0], [nan, 2, -9]):
        assert allows_gradients(expected, v=free)
    assert not allows_gradients(expected, v=[0, 0, 1])
    assert not allows_gradients(expected, x=[1, 0, 3])
    assert not allows_gradients(expected, x=[0, 0, 0])


def test_a_scalar_does_not_compete_with_itself():
    expected = run(X, 'v = array(7, "float32")', "x[[1, 1]] = v", "y = x * 2")
    assert allows(expected, [2, 14, 6])
    assert not allows(expected, [2, 28, 6])
    assert allows_gradients(expected, v=4)
    assert not allows_gradients(expected, v=8)


@pytest.mark.parametrize("value", ["7", "nan"])
def test_equal_candidates_leave_one_value(value):
    assert not allows(run(X, f"x[[0, 0]] = [{value}, {value}]", "y = x * 1"), [0, 2, 3])


@pytest.mark.parametrize(
    ("dtype", "candidates", "miss"),
    [
        ("float16", [nan, -inf, 5, 1], 2),
        ("bfloat16", [1, nan, 5], inf),
        ("complex64", [1j, 2, nan, 1 + 1j], 1),
        ("uint64", [2**64 - 1, 2**64 - 3, 0], 2**64 - 2),
        ("int8", [-128, 127, 0], 1),
    ],
)
def test_candidates_of_every_kind(dtype, candidates, miss):
    expected = run(f'x = zeros(1, "{dtype}")', f"x[{[0] * len(candidates)}] = {candidates}")
    assert all(allows(expected, [each]) for each in candidates)
    assert not allows(expected, [miss])


@pytest.mark.parametrize(
    "move",
    [
        "y = x[[0]]",
        "y = flip(reshape(copy(x), (1, 3)), 1)[:, 2]",
        "y = where([True], x[0], 5)",
        "y = x[:1].at[[0, 0]].set(x[[0, 0]])",
        'y = concat([x, zeros(1, "float64")], 0)[:1]',
        'y = put(zeros(1, "complex64"), 0, x[0])',
    ],
)
def test_candidates_survive_a_move(move):
    expected = run(*REPEATED, move)
    assert [allows(expected, [value]) for value in (10, 20, 30)] == [True, False, True]


def test_each_candidate_keeps_its_rounding_bound():
    start = ('x = zeros(1, "complex128")', 'v = array([1+9j, 1+5j, 1+1j, 4], "complex128") * 0.5')
    expected = run(*start, "x[[0, 0, 0, 0]] = v")
    assert allows(expected, [0.5 + 2e-16 + 2.5j])
    assert not allows(expected, [0.5 + 1e-9 + 2.5j])


def test_candidates_add_up_over_writes():
    expected = run(*REPEATED, "x[[2, 2]] = x[:2]")
    assert [allows(expected, [30, 20, k]) for k in (10, 20, 30, 3)] == [True, True, True, False]


@pytest.mark.parametrize("line", ["y = x + 0", "y = x * 1", "y = x.at[[0]].add(0)", "x[0] -= 0"])
def test_after_arithmetic_only_that_element_is_free(line):
    expected = run(*REPEATED, line)
    assert allows(expected, [-99, 20, 3])
    assert not allows(expected, [30, 21, 3])


def test_gradients_through_a_free_element_are_free():
    expected = run(*REPEATED, 'u = arange(3, "float32")', "y = x * u")
    assert allows_gradients(expected, u=[-5, 40, 9])
    assert not allows_gradients(expected, u=[30, 41, 9])


@pytest.mark.parametrize(
    "use",
    ["x[i]", "x[: i[0]]", "take(x, i)", "masked_select(x, i > 0)", "where(i, x, 0)", "x[i + 0]"],
)
def test_candidates_in_an_index_a_mask_or_a_size_are_undefined(use):
    start = (X, 'i = zeros(3, "int64")', "i[[0, 0]] = [1, 2]")
    expected = run(*start, f"y = {use}")
    assert (bool(expected.undefined), expected.error, expected.output) == (True, None, None)
    assert run(*start, "i[0] = 1", f"y = {use}").output


def tie(reduce, dtype="float32", include_self=True):
    loser = 1 if reduce == "max" else 9
    return run(
        f'x = array([0, 5, 5], "{dtype}")',
        f'v = array([5, 5, {loser}, 5], "{dtype}")',
        f'y = put(x, [1, 1, 1, 2], v, 0, "{reduce}", {include_self})',
    )


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "float64"])
@pytest.mark.parametrize("reduce", ["min", "max"])
def test_a_tie_splits_in_any_way_that_is_non_negative_and_adds_up(reduce, dtype):
    expected = tie(reduce, dtype)
    assert expected.gradients.shown["v"] == pytest.approx([2 / 3, 2 / 3, 0, 1.5])
    for a, b, c in product([-0.5, 0, 0.5, 1, 1.5, 2, 2.5], repeat=3):
        allowed = min(a, b, c) >= 0 and a + b + c == 2
        assert allows_gradients(expected, x=[1, a, 3], v=[b, c, 0, 0]) == allowed
    third = float(np.array(2 / 3).astype(expected.output.data.dtype))
    assert allows_gradients(expected, x=[1, third, 0], v=[third, third, 0, 3])
    assert not allows_gradients(expected, x=[1, 1, 3], v=[0, 0, 1, 0]), "a loser has a share"
    assert not allows_gradients(expected, x=[1, 2, 2], v=[1, 0, 0, 0]), "a share changes ties"
    assert not allows_gradients(expected, x=[0, 2, 3], v=[0, 0, 0, 0]), "an untouched element"


def test_an_excluded_old_value_is_not_in_the_tie():
    expected = tie("max", include_self=False)
    assert allows_gradients(expected, x=[1, 0, 0], v=[2, 0, 0, 3])
    assert not allows_gradients(expected, x=[1, 1, 0], v=[1, 0, 0, 3])


def test_a_tie_with_a_constant_may_keep_any_part():
    expected = run(X, "y = x.at[1].max(2) * -1")
    shares = (-2.5, -2, -0.5, 0, 0.5)
    allowed = [allows_gradients(expected, x=[-1, share, -3]) for share in shares]
    assert allowed == [False, True, True, True, False]


def test_a_tie_after_a_tie():
    lines = [f'{name} = array([1], "float32")' for name in "abc"]
    expected = run(*lines, "y = a.at[:].max(b).at[:].min(c)")
    for a, b, c in product([0, 0.5, 1], repeat=3):
        assert allows_gradients(expected, a=[a], b=[b], c=[c]) == (a + b + c == 1)


def test_an_element_that_ties_with_itself_keeps_its_whole_gradient():
    expected = run(X, "y = x.at[:].max(x)")
    assert allows_gradients(expected, x=[1, 2, np.nextafter(np.float32(3), np.float32(4))])
    assert not allows_gradients(expected, x=[1, 1, 3])
    assert not allows_gradients(expected, x=[1, 4, 3])


def test_ties_that_share_a_member_or_reach_it_through_arithmetic():
    expected = run(
        'x = array([6, 6], "float32")',
        'v = array([1, 2], "float32")',
        "y = x.at[:].max(sum(v) * 2)",
    )
    for a, b, v in product([0, 1], [0, 1, 2], range(7)):
        assert allows_gradients(expected, x=[a, b], v=[v, v]) == (v == 2 * (3 - a - b))
    assert not allows_gradients(expected, x=[1, 0], v=[6, 2])


def test_only_the_tie_that_does_not_add_up_is_marked():
    wrong = tie("max").gradients.wrong({"x": np.array([1, 2, 3]), "v": np.array([0, 0, 0, 3])})
    assert {name: mask.nonzero()[0].tolist() for name, mask in wrong.items()} == {
        "x": [2],
        "v": [3],
    }


def test_a_wide_bound_elsewhere_does_not_excuse_a_split():
    expected = run(
        'x = array([5, 1], "float32")',
        'v = array([5], "float32")',
        'y = x.at[[0]].max(v) * array([1, 1e9], "float32")',
    )
    assert allows_gradients(expected, x=[1, 2e9 + 128], v=[0])
    assert not allows_gradients(expected, x=[1, 2e9], v=[1])


def test_a_split_adds_up_in_a_large_array():
    expected = run('x = zeros(2000, "float32")', 'v = zeros(2000, "float32")', "y = x.at[:].max(v)")
    w, none = 2 * expected.gradients.shown["x"], np.zeros(2000)
    assert allows_gradients(expected, x=w, v=none)
    assert not allows_gradients(expected, x=w, v=w)
    assert not allows_gradients(expected, x=none, v=none)


@pytest.mark.parametrize("reduce", ["min", "max"])
@pytest.mark.parametrize("v", ["[nan, 2]", "[2, nan]"])
def test_nan_wins_and_its_gradient_is_free(reduce, v):
    expected = run(X, f'v = array({v}, "float32")', f"y = x.at[[0, 0]].{reduce}(v)")
    assert allows(expected, [nan, 2, 3])
    assert not any(allows(expected, [value, 2, 3]) for value in (1, 2, inf))
    assert allows_gradients(expected, x=[nan, 2, 3], v=[7, nan])
    assert not allows_gradients(expected, x=[0, nan, 3])


def test_an_integer_mean_rounds_down_or_towards_zero():
    expected = run('x = array([-3, 3, -4], "int32")', 'y = put(x, [0, 1, 2], 0, 0, "mean")')
    allowed = [v for v in product(range(-3, 3), repeat=3) if allows(expected, v)]
    assert allowed == [(-2, 1, -2), (-1, 1, -2)]


@pytest.mark.parametrize(("dtype", "value"), [("int8", 100), ("int64", 2**62)])
def test_an_integer_mean_whose_sum_overflows_allows_the_true_mean(dtype, value):
    assert allows(run(f'x = array([{value}], "{dtype}")', 'y = put(x, [0], x, 0, "mean")'), [value])


@pytest.mark.parametrize(
    ("dtype", "eps"), [("bfloat16", 2**-7), ("float16", 2**-10), ("float32", 2**-23)]
)
def test_an_inexact_sum_is_compared_within_the_stated_bound(dtype, eps):
    expected = run(f'x = array([0.5, 1.5, 2], "{dtype}")', "y = sum(x)")
    bound = 2 * 3 * eps * 4
    for factor in (-1.1, -0.9, 0.9, 1.1):
        assert expected.wrong_values(np.array(4 + factor * bound)) == (abs(factor) > 1)


def test_whole_numbers_that_the_dtype_holds_are_exact():
    expected = run(X, "y = sum(x * x)")
    assert not allows(expected, np.nextafter(np.float32(14), np.float32(15)))
    assert not allows_gradients(expected, x=[2, 4, np.nextafter(6, 7)])


def test_an_inexact_gradient_is_compared_within_a_bound():
    expected = run(X, 'y = put(x, [0, 0], 1, 0, "mean")')
    assert allows_gradients(expected, x=[np.float32(1 / 3), 2, 3])
    assert not allows_gradients(expected, x=[0.33334, 2, 3])


@pytest.mark.parametrize("reduce", ["add", "mul"])
@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32"])
def test_every_order_of_accumulation_is_allowed(dtype, reduce):
    random = np.random.default_rng(0)
    pool = [0, 1, -1, 0.1, 3, 255, 257, -2047, 1e-4, 1e4, 6e4, 1e-30, 1e30, 2**24, inf]
    for _ in range(150):
        expected = run(
            f'v = array({random.choice(pool, 4).tolist()}, "{dtype}")',
            f'y = put(zeros(1, "{dtype}"), [0, 0, 0, 0], v, 0, "{reduce}", False)',
        )
        for _ in range(4):
            a, b, c, d = random.permutation(expected.inputs["v"].data)
            with np.errstate(all="ignore"):
                result = a + b + c + d if reduce == "add" else a * b * c * d
            assert allows(expected, [result]), (a, b, c, d)


def test_a_product_that_underflows_keeps_its_true_gradient():
    expected = run('x = array([1e-200, 1e-200], "float64")', "y = x[:1].at[0].mul(x[1])")
    assert allows_gradients(expected, x=[1e-200, 1e-200])


def test_a_float_that_an_integer_cannot_hold_is_free():
    expected = run('x = array([nan, 300, -1.5], "float32")', 'y = astype(x, "int8")')
    assert allows(expected, [9, 9, -1])
    assert not allows(expected, [0, 44, -2])


def test_complex_arrays_have_values_only():
    expected = run(X, 'z = arange(3, "complex64", 1j)', "y = x * z")
    assert expected.gradients is None
    assert allows(expected, [1j, 2 + 2j, 6 + 3j])
    assert not allows(expected, [-1j, 2 + 2j, 6 + 3j])
    assert allows_gradients(run(X, 'y = astype(x * 1j, "float32")'), x=[9, 9, 9])


def test_a_product_may_be_differentiated_by_dividing_it():
    """Even for an element that the write leaves alone."""
    expected = run('x = array([3, 163], "float16")\nout = put(x, [0], 5, 0, reduce="mul")')
    assert allows_gradients(expected, x=[5.004, 2.002])
    assert not allows_gradients(expected, x=[5, 2.1])
    assert not allows_gradients(expected, x=[5.1, 2])

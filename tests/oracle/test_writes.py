"""Writes against element loops and NumPy, on every tiny shape."""

from itertools import product

import numpy as np
import pytest

import loop_reference
from oracle_checks import (
    MODES,
    assert_agrees,
    counting,
    cycling,
    numpy_answer,
    plain_arguments,
    run,
    shapes,
    step_of,
    wrong_values,
)

SHAPES = shapes([0, 1, 2])
REDUCTIONS = (None, "add", "mul", "min", "max", "mean")


def check(op, **arguments):
    step = step_of(op, **arguments)
    return assert_agrees(step, loop_reference.result(op, plain_arguments(step)))


def values():
    return [50, *(counting(shape, start=50) for shape in [*SHAPES, (1, 1, 2)])]


@pytest.mark.parametrize("reduce", [None, "add"])
def test_every_relation_of_sizes_along_an_axis(reduce):
    for shape, index_shape in product(shapes([1, 2]), shapes([1, 2])):
        x, index = counting(shape), cycling((0, -1, 0), index_shape)
        fits = len(shape) == len(index_shape)
        for axis, v in product(range(len(shape)), values() if fits else [50]):
            check("scatter", x=x, axis=axis, index=index, src=v, reduce=reduce)
            check("put_along_axis", x=x, index=index, v=v, axis=axis, reduce=reduce)


def test_every_relation_of_sizes_in_put_and_scatter_nd():
    for shape, index_shape, v in product(SHAPES, [(), (0,), (2,), (2, 1), (1, 2)], values()):
        x, index = counting(shape), cycling((0, -1, 0), index_shape)
        check("scatter_nd", x=x, index=index, v=v)
        for axis in (None, -1):
            check("put", x=x, index=index, v=v, axis=axis)


def test_masked_writes():
    for shape, mask_shape in product(SHAPES, SHAPES):
        x, mask = counting(shape), cycling((True, False, True), mask_shape)
        for v in (50, np.array(50.0), counting((1,), start=50), counting((2, 2), start=50)):
            check("masked_fill", x=x, mask=mask, v=v)
            check("masked_scatter", x=x, mask=mask, src=v)


def forms(index, v, include_self):
    yield "scatter", {"axis": 0, "index": index, "src": v, "include_self": include_self}
    yield "put_along_axis", {"axis": 0, "index": index, "v": v, "include_self": include_self}
    yield "put", {"index": index, "v": v, "include_self": include_self}
    if include_self:
        yield "scatter_nd", {"index": index[:, None], "v": v}
        yield "at", {"key": index, "v": v}


@pytest.mark.parametrize("reduce", REDUCTIONS)
@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_reductions_under_every_mode(dtype, reduce):
    x, v = np.array([4, -7, 2], dtype), np.array([-3, 5, 0, -8], dtype)
    indices = [(0, 0, 0, 0), (2, -1, 1, 2), (3, 0, -4, 0), (-5, 7, 4, 3)]
    for index, mode, include_self in product(indices, MODES, (True, False)):
        for op, arguments in forms(np.array(index), v, include_self):
            check(op, x=x, reduce=reduce, mode=mode, **arguments)


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_exactly_the_candidates_are_allowed(reduce):
    x, v = np.array([4, -7]), np.array([-3, 5, -8])
    for index, include_self in product(product((0, 1), repeat=3), (True, False)):
        arguments = {"x": x, "index": list(index), "v": v, "axis": 0, "reduce": reduce}
        arguments["include_self"] = include_self
        got, allowed = check("put", **arguments), loop_reference.candidates("put", arguments)
        for value in range(-9, 7):
            wrong = wrong_values(got, np.full(2, value))
            assert wrong.tolist() == [value not in each for each in allowed.values()]


@pytest.mark.parametrize(
    ("reduce", "ufunc"),
    [("add", np.add), ("mul", np.multiply), ("min", np.minimum), ("max", np.maximum)],
)
@pytest.mark.parametrize("dtype", ["bool", "uint8", "float16", "complex64"])
def test_at_is_numpys(dtype, reduce, ufunc):
    def accumulated(x, key, v):
        x = x.copy()
        ufunc.at(x, key, v)
        return x

    keys = [[0, 0], (slice(None), [1, 1]), (0, 1), ([1, 1], [0, 0]), np.eye(2, dtype=bool), [2]]
    for key, shape in product(keys, [(), (1,), (2,), (3,), (2, 1), (1, 1, 2)]):
        x, v = counting((2, 2), dtype, 0), counting(shape, dtype, 20)
        step = step_of("at", x=x, key=key, v=v, reduce=reduce)
        assert_agrees(step, numpy_answer(accumulated, x, key, v))


@pytest.mark.parametrize(
    "write",
    [
        'scatter(x, 0, [0], [-0.5], "add")',
        'put(x, [0], [-0.5], 0, "add")',
        "x.at[0].add(-0.5)",
        'x.at[[0]].add(array([-0.5], "float32"))',
    ],
)
def test_a_lossy_cast_may_come_before_or_after_a_reduction(write):
    expected = run('x = array([3, 7], "int32")', f"y = {write}")
    for allowed in ([3, 7], [2, 7]):
        assert not expected.wrong_values(np.array(allowed)).any()
    assert expected.wrong_values(np.array([3, 6])).tolist() == [False, True]


@pytest.mark.parametrize("v", ["[5]", "[[5]]", "x[:1]"])
@pytest.mark.parametrize(
    "write", ["x[0] = {}", "x = x.at[0].set({})", 'x = x.at[0].set({}, mode="clip")']
)
@pytest.mark.parametrize("dtype", ["bool", "float32"])
def test_one_element_takes_no_sequence(dtype, write, v):
    assert run(f'x = zeros((2,), "{dtype}")', write.format(v)).error


def test_a_write_changes_its_own_name_alone_and_reads_its_value_first():
    start = ('x = arange((3,), "int32")', "y = x", "view = y[:2]", "y[1:] = view")
    assert run(*start).output.data.tolist() == [0, 0, 1]
    assert run(*start, "z = concat([x, view], 0)").output.data.tolist() == [0, 1, 2, 0, 1]

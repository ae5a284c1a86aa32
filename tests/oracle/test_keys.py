"""Subscripts against element loops and NumPy, for every short key."""

import operator
from itertools import product

import numpy as np
import pytest

import loop_reference
from oracle_checks import (
    assert_agrees,
    counting,
    numpy_answer,
    plain_arguments,
    shapes,
    step_of,
)

FEW = [-1, slice(None, None, -1), None, ..., True, [1, 0], np.array([[0], [1]]), [True, False]]
MANY = [
    *FEW,
    *(2, -3, False, [], [2], [0.0], np.array(1), np.array(1.0), np.array(True)),
    *(slice(1, 1), slice(None, None, 0), slice(np.array(1), 2**64), np.eye(2, 3, dtype=bool)),
]


def check(x, key, mode=None):
    step = step_of("getitem", x=x, key=key, mode=mode)
    assert_agrees(step, loop_reference.result("getitem", plain_arguments(step)))
    if mode is None:
        assert_agrees(step, numpy_answer(operator.getitem, x, key))


@pytest.mark.parametrize("shape", [(), (0,), (2,), (2, 3), (0, 2), (2, 0)])
def test_keys_of_up_to_two_parts(shape):
    for key in [(), *MANY, *product(MANY, MANY)]:
        check(counting(shape), key)


@pytest.mark.parametrize("shape", [(2, 2), (2, 2, 2, 3)])
def test_keys_of_three_parts(shape):
    for key in product(FEW, repeat=3):
        check(counting(shape), key)


@pytest.mark.parametrize("mode", ["clip", "wrap", "fill"])
def test_modes_act_on_ints_and_index_arrays_alone(mode):
    parts = [5, -1, [-4, 1], slice(1, 9), None, ..., [True, False]]
    for key in product(parts, repeat=3):
        check(counting((2, 2, 3)), key, mode)


def test_every_slice():
    bounds = [None, -4, -3, -1, 0, 1, 3, 4]
    for start, stop, step in product(bounds, bounds, [None, -2, -1, 2, 2**64]):
        check(counting((3,)), slice(start, stop, step))


def assigned(x, key, v, update=None):
    x = x.copy()
    x[key] = v if update is None else update(x[key], v)
    return x


KEYS = [
    (),
    0,
    (0, 1),
    (0, 1, ...),
    (np.array(0), 1),
    np.array(0),
    ...,
    None,
    True,
    [1, 1],
    (0, [1]),
    [],
    (0, []),
]
MASKS = [[True, False], np.eye(2, dtype=bool), (np.eye(2, dtype=bool), ...)]


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_the_shapes_that_an_assignment_takes(dtype):
    for shape, key, value_shape in product(
        [(), (2,), (2, 2)], KEYS + MASKS, [*shapes([0, 1, 2]), (1, 1, 2), (2, 1, 1)]
    ):
        x, array = counting(shape, dtype), counting(value_shape, dtype, 10)
        for v in (array, array.tolist()) if dtype == "float32" else [array]:
            reference = numpy_answer(assigned, x, key, v)
            if (
                not array.size
                and loop_reference.result("setitem", {"x": x, "key": key, "v": v}) is None
            ):
                # NumPy lets through some empty values that do not broadcast. The language does not.
                reference = None
            assert_agrees(step_of("setitem", x=x, key=key, v=v), reference)
            step = step_of("setitem", x=x, key=key, v=v, operator="add")
            assert_agrees(step, numpy_answer(assigned, x, key, v, operator.iadd))


@pytest.mark.parametrize(
    ("name", "update"),
    [
        (None, None),
        ("add", operator.iadd),
        ("subtract", operator.isub),
        ("multiply", operator.imul),
    ],
)
def test_the_dtypes_that_an_assignment_takes(name, update):
    names = ["bool", "uint8", "int32", "float16", "float64", "complex64"]
    values = [True, 3, -1, 2.5, 1j, [2], [2.5], *(np.array([3], dtype) for dtype in names)]
    for dtype, v, key in product(names, values, [slice(1), [1, 1]]):
        x = counting((2,), dtype)
        step = step_of("setitem", x=x, key=key, v=v, operator=name)
        assert_agrees(step, numpy_answer(assigned, x, key, v, update))

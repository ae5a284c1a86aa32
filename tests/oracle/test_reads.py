"""Reads against element loops and NumPy, on every tiny shape."""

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
)

SHAPES = [*shapes([0, 1, 2]), (2, 1, 3), (2, 0, 2)]
# In range for every axis that has an element, and then out of range on both sides.
PATTERNS = [((0, -1), None), *(((1, -3, 2, -2, 0), mode) for mode in MODES[:4])]


def check(op, **arguments):
    step = step_of(op, **arguments)
    assert_agrees(step, loop_reference.result(op, plain_arguments(step)))
    return step


def axes(shape):
    return range(-len(shape) - 1, len(shape) + 1)


@pytest.mark.parametrize(("values", "mode"), PATTERNS)
def test_gather_and_take_along_axis(values, mode):
    for shape, index_shape in product(SHAPES, SHAPES):
        x, index = counting(shape), cycling(values, index_shape)
        for axis in axes(shape) if len(shape) == len(index_shape) else [0]:
            check("gather", x=x, axis=axis, index=index, mode=mode)
            step = check("take_along_axis", x=x, index=index, axis=axis, mode=mode)
            if mode is None:
                assert_agrees(step, numpy_answer(np.take_along_axis, x, index, axis))
        check("take_along_axis", x=x, index=index, axis=None, mode=mode)


@pytest.mark.parametrize(("values", "mode"), PATTERNS)
def test_take(values, mode):
    for shape, index_shape in product(SHAPES, [(), (0,), (1,), (2,), (2, 0), (2, 1), (1, 2)]):
        x, index = counting(shape), cycling(values, index_shape)
        for axis in [None, *axes(shape)]:
            step = check("take", x=x, index=index, axis=axis, mode=mode)
            if mode != "fill" and x.size and (shape or axis is None):
                assert_agrees(step, numpy_answer(np.take, x, index, axis, mode=mode or "raise"))
        for axis, batch_dims in product(range(len(shape)), (-1, 1, 2)):
            check("take", x=x, index=index, axis=axis, batch_dims=batch_dims, mode=mode)


@pytest.mark.parametrize(("values", "mode"), PATTERNS)
def test_gather_nd(values, mode):
    for shape, index_shape, batch_dims in product(SHAPES, [*SHAPES, (2, 1, 1)], (-1, 0, 1, 2)):
        index = cycling(values, index_shape)
        check("gather_nd", x=counting(shape), index=index, batch_dims=batch_dims, mode=mode)


def test_masked_select():
    for shape, mask_shape, values in product(SHAPES, SHAPES, [(True, False, True), (False,), (1,)]):
        check("masked_select", x=counting(shape), mask=cycling(values, mask_shape))


@pytest.mark.parametrize("mode", MODES)
def test_each_index_value_in_each_form(mode):
    x = counting((3,), "int16")
    for i in range(-7, 8):
        for index in (i, [i], np.array(i, "int8"), np.array([i], "int32")):
            check("take", x=x, index=index, axis=0, mode=mode, fill_value=-1)
            check("getitem", x=x, key=index, mode=mode, fill_value=-1)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64"])
def test_the_ends_of_an_index_dtype_keep_their_value(dtype, mode):
    for end in (np.iinfo(dtype).min, np.iinfo(dtype).max):
        check("gather", x=counting((300,)), axis=0, index=np.array([end], dtype), mode=mode)
        check("getitem", x=counting((7,)), key=end, mode=mode)


@pytest.mark.parametrize("mode", MODES)
def test_an_index_that_no_dtype_holds_is_an_error(mode):
    for huge in (2**64, -(2**64)):
        check("getitem", x=counting((7,)), key=huge, mode=mode)
        check("take", x=counting((7,)), index=huge, mode=mode)


@pytest.mark.parametrize("op", ["gather", "take_along_axis", "take", "gather_nd"])
def test_floats_and_bools_as_an_index(op):
    for index in (np.array([1.0]), np.array([True]), []):
        check(op, x=counting((3,)), index=index, **({} if op == "gather_nd" else {"axis": 0}))


def test_an_empty_list_is_a_mask_too():
    assert run('x = zeros((2, 0), "int8")', "y = masked_select(x, [])").output.shape == (0,)

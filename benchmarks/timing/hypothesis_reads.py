"""The test that one would write by hand: torch's subscript reads against NumPy, with gradients.

python hypothesis_reads.py EXAMPLES FURTHER prints how many it checked in a CPU second. On average,
each gets FURTHER input sets, whose indices NumPy draws.
"""

import sys
import time

import numpy as np
import torch
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices, integer_array_indices

torch.set_num_threads(1)


def check(shape, key):
    data = np.arange(np.prod(shape), dtype="float32").reshape(shape)
    expected = np.asarray(data[key])
    w = np.arange(1, expected.size + 1, dtype="float32").reshape(expected.shape)
    gradient = np.zeros(shape, "float32")
    np.add.at(gradient, key, w)

    x = torch.from_numpy(data).requires_grad_()
    parts = key if isinstance(key, tuple) else (key,)
    out = x[tuple(torch.from_numpy(p) if isinstance(p, np.ndarray) else p for p in parts)]
    out.backward(torch.from_numpy(w))
    assert np.array_equal(out.detach().numpy(), expected)
    assert np.array_equal(x.grad.numpy(), gradient)


def steps_back(key):
    parts = key if isinstance(key, tuple) else (key,)
    return any(isinstance(part, slice) and (part.step or 1) < 0 for part in parts)


def checked(examples):
    count, owed, random = 0, 0.0, np.random.default_rng(0)

    @seed(0)
    @settings(
        max_examples=examples, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(st.data())
    def test(data):
        nonlocal count, owed
        shape = data.draw(array_shapes(max_dims=4))
        key = data.draw(basic_indices(shape, allow_newaxis=True) | integer_array_indices(shape))
        count, owed = count + 1, owed + float(sys.argv[2])
        try:
            check(shape, key)
        except ValueError:
            # torch has no negative step.
            if not steps_back(key):
                raise
        while owed >= 1 and isinstance(key, tuple) and key and isinstance(key[0], np.ndarray):
            check(shape, tuple(random.integers(0, size, key[0].shape) for size in shape))
            owed -= 1

    test()
    return count


checked(50)
start = time.process_time()
print(checked(int(sys.argv[1])) / (time.process_time() - start))

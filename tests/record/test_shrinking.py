"""A recorded call is small, has the features of the real one, and none of its numbers."""

import itertools
import re

import numpy as np
import pytest

from gatherdiff import features
from gatherdiff.features.facts import Facts
from gatherdiff.generate.stream import Stream, block
from gatherdiff.language.printer import show
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.operators import OPERATORS
from gatherdiff.oracle.interpreter import evaluate
from gatherdiff.record.inside.calls import Call, Reader, Unsayable, of_numpy
from gatherdiff.record.inside.patterns import pattern
from gatherdiff.record.inside.recorder import described
from gatherdiff.record.inside.renumbering import renumbered
from gatherdiff.record.inside.shrinking import shrunk
from gatherdiff.record.programs import Writer

# The recorder has no hook that gives these.
UNHOOKED = {*OPERATORS, "invert", "maximum", "minimum", "clip", "bitcast", "segment_reduce"}
RANDOM = np.random.default_rng(0)


def read(op, **arguments):
    def tensor(value):
        data = np.array(value.data, order="C") if isinstance(value, Array) else value
        return of_numpy(data, "tensor") if isinstance(data, np.ndarray) else None

    return Reader(tensor).call(Call(op, **arguments))


def written(call):
    arguments = call.mapped(lambda _, each: described(each)).arguments
    writer = Writer({})
    writer.add({"op": call.op, "via": None, "framework": "numpy", "arguments": arguments})
    return writer.program()[0]


def small(call):
    with np.errstate(all="ignore"):
        return written(renumbered(shrunk(call)))


def features_of(program):
    expected = evaluate(program)
    return features.found(Facts(program, expected, len(expected.steps) - 1), features.IN_TRIGGERS)


def test_generated_calls_stay_valid_and_keep_their_features():
    valid = (it for it in block(Stream(5), 0) if it.expected.output is not None)
    steps = [step for it in itertools.islice(valid, 400) for step in it.expected.steps]
    alike = []
    for step in (it for it in steps if it.principal and it.op not in UNHOOKED):
        given = {name: it for name, it in step.arguments.items() if name not in ("via", "operator")}
        try:
            call = read(step.op, **given)
            whole, part = written(call), small(call)
        except Unsayable:
            continue
        assert evaluate(part).error is None, show(whole)
        alike.append(features_of(whole) == features_of(part))
    assert len(alike) > 500
    assert np.mean(alike) > 0.98


def with_one(shape, place, value, rest=None):
    data = RANDOM.normal(size=shape) if rest is None else rest.reshape(shape).copy()
    data[place] = value
    return data


DISTINCT = RANDOM.permutation(50_000)[:3000] + 1


@pytest.mark.parametrize(
    ("index", "has"),
    [
        (DISTINCT, set()),
        (with_one(3000, 2222, -7, DISTINCT), {"negative index"}),
        (with_one(3000, 2222, DISTINCT[1111], DISTINCT), {"repeated index"}),
        (with_one((30, 100), (22, 77), 60_000, DISTINCT), {"index out of range"}),
    ],
)
def test_one_odd_index_among_thousands_is_kept(index, has):
    call = read("take", x=RANDOM.normal(size=(60_000, 20)), index=index, axis=0)
    program = small(call)
    assert features_of(program) & {"negative index", "repeated index", "index out of range"} == has
    assert max(map(int, re.findall(r"(?<!\w)\d+", show(program)))) < 30
    plain = read("take", x=np.zeros((70_000, 30)), index=DISTINCT[:99], axis=0)
    assert (pattern(call) == pattern(plain)) == (not has)


@pytest.mark.parametrize("special", [np.nan, np.inf, -np.inf, 0.0])
def test_special_values_stay_and_no_other(special):
    x = with_one((40, 500), (33, 444), special)
    data = evaluate(small(read("getitem", x=x, key=slice(1, None)))).inputs["x"].data
    ordinary = data[np.isfinite(data) & (data != 0)]
    assert np.isclose(data, special, equal_nan=True).sum() == 1
    assert sorted(ordinary) == list(range(1, data.size))


def test_a_tie_stays_in_its_lane_and_order_is_kept():
    x = RANDOM.normal(size=(40, 500))
    x[33, 444] = x[33, 111]
    assert "equal elements" in features_of(small(read("sort", x=x, axis=1, descending=False)))
    program = small(
        read("sort", x=np.array([[0.25, -8.5], [0.125, 0.0]]), axis=0, descending=False)
    )
    assert evaluate(program).inputs["x"].data.tolist() == [[2, -1], [1, 0]]


@pytest.mark.parametrize(
    ("dtype", "given", "kept"),
    [("float32", 0.731, 1.0), ("float16", -1e9, -1e5), ("int8", 4242, 128), ("int64", 7.3, 1.5)],
)
def test_a_python_number_keeps_only_whether_it_fits(dtype, given, kept):
    call = read("masked_fill", x=np.array([5, 6], dtype), mask=np.array([True, False]), v=given)
    assert evaluate(small(call)).steps[-1].v == kept


@pytest.mark.parametrize(
    ("view", "made"),
    [
        (lambda x: x.transpose(1, 2, 0), "transpose(x, (1, 2, 0))"),
        (lambda x: x[..., ::3], "x[:, :, ::2]"),
        (lambda x: np.broadcast_to(x[:1], x.shape), "broadcast_to(x, (2, 3, 9))"),
    ],
)
def test_strides_become_views(view, made):
    x = view(RANDOM.normal(size=(10, 20, 300)))
    assert made in show(small(read("getitem", x=x, key=0)))


def test_a_value_follows_what_a_mask_and_an_index_select():
    mask = RANDOM.random(900) < 0.3
    key, value = (mask, RANDOM.integers(0, 70, mask.sum())), RANDOM.normal(size=mask.sum())
    program = small(read("setitem", x=RANDOM.normal(size=(900, 70)), key=key, v=value))
    assert evaluate(program).error is None
    assert "value of another shape" not in features_of(program)

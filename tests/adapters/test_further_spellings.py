"""Each native spelling of a maker or a move agrees with the oracle on some call."""

import pytest

from gatherdiff.operations.registry import FURTHER

pytestmark = pytest.mark.framework

INPUTS = {
    "x": 'array([[1, 5, 2], [4, 3, 6]], "float32")',
    "s": 'array([1, 2, 4], "float32")',
    "i": 'array([1, 0], "int64")',
}
CALLS = (
    *("sort(x)", "argsort(x, stable=True)", "topk(x, 2)", "argtopk(x, 2)", "argmax(x, 0)"),
    *("argmin(x, 1)", "maximum(x, s + 0.5)", "minimum(x, s + 0.5)", "clip(x + 0.5, 2, 4)"),
    *("nonzero(x)", "searchsorted(s, s)", "unique(i)", "unique_inverse(s)", "unique_counts(s)"),
    *("cumsum(x, 1)", "tril(x)", "triu(x)", "~(i // 2 % 3 & i | i ^ i)", "repeat(x, 2, 0)"),
    *("repeat(x, i, 0)", "tile(x, (2, 1))", "pad(x, (0, 1), (1, 0), fill=7)", "diagonal(x)"),
    *("diagonal_scatter(x > 0, i > 0)", "narrow(x, 1, 1, 2)", "narrow_scatter(x, x[:1], 0, 1)"),
    *("slices(x, (1,), (1,), (9,))", "split(x, 2, 0, 1)", "split(x, (1, 2), 1, 1)"),
    *("stack([x, x], 1)", "unfold(s, 0, 1, 1)", "as_strided(x, (2,), (4,))", "one_hot(i, 2)"),
    *("as_strided_scatter(i, i[:1], (1,))", 'bitcast(x, "int32")', "nll_loss(x, i)", "bincount(i)"),
    *("embedding(x, i)", "embedding_bag(x, i, i[1:])", "segment_reduce(x, i * 2)"),
)
ON_REQUEST = {
    "torch==2.13.0": ('put(x, i, x, 0, "add", via="index_add:view")',),
    "jax==0.10.2": (
        *('x.at[i, 1:].get(via="new_ref")', 'x.at[i].set(x, via="new_ref")'),
        'x.at[i].add(x, via="addupdate")',
    ),
}
SLOWER = ("jax==0.10.2", "tensorflow==2.22.0")


def program(call):
    return "".join(f"{name} = {made}\n" for name, made in INPUTS.items()) + f"out = {call}"


@pytest.mark.parametrize(
    "spec",
    [
        *("torch==2.13.0", "paddle==3.3.1", "numpy==2.4.6"),
        *(pytest.param(each, marks=[pytest.mark.slow, pytest.mark.nightly]) for each in SLOWER),
    ],
)
def test_each_spelling_agrees(target, trials, spec):
    found = [
        it for call in (*CALLS, *ON_REQUEST.get(spec, ())) for it in trials(spec, program(call))
    ]
    assert [it.job.lowered.source for it in found if it.verdict.is_finding] == []
    answered = (it for it in found if it.outcome.error is None)
    used = {each.name for it in answered for each in it.job.lowered.spellings if each}
    offered = target(spec).build.spellings
    assert {each.name for op in FURTHER for each in offered.get(op, ())} - used == set()

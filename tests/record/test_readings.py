"""Each native call, as the recorder reads it, means what the framework computed."""

import json
import os

import numpy as np
import pytest

from gatherdiff.oracle.interpreter import evaluate
from gatherdiff.record import pasted, snippets
from gatherdiff.targets.target import Target

pytestmark = pytest.mark.framework

# ruff: noqa: E501
START = """\
import json, numpy as np; {imports}
T = lambda a, t="float32": {tensor}(np.array(a, t))
x, i, j = T([[3, 1, 4, 9], [5, 8, 2, 6], [0, 7, 11, 10]]), T([2, 0], "int64"), T([[1], [3], [0]], "int64")
m, v, c = T([[1, 0, 0, 1]] * 3, "bool"), T([[20], [21], [22]]), T([[2, 1], [0, 3]], "int64")
rows, line, got = T(np.arange(8).reshape(2, 4)), T([1, 4, 4, 7]), []
"""
LIKE_NUMPY = """
    x[1:, [0, 2]]; x[m]; x.take(i, 1); N.take(x, i + 5, mode="wrap"); N.take_along_axis(x, j, 1)
    N.extract(m, x); N.sort(x, 0); N.argsort(x); x.argmax(1); N.argmin(x); N.cumsum(x, 1)
    N.argwhere(m); N.searchsorted(line, line, "right"); N.unique(line); N.tril(x, 1); N.triu(x)
    N.unique(line, return_counts=True)[1]; N.tile(x, 2)
    N.repeat(x, 2, 0); N.pad(x, ((1, 0), (0, 2)), constant_values=7); N.pad(x, 1, "reflect")
    N.split(x, [1], 1)[1]; N.stack([x, x + 1], 1); N.bincount(i); x.diagonal(1)
    N.concatenate([x[1:], x[:1]]).reshape(2, 6).transpose().sum(0)
"""
CALLS = {
    "torch==2.13.0": (
        "import torch; F = torch.nn.functional",
        "torch.from_numpy",
        """
        x[i, 1:]; x[m]; x.gather(1, j); torch.gather(input=x, dim=1, index=c); x.take(i)
        x.take_along_dim(j, 1); x.index_select(1, i); x.masked_select(m); x.select(-1, 2)
        x.index_put((i,), rows, True); x.scatter(1, j, v); x.scatter(1, j, value=5)
        x.clone().scatter_add_(1, j, v); x.scatter_reduce(1, j, v, "amin", include_self=False)
        x.index_reduce(0, i, rows, "prod"); x.put(i, line[:2]); x.index_add(0, i, source=rows)
        x.index_copy(0, i, rows); x.index_fill(1, i, 3); x.masked_fill(m, -2); x.masked_scatter(m, x)
        x.select_scatter(line, 0, 1); x.slice_scatter(rows, 0, 1); x.sort(0, True)[0]; x.sort()[1]
        x.argsort(dim=0); x.topk(2, largest=False)[0]; x.topk(2, 0)[1]; x.argmax(1); x.min(axis=0)[1]
        x.cumsum(1); m.nonzero(); torch.searchsorted(line, x, side="right"); torch.bucketize(x, line)
        line.unique(return_counts=True)[1]; x.tril(1); x.triu(); x.repeat_interleave(2, 1)
        x.tile(2, 1); x.repeat(1, 2); x.diagonal(1); x.diagonal_scatter(line[:3]); x.narrow(1, 1, 2)
        x.split(3, 1)[1]; x.chunk(2, 1)[1]; x.tensor_split(3)[2]; x.as_strided((2, 2), (3, 1))
        i.bincount(); x.unfold(1, 2, 1); torch.stack([x, -x], -1); F.one_hot(i, 4); F.embedding(i, x)
        F.embedding(i, x, 0); F.embedding_bag(i, x, i[1:], mode="max"); F.pad(x, (1, 0, 0, 2), value=7)
        F.pad(x, (1, 1), "replicate"); F.nll_loss(x, j[:, 0], reduction="none")
        torch.cat([x.t()[1:], x.t()[:1]]).unsqueeze(0).expand(2, -1, -1).flip(1).long().sum(0) % 5
        """,
    ),
    "jax==0.10.2": (
        "import jax; jax.config.update('jax_enable_x64', True); N, L = jax.numpy, jax.lax",
        "N.array",
        LIKE_NUMPY
        + """
        x.at[i + 2].get(mode="fill", fill_value=1); x.at[i].add(rows, unique_indices=True)
        x.at[:, 1].max(6); N.put_along_axis(x, j, v, 1, inplace=False); N.compress(m[0], x, 1)
        N.put(x, i, 5, inplace=False); N.place(x, m, x, inplace=False); L.top_k(x, 2)[1]
        L.slice(x, (1, 0), (3, 4), (1, 2)); L.dynamic_slice(x, (0, i[0]), (3, 2))
        L.dynamic_update_slice(x, v, (0, i[0])); L.pad(x, np.float32(2), [(1, 0, 0), (0, -1, 0)])
        L.gather(x, c, L.GatherDimensionNumbers((), (0, 1), (0, 1)), (1, 1))
        L.scatter_mul(x, i[:, None], rows, L.ScatterDimensionNumbers((1,), (0,), (0,)))
        N.unique(line, True, True)[2]; jax.ops.segment_sum(rows, i, 3); jax.new_ref(x)[1:]
        """,
    ),
    "paddle==3.3.1": (
        "import paddle as P; F = P.nn.functional",
        "P.to_tensor",
        """
        x[i, 1:]; x[m]; x.gather(i, 1); P.gather(x, 1, j); x.gather_nd(c); x.take(i + 20, "wrap")
        x.take_along_axis(j, 1); P.take_along_axis(x, j, 1, broadcast=False); x.index_select(i, 1)
        x.index_sample(j); x.masked_select(m); x.scatter(i, rows); P.scatter(x, 1, j, v)
        x.scatter(i, rows, overwrite=False); x.put_along_axis(j, v, 1, "add"); x.index_put((i,), rows)
        x.scatter_nd_add(c, line[:2]); x.index_add(i, 0, rows); x.index_fill(i, 1, 3)
        x.masked_fill(m, -2); x.masked_scatter(m, x); P.slice(x, [-1], [1], [3]); x.sort(0, True)
        P.strided_slice(x, [1], [0], [4], [2]); P.slice_scatter(x, rows, [0], [1], [3], [1])
        P.select_scatter(x, line, 0, 1); x.argsort(0); x.topk(2)[1]; x.argmin(1); x.cumsum(1)
        m.nonzero(); line.unique(return_counts=True)[1]; x.tril(1); x.repeat_interleave(2, 1)
        x.tile([2, 1]); x.diagonal(1); x.split([1, -1], 1)[1]; x.chunk(2, 1)[1]; i.bincount()
        P.stack([x, x], 1); P.searchsorted(line, x, right=True); F.pad(x, [1, 0, 0, 2], value=7)
        F.embedding(i, x); F.one_hot(i, 4); F.nll_loss(x, j[:, 0], reduction="none")
        P.concat([x[1:], x[:1]]).reshape([2, 6]).transpose([1, 0]).sum(0) * 2
        """,
    ),
    "tensorflow==2.22.0": (
        "import tensorflow as tf; N = tf.experimental.numpy",
        "tf.constant",
        """
        x[1:, ::-1]; x[m]; tf.gather(x, i, axis=1); tf.gather(x, j, batch_dims=1); tf.gather_nd(x, c)
        tf.nn.embedding_lookup(x, i); N.take_along_axis(x, j, 1); tf.boolean_mask(x, m[0], axis=1)
        tf.slice(x, [1, 1], [-1, 2]); tf.strided_slice(x, [0, 3], [3, 0], [2, -1]); tf.where(m)
        tf.tensor_scatter_nd_max(x, c, line[2:]); tf.scatter_nd(c, line[2:], [3, 4]); tf.argmax(x)
        tf.math.unsorted_segment_sum(rows, i, 3); tf.sort(x, 0, "DESCENDING"); tf.argsort(x)
        tf.math.top_k(x, 2)[1]; tf.cumsum(x, 1); tf.unique(line)[0]; tf.repeat(x, 2, 0)
        tf.tile(x, [2, 1]); tf.pad(x, [[1, 0], [0, 2]], "REFLECT"); tf.split(x, [1, 3], 1)[1]
        tf.stack([x, x], 1); tf.Variable(x)[1]; tf.Variable(x).sparse_read(i)
        tf.Variable(x).scatter_nd_add(c, line[2:]); tf.compat.v2.gather(x, i)
        tf.reduce_sum(tf.transpose(tf.reshape(tf.concat([x[1:], x[:1]], 0), [2, 6])), 0) * 2
        """,
    ),
    "numpy": ("N = np", "np.array", LIKE_NUMPY),
}


@pytest.mark.parametrize("spec", CALLS)
def test_a_call_reads_as_what_it_computed(spec, tmp_path):
    imports, tensor, listed = CALLS[spec]
    calls = [it.strip() for line in listed.splitlines() for it in line.split(";") if it.strip()]
    start, out = START.format(imports=imports, tensor=tensor), tmp_path / "got.json"
    body = "".join(f"got.append(np.array({each}).tolist())\n" for each in calls)
    snippet = pasted.snippet(f"{start}{body}json.dump(got, open({str(out)!r}, 'w'))", "calls")
    status, seen = snippets.run(snippet, Target(spec).locate(), os.environ)
    found = {}
    for chain in snippets.chains(snippet, seen):
        line = int(chain.program.header("site")[0].split(":")[1]) - start.count("\n") - 1
        found.setdefault(line, []).append(evaluate(chain.program).output)
    assert (status, seen.unsaid) == (0, {})
    unread = [
        call
        for line, (call, got) in enumerate(zip(calls, json.loads(out.read_text()), strict=True))
        if not any(it is not None and np.array_equal(it.data, got) for it in found.get(line, ()))
    ]
    assert unread == []

"""`record`: what it sees, and that the command cannot tell."""

import os
import subprocess
import sys

import pytest

from commands import gatherdiff
from gatherdiff.language.printer import show
from gatherdiff.targets.target import Target

OLD, CURRENT = "torch==1.6.0", "torch==2.13.0"
# Each line that ends in `# seen` must get a case.
TRAPS = {
    CURRENT: """
import multiprocessing, pickle, subprocess, sys, threading, torch
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint
torch.manual_seed(0)
x, i = torch.arange(12.0).reshape(3, 4), torch.tensor([[0], [2], [1]])
class Reversing(torch.autograd.Function):
    forward = staticmethod(lambda ctx, a: a * 1)
    backward = staticmethod(lambda ctx, g: g[[2, 1, 0]])  # seen
a = x.clone().requires_grad_()
checkpoint(lambda a: Reversing.apply(a).gather(1, i), a, use_reentrant=False).sum().backward()  # seen
print(a.grad, torch.vmap(torch.func.grad(lambda r, k: r[k].sum()))(x, i))  # seen
print(x.to("meta").gather(1, i.to("meta")))  # seen
def f(a, k):
    return F.pad(torch.gather(a, 1, k)[1:], (1, 0)) + F.embedding(k, a)[1:, 0, :2]
print(torch.compile(f, fullgraph=True, backend="eager")(x, i), torch.jit.script(f)(x, i))
print(torch.compile(lambda a: torch.Tensor.cumsum(a, 0), fullgraph=True, backend="eager")(x))
print(dict(torch._dynamo.utils.counters["frames"]), len([*torch.jit.trace(f, (x, i)).graph.nodes()]))
layer = torch.nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
with torch.no_grad():
    padding = torch.tensor([[False, False, True]])
    print(torch.nn.TransformerEncoder(layer, 1).eval()(x.unsqueeze(0), src_key_padding_mask=padding))
class Sub(torch.Tensor): pass
print(torch.tensor([x.sum(), x.sum().as_subclass(Sub)]))
print(pickle.loads(pickle.dumps(torch.gather))(x, 1, i))
class Mode(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        print(func.__name__)
        return func(*args, **(kwargs or {}))
with Mode():
    x[i]  # seen
i.resize_(100)
for kind in threading.Thread, multiprocessing.Process:
    job = kind(target=lambda: x[::2] if kind is threading.Thread else x[None])  # seen
    job.start(), job.join()
print(torch.rand(1), sys.path[1:], sys.argv)
sys.exit(7)
""",  # noqa: E501
    "jax==0.10.2": """
import jax, jax.numpy as jnp
x, i = jnp.arange(12.0).reshape(3, 4), jnp.array([0, 2, 1])
def f(x, i):
    y = x.at[i].add(1.0)  # seen
    return jax.vmap(lambda row, k: row[k])(y, i).sum()  # seen
print(jax.make_jaxpr(jax.grad(f))(x, i), jax.grad(f)(x, i))
print(jax.jit(jnp.take)(x, i), jnp.cumsum.lower(x).as_text())
""",
    "paddle==3.3.1": """
import paddle
x, i = paddle.arange(12.0).reshape([3, 4]), paddle.to_tensor([0, 2, 1])
def f(x, i):
    return paddle.gather(x, i)[1:]  # seen
print(paddle.jit.to_static(f, full_graph=True, backend=None)(x, i).tolist())
print(paddle.jit.to_static(lambda x: paddle.index_select(x, i), backend=None)(x).tolist())
print(paddle.to_tensor([x.sum(), x.mean()]).tolist(), x.astype("bfloat16")[i].shape)  # seen
""",
    "tensorflow==2.22.0": """
import tensorflow as tf
@tf.function(input_signature=[tf.TensorSpec([None, 4]), tf.TensorSpec([None], tf.int32)])
def f(x, i):
    return tf.gather(x, i)[:, : tf.size(i)]  # seen
print(f(tf.ones([3, 4]), [0, 2]), [op.type for op in f.get_concrete_function().graph.get_operations()])
class Boxed(tf.experimental.ExtensionType):
    x: tf.Tensor
@tf.experimental.dispatch_for_api(tf.gather_nd)
def gather_nd(params: Boxed, indices, batch_dims=0, name=None, bad_indices_policy=""):
    return "dispatched"
print(tf.gather_nd(Boxed(tf.ones(2)), [0]))
""",  # noqa: E501
}


@pytest.mark.framework
@pytest.mark.slow
@pytest.mark.parametrize("spec", TRAPS)
def test_it_sees_the_calls_and_changes_nothing(spec, record, tmp_path):
    done, lines = record(spec, TRAPS[spec]), TRAPS[spec].lstrip().splitlines()
    command = Target(spec).locate(), "main.py"
    bare = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "Traceback" not in bare.stderr
    assert (done.returncode, done.stdout) == (bare.returncode, bare.stdout)
    assert done.sites >= {f"main.py:{k}" for k, it in enumerate(lines, 1) if it.endswith("# seen")}
    assert ("the code that it compiles" in done.stderr) == spec.startswith(("torch", "paddle"))


@pytest.mark.framework
def test_cases_are_few_and_hold_nothing_of_the_users(record, tmp_path):
    installed = tmp_path / "site-packages" / "lookup"
    installed.mkdir(parents=True)
    (installed / "__init__.py").write_text("def rows(table, ids):\n    return table[ids]\n")
    done = record(
        OLD,
        """
        import subprocess, sys, torch
        sys.path.append("site-packages")
        import lookup
        table = torch.full((40_000, 16), 0.7357).cumsum(0)
        for step in range(300):
            ids = torch.arange(31_337, 31_400 + step)
            ids[5] = -9 if step == 250 else 12_345
            lookup.rows(table, ids)
        table.kthvalue(1), table.kthvalue(2)
        subprocess.run([sys.executable, "-c", "import torch; torch.ones(3).tril(0)"], stderr=-3)
        """,
    )
    read = [show(it) for it in done.cases if it.header("library") == ["lookup/__init__.py:2"]]
    assert sorted("-" in each for each in read) == [False, True]
    assert all(each.startswith("# site: main.py:8\n") for each in read)
    everything = "".join(it.read_text() for it in (tmp_path / "recorded").iterdir())
    assert [it for it in ("357", "313", "12345", str(tmp_path)) if it in everything] == []
    assert "# site: <string>:1\n# raised: yes" in everything
    assert "main.py:9: torch.Tensor.kthvalue, 2 calls" in done.stderr
    assert "kthvalue" in (tmp_path / "recorded" / "not-recorded.txt").read_text()


def test_the_command_keeps_its_status_its_options_and_its_sitecustomize(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('mine')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    code = "import os, sys; print(sys.argv[1:], flush=True); os.kill(os.getpid(), 9)"
    done = gatherdiff("record", sys.executable, "-c", code, "--out", "x", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (137, "mine\nmine\n['--out', 'x']\n")
    assert "No Python process imported torch" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--", "no-such-command"], "cannot run"), (["--out", os.devnull, "true"], "give a folder")],
)
def test_bad_usage(words, message, tmp_path):
    done = gatherdiff("record", *words, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True)


@pytest.mark.framework
@pytest.mark.parametrize("workers", [[], pytest.param(["-n", "1"], marks=pytest.mark.nightly)])
def test_a_pytest_session(workers, tmp_path):
    (tmp_path / "conftest.py").write_text("from torch import gather\n")
    (tmp_path / "test_a.py").write_text(
        "import conftest, torch\n"
        "def test_a():\n"
        "    assert conftest.gather(torch.ones(2), 0, torch.tensor([1])) == 1\n"
    )
    (packages,) = Target(CURRENT).locate().parents[1].glob("lib/*/site-packages")
    plain = {name: it for name, it in os.environ.items() if not name.startswith("PYTEST")}
    command = sys.executable, "-m", "pytest", "--gatherdiff-record", "cases", *workers
    done = subprocess.run(
        command, cwd=tmp_path, env={**plain, "PYTHONPATH": str(packages)}, capture_output=True
    )
    assert done.returncode == 0, done.stdout
    (case,) = (tmp_path / "cases").iterdir()
    assert case.read_text().startswith("# site: test_a.py:3\n")

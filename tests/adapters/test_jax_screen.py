"""JAX's screen, on a real release."""

from dataclasses import replace

import pytest

from gatherdiff.execute.batches import run_batched
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.language.parser import parse

pytestmark = pytest.mark.framework

X = 'x = arange((3,), "float32")\ni = array([2, 0], "int64")\n'


@pytest.fixture(scope="module")
def screened(target):
    """`screened(mode, text)` is the trial of a program's first spelling."""

    def run(mode, text):
        with target(f"jax==0.10.2:{mode}").worker() as worker:
            job, *_ = jobs_for(Subject.of(parse(text)), worker.build)
            return run_batched(worker, [replace(job, screened=True)])[0]

    return run


@pytest.mark.parametrize(
    ("mode", "form"),
    [
        ("eager", "gather promise"),
        ("jit", "broadcast_in_dim>gather index"),
        ("vmap", "gather batched"),
    ],
)
def test_it_gives_values_gradients_and_forms(screened, mode, form):
    outcome = screened(mode, X + "out = x[i]").outcome
    assert outcome.values.tolist() == [2, 0]
    assert outcome.grads["x"].tolist() == [2, 0, 1]
    assert {"gather", "scatter_add", form} <= outcome.forms


@pytest.mark.parametrize("dtype", ["bool", "bfloat16", "complex64"])
def test_it_takes_dtypes_that_the_bindings_lack(screened, dtype):
    trial = screened("eager", X + f'out = astype(x, "{dtype}")[i]')
    assert trial.verdict == "agrees"


def test_a_computed_mask_is_refused_only_where_the_mode_refuses_it(screened):
    eager, jit = (screened(mode, X + "out = x[x > 0]") for mode in ("eager", "jit"))
    assert eager.outcome.values.tolist() == [1, 2]
    assert jit.verdict == "documented"
    assert jit.outcome.forms == frozenset()


def test_a_refused_gradient_spares_the_values(screened):
    trial = screened("jit", X + "out = x.at[i].mul(x[:2])")
    assert trial.verdict == "documented"
    assert trial.outcome.values.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "text",
    [
        'x = arange((9000,), "int32")\nout = x[1:]',
        'x = arange((130,), "int32")\nout = gather(x, 0, array([129], "uint8"))',
    ],
)
def test_what_the_interpreter_would_crawl_over_or_misread_is_left_to_xla(screened, text):
    assert screened("eager", text).outcome.forms is None


def test_a_bug_of_the_front_end_shows(screened):
    text = X + 'out = x.at[i + 3].max(x[:2] + 7, mode="clip")'
    assert screened("eager", text).verdict == "wrong-gradient"

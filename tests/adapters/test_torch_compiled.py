"""PyTorch's `compile` and `export` modes, on a real release."""

from dataclasses import replace
from pathlib import Path

import pytest

from batching import batched
from gatherdiff.execute.trials import verdict_of

pytestmark = [pytest.mark.framework, pytest.mark.slow]

COMPILE, EXPORT = "torch==2.13.0:compile", "torch==2.13.0:export"
CASES = Path(__file__).parents[2] / "cases"
READ = 'x = arange((3,), "float32")\ni = array([2, 0], "int64")\nout = x[i]\n'


def test_a_generated_kernel_does_the_read(trials):
    text = 'x = arange((3,), "int64")\ni = array([5], "int64")\nout = x[i]'
    (trial,) = trials(COMPILE, text)
    assert ".cpp" in trial.outcome.error


def test_one_compilation_serves_other_sizes_with_and_without_gradients(target, trials):
    training, inference = trials(COMPILE, READ + 'warm_up("sizes")')
    assert training.verdict == inference.verdict == "agrees"
    assert training.outcome.grads["x"].tolist() == [2, 0, 1]
    assert inference.outcome.grads is None
    job = replace(inference.job)
    strict = 'with torch.compiler.set_stance("fail_on_recompile"): out = '
    vars(job)["passes"] = job.passes[0].replace("out = ", strict), None
    with target(COMPILE).worker() as worker:
        assert worker.run([job])[0].error is None


@pytest.mark.parametrize("spec", [COMPILE, EXPORT])
def test_what_cannot_be_captured_is_not_run_eagerly(spec, trials):
    (trial,) = trials(spec, 'x = arange((3,), "int64")\ni = array(1, "int64")\nx[i] = 5')
    assert trial.verdict == "documented"
    assert "data-dependent" in trial.outcome.error


@pytest.mark.parametrize("name", ["torch-183986", "torch-197829"])
def test_inductors_bugs_are_seen(name, trials):
    assert verdict_of(trials(COMPILE, (CASES / f"{name}.case").read_text())) == "wrong-value"


@pytest.mark.parametrize(
    "text",
    [
        READ + 'warm_up("data")',
        READ + 'warm_up("sizes")',
        # The export on 4 elements assumes that the slice does not have just 1.
        'x = arange((3,), "float32")\nout = x[2:]\nwarm_up("sizes")',
        'x = arange((3,), "float32")\nx[array([1], "int64")] = 7\nin_place(x)\nwarm_up("sizes")',
        'x = arange((3,), "float32")\nout = x[x > 0]',
        "out = iota(3)[1:]",
    ],
)
def test_an_exported_module_agrees(text, trials):
    assert {trial.verdict for trial in trials(EXPORT, text)} == {"agrees"}


def test_a_missing_derivative_may_be_refused_while_compiling(trials):
    text = READ.replace("x[i]", 'scatter(x, 0, i, x, reduce="add", via="scatter")')
    training, inference = trials(COMPILE, text)
    assert (training.outcome.values, training.verdict.is_finding) == (None, False)
    assert inference.verdict == "agrees"


# Each is a build of several GB, with its own needs at install time and way to call the compiler.
@pytest.mark.nightly
@pytest.mark.parametrize("version", ["2.1.0", "2.5.0", "2.9.1"])
def test_earlier_releases_compile(version, trials):
    assert {trial.verdict for trial in trials(f"torch=={version}:compile", READ)} == {"agrees"}


@pytest.mark.parametrize(
    "spec", [COMPILE, pytest.param("torch==2.0.0:compile", marks=pytest.mark.nightly)]
)
def test_a_batch_passes_members_of_fixed_and_of_dynamic_sizes(target, spec):
    texts = READ, READ + 'warm_up("sizes")', READ.replace("x[i]", "x[i] * 2") + 'warm_up("sizes")'
    found = batched(target(spec), *texts)
    assert [each.verdict for each in found] == ["agrees"] * 3
    assert [each.outcome.grads["x"].tolist() for each in found] == [[2, 0, 1]] * 2 + [[4, 0, 2]]
    # Only a run of its own has a place in the history of a process.
    assert not any(each.outcome.history for each in found)

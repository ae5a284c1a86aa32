"""PyTorch's `script`, `trace` and `vmap`, on real releases."""

from dataclasses import replace

import pytest

from gatherdiff.adapters.drivers import Startup
from gatherdiff.errors import RunError
from gatherdiff.execute.trials import verdict_of
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.targets.target import Target

pytestmark = pytest.mark.framework

SCRIPT, TRACE, VMAP = (f"torch==2.13.0:{mode}" for mode in ("script", "trace", "vmap"))
READS_AND_WRITES = """
x = arange((4, 3), "float32", 1)
i = array([2, 0, 2], "int64")
v = arange((3,), "float32", 21)
x[x.shape[0] - 1] += v
y = take(x, i, 0, via="index_select") * 2
out = y + x[array([3, 1, 0], "int64")]
"""
VECTOR = 'x = arange((3,), "float32")\n'


@pytest.mark.parametrize(
    "spec", [SCRIPT, TRACE, VMAP, "torch==1.5.1:script", "torch==1.5.1:trace", "torch==1.13.1:vmap"]
)
@pytest.mark.parametrize("directives", ["", 'warm_up("sizes")\nshared(i)\nin_place(x)'])
def test_a_program_agrees_with_gradients(spec, directives, trials):
    (trial,) = trials(spec, READS_AND_WRITES + directives)
    assert trial.verdict is Verdict.AGREES
    assert trial.outcome.grads


@pytest.mark.parametrize("spec", [SCRIPT, TRACE])
def test_a_sparse_gradient_is_compared(spec, trials):
    text = VECTOR + 'out = gather(x, 0, array([2, 2], "int64"), via="gather:sparse_grad")'
    (trial,) = trials(spec, text)
    assert trial.outcome.grads["x"].tolist() == [0, 0, 3]


def test_torchscript_runs_the_program(trials):
    (trial,) = trials(SCRIPT, VECTOR + 'out = x[array([3], "int64")]')
    assert "TorchScript interpreter" in trial.outcome.error


def test_the_trace_is_replayed_on_other_data(trials):
    """The tracer keeps the value of a mask with no axes, which eager mode would read again."""
    text = VECTOR + 'm = array(True, "bool")\nx[m] = x + 5\n'
    assert verdict_of(trials(TRACE, text)) is Verdict.AGREES
    assert verdict_of(trials(TRACE, text + 'warm_up("data")')) is Verdict.WRONG_VALUE


@pytest.mark.parametrize("spec", [VMAP, "torch==1.13.1:vmap"])
def test_an_input_is_mapped_unless_it_is_shared(spec, trials):
    text = VECTOR + 'm = array([True, False, True], "bool")\nout = x[m]\n'
    assert verdict_of(trials(spec, text)) is Verdict.DOCUMENTED
    assert verdict_of(trials(spec, text + "shared(m)")) is Verdict.AGREES


@pytest.mark.parametrize(
    ("spec", "text", "verdict"),
    [
        (SCRIPT, "out = x[[True, False, True]]", "wrong-shape"),
        (SCRIPT, 'x[:] = arange((1, 3), "float32")', "rejects"),
        (VMAP, 'v = array(5, "float32")\nout = x.at[0].set(v)\nshared(v)', "wrong-gradient"),
    ],
)
def test_the_contract_excuses_no_real_bug(spec, text, verdict, trials):
    assert verdict_of(trials(spec, VECTOR + text)) == verdict


def test_a_build_without_the_function_of_a_mode_says_so():
    with Target(TRACE) as started:
        (mode,) = started.adapter.modes["trace"]
        modes = {"trace": (mode.under(Startup(tuning="del torch.jit.trace")),)}
        started.adapter = replace(started.adapter, modes=modes)
        with pytest.raises(RunError, match=r"has no torch\.jit\.trace, so no mode trace"):
            started.start()


def test_a_trace_that_fails_to_select_may_damage_the_process(trials):
    text = 'x = arange((2, 2), "float32")\ni = array({}, "int64")\nout = x[1, i]'
    found = [trials("torch==2.13.0:trace", text.format(i))[0].hazardous for i in (1, 2)]
    assert found == [False, True]

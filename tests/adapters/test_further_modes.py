"""The modes and the forms that bear on derivatives, layouts, threads and devices."""

import subprocess
from dataclasses import replace

import pytest

from gatherdiff.errors import RunError
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.language.program import ProgramError
from gatherdiff.reduce.reproducers import reproducer
from gatherdiff.targets.target import Target

TORCH, JAX, TENSORFLOW = "torch==2.13.0", "jax==0.10.2", "tensorflow==2.22.0"
INPUTS = 'x = arange((2, 2, 2), "float32", 1)\ni = array([1, 1], "int64")\n'
SQUARED = f"{INPUTS}out = take(x, i, 0) * x\n"
TANGENT = [10, 24, 42, 64, 50, 72, 98, 128]


def nightly(*specs):
    return [pytest.param(each, marks=[pytest.mark.slow, pytest.mark.nightly]) for each in specs]


@pytest.mark.framework
@pytest.mark.parametrize(
    "spec",
    [
        f"{TORCH}:jvp",
        f"{JAX}:jvp",
        *nightly(f"{JAX}:jvp+jit", f"{TENSORFLOW}:jvp", f"{TORCH}:compile+jvp"),
    ],
)
def test_forward_mode_gives_the_tangent_of_the_output(trials, spec):
    trial = trials(spec, SQUARED)[0]
    assert (trial.verdict, trial.outcome.grads["x"].ravel().tolist()) == ("agrees", TANGENT)


@pytest.mark.framework
@pytest.mark.parametrize(
    "spec",
    [
        f"{TORCH}:grad2",
        *nightly(f"{TORCH}:grad2+jvp", f"{TENSORFLOW}:grad2"),
        *nightly(f"{JAX}:grad2", f"{JAX}:jit+grad2", f"{JAX}:grad2+jvp"),
    ],
)
def test_the_second_derivative_is_taken_and_compared(trials, spec):
    trial = trials(spec, SQUARED)[0]
    # The loss holds (x0 * x4)**2 / 2, and the tangents of those two are 1 and 5.
    assert (trial.verdict, trial.outcome.grads["x"].flat[0]) == ("agrees", 75)


@pytest.mark.framework
def test_a_tangent_of_another_dtype_than_the_output_is_read(trials):
    text = 'x = arange((2,), "float32")\nv = array([3], "bfloat16")\nx[:] = v'
    trial = trials(f"{TORCH}:jvp", text)[0]
    assert (trial.verdict, trial.outcome.grads["v"].shape) == ("agrees", (2,))


@pytest.mark.framework
def test_the_reproducer_of_a_wrong_tangent_shows_it(target, trials):
    started = target(f"{TORCH}:jvp")
    text = 'x = array([2], "float32")\nout = scatter(x, 0, iota(1), x, "mul", via="scatter_reduce")'
    (trial,) = trials(started.label, text)
    script = reproducer((trial,), started.build)
    done = subprocess.run([started.interpreter, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "expected: [4.]\nactual: [0.]\n"), done.stderr


@pytest.mark.framework
@pytest.mark.parametrize(
    ("forms", "holds"),
    [
        ('x="transposed"', "x.stride() == (1, 2, 4)"),
        ('x="channels_last"', "x.stride() == (4, 1, 2)"),
        ('x="strided"', "x.stride() == (8, 4, 2)"),
        ('x="offset"', "x.storage_offset() == 8"),
        ('i="broadcast"', "i.stride() == (0,)"),
        ('i="packed", j="packed"', "i._base is j._base is not None"),
        ('i="numpy"', "type(i) is np.ndarray"),
        ('i="tuple"', "i == (1, 1)"),
        ('j="range"', "j == range(1, -1, -1)"),
        # Such an index is no range, and is passed as it is.
        ('i="range"', "type(i) is torch.Tensor"),
    ],
)
def test_an_argument_arrives_in_its_form(target, trials, forms, holds):
    text = f'{INPUTS}j = array([1, 0], "int64")\nout = x[i, j]\npassed({forms})'
    (trial,) = trials(TORCH, text)
    assert trial.verdict == "agrees"
    source = trial.job.lowered.source.replace("):\n", f"):\n    assert {holds}\n", 1)
    job = replace(trial.job, lowered=replace(trial.job.lowered, source=source))
    with target(TORCH).worker() as worker:
        assert worker.run([job])[0].error is None


@pytest.mark.framework
def test_a_write_between_the_passes_raises_or_leaves_the_gradient_right(trials):
    kept, unused = (
        trials(TORCH, f'{INPUTS}out = {it}\npassed(x="overwritten")')[0] for it in ("x * x", "x[i]")
    )
    assert (kept.verdict, unused.verdict) == ("documented", "agrees")
    assert "modified by an inplace operation" in kept.outcome.error


@pytest.mark.framework
def test_a_switch_is_on_during_the_call_and_off_after_it(trials):
    text = 'x = arange((2,), "float32")\nout = put(x, iota(2), x, via="put")\n'
    (switched,), (plain,) = trials(TORCH, text + 'switch("deterministic")'), trials(TORCH, text)
    assert "deterministic" in switched.outcome.error
    assert plain.verdict == "agrees"


@pytest.mark.framework
@pytest.mark.parametrize("spec", [f"{TORCH}:vmap", f"{JAX}:vmap", *nightly(f"{JAX}:jit+vmap")])
@pytest.mark.parametrize("switches", ['"last_axis"', '"middle_axis", "per_sample"'])
def test_a_batch_lies_along_any_axis_and_may_have_a_gradient_for_each_member(
    trials, spec, switches
):
    trial = trials(spec, f"{SQUARED}shared(i)\nswitch({switches})")[0]
    assert (trial.verdict, list(trial.outcome.grads)) == ("agrees", ["x"])
    assert f"({3 if 'last' in switches else 1}, None)" in trial.job.passes[0]


@pytest.mark.framework
@pytest.mark.parametrize(
    "spec", nightly(f"{TORCH}:sharded", f"{JAX}:sharded", f"{JAX}:jit+sharded")
)
def test_the_answer_does_not_depend_on_where_an_array_lies(trials, spec):
    for trial in trials(spec, f'{SQUARED}passed(x="split_last", i="split")'):
        assert (trial.verdict, len(trial.job.calling.passed)) == ("agrees", 2)


@pytest.mark.framework
@pytest.mark.parametrize("spec", nightly(f"{TORCH}:huge"))
def test_an_index_past_32_bits_reaches_the_programs_rows(trials, spec):
    text = 'x = arange((3, 2), "int8", 1)\ni = array([2, -3], "int64")\nout = x[i]'
    (trial,) = trials(spec, text)
    assert (trial.verdict, trial.outcome.values.tolist()) == ("agrees", [[5, 6], [1, 2]])
    assert str(2**30 + 4) in trial.job.lowered.source


def test_a_mode_that_needs_more_memory_than_is_free_does_not_start():
    target = Target(f"{TORCH}:huge")
    target._needed = 2**60
    with pytest.raises(RunError, match="GiB of free memory"):
        target.start()


def test_forms_and_switches_are_read_in_any_case_and_order():
    program = parse(f"{SQUARED}switch('Deterministic', 'threads')\npassed(i=' NumPy', x='offset')")
    ending = 'passed(x="offset", i="numpy")\nswitch("threads", "deterministic")\n'
    assert show(program).endswith(ending)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('passed(x="transpose")', "did you mean transposed"),
        ('passed(y="offset")', "y is not an input"),
        ("passed(x)", "one form for each input"),
        ("switch(threads)", "a switch is a string"),
    ],
)
def test_a_bad_line_is_refused(line, message):
    with pytest.raises(ProgramError, match=message):
        parse(SQUARED + line)


@pytest.mark.framework
@pytest.mark.nightly
def test_a_failed_compilation_in_forward_mode_spoils_no_later_program(trials):
    spec, x = "torch==2.16.0:compile+jvp", 'x = arange((2,), "float32")\n'
    (failed,) = trials(spec, x + 'i = array(0, "int64")\nv = array(5, "float32")\nx[i] = v')
    assert failed.outcome.error is not None
    assert trials(spec, x + "out = x[1:]")[0].verdict == "agrees"

"""A finding as a script that needs only the framework and NumPy."""

import textwrap

import numpy as np

from gatherdiff.adapters import lowering
from gatherdiff.adapters.adapter import Build
from gatherdiff.adapters.mode import Mode
from gatherdiff.execute.trials import Trial
from gatherdiff.judge.eager import tolerance
from gatherdiff.judge.verdicts import Verdict, wrong_gradients
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import ANYTHING, Array, Data

_HANG_SECONDS = 60


def reproducer(trials: tuple[Trial, ...], build: Build) -> str:
    """Exits 0 only without the bug. The last trial shows it; any before it damage the process."""
    mode, (*earlier, trial) = build.mode, trials
    hangs = trial.verdict is Verdict.HANG
    header = ["import faulthandler" * hangs, "import re" * trial.judgment.internal]
    header += ["import numpy as np", mode.imports, mode.startup.setup]
    blocks = ["\n".join(filter(None, header))]
    for each in earlier:
        calls = _calls(each, mode, each.outcome.grads is not None)
        if each.outcome.error is not None:
            calls = _ignoring_errors(calls)
        note = "# This gives the right result, but breaks the program after it.\n"
        blocks += [note + each.job.lowered.source.rstrip(), "\n".join(_inputs(each, mode) + calls)]
    watch = [f"faulthandler.dump_traceback_later({_HANG_SECONDS}, exit=True)"] * hangs
    check = _without_internal_error if trial.judgment.internal else _check
    check = _like_eager if trial.judgment.unlike_eager else check
    blocks += [
        trial.job.lowered.source.rstrip(),
        "\n".join(_inputs(trial, mode) + watch + check(trial, mode)),
    ]
    return "\n\n".join(blocks) + "\n"


def demonstration(old: Trial, new: Trial) -> str:
    """Of a change. A regression has its finding's script, and any other prints what happens."""
    if new.verdict.is_finding and not old.verdict.is_finding:
        return reproducer((new,), new.job.build)
    mode = new.job.build.mode
    calls = _calls(new, mode, new.outcome.values is not None)
    shown = [calls[0], 'print("result:", out, flush=True)', *calls[1:]]
    shown += ['print("gradients:", grads)'] * (len(calls) > 1)
    blocks = [
        "\n".join(filter(None, ["import numpy as np", mode.imports, mode.startup.setup])),
        new.job.lowered.source.rstrip(),
        "\n".join(_inputs(new, mode) + shown),
    ]
    return "\n\n".join(blocks) + "\n"


def _indented(lines: list[str]) -> list[str]:
    return [textwrap.indent(line, "    ") for line in lines]


def _ignoring_errors(lines: list[str]) -> list[str]:
    return ["try:", *_indented(lines), "except Exception:", "    pass"]


def _inputs(trial: Trial, mode: Mode) -> list[str]:
    return [
        f"{name} = "
        + mode.tensor(each.array.dtype, each.floating).format(data=lowering.data(each.step))
        for name, each in trial.job.variables.items()
    ]


def _calls(trial: Trial, mode: Mode, with_backward: bool, eagerly: bool = False) -> list[str]:
    forward, backward = (eagerly and trial.job.eager) or trial.job.passes
    output, outcome = trial.judgment.expected.output, trial.outcome
    if output is None and outcome.values is not None and outcome.dtype in dtypes.FLOATING:
        output = Array(np.zeros(outcome.values.shape, dtypes.NUMPY[outcome.dtype]))
    if not (with_backward and backward and output is not None and output.floating):
        return [forward]
    w = mode.tensor(output.dtype, False).format(data=lowering.weights(output))
    return [forward, f"w = {w}", backward]


def _computing(trial: Trial, mode: Mode, eagerly: bool = False) -> list[str]:
    """The calls as far as the pass that raised, with what makes a lazy framework raise too."""
    backward = trial.verdict is Verdict.REJECTS and trial.outcome.values is not None
    calls = _calls(trial, mode, backward, eagerly)
    if mode.computed == "{tensor}":
        return calls
    if backward:
        return [*calls, f"[{mode.computed.format(tensor='g')} for g in grads if g is not None]"]
    return [*calls, mode.computed.format(tensor="out")]


def _without_internal_error(trial: Trial, mode: Mode) -> list[str]:
    return [
        'print("expected: no internal error", flush=True)',
        "try:",
        *_indented(_computing(trial, mode)),
        "except Exception as error:",
        '    actual = f"{type(error).__name__}: {error}"',
        '    print("actual:", actual)',
        f"    raise SystemExit(1 if re.search({mode.internal_errors!r}, actual) else 0)",
        'print("actual:", out)',
    ]


def _like_eager(trial: Trial, mode: Mode) -> list[str]:
    """Either answer would do, so it passes once both modes give the same, or both raise."""
    assert trial.outcome.direct is not None
    lines = []
    for name, outcome in ("expected", trial.outcome.direct), ("actual", trial.outcome):
        if trial.verdict is Verdict.WRONG_DTYPE:
            seen = mode.dtype.format(tensor="out")
        elif trial.verdict is Verdict.WRONG_SHAPE:
            seen = _shape(outcome.dtype, mode)
        elif trial.verdict is Verdict.WRONG_VALUE:
            seen = mode.array(outcome.dtype or "").format(tensor="out")
        else:
            seen = '"a result"'
        eagerly = name == "expected"
        lines += [
            "try:" + "  # In eager mode." * eagerly,
            *_indented([*_computing(trial, mode, eagerly), f"{name} = {seen}"]),
            f'    print("{name}:", out, flush=True)',
            "except Exception as error:",
            f"    {name} = None",
            f'    print("{name}:", repr(error), flush=True)',
        ]
    same = "actual == expected"
    if trial.verdict is Verdict.WRONG_VALUE:
        lines.append("if actual is None or expected is None:")
        lines.append("    raise SystemExit(0 if actual is expected else 1)")
        close = (
            f"np.allclose(actual, expected, {tolerance(trial.outcome.dtype)}, 0, equal_nan=True)"
        )
        same = f"actual.shape == expected.shape and {close}"
    return [*lines, f"raise SystemExit(0 if {same} else 1)"]


def _check(trial: Trial, mode: Mode) -> list[str]:
    verdict, judgment, outcome = trial.verdict, trial.judgment, trial.outcome
    output = judgment.expected.output
    # A death may come from either pass.
    backward = outcome.death is not None or verdict is Verdict.WRONG_GRADIENT
    backward |= verdict is Verdict.MUTATES_INPUT and outcome.grads is not None
    calls = _computing(trial, mode) if verdict is Verdict.REJECTS else _calls(trial, mode, backward)
    if outcome.death and trial.job.eager:
        # The worker went on to eager mode, and may have died there.
        calls = _ignoring_errors(_calls(trial, mode, backward, eagerly=True)) + calls
    if verdict is Verdict.WRONG_GRADIENT:
        expected, actual, right = _gradient(trial, mode)
    elif verdict is Verdict.MUTATES_INPUT:
        parameter = trial.job.lowered.parameters[outcome.mutated[0]]
        step = trial.job.variables[parameter].step
        expected, right = lowering.data(step), _SAME
        actual = mode.array(step.dtype).format(tensor=parameter)
    elif output is None:
        undefined = judgment.expected.undefined is not None
        expected = '"any result, or an error"' if undefined else '"an error"'
        actual, right = "out", str(undefined)
    elif verdict is Verdict.WRONG_DTYPE:
        expected, actual = f'"{output.dtype}"', mode.dtype.format(tensor="out")
        right = "actual == expected"
    elif verdict is Verdict.WRONG_SHAPE:
        expected, actual, right = (
            str(output.shape),
            _shape(outcome.dtype, mode),
            "actual == expected",
        )
    else:
        expected, right = _array(output.plain()), _allowed(output)
        actual = mode.array(output.dtype).format(tensor="out")

    if verdict is Verdict.MUTATES_INPUT and outcome.error is not None:
        calls = _ignoring_errors(calls)
    elif judgment.may_raise or verdict is Verdict.REJECTS:
        handler = [
            'print("actual:", repr(error))',
            f"raise SystemExit({int(not judgment.may_raise)})",
        ]
        calls = ["try:", *_indented(calls), "except Exception as error:", *_indented(handler)]
    return [
        f"expected = {expected}",
        'print("expected:", expected, flush=True)',
        *calls,
        f"actual = {actual}",
        'print("actual:", actual)',
        "raise SystemExit(1)" if right == "False" else f"raise SystemExit(0 if {right} else 1)",
    ]


# `equal_nan` is missing from `array_equal` in the NumPy of older releases.
_SAME = "actual.shape == expected.shape and np.allclose(actual, expected, 0, 0, equal_nan=True)"


def _shape(dtype: str | None, mode: Mode) -> str:
    """Of what the result holds, as a worker sees it. A broken tensor may claim another."""
    return f"np.shape({mode.array(dtype or '').format(tensor='out')})"


def _array(data: Data) -> str:
    return (
        f"np.array({lowering.literal(data.tolist())})" if data.size else f"np.zeros({data.shape})"
    )


def _allowed(output: Array) -> str:
    if not output.inexact and output.choices is None:
        return "np.array_equal(actual, expected)"
    if output.choices is None and output.slack is None:
        return _SAME if np.isnan(output.wide()).any() else "np.array_equal(actual, expected)"
    shown = output.plain().ravel().tolist()
    choices = [None] * output.size if output.choices is None else output.choices
    options = [
        [value] if each is None else [] if each == ANYTHING else sorted(each, key=repr)
        for value, each in zip(shown, choices, strict=True)
    ]
    near = f"np.isclose(a, ok, 0, {float(output.margin().max())!r}, equal_nan=True).any()"
    each = f"not ok or {near} for a, ok in zip(actual.flat, {lowering.literal(options)})"
    axis = output.distinct_along
    distinct = f" and np.diff(np.sort(actual, {axis}), axis={axis}).all()" * (axis is not None)
    return f"actual.shape == expected.shape and all({each}){distinct}"


def _gradient(trial: Trial, mode: Mode) -> tuple[str, str, str]:
    expected, outcome = trial.judgment.expected, trial.outcome
    gradients, floating = expected.gradients, trial.job.floating
    assert gradients is not None
    assert outcome.grads is not None

    def actual(name: str) -> str:
        grad, array = f"grads[{floating.index(name)}]", expected.shaped_like(name)
        found = mode.array(array.dtype).format(tensor=grad)
        return f"np.zeros({array.shape}) if {grad} is None else {found}"

    for name in wrong_gradients(expected, outcome):
        (low, high), got = gradients.range[name], outcome.grads[name]
        if got.shape == low.shape and ((low <= got) & (got <= high) | np.isinf(low)).all():
            continue
        shown = f"{_array(gradients.shown[name])}  # {expected.derivative.value.format(name)}"
        if np.array_equal(low, high):
            return shown, actual(name), "np.array_equal(actual, expected)"
        inside = f"({_array(low)} <= actual) & (actual <= {_array(high)})"
        if np.isinf(low).any():
            inside += f" | {_array(np.isinf(low))}"
        return shown, actual(name), f"actual.shape == expected.shape and np.all({inside})"
    # Each share of a tie is possible, but together they do not add up.
    known = {name: np.isfinite(gradients.range[name][0]) for name in floating}
    total = float(sum(gradients.shown[name][known[name]].sum() for name in floating))
    terms = " + ".join(f"np.sum(({actual(name)})[{_array(known[name])}])" for name in floating)
    return f"{total!r}  # the sum of all gradients", terms, "np.isclose(actual, expected, 1e-2)"

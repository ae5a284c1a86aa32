"""How TensorFlow writes the makers and the moves."""

from collections.abc import Callable

from gatherdiff.adapters.further import (
    answer,
    call,
    has_all_widths,
    has_axis,
    on_last_axis,
    one_constant,
    since,
    widths,
)
from gatherdiff.adapters.numpy.further import side
from gatherdiff.adapters.spellings import PYTHON_ON_INTEGERS, Site, Spelling
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.oracle.steps import Step

_TNP = "tf.experimental.numpy"


def _directed(form: str) -> Callable[[Site], str]:
    return lambda site: form.replace(
        "WAY", '"DESCENDING"' if site.step.descending else '"ASCENDING"'
    )


def _top(step: Step) -> bool:
    return step.largest and on_last_axis(step)


def _of_a_vector(step: Step) -> bool:
    return bool(step.x.ndim == 1)


def _pad(site: Site) -> str:
    style = site.step.style
    last = "constant_values={fill}" if style == "constant" else f'"{style.upper()}"'
    return f"tf.pad({{x}}, {widths(site.step)}, {last})"


def _pads(step: Step) -> bool:
    styled = one_constant(step) or step.style in ("reflect", "symmetric")
    return styled and has_all_widths(step) and min(step.before + step.after) >= 0


def _of_matrices(step: Step) -> bool:
    ndim = step.x.ndim
    return ndim > 1 and step.axis1 in (-2, ndim - 2) and step.axis2 in (-1, ndim - 1)


def _same_width(step: Step) -> bool:
    """For any other, it adds an axis or takes one away."""
    return bool(dtypes.NUMPY[step.dtype].itemsize == step.x.data.itemsize)


MAKERS = (
    Spelling("sort", "tf.sort", _directed("tf.sort({x}, {axis}, WAY)")),
    Spelling("argsort", "tf.argsort", _directed("tf.argsort({x}, {axis}, WAY, {stable})")),
    call("topk", "tf.math.top_k", "{x}, {k}|[0]", _top),
    call("argtopk", "tf.math.top_k", "{x}, {k}|[1]", _top),
    *(call(op, f"tf.{op}", "{x}, {axis}", has_axis) for op in ("argmax", "argmin", "cumsum")),
    *(call(op, f"tf.{op}", "{a}, {b}") for op in ("maximum", "minimum")),
    call(
        "clip", "tf.clip_by_value", "{x}, {low}, {high}", lambda it: None not in (it.low, it.high)
    ),
    call("nonzero", "tf.where", "{x}"),
    Spelling(
        "searchsorted",
        "tf.searchsorted",
        side("tf.searchsorted({x}, {queries}, SIDE, tf.int64)"),
        lambda step: _of_a_vector(step) and step.queries.ndim == 1,
    ),
    call("unique", "tf.unique", "{x}|[0]", _of_a_vector, gradients=False),
    call("unique_inverse", "tf.unique", "{x}, tf.int64|[1]", _of_a_vector, gradients=False),
    call(
        "unique_counts", "tf.unique_with_counts", "{x}, tf.int64|[2]", _of_a_vector, gradients=False
    ),
    *(
        call(op, f"{_TNP}.{op}", "{x}, {offset}", lambda it: it.x.ndim > 1, only_in=("numpy",))
        for op in ("tril", "triu")
    ),
    call(
        "tril",
        "tf.linalg.band_part",
        "{x}, -1, {offset}",
        lambda it: it.x.ndim > 1 and 0 <= it.offset <= it.x.shape[-1],
    ),
    call(
        "triu",
        "tf.linalg.band_part",
        "{x}, -({offset}), -1",
        lambda it: it.x.ndim > 1 and 0 <= -it.offset <= it.x.shape[-2],
    ),
    *PYTHON_ON_INTEGERS,
)

MOVES = (
    call("repeat", "tf.repeat", "{x}, {repeats}, {axis}"),
    call("tile", "tf.tile", "{x}, {reps}", lambda step: len(step.reps) == step.x.ndim),
    Spelling("pad", "tf.pad", _pad, _pads),
    call("diagonal", "tf.linalg.diag_part", "{x}, k={offset}", _of_matrices),
    call("diagonal_scatter", "tf.linalg.set_diag", "{x}, {update}, k={offset}", _of_matrices),
    call(
        "split",
        "tf.split",
        "{x}, {sections}, {axis}|[{part}]",
        lambda step: step.part >= 0 and -1 not in as_tuple(step.sections),
    ),
    call("stack", "tf.stack", "{arrays}, {axis}"),
    call(
        "unfold",
        "tf.signal.frame",
        "{x}, {size}, {step}",
        lambda it: on_last_axis(it) and answer(it) and it.size,
    ),
    Spelling(
        "bitcast",
        "tf.bitcast",
        lambda site: f"tf.bitcast({{x}}, tf.{site.step.dtype})",
        _same_width,
        gradients=False,
    ),
    call("one_hot", "tf.one_hot", "{x}, {classes}, dtype=tf.int64"),
    call(
        "bincount",
        "tf.math.bincount",
        "{x}, {weights}, {minlength}, dtype=tf.int64",
        _of_a_vector,
        gradients=False,
    ),
)

SPELLINGS = since(">=2.19", (*MAKERS, *MOVES))

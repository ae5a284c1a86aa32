"""How Paddle writes the makers and the moves."""

from gatherdiff.adapters.further import (
    call,
    has_all_widths,
    last_padded,
    of_two_arrays,
    one_constant,
    since,
    widths,
)
from gatherdiff.adapters.spellings import PYTHON_ON_INTEGERS, Site, Spelling
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.oracle.steps import Step

_F = "paddle.nn.functional"
_STYLES = {"edge": "replicate", "reflect": "reflect", "wrap": "circular"}
# A graph has no strides.
_EAGER = ("eager",)


def _pad(site: Site) -> str:
    """Widths for all axes start from the first. Those for fewer start from the last."""
    step = site.step
    if step.style == "constant":
        return f"{_F}.pad({{x}}, {[n for pair in widths(step) for n in pair]}, value={{fill}})"
    pairs = widths(step)[::-1][: last_padded(step, (2,))]
    return f'{_F}.pad({{x}}, {[n for pair in pairs for n in pair]}, "{_STYLES[step.style]}")'


def _pads(step: Step) -> bool:
    if step.style != "constant":
        return step.style in _STYLES and bool(last_padded(step, (2,)))
    return one_constant(step) and has_all_widths(step) and len(step.before) == step.x.ndim


def _from_the_start(step: Step) -> bool:
    """Its offset counts from the start of the memory, and not from the view's."""
    return bool(step.x.in_c_order)


MAKERS = (
    call("sort", "paddle.sort", "{x}, {axis}, {descending}"),
    call("argsort", "paddle.argsort", "{x}, {axis}, {descending}, stable={stable}"),
    call("topk", "paddle.topk", "{x}, {k}, {axis}, {largest}|[0]"),
    call("argtopk", "paddle.topk", "{x}, {k}, {axis}, {largest}|[1]"),
    *(call(op, f"paddle.{op}", "{x}, {axis}") for op in ("argmax", "argmin", "cumsum")),
    *(call(op, f"paddle.{op}", "{a}, {b}", of_two_arrays) for op in ("maximum", "minimum")),
    call("clip", "paddle.clip", "{x}, {low}, {high}"),
    call("nonzero", "paddle.nonzero", "{x}"),
    call(
        "searchsorted",
        "paddle.searchsorted",
        "{x}, {queries}, right={right}",
        lambda it: it.x.ndim < 2,
    ),
    call("unique", "paddle.unique", "{x}", gradients=False),
    call(
        "unique_inverse",
        "paddle.unique",
        "{x}, return_inverse=True|[1]",
        # Its time is quadratic in the size, so a long vector would pass for a hang.
        lambda it: it.x.ndim == 1 and it.x.size <= 4096,
        gradients=False,
    ),
    call("unique_counts", "paddle.unique", "{x}, return_counts=True|[1]", gradients=False),
    *(call(op, f"paddle.{op}", "{x}, {offset}") for op in ("tril", "triu")),
    *PYTHON_ON_INTEGERS,
)

MOVES = (
    call("repeat", "paddle.repeat_interleave", "{x}, {repeats}, {axis}"),
    call("tile", "paddle.tile", "{x}, {reps}", lambda step: -1 not in step.reps),
    Spelling("pad", f"{_F}.pad", _pad, _pads),
    call("diagonal", "paddle.diagonal", "{x}, {offset}, {axis1}, {axis2}"),
    call(
        "diagonal_scatter", "paddle.diagonal_scatter", "{x}, {update}, {offset}, {axis1}, {axis2}"
    ),
    call("narrow", "paddle.narrow", "{x}, {axis}, {start}, {length}", versions=">=3.3"),
    call("slices", "paddle.slice", "{x}, list({axes}), list({starts}), list({stops})"),
    call(
        "split",
        "paddle.split",
        "{x}, {sections}, {axis}|[{part}]",
        lambda it: it.part >= 0 and -1 not in as_tuple(it.sections),
    ),
    call("stack", "paddle.stack", "{arrays}, {axis}"),
    call("unfold", "paddle.unfold", "{x}, {axis}, {size}, {step}", only_in=_EAGER),
    call(
        "as_strided",
        "paddle.as_strided",
        "{x}, {shape}, {strides}",
        _from_the_start,
        only_in=_EAGER,
    ),
    call("bitcast", "paddle.view", "{x}, {dtype}", gradients=False, only_in=_EAGER),
    call("one_hot", f"{_F}.one_hot", "{x}, {classes}"),
    call("nll_loss", f"{_F}.nll_loss", '{x}, {labels}, ignore_index={ignore}, reduction="none"'),
    call("bincount", "paddle.bincount", "{x}, {weights}, {minlength}", gradients=False),
    call("embedding", f"{_F}.embedding", "{ids}, {x}, padding_idx={padding_idx}"),
)

SPELLINGS = since(">=3.2", (*MAKERS, *MOVES))

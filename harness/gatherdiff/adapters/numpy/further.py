"""How NumPy writes the makers and the moves."""

from collections.abc import Callable
from functools import partial

from gatherdiff.adapters.further import answer, call, has_all_widths, since, widths
from gatherdiff.adapters.spellings import PYTHON_ON_INTEGERS, Site, Spelling
from gatherdiff.oracle.steps import Step


def _ascends(step: Step) -> bool:
    return not step.descending


def pad(native: str, site: Site) -> str:
    step = site.step
    constants = "{fill}" if step.fill_after is None else "({fill}, {fill_after})"
    option = f", constant_values={constants}" * (step.style == "constant")
    return f"{native}({{x}}, {widths(step)}, {{style}}{option})"


def split(native: str, site: Site) -> str:
    """It takes the places to cut at."""
    sizes = site.step.sections
    cuts = sizes if isinstance(sizes, int) else [sum(sizes[:k]) for k in range(1, len(sizes))]
    return f"{native}({{x}}, {cuts}, {{axis}})[{{part}}]"


def has_cuts(step: Step) -> bool:
    """Places say nothing of the sum of the sizes."""
    return step.part >= 0 and (isinstance(step.sections, int) or answer(step) is not None)


def side(arguments: str) -> Callable[[Site], str]:
    return lambda site: arguments.replace("SIDE", '"right"' if site.step.right else '"left"')


SPELLINGS = since(
    ">=2",
    (
        call("sort", "np.sort", "{x}, {axis}", _ascends),
        Spelling(
            "argsort",
            "np.argsort",
            lambda site: "np.argsort({x}, {axis}" + ', kind="stable"' * site.step.stable + ")",
            _ascends,
        ),
        *(call(op, f"np.{op}", "{x}, {axis}") for op in ("argmax", "argmin", "cumsum")),
        *(call(op, f"np.{op}", "{a}, {b}") for op in ("maximum", "minimum")),
        call("clip", "np.clip", "{x}, {low}, {high}"),
        call("nonzero", "np.argwhere", "{x}"),
        Spelling("searchsorted", "np.searchsorted", side("np.searchsorted({x}, {queries}, SIDE)")),
        call("unique", "np.unique", "{x}"),
        call("unique_inverse", "np.unique_inverse", "{x}|[1]"),
        call("unique_counts", "np.unique", "{x}, return_counts=True|[1]"),
        *(
            call(op, f"np.{op}", "{x}, {offset}", lambda it: it.x.ndim > 1)
            for op in ("tril", "triu")
        ),
        call(
            "repeat",
            "np.repeat",
            "{x}, {repeats}, {axis}",
            lambda step: getattr(step.repeats, "dtype", "") != "uint64",
        ),
        call("tile", "np.tile", "{x}, {reps}"),
        Spelling(
            "pad",
            "np.pad",
            partial(pad, "np.pad"),
            lambda step: (
                has_all_widths(step)
                and len(step.before) == step.x.ndim
                and min(step.before + step.after) >= 0
            ),
        ),
        call("diagonal", "np.diagonal", "{x}, {offset}, {axis1}, {axis2}"),
        Spelling("split", "np.split", partial(split, "np.split"), has_cuts),
        call("stack", "np.stack", "{arrays}, {axis}"),
        call(
            "unfold",
            "np.lib.stride_tricks.sliding_window_view",
            "{x}, {size}, {axis}",
            lambda step: step.step == 1,
        ),
        # It checks nothing, and counts bytes.
        call(
            "as_strided",
            "np.lib.stride_tricks.as_strided",
            "{x}, {shape}, [n_ * {x}.itemsize for n_ in {strides}]",
            answer,
        ),
        call(
            "bincount", "np.bincount", "{x}, minlength={minlength}", lambda it: it.weights is None
        ),
        *PYTHON_ON_INTEGERS,
    ),
)

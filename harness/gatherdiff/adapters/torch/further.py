"""How PyTorch writes the makers and the moves."""

from collections.abc import Callable
from dataclasses import replace

from gatherdiff.adapters.further import (
    answer,
    call,
    has_all_widths,
    has_axis,
    last_padded,
    of_two_arrays,
    one_constant,
    since,
    widths,
)
from gatherdiff.adapters.spellings import PYTHON_ON_INTEGERS, Site, Spelling
from gatherdiff.adapters.torch.variants import sparse
from gatherdiff.oracle.steps import Step

_F = "torch.nn.functional"
_STYLES = {"edge": "replicate", "reflect": "reflect", "wrap": "circular"}
_POOLS = {"add": "sum", "mul": "prod"}


def _pad(site: Site) -> str:
    """The widths of the last axis come first."""
    step = site.step
    if step.style == "constant":
        # TorchScript takes only a float.
        fill = "float({fill})" if isinstance(step.fill, int) else "{fill}"
        return f"{_F}.pad({{x}}, {[n for pair in widths(step)[::-1] for n in pair]}, value={fill})"
    pairs = widths(step)[::-1][: last_padded(step, (1, 2))]
    return f'{_F}.pad({{x}}, {[n for pair in pairs for n in pair]}, "{_STYLES[step.style]}")'


def _pads(step: Step) -> bool:
    if step.style != "constant":
        return step.style in _STYLES and bool(last_padded(step, (1, 2)))
    return one_constant(step) and has_all_widths(step) and len(step.before) >= step.x.ndim


def _pooled(form: str) -> Callable[[Site], str]:
    return lambda site: form.replace("POOL", f'"{_POOLS.get(site.step.pool, site.step.pool)}"')


def _equal_parts(step: Step) -> bool:
    """Given a number, these make parts that differ in size."""
    return isinstance(step.sections, int) and answer(step) is not None and step.x.size > 0


def _run_inside(step: Step) -> bool:
    """A slice would be cut short."""
    return type(step.start) is int and step.start >= 0 and answer(step) is not None


MAKERS = (
    call("sort", "torch.sort", "{x}, {axis}, {descending}|[0]"),
    call("argsort", "torch.argsort", "{x}, dim={axis}, descending={descending}, stable={stable}"),
    call("argsort", "torch.sort", "{x}, dim={axis}, descending={descending}, stable={stable}|[1]"),
    call("topk", "torch.topk", "{x}, {k}, {axis}, {largest}|[0]"),
    call("argtopk", "torch.topk", "{x}, {k}, {axis}, {largest}|[1]"),
    *(call(op, f"torch.{op}", "{x}, {axis}") for op in ("argmax", "argmin", "cumsum")),
    *(call(f"arg{it}", f"torch.{it}", "{x}, {axis}|[1]", has_axis) for it in ("max", "min")),
    *(call(op, f"torch.{op}", "{a}, {b}", of_two_arrays) for op in ("maximum", "minimum")),
    call("clip", "torch.clamp", "{x}, {low}, {high}"),
    call("nonzero", "torch.nonzero", "{x}"),
    call(
        "searchsorted",
        "torch.searchsorted",
        "{x}, {queries}, right={right}",
        lambda it: it.x.ndim < 2,
    ),
    call("searchsorted", "torch.bucketize", "{queries}, {x}, right={right}"),
    call("unique", "torch.unique", "{x}", gradients=False),
    call("unique_inverse", "torch.unique", "{x}, return_inverse=True|[1]", gradients=False),
    call("unique_counts", "torch.unique", "{x}, return_counts=True|[1]", gradients=False),
    *(call(op, f"torch.{op}", "{x}, {offset}") for op in ("tril", "triu")),
    *PYTHON_ON_INTEGERS,
)

_EMBEDDING = call("embedding", f"{_F}.embedding", "{ids}, {x}, padding_idx={padding_idx}")
_BAG = Spelling(
    "embedding_bag",
    f"{_F}.embedding_bag",
    _pooled(
        f"{_F}.embedding_bag({{ids}}, {{x}}, {{offsets}}, mode=POOL, padding_idx={{padding_idx}})"
    ),
)

MOVES = (
    call("repeat", "torch.repeat_interleave", "{x}, {repeats}, {axis}"),
    call("tile", "torch.tile", "{x}, {reps}"),
    Spelling(
        "tile", "torch.Tensor.repeat", "{x}.repeat({reps})", lambda it: len(it.reps) >= it.x.ndim
    ),
    Spelling("pad", f"{_F}.pad", _pad, _pads),
    call("diagonal", "torch.diagonal", "{x}, {offset}, {axis1}, {axis2}"),
    call("diagonal_scatter", "torch.diagonal_scatter", "{x}, {update}, {offset}, {axis1}, {axis2}"),
    call("narrow", "torch.narrow", "{x}, {axis}, {start}, {length}"),
    call(
        "narrow",
        "torch.narrow_copy",
        "{x}, {axis}, {start}, {length}",
        lambda it: type(it.start) is int,
        gradients=False,
    ),
    call(
        "narrow_scatter",
        "torch.slice_scatter",
        "{x}, {update}, {axis}, {start}, {start} + {update}.shape[{axis}]",
        _run_inside,
    ),
    call(
        "split",
        "torch.split",
        "{x}, list({sections}), {axis}|[{part}]",
        lambda it: isinstance(it.sections, tuple) and it.part >= 0,
    ),
    *(
        call("split", f"torch.{it}", "{x}, {sections}, {axis}|[{part}]", _equal_parts)
        for it in ("chunk", "tensor_split")
    ),
    call("stack", "torch.stack", "{arrays}, {axis}"),
    Spelling("unfold", "torch.Tensor.unfold", "{x}.unfold({axis}, {size}, {step})"),
    # A member of a batch has no memory of its own.
    call("as_strided", "torch.as_strided", "{x}, {shape}, {strides}", not_in=("vmap", "sharded")),
    call(
        "as_strided_scatter",
        "torch.as_strided_scatter",
        "{x}, {update}, {update}.shape, {strides}",
        not_in=("vmap", "sharded"),
    ),
    Spelling(
        "bitcast",
        "torch.Tensor.view",
        lambda site: f"{{x}}.view(torch.{site.step.dtype})",
        gradients=False,
        not_in=("script", "trace"),
    ),
    call("one_hot", f"{_F}.one_hot", "{x}, {classes}"),
    call(
        "nll_loss",
        f"{_F}.nll_loss",
        '{x}, {labels}, ignore_index={ignore}, reduction="none"',
        lambda it: it.x.ndim > 1,
    ),
    call("bincount", "torch.bincount", "{x}, {weights}, {minlength}", gradients=False),
    _EMBEDDING,
    _BAG,
    sparse(_EMBEDDING, "sparse"),
    sparse(replace(_BAG, when=lambda step: step.pool != "max"), "sparse"),
    Spelling(
        "segment_reduce",
        "torch.segment_reduce",
        _pooled("torch.segment_reduce({x}, POOL, lengths={lengths})"),
    ),
)

SPELLINGS = since(">=2", (*MAKERS, *MOVES))

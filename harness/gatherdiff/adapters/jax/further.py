"""How JAX writes the makers and the moves, and the subscripts of a `Ref`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from gatherdiff.adapters.further import (
    answer,
    call,
    has_all_widths,
    on_last_axis,
    one_constant,
    since,
    widths,
)
from gatherdiff.adapters.numpy.further import has_cuts, pad, side, split
from gatherdiff.adapters.spellings import (
    PYTHON_ON_INTEGERS,
    Site,
    Spelling,
    plain_write,
    reduces,
    writes_array,
)
from gatherdiff.numerics.arrays import Array
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.steps import Step

_TRACING = ("jit", "vmap")
_SEARCH = Spelling(
    "searchsorted", "jnp.searchsorted", side("jnp.searchsorted({x}, {queries}, SIDE)")
)


def _sized(
    plain: Spelling, option: str, length: Callable[[Step], Array | None] = answer
) -> Iterator[Spelling]:
    """A traced array cannot set a shape, so the caller says how long the result is."""

    def form(site: Site) -> str:
        result, step = length(site.step), site.step
        assert result is not None
        head, _, tail = str(plain.form).rpartition(")")
        return f"{head}, {option}={result.shape[step.get('axis') or 0]}){tail}"

    yield replace(plain, not_in=_TRACING)
    yield replace(plain, form=form, when=length, only_in=_TRACING)


def _distinct(step: Step) -> Array | None:
    return answer(Step("unique", step.arguments))


def _lax_pad(site: Site) -> str:
    config = [(*pair, 0) for pair in widths(site.step)]
    return f"jax.lax.pad({{x}}, jnp.array({{fill}}, {{x}}.dtype), {config})"


def _widens(step: Step) -> bool:
    return (
        has_all_widths(step)
        and len(step.before) == step.x.ndim
        and min(step.before + step.after) >= 0
    )


def _top(step: Step) -> bool:
    return step.largest and on_last_axis(step)


MAKERS = (
    call("sort", "jnp.sort", "{x}, {axis}, descending={descending}"),
    call("sort", "jax.lax.sort", "{x}, {axis}", lambda step: not step.descending),
    call("argsort", "jnp.argsort", "{x}, {axis}, stable={stable}, descending={descending}"),
    call("topk", "jax.lax.top_k", "{x}, {k}|[0]", _top),
    call("argtopk", "jax.lax.top_k", "{x}, {k}|[1]", _top),
    *(call(op, f"jnp.{op}", "{x}, {axis}") for op in ("argmax", "argmin", "cumsum")),
    *(call(op, f"jnp.{op}", "{a}, {b}") for op in ("maximum", "minimum")),
    call("clip", "jnp.clip", "{x}, {low}, {high}"),
    *_sized(call("nonzero", "jnp.argwhere", "{x}"), "size"),
    _SEARCH,
    *(
        _SEARCH.edited(f":{method}", lambda form, it=method: f'{form[:-1]}, method="{it}")')  # type: ignore[misc]
        for method in ("sort", "compare_all")
    ),
    *_sized(call("unique", "jnp.unique", "{x}"), "size"),
    *_sized(
        call("unique_inverse", "jnp.unique", "{x}, return_inverse=True|[1]"), "size", _distinct
    ),
    *_sized(call("unique_counts", "jnp.unique", "{x}, return_counts=True|[1]"), "size"),
    *(call(op, f"jnp.{op}", "{x}, {offset}") for op in ("tril", "triu")),
    *PYTHON_ON_INTEGERS,
)

MOVES = (
    call("repeat", "jnp.repeat", "{x}, {repeats}, {axis}", lambda step: not is_array(step.repeats)),
    *_sized(call("repeat", "jnp.repeat", "{x}, {repeats}, {axis}"), "total_repeat_length"),
    call("tile", "jnp.tile", "{x}, {reps}"),
    Spelling("pad", "jnp.pad", partial(pad, "jnp.pad"), _widens),
    Spelling(
        "pad",
        "jax.lax.pad",
        _lax_pad,
        lambda step: one_constant(step) and has_all_widths(step),
        variant=":lax",
    ),
    call("diagonal", "jnp.diagonal", "{x}, {offset}, {axis1}, {axis2}"),
    call("narrow", "jax.lax.dynamic_slice_in_dim", "{x}, {start}, {length}, {axis}"),
    call("narrow_scatter", "jax.lax.dynamic_update_slice_in_dim", "{x}, {update}, {start}, {axis}"),
    Spelling("split", "jnp.split", partial(split, "jnp.split"), has_cuts),
    call("stack", "jnp.stack", "{arrays}, {axis}"),
    Spelling("bitcast", "jax.Array.view", "{x}.view({dtype})", gradients=False),
    call("one_hot", "jax.nn.one_hot", '{x}, {classes}, dtype="int64"'),
    *_sized(call("bincount", "jnp.bincount", "{x}, {weights}, {minlength}"), "length"),
)

_REF = "ref_ = jax.new_ref({x})\n"
_of_a_ref = partial(Spelling, versions=">=0.8", on_request=True, not_in=("vmap", "sharded"))
REFS = (
    _of_a_ref("getitem", "jax.new_ref", _REF + "ref_[{key}]"),
    _of_a_ref("at", "jax.new_ref", _REF + "ref_[{key}] = {v}\nref_[...]", plain_write),
    _of_a_ref(
        "at",
        "jax.ref.addupdate",
        _REF + "jax.ref.addupdate(ref_, {parts}, {v})\nref_[...]",
        lambda step: reduces("add")(step) and writes_array(step),
    ),
)

SPELLINGS = (*since(">=0.4.30", (*MAKERS, *MOVES)), *REFS)

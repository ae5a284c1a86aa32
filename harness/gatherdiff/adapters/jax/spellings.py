"""How JAX writes each operation."""

import numpy as np

from gatherdiff.adapters.jax import batching, lax, promises
from gatherdiff.adapters.jax.options import gives_fill_value, with_options
from gatherdiff.adapters.spellings import PYTHON, Site, Spelling, plain_write, reduces
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.keys import Part, Role, index_data
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.steps import Step

# The class that has `get`, `set` and the rest is private, so they are looked up on an instance.
_AT = "jnp.zeros(1).at[0]"
_AT_MODES = (None, "clip", "fill", "drop")
_UPDATES = {None: "set", "add": "add", "mul": "multiply", "min": "min", "max": "max"}


def _maps_over_batch(step: Step) -> bool:
    """A mapped function does not see the batch axes, so it cannot name one."""
    return step.batch_dims > 0 and step.axis is not None and not 0 <= step.axis < step.batch_dims


def _batched_take(site: Site) -> str:
    axis: int = site.step.axis
    batch_dims: int = site.step.batch_dims
    inner = str(axis if axis < 0 else axis - batch_dims)
    function = "lambda a, i: " + with_options("jnp.take", "a", "i", inner)(site)
    return "jax.vmap(" * batch_dims + function + ")" * batch_dims + "({x}, {index})"


def _mask_fits(step: Step) -> bool:
    """`extract` and `place` flatten the mask, and so cannot broadcast it."""
    return bool(shape_of(step.mask) == step.x.shape)


def _size(mask: object) -> str:
    """A traced mask cannot set a shape, so the caller says how many elements it selects."""
    return f"size={np.count_nonzero(index_data(mask))}"


def _lone_mask(step: Step) -> Part | None:
    """An array that selects along one axis, in a key that leaves the others whole."""
    parts = promises.selecting(step)
    if len(parts) != 1 or (mask := parts[0]).role is not Role.MASK or mask.span != 1:
        return None
    return mask if is_array(mask.given) and mask.plain.size == step.x.shape[mask.axis] else None


def _compress(site: Site, sized: bool = False) -> str:
    mask = _lone_mask(site.step)
    assert mask is not None
    node = next(node for value, node in site.parts() if value is mask.given)
    size = f", {_size(mask.given)}" if sized else ""
    return f"jnp.compress({site.code(node)}, {{x}}, {mask.axis}{size})"


def _subtracts(step: Step) -> bool:
    """`.subtract` would count a repeated index each time, and `-=` counts it once."""
    return step.operator == "subtract" and promises.distinct(step)


_TRACING = ("jit", "vmap")
_SIZED_SINCE = ">=0.4.27"
_TAKE_MODES = (None, "clip", "wrap", "fill")
_TAKE_ALONG_AXIS = with_options("jnp.take_along_axis", "{x}", "{index}", "{axis}")

_GET = Spelling("getitem", f"{_AT}.get", with_options("{x}.at[{key}].get"), modes=_AT_MODES)
_SUBTRACT = Spelling("setitem", f"{_AT}.subtract", "{x}.at[{key}].subtract({v})", _subtracts)
_METHODS = tuple(
    Spelling(
        "at",
        f"{_AT}.{method}",
        with_options(f"{{x}}.at[{{key}}].{method}", "{v}"),
        reduces(reduce),
        modes=_AT_MODES,
    )
    for reduce, method in _UPDATES.items()
)
_PROMISES = (promises.unique, promises.in_order, promises.unwrapped)

READS = (
    Spelling("getitem", "jax.Array.__getitem__", "{x}[{key}]"),
    _GET,
    *(variant(_GET) for variant in _PROMISES),
    Spelling(
        "take_along_axis",
        "jnp.take_along_axis",
        _TAKE_ALONG_AXIS,
        lambda step: not gives_fill_value(step),
        modes=(None, "clip", "fill"),
    ),
    Spelling(
        "take_along_axis",
        "jnp.take_along_axis",
        _TAKE_ALONG_AXIS,
        modes=("fill",),
        versions=">=0.4.29",
    ),
    Spelling(
        "take",
        "jnp.take",
        with_options("jnp.take", "{x}", "{index}", "{axis}"),
        lambda step: not step.batch_dims,
        modes=_TAKE_MODES,
    ),
    Spelling("take", "jnp.take", _batched_take, _maps_over_batch, modes=_TAKE_MODES),
    Spelling(
        "masked_select", "jnp.extract", "jnp.extract({mask}, {x})", _mask_fits, not_in=_TRACING
    ),
    Spelling(
        "masked_select",
        "jnp.extract",
        lambda site: f"jnp.extract({{mask}}, {{x}}, {_size(site.step.mask)})",
        _mask_fits,
        versions=_SIZED_SINCE,
        only_in=_TRACING,
    ),
    Spelling("getitem", "jnp.compress", _compress, _lone_mask, not_in=_TRACING),
    Spelling(
        "getitem",
        "jnp.compress",
        lambda site: _compress(site, sized=True),
        _lone_mask,
        versions=_SIZED_SINCE,
        only_in=_TRACING,
    ),
)

WRITES = (
    Spelling("setitem", f"{_AT}.set", "{x}.at[{key}].set({v})", lambda step: not step.operator),
    # `.add` would count a repeated index each time, and `+=` counts it once.
    Spelling("setitem", f"{_AT}.set", "{x}.at[{key}].set({x}[{key}] {sign} {v})"),
    _SUBTRACT,
    promises.clipped(_SUBTRACT),
    *_METHODS,
    *(variant(plain) for variant in _PROMISES for plain in (_SUBTRACT, *_METHODS)),
    Spelling(
        "put_along_axis",
        "jnp.put_along_axis",
        with_options("jnp.put_along_axis", "{x}", "{index}", "{v}", "{axis}", "inplace=False"),
        plain_write,
        modes=_AT_MODES,
    ),
    Spelling(
        "put",
        "jnp.put",
        with_options("jnp.put", "{x}", "{index}", "{v}", "inplace=False"),
        lambda step: plain_write(step) and step.axis is None,
        modes=(None, "clip", "wrap"),
        # Older releases have only stubs for `put` and `place`.
        versions=">=0.4.14",
    ),
    Spelling("masked_fill", "jnp.where", "jnp.where({mask}, {v}, {x})"),
    Spelling(
        "masked_scatter",
        "jnp.place",
        "jnp.place({x}, {mask}, {src}, inplace=False)",
        _mask_fits,
        versions=">=0.4.16",
    ),
)

GLUE = (
    Spelling("reshape", "jnp.reshape", "jnp.reshape({x}, {shape})"),
    Spelling("transpose", "jnp.transpose", "jnp.transpose({x}, {axes})"),
    Spelling("expand_dims", "jnp.expand_dims", "jnp.expand_dims({x}, {axis})"),
    Spelling("squeeze", "jnp.squeeze", "jnp.squeeze({x}, {axis})"),
    Spelling("broadcast_to", "jnp.broadcast_to", "jnp.broadcast_to({x}, {shape})"),
    Spelling("concat", "jnp.concatenate", "jnp.concatenate({arrays}, {axis})"),
    Spelling("flip", "jnp.flip", "jnp.flip({x}, {axis})"),
    Spelling("roll", "jnp.roll", "jnp.roll({x}, {shift}, {axis})"),
    Spelling("sum", "jnp.sum", "jnp.sum({x}, {axis})"),
    Spelling("copy", "jnp.copy", "jnp.copy({x})"),
    Spelling("astype", "jax.Array.astype", "{x}.astype({dtype})"),
    Spelling("zeros_like", "jnp.zeros_like", "jnp.zeros_like({x})"),
    Spelling("full_like", "jnp.full_like", "jnp.full_like({x}, {v})"),
    Spelling("where", "jnp.where", "jnp.where({mask}, {a}, {b})"),
    Spelling("iota", "jnp.arange", "jnp.arange({n})"),
)

SPELLINGS = (*READS, *WRITES, *lax.SPELLINGS, *batching.SPELLINGS, *GLUE, *PYTHON)

"""How JAX writes each operation."""

from collections.abc import Callable

from gatherdiff.adapters.spellings import PYTHON, Site, Spelling, plain_write, reduces
from gatherdiff.oracle.arithmetic import shape_of
from gatherdiff.oracle.steps import Step

# The class that has `get`, `set` and the rest is private, so they are looked up on an instance.
_AT = "jnp.zeros(1).at[0]"
_AT_MODES = (None, "clip", "fill", "drop")
_UPDATES = {None: "set", "add": "add", "mul": "multiply", "min": "min", "max": "max"}


def _with_options(function: str, *arguments: str) -> Callable[[Site], str]:
    """The call, with `mode=` and `fill_value=` only where the program gives them."""

    def form(site: Site) -> str:
        options = ["mode={mode}"] if site.step.mode else []
        if _gives_fill_value(site.step):
            options.append("fill_value={fill_value}")
        return f"{function}({', '.join([*arguments, *options])})"

    return form


def _gives_fill_value(step: Step) -> bool:
    return step.value is None and step.mode in ("fill", "drop") and step.fill_value is not None


def _maps_over_batch(step: Step) -> bool:
    """A mapped function does not see the batch axes, so it cannot name one."""
    return step.batch_dims > 0 and step.axis is not None and not 0 <= step.axis < step.batch_dims


def _batched_take(site: Site) -> str:
    axis: int = site.step.axis
    batch_dims: int = site.step.batch_dims
    inner = str(axis if axis < 0 else axis - batch_dims)
    function = "lambda a, i: " + _with_options("jnp.take", "a", "i", inner)(site)
    return "jax.vmap(" * batch_dims + function + ")" * batch_dims + "({x}, {index})"


def _mask_fits(step: Step) -> bool:
    """`extract` and `place` flatten the mask, and so cannot broadcast it."""
    return bool(shape_of(step.mask) == step.x.shape)


_TAKE_MODES = (None, "clip", "wrap", "fill")
_TAKE_ALONG_AXIS = _with_options("jnp.take_along_axis", "{x}", "{index}", "{axis}")

READS = (
    Spelling("getitem", "jax.Array.__getitem__", "{x}[{key}]"),
    Spelling("getitem", f"{_AT}.get", _with_options("{x}.at[{key}].get"), modes=_AT_MODES),
    Spelling(
        "take_along_axis",
        "jnp.take_along_axis",
        _TAKE_ALONG_AXIS,
        lambda step: not _gives_fill_value(step),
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
        _with_options("jnp.take", "{x}", "{index}", "{axis}"),
        lambda step: not step.batch_dims,
        modes=_TAKE_MODES,
    ),
    Spelling("take", "jnp.take", _batched_take, _maps_over_batch, modes=_TAKE_MODES),
    Spelling("masked_select", "jnp.extract", "jnp.extract({mask}, {x})", _mask_fits),
)

WRITES = (
    Spelling("setitem", f"{_AT}.set", "{x}.at[{key}].set({v})", lambda step: not step.operator),
    # `.add` would count a repeated index each time, and `+=` counts it once.
    Spelling("setitem", f"{_AT}.set", "{x}.at[{key}].set({x}[{key}] {sign} {v})"),
    *(
        Spelling(
            "at",
            f"{_AT}.{method}",
            _with_options(f"{{x}}.at[{{key}}].{method}", "{v}"),
            reduces(reduce),
            modes=_AT_MODES,
        )
        for reduce, method in _UPDATES.items()
    ),
    Spelling(
        "put_along_axis",
        "jnp.put_along_axis",
        _with_options("jnp.put_along_axis", "{x}", "{index}", "{v}", "{axis}", "inplace=False"),
        plain_write,
        modes=_AT_MODES,
    ),
    Spelling(
        "put",
        "jnp.put",
        _with_options("jnp.put", "{x}", "{index}", "{v}", "inplace=False"),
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
    Spelling("sum", "jnp.sum", "jnp.sum({x}, {axis})"),
    Spelling("copy", "jnp.copy", "jnp.copy({x})"),
    Spelling("astype", "jax.Array.astype", "{x}.astype({dtype})"),
    Spelling("zeros_like", "jnp.zeros_like", "jnp.zeros_like({x})"),
    Spelling("full_like", "jnp.full_like", "jnp.full_like({x}, {v})"),
    Spelling("where", "jnp.where", "jnp.where({mask}, {a}, {b})"),
    Spelling("iota", "jnp.arange", "jnp.arange({n})"),
)

SPELLINGS = (*READS, *WRITES, *GLUE, *PYTHON)

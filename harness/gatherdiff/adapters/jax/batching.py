"""Reads and writes along one axis, as `jax.lax` calls with batching dimensions."""

from collections.abc import Callable

from gatherdiff.adapters.jax.lax import SCATTERS
from gatherdiff.adapters.jax.options import with_options
from gatherdiff.adapters.spellings import Site, Spelling, reduces, writes_array
from gatherdiff.oracle.indices import indices
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.steps import Step

_SINCE = ">=0.4.34"
_WRITES = ("scatter", "put_along_axis")
_COORDINATES = "jnp.expand_dims({index}, -1)"


def scatters(*functions: str) -> tuple[str, ...]:
    """The names of all spellings that call these functions of `lax`."""
    return tuple(f"{op}/{name}" for op in ("scatter_nd", *_WRITES) for name in functions)


def _names_places(step: Step) -> bool:
    """`lax` does not count from the end, and reports no index as out of range."""
    found = indices(step)
    if step.axis is None or not (found and is_array(step.index) and step.x.size):
        return False
    strays = (found[0].out_of_range and not step.mode) or found[0].negative
    return step.index.dtype != "bool" and not strays


def _others(step: Step) -> tuple[int, ...]:
    return tuple(axis for axis in range(step.x.ndim) if axis != step.axis % step.x.ndim)


def _paired(step: Step) -> bool:
    """Batching dimensions neither broadcast nor cover a part of an axis."""
    if not _names_places(step) or step.index.ndim != step.x.ndim:
        return False
    return all(step.index.shape[axis] == step.x.shape[axis] for axis in _others(step))


def _geometry(step: Step) -> str:
    named, others = (step.axis % step.x.ndim,), _others(step)
    return f"(), {named}, {named}, {others}, {others}"


def _call(geometry: str, sizes: tuple[int, ...], site: Site) -> str:
    numbers = f"jax.lax.GatherDimensionNumbers({geometry})"
    return with_options("jax.lax.gather", "{x}", _COORDINATES, numbers, str(sizes))(site)


def _gather(site: Site) -> str:
    return _call(_geometry(site.step), (1,) * site.step.x.ndim, site)


def _takes(step: Step) -> bool:
    if not _names_places(step):
        return False
    return bool(0 < step.batch_dims <= min(step.axis % step.x.ndim, step.index.ndim))


def _take(site: Site) -> str:
    step = site.step
    axis, batch = step.axis % step.x.ndim, tuple(range(step.batch_dims))
    after = axis + step.index.ndim - len(batch)
    offsets = (*range(len(batch), axis), *range(after, after + step.x.ndim - axis - 1))
    sizes = tuple(1 if k in (*batch, axis) else size for k, size in enumerate(step.x.shape))
    return _call(f"{offsets}, {(axis,)}, {(axis,)}, {batch}, {batch}", sizes, site)


def _scatter(site: Site) -> str:
    step = site.step
    numbers = f"jax.lax.ScatterDimensionNumbers({_geometry(step)})"
    value = "{src}" if step.op == "scatter" else "{v}"
    return with_options(f"jax.lax.{SCATTERS[step.reduce]}", "{x}", _COORDINATES, value, numbers)(
        site
    )


def _scatters(reduce: str | None) -> Callable[[Step], bool]:
    return lambda step: (
        reduces(reduce)(step)
        and _paired(step)
        and writes_array(step)
        and step.value.shape == step.index.shape
    )


SPELLINGS = (
    *(
        Spelling(op, "jax.lax.gather", form, when, (None, "clip", "fill"), _SINCE)
        for op, form, when in (
            ("gather", _gather, _paired),
            ("take_along_axis", _gather, _paired),
            ("take", _take, _takes),
        )
    ),
    *(
        Spelling(op, f"jax.lax.{name}", _scatter, _scatters(reduce), (None, "clip", "drop"), _SINCE)
        for op in _WRITES
        for reduce, name in SCATTERS.items()
    ),
)

"""The spellings in `jax.lax` and `jax.ops`, which are told the geometry that a key would imply."""

from collections.abc import Callable

import numpy as np

from gatherdiff.adapters.jax import promises
from gatherdiff.adapters.jax.options import with_options
from gatherdiff.adapters.jax.windows import window
from gatherdiff.adapters.spellings import Site, Spelling, on_rows, plain_write, writes_array
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.keys import Part, Role
from gatherdiff.oracle.indices import indices, key_parts
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.steps import Step

SCATTERS = {None: "scatter"} | {name: f"scatter_{name}" for name in ("add", "mul", "min", "max")}
_SEGMENTS = {
    "add": "segment_sum",
    "mul": "segment_prod",
    "min": "segment_min",
    "max": "segment_max",
}


def _axes(start: int, count: int) -> tuple[int, ...]:
    return tuple(range(start, start + count))


def _has_coordinates(step: Step) -> bool:
    return is_array(step.index) and step.index.ndim > 0


def _geometry(step: Step, batch: int = 0) -> str:
    """The axes of a window in the result, those of `x` that it lacks, and those that are named."""
    *outer, depth = step.index.shape
    named = _axes(batch, depth)
    paired = f", {_axes(0, batch)}" * 2 if batch else ""
    return f"{_axes(len(outer), step.x.ndim - batch - depth)}, {named}, {named}{paired}"


def _gather(site: Site) -> str:
    step = site.step
    collapsed = step.batch_dims + step.index.shape[-1]
    batch = (min(size, 1) for size in step.x.shape[: step.batch_dims])
    sizes = (*batch, *[1] * step.index.shape[-1], *step.x.shape[collapsed:])
    numbers = f"jax.lax.GatherDimensionNumbers({_geometry(step, step.batch_dims)})"
    return with_options("jax.lax.gather", "{x}", "{index}", numbers, str(sizes))(site)


def _scatter(site: Site) -> str:
    numbers = f"jax.lax.ScatterDimensionNumbers({_geometry(site.step)})"
    function = f"jax.lax.{SCATTERS[site.step.reduce]}"
    return with_options(function, "{x}", "{index}", "{v}", numbers)(site)


def _scatters(reduce: str | None) -> Callable[[Step], bool]:
    """A value with smaller windows would not broadcast, but fill a corner of each."""

    def when(step: Step) -> bool:
        if step.reduce != reduce or not (_has_coordinates(step) and writes_array(step)):
            return False
        return bool(step.v.shape[step.index.ndim - 1 :] == step.x.shape[step.index.shape[-1] :])

    return when


def _slice(site: Site) -> str:
    edges = window(site.step)
    starts, stops, steps = zip(*((e.start, e.stop, e.stride) for e in edges), strict=True)
    return f"jax.lax.slice({{x}}, {starts}, {stops}, {steps})"


def _is_plain(step: Step) -> bool:
    edges = window(step)
    return bool(edges) and all(edge.plain for edge in edges)


def _is_dense(step: Step) -> bool:
    edges = window(step)
    return bool(edges) and all(edge.stride == 1 for edge in edges)


def _sizes(step: Step) -> tuple[int, ...]:
    return tuple(edge.stop - edge.start for edge in window(step))


def _corner(site: Site) -> str:
    """Starts are passed as the program gives them, since they may be negative or run-time data."""
    nodes = [node for _, node in site.parts()]
    given = (
        "None" if edge.part is None else site.bounds(nodes[edge.part])[0]
        for edge in window(site.step)
    )
    return f"[{', '.join('0' if start == 'None' else start for start in given)}]"


def _points(step: Step) -> list[Part]:
    """The ints of a key that leaves its other axes whole. Empty for any other key."""
    parts = [it for it in key_parts(step) if it.role is not Role.SLICE or it.plain != slice(None)]
    single = all(it.role in (Role.INT, Role.INDEX) and not np.ndim(it.plain) for it in parts)
    # A start is clamped after it is wrapped, which is not what `clip` does to a negative one.
    strays = any(it.negative if step.mode else it.out_of_range for it in indices(step))
    return parts if single and step.x.size and not strays else []


def _at_points(site: Site) -> str:
    shape, nodes = site.step.x.shape, [it for value, it in site.parts() if type(value) is not slice]
    given = {it.axis: site.code(node) for it, node in zip(_points(site.step), nodes, strict=True)}
    starts = ", ".join(given.get(axis, "0") for axis in range(len(shape)))
    sizes = tuple(1 if axis in given else size for axis, size in enumerate(shape))
    return f"jax.lax.dynamic_slice({{x}}, [{starts}], {sizes}).squeeze({tuple(given)})"


def _fills_window(step: Step) -> bool:
    return (
        plain_write(step)
        and writes_array(step)
        and _is_dense(step)
        and step.v.shape == _sizes(step)
    )


def _segments(reduce: str) -> Callable[[Step], bool]:
    """These take no `x`, so none of its values may show in the result."""

    def when(step: Step) -> bool:
        if step.reduce != reduce or not (on_rows(step) and writes_array(step) and step.x.ndim):
            return False
        x, rows, found = step.x, shape_of(step.index), indices(step)
        fits = len(rows) == 1 and step.v.shape == rows + x.shape[1:] and step.v.dtype == x.dtype
        if (
            not (fits and found and is_array(step.index))
            or found[0].negative
            or found[0].out_of_range
        ):
            return False
        if reduce == "add" and not x.tracked and not x.data.any():
            return True
        return not step.include_self and np.unique(found[0].values).size == x.shape[0]

    return when


_BY_COORDINATES = (
    *(
        Spelling("gather_nd", "jax.lax.gather", _gather, when, (None, "clip", "fill"), versions)
        for versions, when in (
            (">=0.4.34", _has_coordinates),
            ("<0.4.34", lambda step: _has_coordinates(step) and not step.batch_dims),
        )
    ),
    *(
        Spelling(
            "scatter_nd", f"jax.lax.{name}", _scatter, _scatters(reduce), (None, "clip", "drop")
        )
        for reduce, name in SCATTERS.items()
    ),
)

SPELLINGS = (
    Spelling("getitem", "jax.lax.slice", _slice, _is_plain),
    Spelling(
        "getitem",
        "jax.lax.dynamic_slice",
        lambda site: f"jax.lax.dynamic_slice({{x}}, {_corner(site)}, {_sizes(site.step)})",
        _is_dense,
    ),
    Spelling("getitem", "jax.lax.dynamic_slice", _at_points, _points, (None, "clip")),
    Spelling(
        "at",
        "jax.lax.dynamic_update_slice",
        lambda site: f"jax.lax.dynamic_update_slice({{x}}, {{v}}, {_corner(site)})",
        _fills_window,
    ),
    *_BY_COORDINATES,
    *map(promises.unique, _BY_COORDINATES),
    *map(promises.in_order, _BY_COORDINATES),
    *(
        Spelling(
            "put",
            f"jax.ops.{name}",
            f"jax.ops.{name}({{v}}, {{index}}, {{x}}.shape[0])",
            _segments(reduce),
        )
        for reduce, name in _SEGMENTS.items()
    ),
)

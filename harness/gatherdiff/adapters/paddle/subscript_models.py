"""What Paddle does in the known bugs of `x[key]` and `x[key] = v`, and exactly when."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Decision, Ruling, anything_if
from gatherdiff.adapters.paddle.graph_key_models import GRAPH_KEY_MODELS
from gatherdiff.adapters.paddle.key_layout import (
    after_none,
    has_inner_arrays,
    index_arrays,
    is_array,
    is_new_axis,
    is_placed,
    is_wide_mask,
    lone_mask,
    parts_after,
    selects_nothing,
)
from gatherdiff.numerics.arrays import Array, move, numbered, reweighted
from gatherdiff.numerics.keys import Part, Role, as_tuple, index_data
from gatherdiff.operations.reshape import reshape
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step


def _as_plain_write(step: Step) -> Step:
    """`x[key] += v` writes the sum back as any other value is written."""
    if step.operator is None:
        return step
    return step.but(v=move(step.positions(), step.evaluate()), operator=None)


def _early_new_axes(step: Step) -> Array | Ruling | None:
    """An int's axis in `x` is compared with a new axis's place among the earlier new axes too."""
    parts = key_parts(step)
    ints = [part.axis for part in parts if conditions.acts_as_int(part)]
    new = [part.axis for part in parts if is_new_axis(part)]
    right = [axis + k - sum(it < axis for it in ints) for k, axis in enumerate(new)]
    taken = [axis + k - sum(it < axis + k for it in ints) for k, axis in enumerate(new)]
    if taken == right:
        return None
    if index_arrays(step):
        return Ruling.ANYTHING
    if step.op != "getitem":
        return None
    result: Array = step.evaluate()
    shape = [size for axis, size in enumerate(result.shape) if axis not in right]
    for axis in taken:
        shape.insert(axis, 1)
    return reshape(result, tuple(shape))


def _value_spans_none(step: Step) -> bool:
    """The value is lined up with a place that has its new axes elsewhere, or not at all."""
    step = _as_plain_write(step)
    if index_arrays(step) or not isinstance(step.v, Array) or not step.v.ndim:
        return False
    kept = [part for part in key_parts(step) if not conditions.acts_as_int(part)]
    marks = "".join("n" if part.given is None else "-" * part.span for part in kept)
    marks = marks.ljust(step.positions().ndim, "-")
    covered = marks[-step.v.ndim :]
    summed = "n" in covered and step.v.size != step.positions().size
    several = marks.rstrip("n").count("n") > 1
    return summed or several or "n" in covered.lstrip("n")


def _miscounted_ellipsis(miscounted: Callable[[Part], bool]) -> Decision:
    def holds(step: Step) -> bool:
        later = parts_after(step, lambda part: part.role is Role.ELLIPSIS)
        return any(map(miscounted, key_parts(step))) and any(map(is_placed, later))

    return anything_if(holds)


def _without_empty_ellipsis(step: Step) -> Step | None:
    parts = key_parts(step)
    kept = [part.given for part in parts if part.role is not Role.ELLIPSIS or part.span]
    return step.but(key=tuple(kept)) if len(kept) < len(parts) else None


def _past_the_table(step: Step) -> bool:
    """The table of index arrays has room for twice the axes of `x`, or for one."""
    place, room = 0, max(2 * step.x.ndim, 1)
    for part in key_parts(step):
        if is_array(part) and place >= room:
            return True
        place += 0 if conditions.acts_as_int(part) else part.span + is_new_axis(part)
    return False


def _first_coordinates(step: Step) -> Array | Ruling | None:
    """Beside another index array, a mask indexes one axis, by its first coordinate."""
    arrays, parts = index_arrays(step), key_parts(step)
    if len(arrays) < 2 or not any(map(is_wide_mask, arrays)):
        return None
    basic: list[Any] = []
    indexed: list[int] = []
    axis = 0
    for part in parts:
        width = 0 if conditions.acts_as_int(part) else part.span + is_new_axis(part)
        if is_array(part):
            basic += [slice(None)] * part.span if part.span else [None]
            indexed += range(axis, axis + width)
        else:
            basic.append(part.plain)
        axis += width
    if (np.diff(indexed) != 1).any():
        # The order of the other axes then depends on which kernel is picked.
        return Ruling.ANYTHING
    key = [np.atleast_1d(p.plain).nonzero()[0] if p.role is Role.MASK else p.plain for p in arrays]
    advanced: list[Any] = [slice(None)] * indexed[0] + key
    try:
        return move(numbered(step.x.shape)[tuple(basic)][tuple(advanced)], step.x)
    except IndexError:
        return Ruling.ANYTHING


def _wide_mask_in_company(step: Step) -> bool:
    parts = key_parts(step)
    if not any(map(is_wide_mask, parts)):
        return False
    later = [part for part in parts_after(step, is_wide_mask) if is_placed(part)]
    gap = any(map(is_wide_mask, parts_after(step, lambda part: part.role is Role.ELLIPSIS)))
    return bool(later) or gap or len(index_arrays(step)) > 1 or has_inner_arrays(step)


def _empty_index(step: Step) -> bool:
    if not any(selects_nothing(part.given) for part in index_arrays(step)):
        return False
    if step.op == "setitem":
        return not _empty_value(step) or has_inner_arrays(step)
    # The read falls back on `gather_nd`, which has no kernel for float16.
    return (has_inner_arrays(step) or step.x.dtype == "float16") and not lone_mask(step)


def _empty_value(step: Step) -> bool:
    return isinstance(step.value, Array) and not step.value.size


def _nothing_beside_a_slice(step: Step) -> bool:
    cuts = any(is_placed(part) and not is_array(part) for part in key_parts(step))
    return cuts and bool(index_arrays(step)) and not step.positions().size


def _unchecked_empty_index(step: Step) -> bool:
    """A malformed key has no features, so that it is empty must be told here."""
    given = [part for part in as_tuple(step.get("key")) if isinstance(part, Array | list | bool)]
    return "key" not in step.arguments or _empty_value(step) or any(map(selects_nothing, given))


def _parts_fit_the_rank(step: Step) -> bool:
    """Too many indices go unseen where counting each mask as one makes them few enough."""
    given = [part for part in as_tuple(step.key) if part is not None and part is not ...]
    masks = [index_data(part) for part in given if isinstance(part, Array | list | bool)]
    spans = [data.ndim for data in masks if data.dtype == bool]
    counted = len(given) - spans.count(0)
    return bool(counted <= step.x.ndim < len(given) - len(spans) + sum(spans))


def _opens_with_ellipsis_and_array(step: Step) -> bool:
    """The array comes next, or has some other part after it."""
    parts = as_tuple(step.key)
    later = (*parts[1:2], *parts[2:-1])
    return any(isinstance(each, Array) for each in later) and parts[0] is ...


def _array_out_of_range(step: Step) -> bool:
    return conditions.out_of_range(step) and not conditions.int_out_of_range(step)


def _root(x: Array) -> Array:
    while x.viewing is not None:
        x = x.viewing.x
    return x


def _places(x: Array) -> Array:
    """Where each element of a view lies in the array that it was taken from."""
    if (step := x.viewing) is None:
        return Array(numbered(x.shape))
    places = _places(step.x)
    return places if step.op == "setitem" else step.but(x=places).evaluate()


def _has_odd_strides(x: Array) -> bool:
    """An empty view has them, as has one that moves or steps along an axis of size 1."""
    if (step := x.viewing) is None:
        return False
    slices = [part.plain for part in key_parts(step) if part.role is Role.SLICE]
    stepped = step.op == "getitem" and any(each.step not in (None, 1) for each in slices)
    return stepped or step.op == "transpose" or not x.size or _has_odd_strides(step.x)


def _is_strided(x: Array) -> bool:
    if (np.diff(_places(x).data.ravel()) != 1).any() or _has_odd_strides(x):
        return True
    if _root(x).passed & {"transposed", "strided", "channels_last", "broadcast"}:
        return True
    made = _root(x).reshaping
    return made is not None and (_leaves_gaps(made) or _is_strided(made.x))


def _leaves_gaps(made: Step) -> bool:
    """Whether a call that Paddle answers with a view skips or repeats elements of its array."""
    if made.op not in ("narrow", "slices", "split", "diagonal", "unfold"):
        return made.op in ("broadcast_to", "as_strided")
    places = made.but(x=Array(numbered(made.x.shape))).evaluate()
    return bool((np.diff(places.data.ravel()) != 1).any())


def _indexes_strided_view(step: Step) -> bool:
    return bool(index_arrays(step)) and _is_strided(step.x)


def _with_gradient_of(result: Array, x: Array) -> Array:
    return Array(result.data, move(numbered(x.shape), x).edges, result.choices, result.slack)


def _base_keeps_its_gradient(step: Step) -> Array | None:
    return _with_gradient_of(step.evaluate(), _root(step.x)) if step.op == "base" else None


def _scalar_keeps_the_gradient(step: Step) -> Array | None:
    if isinstance(step.v, Array) or index_arrays(step) or step.operator is not None:
        return None
    return _with_gradient_of(step.evaluate(), step.x)


def _any_value_gradient(step: Step) -> Step | None:
    return step.but(v=reweighted(step.v, math.inf)) if isinstance(step.v, Array) else None


def _filled_value_is_constant(step: Step) -> Step | None:
    step = _as_plain_write(step)
    if not lone_mask(step) or not isinstance(step.v, Array) or step.v.size != 1:
        return None
    return step.but(v=Array(step.v.data, (), step.v.choices, step.v.slack))


def _drops_summed_axes(step: Step) -> Ruling | None:
    """Where the whole array is written, the value's gradient loses the axes that it sums over."""
    if not isinstance(step.v, Array) or step.v.size == step.x.size or index_arrays(step):
        return None
    if not np.array_equal(np.ravel(step.positions()), np.arange(step.x.size)):
        return None
    sizes = list(zip(step.v.shape[::-1], step.x.shape[::-1], strict=False))
    # It is lined up with the array, though an int of the key may have dropped an axis.
    misaligned = any(own not in (1, other) for own, other in sizes)
    kept = sum(own == other for own, other in sizes)
    return Ruling.BACKWARD_MAY_RAISE if misaligned or 0 < kept < step.v.ndim else None


def _mask_taken_for_the_first_axis(step: Step) -> bool:
    """A mask on the last axis, or as long as the first, is lined up with the wrong axes."""
    mask = lone_mask(step)
    if mask is None or isinstance(step.v, Array) or not has_inner_arrays(step):
        return False
    last = mask.span == 1 and math.prod(step.x.shape[mask.axis + 1 :]) == 1
    return last or (mask.span > 0 and mask.plain.shape[0] == step.x.shape[0])


def _values_through_full_mask(step: Step) -> bool:
    mask = lone_mask(step)
    several = isinstance(step.v, Array) and step.v.size != 1
    return several and mask is not None and step.positions().ndim == 1


SUBSCRIPT_MODELS: dict[str, Decision] = {
    **GRAPH_KEY_MODELS,
    "none-ahead-of-array": anything_if(lambda step: any(map(is_array, after_none(step)))),
    "refuses-mask-after-none": lambda step: Role.MASK in [p.role for p in after_none(step)],
    "new-axis-comes-early": _early_new_axes,
    "value-spans-none": anything_if(_value_spans_none),
    "ellipsis-counts-0d-mask": _miscounted_ellipsis(
        lambda part: is_new_axis(part) and isinstance(part.given, Array)
    ),
    "ellipsis-counts-bool": _miscounted_ellipsis(lambda part: isinstance(part.given, bool)),
    "ellipsis-counts-mask-once": _miscounted_ellipsis(is_wide_mask),
    "past-the-table": anything_if(_past_the_table),
    "ignores-empty-ellipsis": _without_empty_ellipsis,
    "first-coordinates-of-mask": _first_coordinates,
    "wide-mask-in-company": anything_if(_wide_mask_in_company),
    "empty-index": anything_if(_empty_index),
    "nothing-beside-a-slice": anything_if(_nothing_beside_a_slice),
    "empty-index-is-unchecked": anything_if(_unchecked_empty_index),
    "parts-fit-the-rank": anything_if(_parts_fit_the_rank),
    "ellipsis-then-array": anything_if(_opens_with_ellipsis_and_array),
    "index-array-is-unchecked": anything_if(_array_out_of_range),
    "indexes-strided-view": anything_if(_indexes_strided_view),
    "base-keeps-its-gradient": _base_keeps_its_gradient,
    "scalar-keeps-the-gradient": _scalar_keeps_the_gradient,
    "any-factor-gradient": _any_value_gradient,
    "any-value-gradient": lambda step: _any_value_gradient(_as_plain_write(step)),
    "filled-value-is-constant": _filled_value_is_constant,
    "drops-summed-axes": _drops_summed_axes,
    "mask-taken-for-the-first-axis": anything_if(_mask_taken_for_the_first_axis),
    "value-is-empty": anything_if(_empty_value),
    "refuses-values-through-full-mask": _values_through_full_mask,
}

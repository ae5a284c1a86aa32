"""Features of a subscript's key: the kinds of part that it has."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gatherdiff.features.facts import Facts
from gatherdiff.features.feature import Behaviour, Detector, Family, Feature
from gatherdiff.features.resizing import fitted, like, map_parts, with_axis, with_key, without_axis
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import Part, Role
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step

_ALL = slice(None)


def _replacing(
    matches: Callable[[Part], object], *ways: Callable[[Step, Part], Step | None]
) -> Behaviour:
    """Each way takes one matching part out, and is applied until none is left."""

    def removal(step: Step) -> Iterator[Step | None]:
        for way in ways:
            new: Step | None = step
            while new and (part := next(filter(matches, key_parts(new)), None)):
                changed = way(new, part)
                new = changed and fitted(new, changed)
            yield new

    return lambda call: call.parts and any(map(matches, call.parts)), removal


def _swapped(step: Step, part: Part, *new: Any) -> Step:
    parts = key_parts(step)
    at = next(k for k, p in enumerate(parts) if p.axis == part.axis and p.given is part.given)
    given = [each.given for each in parts]
    return with_key(step, [*given[:at], *new, *given[at + 1 :]])


def _to_slices(step: Step, part: Part) -> Step:
    return _swapped(step, part, *[_ALL] * part.span)


def _on_a_new_axis(*new: Any) -> Callable[[Step, Part], Step]:
    return lambda step, part: _swapped(step, part, *new).but(x=with_axis(step.x, part.axis))


def _to_vector(step: Step, part: Part) -> Step:
    return _on_a_new_axis(Array(np.array([part.plain, False])))(step, part)


def _with_its_axis(step: Step, part: Part) -> Step | None:
    return without_axis(step, part.axis, int(np.clip(np.asarray(part.plain), -(2**31), 2**31)))


def _to_coordinates(step: Step, part: Part) -> Step:
    if not part.span:
        return _on_a_new_axis(Array(np.zeros(int(part.plain), np.int64)))(step, part)
    columns = part.plain.nonzero()
    return _swapped(step, part, *(Array(column.astype(np.int64)) for column in columns))


def _flattened(step: Step, part: Part) -> Step:
    shape, end = step.x.shape, part.axis + part.span
    merged = (*shape[: part.axis], math.prod(shape[part.axis : end]), *shape[end:])
    new = _swapped(step, part, like(part.given, part.plain.ravel()))
    return new.but(x=Array(step.x.data.reshape(merged)))


def _is_single(part: Part) -> bool:
    return part.role is Role.INT or (part.role is Role.INDEX and not part.plain.ndim)


def _is_array(part: Part) -> bool:
    return part.advanced and not _is_single(part)


def _is_wide_mask(part: Part) -> bool:
    return part.role is Role.MASK and part.span > 1


def _several(call: Facts) -> object:
    return call.parts and sum(max(part.span, 1) for part in call.parts if _is_array(part)) > 1


def _one_array(step: Step) -> Iterator[Step | None]:
    parts = key_parts(step)
    arrays = list(filter(_is_array, parts))
    _, flatten = _replacing(_is_wide_mask, _flattened)
    for kept in (arrays[0], arrays[-1]):
        given: list[Any] = []
        for part in parts:
            goes = _is_array(part) and (part.axis, part.span) != (kept.axis, kept.span)
            given += [_ALL] * part.span if goes else [part.given]
        new = fitted(step, with_key(step, given))
        yield from flatten(new) if kept.span > 1 else [new]
    # For a spelling that takes no slices.
    fewer: Step | None = step
    for part in arrays[:0:-1]:
        fewer = fewer and without_axis(fewer, part.axis) if part.span == 1 else None
    yield fewer if arrays[0].span == 1 else None


def _some_slice(matches: Callable[[slice, int], bool]) -> Detector:
    return lambda call: (
        call.parts
        and any(
            matches(it.plain, call.x.shape[it.axis]) for it in call.parts if type(it.plain) is slice
        )
    )


def _slices(change: Callable[[slice, int], slice]) -> Behaviour:
    """Of having a slice that `change` alters."""

    def removal(step: Step) -> Iterator[Step]:
        yield map_parts(step, Role.SLICE, lambda part: change(part.plain, step.x.shape[part.axis]))

    return _some_slice(lambda part, size: change(part, size) != part), removal


def _forwards(part: slice, size: int) -> slice:
    if (part.step or 1) > 0:
        return part
    picked = range(size)[part][::-1]
    return slice(picked[0], picked[-1] + 1, picked.step) if picked else slice(0, 0, picked.step)


def _unstepped(part: slice, size: int) -> slice:
    if part.step in (None, 1):
        return part
    forwards = _forwards(part, size)
    return slice(forwards.start, forwards.stop)


def _bounds(change: Callable[[int, int], int | None]) -> Behaviour:
    def bound(value: int | None, size: int) -> int | None:
        return None if value is None else change(value, size)

    return _slices(lambda s, size: slice(bound(s.start, size), bound(s.stop, size), s.step))


def _in_order(part: slice, size: int) -> slice:
    start, stop, step = part.indices(size) if part.step != 0 else (0, 0, 1)
    return slice(part.start, part.start, part.step) if (stop - start) * step < 0 else part


def _is_odd(part: slice, size: int) -> bool:
    overshoots = abs(part.start or 0) > size or abs(part.stop or 0) > size
    return overshoots or (part.step != 0 and not range(size)[part])


def _array_bound(call: Facts) -> bool:
    slices = (part.given for part in call.parts if type(part.given) is slice)
    return any(isinstance(it.start, Array) or isinstance(it.stop, Array) for it in slices)


def _order(call: Facts) -> Iterator[str]:
    """What stands before and between index arrays decides where their axes go."""
    places = [k for k, part in enumerate(call.parts) if part.advanced]
    for k, part in enumerate(call.parts[: places[-1] if places else 0]):
        if not part.advanced:
            kind = "empty " * (part.role is Role.ELLIPSIS and not part.span) + _KINDS[part.role]
            yield f"{kind} {'between' if k > places[0] else 'before'} index arrays"


def _role(role: Role, span: int | None = None) -> Callable[[Part], bool]:
    return lambda part: part.role is role and span in (None, part.span)


_KINDS = {Role.INT: "int", Role.SLICE: "slice", Role.NEWAXIS: "None", Role.ELLIPSIS: "ellipsis"}
_SLICE = ("partial slice",)

FEATURES = (
    Feature(
        "None",
        "key.newaxis",
        *_replacing(_role(Role.NEWAXIS), _to_slices, _on_a_new_axis(_ALL)),
        steered=True,
    ),
    Feature("ellipsis", "key.dots", *_replacing(_role(Role.ELLIPSIS), _to_slices), steered=True),
    Feature(
        "empty ellipsis",
        "key.dots0",
        *_replacing(_role(Role.ELLIPSIS, span=0), _on_a_new_axis(...)),
        implies=("ellipsis",),
    ),
    Feature("int", "key.int", *_replacing(_is_single, _with_its_axis, _to_slices), counted=True),
    Feature("index array", "key.array", *_replacing(_is_array, _to_slices), counted=True),
    Feature(
        "several index arrays",
        "key.arrays",
        _several,
        _one_array,
        implies=("index array",),
        counted=True,
    ),
    Feature(
        "mask",
        "key.mask",
        *_replacing(_role(Role.MASK), _to_slices, _to_coordinates),
        implies=("index array",),
        steered=True,
    ),
    Feature(
        "mask of several axes",
        "key.masknd",
        *_replacing(_is_wide_mask, _flattened),
        implies=("mask", "several index arrays"),
    ),
    Feature(
        "bool scalar",
        "key.mask0d",
        *_replacing(_role(Role.MASK, span=0), _to_slices, _to_vector),
        implies=("mask",),
        steered=True,
    ),
    Feature("partial slice", "key.slice", *_slices(lambda part, size: _ALL), counted=True),
    Feature("step", "key.step", *_slices(_unstepped), implies=_SLICE, steered=True),
    Feature("negative step", "key.negstep", *_slices(_forwards), implies=("step",)),
    Feature(
        "negative bound",
        "key.negbound",
        *_bounds(lambda value, size: max(value + size, 0) if value < 0 else value),
        implies=_SLICE,
    ),
    Feature(
        "bound past the end",
        "key.farbound",
        *_bounds(lambda value, size: value if abs(value) <= size else None),
        implies=_SLICE,
    ),
    Feature("start after stop", "key.crossed", *_slices(_in_order), implies=(*_SLICE, "empty")),
    Feature("slice that is empty or overshoots", None, _some_slice(_is_odd), steered=True),
    Feature("array as a slice bound", None, _array_bound, steered=True),
    *(
        Feature(f"{kind} {place} index arrays", None, Family(_order), counted=True)
        for kind in (*_KINDS.values(), "empty ellipsis")
        for place in ("before", "between")
    ),
)

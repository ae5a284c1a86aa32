"""Changing the shape of a step's array, with its indices, masks and value following suit."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gatherdiff.numerics.arrays import Array, Data, Invalid, Shape
from gatherdiff.numerics.keys import Part, Role, index_data
from gatherdiff.numerics.positions import signed
from gatherdiff.operations.registry import ALONG
from gatherdiff.oracle.indices import key_parts, reindexed
from gatherdiff.oracle.steps import Step


def data_of(given: Any) -> Data:
    return given.data if isinstance(given, Array) else index_data(given)


def like(given: Any, data: Any) -> Any:
    """`data` as the same kind of operand as `given`: an array, or a Python literal."""
    data = np.asarray(data)
    if not isinstance(given, Array):
        return data.tolist()
    same = data.astype(given.data.dtype)
    return Array(same if data.dtype.kind != "i" or np.array_equal(same, data) else data)


def with_key(step: Step, parts: Sequence[Any]) -> Step:
    bare = len(parts) == 1 and not (isinstance(step.key, tuple) and len(step.key) == 1)
    return step.but(key=parts[0] if bare else tuple(parts))


def map_parts(step: Step, role: Role, change: Callable[[Part], Any]) -> Step:
    return with_key(step, [change(p) if p.role is role else p.given for p in key_parts(step)])


def indexed_axis(step: Step) -> int | None:
    """The `axis` of a step with an `index`, counted from the front, if `x` has it."""
    ndim, axis = step.x.ndim, step.axis
    if axis is None:
        return 0 if ndim == 1 else None
    return int(axis % ndim) if -ndim <= axis < ndim else None


def has_coordinates(step: Step) -> bool:
    """Whether the last axis of its index holds one coordinate for each axis of `x`."""
    return "index" in step.arguments and "axis" not in step.arguments


def flattens(step: Step) -> bool:
    return "index" in step.arguments and step.arguments.get("axis", 0) is None and step.x.ndim != 1


def ravelled(step: Step) -> Step:
    """The call on the vector that it sees, if it flattens its array."""
    return step.but(x=Array(step.x.data.ravel())) if flattens(step) else step


def in_range(step: Step) -> Step:
    return reindexed(step, lambda values, size: np.clip(values, -size, max(size - 1, 0)))


def sized(array: Array, shape: Shape, tail: bool = False) -> Array:
    """Its first or last elements along each axis, with new, distinct values where it grows."""
    data = array.data
    start = np.abs(np.nan_to_num(array.wide(), posinf=0, neginf=0)).max(initial=0) % 100 + 1
    fresh = (start + np.arange(math.prod(shape))).reshape(shape).astype(data.dtype)
    if data.ndim != len(shape):
        count = min(data.size, fresh.size)
        fresh.flat[:count] = data.flat[:count]
        return Array(fresh)
    common = list(map(min, shape, data.shape))
    source = (
        slice(n - k, n) if tail else slice(k) for k, n in zip(common, data.shape, strict=True)
    )
    fresh[tuple(map(slice, common))] = data[tuple(source)]
    return Array(fresh)


def fitted(old: Step, new: Step, tail: bool = False) -> Step:
    """`new`, with a value that relates to what it addresses as `old`'s did."""
    value = new.value
    if not isinstance(value, Array) or value is not old.value or new.op == "masked_fill":
        return new
    try:
        before, after = (step.but(mode="drop").positions().shape for step in (old, new))
    except Invalid:
        return new
    if before == after or (not value.ndim and before):
        return new
    if new.op == "masked_scatter":
        shape: Shape = (max(after[0] + value.size - before[0], 0),)
    elif len(before) == len(after) + 1:
        at = next((k for k, n in enumerate(after) if before[k] != n), len(after))
        rest = first_along(value, at + value.ndim - len(before), -tail)
        return new.with_value(sized(rest, after) if value.shape == before else rest)
    elif value.shape == before:
        shape = after
    elif len(before) == len(after):
        ends = zip(value.shape[::-1], before[::-1], after[::-1], strict=False)
        shape = (*value.shape[: -len(before)], *[_follow(*sizes) for sizes in ends][::-1])
    else:
        shape = (1,) * min(value.ndim, len(after))
    return new.with_value(sized(value, shape, tail))


def _follow(size: int, old: int, new: int) -> int:
    """A size that is to `new` as `size` was to `old`: equal, 1, smaller or larger."""
    if size == old:
        return new
    return new + size - old if size > old else max(min(size, new - 1), min(size, 1))


def _moved(values: Any, old: int, kept: Sequence[int], last: int) -> Any:
    """Where positions on an axis end up once it holds only `kept`. The sign and any excess stay."""
    values, new = np.asarray(values), len(kept)
    inside = np.minimum(np.searchsorted(kept, values + old * (values < 0)), last)
    inside = np.where(values < 0, np.minimum(inside - new, -1), inside)
    return np.where(
        values >= old, values - old + new, np.where(values < -old, values + old - new, inside)
    )


def _following(given: Any, axis: int, old: int, kept: Sequence[int]) -> Any:
    """An index or mask whose `axis` lines up with the one being resized."""
    data = data_of(given)
    if not 0 <= axis < data.ndim:
        return given
    size = data.shape[axis]
    picks = kept if size == old else range(_follow(size, old, len(kept)))
    if not size:
        shape = [len(picks) if k == axis else n for k, n in enumerate(data.shape)]
        return like(given, np.zeros(shape, data.dtype))
    return like(given, np.take(data, np.array(picks, int), axis, mode="wrap"))


def resized(step: Step, axis: int, kept: Sequence[int]) -> Step:
    """Keep these positions, in order, on an axis of `x`. Positions past its end are new."""
    x, size = step.x, step.x.shape[axis]
    shape = tuple(max(size, len(kept)) if k == axis else n for k, n in enumerate(x.shape))
    new = step.but(x=Array(np.take(sized(x, shape).data, np.array(kept, int), axis)))

    def index(values: Any) -> Any:
        return _moved(signed(np.asarray(values)), size, kept, max(len(kept) - 1, 0))

    def part(each: Part) -> Any:
        if not each.axis <= axis < each.axis + each.span or each.role is Role.ELLIPSIS:
            return each.given
        if each.role is Role.MASK:
            return _following(each.given, axis - each.axis, size, kept)
        if each.role is not Role.SLICE:
            return like(each.given, index(each.plain))
        ends = (each.plain.start, each.plain.stop)
        start, stop = (e if e is None else int(_moved(e, size, kept, len(kept))) for e in ends)
        return slice(start, stop, each.plain.step)

    if "key" in step.arguments:
        return with_key(new, [part(each) for each in key_parts(step)]) if key_parts(step) else new
    if "mask" in step.arguments:
        offset = index_data(step.mask).ndim - x.ndim
        return new.but(mask=_following(step.mask, axis + offset, size, kept))
    if "index" not in step.arguments:
        return _with_fellows(new, lambda given: _following(given, axis, size, kept), x.ndim)
    data, batch_dims = index_data(step.index), step.get("batch_dims") or 0
    if "axis" in step.arguments and axis == indexed_axis(step):
        return new.but(index=like(step.index, index(data)))
    if step.op in ALONG or axis < batch_dims:
        return in_line(new, lambda given: _following(given, axis, size, kept))
    if "axis" not in step.arguments and data.ndim and axis - batch_dims < data.shape[-1]:
        data = signed(data).copy()
        data[..., axis - batch_dims] = index(data[..., axis - batch_dims])
        return new.but(index=like(step.index, data))
    return new


def _with_fellows(step: Step, change: Callable[[Any], Any], ndim: int) -> Step:
    """Change the operands of a maker or a move that line up with its array."""
    given = {name: step.get(name) for name in ("update", "weights")}
    lined_up = (name for name, it in given.items() if isinstance(it, Array) and it.ndim == ndim)
    return step.but(**{name: change(given[name]) for name in lined_up})


def _renumbered(step: Step, gone: int, ndim: int) -> Step:
    """Its axes, and what it lists axis by axis, once one of `ndim` has gone."""
    changes: dict[str, Any] = {}
    for name, given in step.arguments.items():
        if name.startswith("axis") and isinstance(given, int) and -ndim <= given < ndim:
            changes[name] = given - (0 <= gone < given) + (given < gone - ndim)
        elif name in ("before", "after", "reps") and len(given) == ndim:
            changes[name] = given[:gone] + given[gone + 1 :]
    return step.but(**changes)


def in_line(step: Step, change: Callable[[Any], Any]) -> Step:
    """Change the index, and a value that lines up with it element by element."""
    value, new = step.value, step.but(index=change(step.index))
    lined_up = isinstance(value, Array) and value.shape == index_data(step.index).shape
    return new.with_value(change(value)) if lined_up else new


def first_along(given: Any, axis: int, position: int = 0) -> Any:
    """An operand without one of its axes."""
    data = data_of(given)
    if not 0 <= axis < data.ndim:
        return given
    if not data.shape[axis]:
        return like(given, np.zeros(np.delete(data.shape, axis), data.dtype))
    return like(given, np.take(data, position, axis, mode="wrap"))


def without_axis(step: Step, axis: int, position: int = 0) -> Step | None:
    """One position of an axis of `x` is kept, and whatever indexed that axis goes."""
    ndim = step.x.ndim
    new = step.but(x=first_along(step.x, axis, position))
    if "key" in step.arguments:
        parts = []
        for each in key_parts(step):
            if not each.axis <= axis < each.axis + each.span or each.role is Role.ELLIPSIS:
                parts.append(each.given)
            elif each.span > 1:
                parts.append(first_along(each.given, axis - each.axis, position))
        return with_key(new, parts) if key_parts(step) else new
    if "mask" in step.arguments:
        return new.but(
            mask=first_along(step.mask, axis + index_data(step.mask).ndim - ndim, position)
        )
    if "index" not in step.arguments:
        new = _with_fellows(new, lambda given: first_along(given, axis, position), ndim)
        return _renumbered(new, axis, ndim) if step.principal else new
    batch_dims = step.get("batch_dims") or 0
    if axis < batch_dims:
        new = new.but(index=first_along(step.index, axis, position), batch_dims=batch_dims - 1)
    if "axis" not in step.arguments:
        data = index_data(step.index)
        if data.ndim and 0 <= axis - batch_dims < data.shape[-1]:
            return new.but(index=like(step.index, np.delete(data, axis - batch_dims, -1)))
        return new
    along = indexed_axis(step)
    if step.axis is None or along == axis:
        return None
    if step.op in ALONG:
        new = in_line(new, lambda given: first_along(given, axis, position))
    if along is None:
        return new.but(axis=ndim - 1 if step.axis > 0 else -ndim)
    return new.but(axis=along - (axis < along) - (ndim - 1) * (step.axis < 0))


def with_axis(x: Array, axis: int) -> Array:
    """`x` with a new axis of size 2."""
    shape = (*x.shape[:axis], 2, *x.shape[axis:])
    return sized(Array(np.expand_dims(x.data, axis)), shape)


def index_arrays(step: Step) -> list[Any]:
    """The operands that hold integer indices, other than plain ints in a key."""
    if "index" in step.arguments:
        return [step.index]
    return [part.given for part in key_parts(step) if part.role is Role.INDEX]


def map_indices(step: Step, change: Callable[[Any], Any]) -> Step:
    """The step with `change` applied to each of `index_arrays`."""
    if "index" in step.arguments:
        return step.but(index=change(step.index))
    return map_parts(step, Role.INDEX, lambda part: change(part.given))

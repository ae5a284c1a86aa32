"""Conditions and models that several frameworks' contracts share."""

import math
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from gatherdiff.adapters.contract import Ruling
from gatherdiff.oracle.arithmetic import where
from gatherdiff.oracle.arrays import Array, Invalid, move, numbered, reweighted
from gatherdiff.oracle.indices import indices, key_parts, reindexed, repeats
from gatherdiff.oracle.keys import Role, as_tuple
from gatherdiff.oracle.steps import Step

SUBSCRIPT = ("getitem", "setitem", "at")
INDEXED = ("gather", "take_along_axis", "take", "gather_nd")
INDEXED_WRITES = ("scatter", "put_along_axis", "put", "scatter_nd")
MASKED = ("masked_select", "masked_fill", "masked_scatter")
ARITHMETIC = ("add", "subtract", "multiply")


def is_valid(step: Step) -> bool:
    try:
        step.evaluate()
    except Invalid:
        return False
    return True


def arrays(step: Step) -> Iterator[Array]:
    """Every array among the arguments, those in a key or a `concat` included."""
    for argument in step.arguments.values():
        yield from (each for each in as_tuple(argument) if isinstance(each, Array))


def negative_index(step: Step) -> bool:
    return any(index.negative for index in indices(step))


def out_of_range(step: Step) -> bool:
    return any(index.out_of_range for index in indices(step))


def index_dtype_outside(allowed: Collection[str]) -> Callable[[Step], bool]:
    return lambda step: any(
        isinstance(index.given, Array) and index.given.dtype not in allowed
        for index in indices(step)
    )


def dtype_in(*names: str) -> Callable[[Step], bool]:
    return lambda step: step.x.dtype in names


def not_an_array(step: Step) -> bool:
    """A Python list, int or bool stands where a function's index or mask goes."""
    return isinstance(step.arguments.get("index", step.get("mask")), list | int)


def other_value_dtype(step: Step) -> bool:
    return isinstance(step.value, Array) and step.value.dtype != step.x.dtype


def value_broadcasts(step: Step) -> bool:
    """The value is an array of another shape than the elements that it is written to."""
    return isinstance(step.value, Array) and step.value.shape != step.positions().shape


def unchecked_when_empty(step: Step) -> Step | Ruling | None:
    """An index out of range that addresses nothing, as another axis is empty, may pass or raise."""
    if step.mode is not None or not out_of_range(step):
        return None
    lenient = step.but(mode="fill", fill_value=0)
    try:
        if lenient.positions().size:
            return None
    except Invalid:
        return None
    if is_valid(step):
        return Ruling.MAY_RAISE
    # Nothing is read or written, so any index that is in range gives the same answer.
    inside = reindexed(step, lambda values, size: np.zeros_like(values))
    return inside if is_valid(inside) else Ruling.ANYTHING


def rival_gradients(step: Step) -> Step | None:
    """With repeated indices, even one value written twice may have its gradient counted twice."""
    value, name = step.value, "v" if "v" in step.arguments else "src"
    replaces = step.get("reduce") is None and step.get("operator") is None
    if replaces and isinstance(value, Array) and not value.ndim and repeats(step):
        return step.but(**{name: reweighted(value, error=math.inf)})
    return None


def fills_by_where(step: Step) -> Array | None:
    """`masked_fill` written as `where`, which also broadcasts `x` and takes any value."""
    return None if is_valid(step) else where(step.mask, step.v, step.x)


def ints_first(step: Step) -> Array | None:
    """Ints and 0-d arrays drop their axes first, so they do not keep index arrays apart."""
    parts = key_parts(step)
    single = [p.role is Role.INT or (p.role is Role.INDEX and not p.plain.ndim) for p in parts]
    others = [part for part, is_single in zip(parts, single, strict=True) if not is_single]
    if not any(single) or not any(part.advanced for part in others):
        return None
    first = tuple(
        int(part.plain) if is_single else slice(None)
        for part, is_single in zip(parts, single, strict=True)
        for _ in range(part.span)
    )
    rest = tuple(part.given for part in others)
    return through_view(step, first, rest)


def through_view(step: Step, first: Any, rest: Any) -> Array:
    """The subscript step on `x[first]`, a view, with the key `rest`."""
    x = step.x
    place = Step("getitem", {"x": x, "key": first, "mode": step.mode}).positions()
    result: Array = step.but(x=move(place, x), key=rest).evaluate()
    if step.op == "getitem":
        return result
    origin = numbered(x.shape)
    origin.flat[np.ravel(place)] = x.size + np.arange(place.size)
    return move(origin, x, result)

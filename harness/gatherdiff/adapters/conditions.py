"""Conditions and models that several frameworks' contracts share."""

import math
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from gatherdiff.adapters.contract import Ruling
from gatherdiff.numerics.arithmetic import cast, promoted, shape_of, where
from gatherdiff.numerics.arrays import (
    Array,
    Invalid,
    broadcast_shape,
    definite,
    move,
    numbered,
    reweighted,
    spread,
)
from gatherdiff.numerics.keys import Part, Role, as_tuple
from gatherdiff.numerics.positions import Addressing
from gatherdiff.operations import operators
from gatherdiff.operations.record import Family
from gatherdiff.operations.registry import INDEXING, OPERATIONS, addressed
from gatherdiff.operations.reshape import reshape
from gatherdiff.oracle.indices import indices, key_parts, reindexed, repeats
from gatherdiff.oracle.steps import Step

SUBSCRIPT = addressed(Addressing.KEY)
MASKED = addressed(Addressing.MASK)
_BY_INDEX = [name for name in INDEXING if name not in SUBSCRIPT + MASKED]
INDEXED = tuple(name for name in _BY_INDEX if OPERATIONS[name].family is Family.READ)
INDEXED_WRITES = tuple(name for name in _BY_INDEX if name not in INDEXED)
ARITHMETIC = tuple(operators.ARITHMETIC)
ORDERINGS = ("less", "less_equal", "greater", "greater_equal")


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


def passed(step: Step, *ways: str) -> bool:
    """Whether some operand comes from inputs with all of these forms and switches."""
    return any(array.passed.issuperset(ways) for array in arrays(step))


def differentiated(step: Step) -> bool:
    return any(array.tracked for array in arrays(step))


def negative_index(step: Step) -> bool:
    return any(index.negative for index in indices(step))


def out_of_range(step: Step) -> bool:
    return any(index.out_of_range for index in indices(step))


def acts_as_int(part: Part) -> bool:
    return part.role is Role.INT or (part.role is Role.INDEX and not part.plain.ndim)


def int_out_of_range(step: Step) -> bool:
    """Of an int or a 0-d array in a key, which is checked even where index arrays are not."""
    return "key" in step.arguments and any(
        index.out_of_range and not index.values.ndim for index in indices(step)
    )


def index_dtype_outside(allowed: Collection[str]) -> Callable[[Step], bool]:
    return lambda step: any(
        isinstance(index.given, Array) and index.given.dtype not in allowed
        for index in indices(step)
    )


def not_an_array(step: Step) -> bool:
    """A Python list, int or bool stands where a function's index or mask goes."""
    return isinstance(step.arguments.get("index", step.get("mask")), list | int)


def mask_is_not_bool(step: Step) -> bool:
    return isinstance(step.mask, Array) and step.mask.dtype != "bool"


def size_below_minus_one(step: Step) -> bool:
    return any(size < -1 for size in step.shape)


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
    value = step.value
    replaces = step.get("reduce") is None and step.get("operator") is None
    if replaces and isinstance(value, Array) and not value.ndim and repeats(step):
        return step.with_value(reweighted(value, error=math.inf))
    return None


def fills_by_where(step: Step) -> Array | None:
    """`masked_fill` written as `where`, which also broadcasts `x` and takes any value."""
    return None if is_valid(step) else where(step.mask, step.v, step.x)


def fills_in_own_dtype(step: Step) -> Step | None:
    """`masked_fill` casts its value, where the language would promote `x`."""
    if promoted(step.x, step.v) == step.x.dtype:
        return None
    return step.but(v=cast(step.v, step.x.dtype))


def nonzero_as_mask(step: Step) -> Step | None:
    mask = np.asarray(definite(step.mask))
    return None if mask.dtype == bool else step.but(mask=Array(mask != 0))


def spreads_to_mask(step: Step) -> Step | None:
    """A mask that is larger than `x` broadcasts `x`."""
    shape = broadcast_shape(step.x.shape, shape_of(step.mask))
    return None if shape == step.x.shape else step.but(x=spread(step.x, shape))


def cycles_values(step: Step) -> Step | Array | None:
    """A flat `put` repeats or cuts its values to the number of indices. Given none, it is idle."""
    x: Array = step.x
    shape = shape_of(step.index)
    if shape_of(step.v) in ((), shape):
        return None
    value = step.v if isinstance(step.v, Array) else cast(step.v, x.dtype)
    return step.but(v=move(np.asarray(numbered(shape) % value.size), value)) if value.size else x


def drops_leading_ones(step: Step) -> Step | None:
    """The value loses the axes that its place lacks, if all of them have size 1."""
    shape = shape_of(step.v)
    extra = len(shape) - step.positions().ndim
    if extra <= 0 or set(shape[:extra]) != {1}:
        return None
    value = step.v if isinstance(step.v, Array) else cast(step.v, step.x.dtype)
    return step.but(v=reshape(value, shape[extra:]))


def scalar_has_an_axis(step: Step) -> Step | None:
    """An array with no axes takes the axis 0 or -1, as a vector of one element would."""
    if step.x.ndim or step.axis not in (0, -1):
        return None
    return step.but(x=reshape(step.x, (1,)))


def squeezes_nothing(step: Step) -> Array | None:
    x: Array = step.x
    return x if -x.ndim <= step.axis < x.ndim and x.shape[step.axis] != 1 else None


def minus_one_keeps_a_size(step: Step) -> Step | None:
    added = len(step.shape) - step.x.ndim
    if added < 0 or -1 not in step.shape[added:]:
        return None
    old = (*step.shape[:added], *step.x.shape)
    return step.but(shape=tuple(old[k] if n == -1 else n for k, n in enumerate(step.shape)))


def sum_keeps(*dtypes: str) -> Callable[[Step], Array | None]:
    """A sum of these is not widened, and so can overflow."""
    return lambda step: step.evaluate(dtype=step.x.dtype) if step.x.dtype in dtypes else None


def misfit_empty_mask(step: Step) -> bool:
    """NumPy does not compare a mask's empty axes with the array's."""
    masks = [part for part in key_parts(step) if part.role is Role.MASK and not part.plain.size]
    return any(m.plain.shape != step.x.shape[m.axis : m.axis + m.span] for m in masks)


def ints_first(step: Step) -> Array | None:
    """Ints and 0-d arrays drop their axes first, so they do not keep index arrays apart."""
    parts = key_parts(step)
    single = [acts_as_int(part) for part in parts]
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

"""Steps whose operands share memory: with each other, with earlier ones, or with the array."""

from collections.abc import Sequence
from typing import Any

from gatherdiff.drawing.choices import Choices
from gatherdiff.generate import layouts
from gatherdiff.generate.builder import step_of
from gatherdiff.numerics.arrays import Array, Invalid, Refused, Undetermined
from gatherdiff.numerics.keys import Role, as_tuple
from gatherdiff.operations.parameters import Kind
from gatherdiff.operations.registry import OPERATIONS, addressed
from gatherdiff.oracle.indices import key_parts, reindexed
from gatherdiff.oracle.steps import Step

# For each write that takes a whole array of values, the read of the same elements.
_INVERSE = {
    name: addressed(each.addressing)[0]
    for name, each in OPERATIONS.items()
    for value in each.parameters
    if each.addressing and value.name in ("v", "src") and Kind.LIST in value.kinds
}


def is_valid(step: Step) -> bool:
    try:
        step.evaluate()
    except (Invalid, Refused, Undetermined):
        return False
    return True


def operands_of(step: Step, *names: str) -> list[Array]:
    """The arrays in some arguments, or by default in all but `x`."""
    found = []
    for value in map(step.get, names or step.arguments):
        if value is not None:
            found += [a for a in as_tuple(value) if isinstance(a, Array) and a is not step.get("x")]
    return found


def swapped(step: Step, old: Array, new: Array) -> Step:
    def swap(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(swap, value))
        return new if value is old else value

    return step.but(**{name: swap(value) for name, value in step.arguments.items()})


def with_broadcast_operand(draw: Choices, step: Step) -> Step:
    arrays = [array for array in operands_of(step) if array.size > 1]
    if not arrays:
        return step
    old = draw.pick(arrays)
    new = swapped(step, old, layouts.flattened(draw, old))
    return new if is_valid(new) else step


def with_earlier_index(draw: Choices, step: Step, earlier: Sequence[Array]) -> Step:
    """An index or mask that the program already has, or a plain subscript with it."""
    index, own = draw.pick(earlier), operands_of(step, "key", "index", "mask")
    tries = [swapped(step, old, index) for old in own if old.dtype == index.dtype]
    return next(filter(is_valid, [*tries, step_of("getitem", x=step.x, key=index)]), step)


def overlapping_read(draw: Choices, step: Step) -> Step | None:
    """A read of `x` that is a valid value for this write: the same places, moved or in reverse."""
    if step.op not in _INVERSE or step.mode or not is_valid(step):
        return None
    given = {name: step.get(name) for name in ("x", "key", "index", "mask", "axis")}
    read = step_of(_INVERSE[step.op])
    read = read.but(**{name: given[name] for name in given.keys() & read.arguments.keys()})
    shift = draw.weighted({1: 3, -1: 3, 2: 1, 0: 1})
    read = reindexed(read, lambda values, size: (values + shift) % max(size, 1))
    if parts := key_parts(read):
        key = [
            _moved(draw, part.plain, step.x.shape[part.axis])
            if part.role is Role.SLICE
            else part.given
            for part in parts
        ]
        read = read.but(key=tuple(key) if isinstance(step.key, tuple) else key[0])
    return read if is_valid(read) else None


def _moved(draw: Choices, part: slice, size: int) -> slice:
    picked = range(size)[part]
    if not picked:
        return part
    room = range(-min(picked[0], picked[-1]), size - max(picked[0], picked[-1]))
    shift = draw.pick([by for by in (-2, -1, -1, 1, 1, 2) if by in room] or [0])
    if draw.chance(12):
        picked = picked[::-1]
    stop = picked[-1] + shift + (1 if picked.step > 0 else -1)
    return slice(
        picked[0] + shift, None if stop < 0 else stop, picked.step if picked.step != 1 else None
    )

"""Pushing a valid step one step over a precondition. Nothing here knows any operation."""

from collections.abc import Callable, Collection

import numpy as np

from gatherdiff.drawing.choices import Choices
from gatherdiff.generate.repertoire import Repertoire
from gatherdiff.generate.sharing import operands_of, swapped
from gatherdiff.numerics.arrays import Array, Data, Invalid, Refused, Undetermined
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.oracle.indices import indices, reindexed
from gatherdiff.oracle.steps import Step

_TRIES = 12


def pushed(draw: Choices, step: Step, repertoire: Repertoire, among: Collection[str]) -> Step:
    """A neighbour that one of those spellings can express, and that NumPy or the target refuses.

    It is `step` itself if none turns up.
    """
    for _ in range(_TRIES):
        neighbour = draw.weighted(_MUTATIONS if step.indexes else _OF_OTHER_CALLS)(draw, step)
        if neighbour is step or not repertoire.takes_step(neighbour, False, among):
            continue
        try:
            neighbour.evaluate()
        except Invalid:
            return neighbour
        except (Refused, Undetermined):
            continue
        if not repertoire.takes_step(neighbour, True, among):
            return neighbour
    return step


def _from_the_end(draw: Choices, step: Step) -> Step:
    return reindexed(step, lambda values, size: values - size * (values >= 0))


def _bound(draw: Choices, step: Step) -> Step:
    before = indices(step)
    turns = iter(range(len(before)))
    chosen = draw.integer(0, max(len(before) - 1, 0))

    def one_over(values: Data, size: int) -> Data:
        values = values.copy()
        if next(turns) == chosen and values.size:
            values.flat[draw.integer(0, values.size - 1)] = draw.pick((size, size, -size - 1))
        return values

    return reindexed(step, one_over)


def _shorter(draw: Choices, step: Step) -> Step:
    """The array loses all of one axis, or a little of it, and its operands stay as they were."""
    if "x" not in step.arguments or not step.x.size or not step.x.ndim:
        return step
    axis = draw.integer(0, step.x.ndim - 1)
    kept = draw.pick((0, step.x.shape[axis] - 1))
    return step.but(x=Array(np.take(step.x.data, np.arange(kept), axis)))


def _axis(draw: Choices, step: Step) -> Step:
    if step.get("axis") is not None:
        return step.but(axis=draw.pick((step.x.ndim, -step.x.ndim - 1)))
    if "key" in step.arguments:
        extra = draw.pick((0, slice(None), ..., slice(None, None, 0)))
        parts = list(as_tuple(step.key))
        parts.insert(draw.integer(0, len(parts)), extra)
        return step.but(key=tuple(parts))
    return step


def _operand(change: Callable[[Choices, Data], Data]) -> Callable[[Choices, Step], Step]:
    """Change one array other than `x`, be it an argument or a part of the key."""

    def mutate(draw: Choices, step: Step) -> Step:
        if not (arrays := operands_of(step)):
            return step
        old = draw.pick(arrays)
        return swapped(step, old, Array(change(draw, old.data)))

    return mutate


def _size(draw: Choices, data: Data) -> Data:
    if not data.ndim:
        return data
    shape = list(data.shape)
    axis = draw.integer(0, data.ndim - 1)
    # An empty operand takes an early return, which leaves the check itself untried.
    shape[axis] += draw.weighted({1: 3, -1: (0, 1, 3)[min(shape[axis], 2)]})
    if not data.size:
        return np.zeros(shape, data.dtype)
    return np.take(data, np.arange(shape[axis]), axis, mode="wrap")


def _rank(draw: Choices, data: Data) -> Data:
    if data.ndim and data.size and draw.chance(50):
        return np.asarray(np.take(data, 0, draw.integer(0, data.ndim - 1)))
    return np.stack([data] * draw.integer(1, 2), draw.integer(0, data.ndim))


def _dtype(draw: Choices, data: Data) -> Data:
    if data.dtype.kind not in "biu":
        return data
    return data.astype(draw.pick(("float32", "int64" if data.dtype.kind == "b" else "bool")))


def _number(draw: Choices, step: Step) -> Step:
    """An int, or one of a list of them, goes to an edge or becomes another of its list."""
    names = [name for name, it in step.arguments.items() if set(map(type, as_tuple(it))) == {int}]
    if not names or "x" not in step.arguments:
        return step
    given = step.arguments[name := draw.pick(names)]
    items = list(as_tuple(given))
    at = draw.integer(0, len(items) - 1)
    limit = step.x.ndim if name.startswith("ax") else draw.pick(step.x.shape or (1,))
    edges = (limit, limit + 1, -limit - 1, -1, 0, items[at] + 1, items[at - 1])
    items[at] = draw.pick(edges)
    if isinstance(given, tuple) and draw.chance(60 if name == "axes" else 10):
        # Lists that go together grow together.
        lists = {
            n: it for n, it in step.arguments.items() if type(it) is tuple and len(it) == len(items)
        }
        return step.but(**{n: (*it, it[at]) for n, it in lists.items()})
    return step.but(**{name: tuple(items) if isinstance(given, tuple) else items[0]})


def _element(draw: Choices, step: Step) -> Step:
    """One label, id or count goes past an end."""
    given = (it for it in step.arguments.values() if isinstance(it, Array))
    if not (arrays := [it for it in given if it.data.dtype.kind == "i" and it.size]):
        return step
    old = arrays[-1] if draw.chance(70) else draw.pick(arrays)
    data, sizes = old.data.copy(), (*getattr(step.get("x"), "shape", ()), step.get("classes") or 1)
    data.flat[draw.integer(0, old.size - 1)] = min(
        draw.pick((-1, *sizes)), np.iinfo(data.dtype).max
    )
    return swapped(step, old, Array(data))


_OF_OTHER_CALLS = {_number: 10, _element: 6, _operand(_size): 5, _operand(_rank): 2, _shorter: 2}
_MUTATIONS = {
    _bound: 7,
    _from_the_end: 4,
    # A size can be wrong in more ways than anything else: by operand, by axis and by direction.
    _operand(_size): 14,
    _shorter: 2,
    _operand(_rank): 5,
    _operand(_dtype): 1,
    _axis: 1,
}

"""The oracle's array: values, how far each may vary, and where each came from."""

import itertools
import math
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatherdiff.numerics import dtypes
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.limits import MAX_ELEMENTS, MAX_RANK, MAX_TOTAL_ELEMENTS

Data = NDArray[Any]
Shape = tuple[int, ...]
# The least and the greatest value of each element.
Span = tuple[Data, Data]

# In `Array.choices`: an element that may hold anything.
ANYTHING: frozenset[Any] = frozenset()


class Invalid(Exception):
    """The program is an error under the rules in force."""

    def __init__(self, message: str = "", flaw: Flaw = Flaw.OTHER) -> None:
        super().__init__(message)
        self.flaw = flaw


class Undetermined(Exception):
    """An element with several allowed values has reached an index, a mask or a size."""


class Refused(Exception):
    """The oracle will not evaluate this: it is past a limit, or means nothing."""

    def __init__(self, problem: str, hint: str = "use smaller arrays") -> None:
        super().__init__(problem)
        self.hint = hint


@dataclass(slots=True)
class Budget:
    """The elements that one program has used. A small result can take a large array to make."""

    earlier_steps: int = 0
    this_step: int = 0

    def next_step(self) -> None:
        self.earlier_steps += self.this_step
        self.this_step = 0

    def reserve(self, elements: int) -> None:
        if elements > self.this_step:
            if self.earlier_steps + elements > MAX_TOTAL_ELEMENTS:
                raise Refused(
                    f"the program's arrays are past the limit of {MAX_TOTAL_ELEMENTS:,} "
                    "elements in all",
                    "use smaller arrays or fewer operations",
                )
            self.this_step = elements


# Of the program that is being evaluated, if any.
BUDGET: ContextVar[Budget | None] = ContextVar("budget", default=None)


@dataclass(slots=True)
class Edge:
    """Part of a sparse Jacobian: element `target[k]` depends on `parent`'s `source[k]`."""

    parent: "Array"
    source: Data
    target: Data
    weight: Data | float = 1.0
    # How far a target's weight may be from `weight`. Infinite where it is not compared.
    error: Data | float = 0.0
    # Entries of one target that tie under min or max, and may share its gradient in any way.
    tied: Data | None = None
    # Where `weight` depends on values: from their tangents, its own and how far that may be off.
    curve: "Callable[[Callable[[Array], Span]], tuple[Data, Data]] | None" = None


class Arrival(IntEnum):
    """What a mode knows of an array. A result arrives as the highest of its operands does."""

    CONSTANT = 0
    RUN_TIME = 1
    # It differs between the members of a `vmap`'s batch.
    MAPPED = 2


_serials = itertools.count()
_CONSTANT = Arrival.CONSTANT
_NOTHING: frozenset[str] = frozenset()
# The name of each dtype, whether it is floating, and whether it is floating or complex.
_KINDS = {
    dtype: (name, name in dtypes.FLOATING, name in dtypes.FLOATING + dtypes.COMPLEX)
    for dtype, name in dtypes.NAMES.items()
}


class Array:
    """Immutable by convention. Elements are numbered in C order."""

    __slots__ = (
        "arrival",
        "choices",
        "data",
        "distinct_along",
        "dtype",
        "edges",
        "floating",
        "in_c_order",
        "inexact",
        "ndim",
        "passed",
        "reshaping",
        "serial",
        "shape",
        "size",
        "sized_by_data",
        "slack",
        "tracked",
        "viewing",
    )

    def __init__(
        self,
        data: Data,
        edges: Sequence[Edge] = (),
        choices: Data | None = None,
        slack: Data | None = None,
    ) -> None:
        self.data = data = np.asarray(data)
        self.shape: Shape = data.shape
        self.ndim, self.size = data.ndim, data.size
        self.dtype, self.floating, self.inexact = _KINDS[data.dtype]
        # Flat. None for a single allowed value, else the set of them, or ANYTHING.
        self.choices = choices if choices is not None and some(varies(choices)) else None
        # Flat. How far rounding may move each element.
        self.slack = slack if slack is not None and some(slack) else None
        self.edges = [e for e in edges if e.parent.tracked] if edges and self.inexact else []
        if self.edges and not self.floating:
            self.edges = [Edge(e.parent, e.source, e.target, 0.0, math.inf) for e in self.edges]
        # Whether a gradient flows from here to an input.
        self.tracked: bool = bool(self.edges)
        self.serial = next(_serials)
        # Set only where a contract is applied.
        self.arrival = _CONSTANT
        # The same. Whether it comes, by any steps, from a read through a mask.
        self.sized_by_data = False
        # The same. The ways in which its inputs are passed, and the switches that are on.
        self.passed: frozenset[str] = _NOTHING
        # Whether it is known to fill memory of its own, in C order.
        self.in_c_order = False
        # For positions with several allowed values: the axis along which no two are the same.
        self.distinct_along: int | None = None
        # The step that made this a view, or that wrote to the view that it is.
        self.viewing: Any = None
        # The same for a step whose result is a view in some frameworks, or for some layouts.
        self.reshaping: Any = None

    def wide(self) -> Data:
        """Flat, in the widest dtype of its kind."""
        return self.data.ravel().astype(complex if self.dtype in dtypes.COMPLEX else float)

    def plain(self) -> Data:
        """In a dtype whose elements are Python's own numbers."""
        return self.wide().reshape(self.shape) if self.inexact else self.data

    def unsure(self) -> Data:
        """Flat: the elements that have more than one allowed value, rounding aside."""
        return np.zeros(self.size, bool) if self.choices is None else varies(self.choices)

    def margin(self) -> Data:
        return np.zeros(self.size) if self.slack is None else self.slack


def some(data: Data) -> bool:
    """`data.any()`, which takes several times as long on a small array."""
    return bool(np.count_nonzero(data))


def varies(choices: Data) -> Data:
    result: Data = np.not_equal(choices, np.array(None))
    return result


def anything_where(mask: Data) -> Data | None:
    return np.where(mask, np.array(ANYTHING), np.array(None)) if some(mask) else None


def allocatable(shape: Sequence[int]) -> Shape:
    if len(shape) > MAX_RANK:
        problem = f"an array of {len(shape)} axes is past the limit of {MAX_RANK}"
        raise Refused(problem, "use fewer axes")
    elements = math.prod(shape) or math.prod([size or 1 for size in shape])
    if elements > MAX_ELEMENTS:
        raise Refused(
            f"an array of shape {tuple(shape)} is past the limit of {MAX_ELEMENTS:,} elements"
        )
    if budget := BUDGET.get():
        budget.reserve(elements)
    return tuple(shape)


def broadcast_shape(*shapes: Shape) -> Shape:
    """Like NumPy's, which would call a result that is too large to allocate an error."""
    return shapes[0] if len(set(shapes)) == 1 else allocatable(_broadcast(shapes))


@lru_cache(1024)
def _broadcast(shapes: tuple[Shape, ...]) -> Shape:
    result = []
    for sizes in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        others = set(sizes) - {1}
        if len(others) > 1:
            raise Invalid(
                f"the shapes {', '.join(map(str, shapes))} do not broadcast", Flaw.BROADCAST
            )
        result.append(others.pop() if others else 1)
    return tuple(result[::-1])


def numbered(shape: Shape) -> Data:
    """Each element's own position."""
    return np.arange(math.prod(shape)).reshape(shape)


def stretched(shape: Shape, onto: Shape) -> Data:
    """Each element's own position, broadcast as in an assignment. Raises ValueError."""
    if shape == onto:
        return numbered(shape)
    result = np.empty(onto, np.intp)
    np.copyto(result, numbered(shape))
    return result


def taken(positions: Data, x: Array) -> Array:
    """`move` from one source, for positions that are not negative."""
    flat = positions.ravel()
    return Array(
        x.data.take(positions),
        (Edge(x, flat, np.arange(flat.size)),) if x.tracked else (),
        None if x.choices is None else x.choices[flat],
        None if x.slack is None else x.slack[flat],
    )


def move(positions: Data, *sources: Array) -> Array:
    """The elements at `positions` in the flattened sources, laid end to end. One dtype."""
    flat = positions.ravel()
    pool = np.concatenate([source.data for source in sources], axis=None)
    choices = slack = None
    for source in sources:
        if source.choices is not None and choices is None:
            each = [np.full(s.size, None) if s.choices is None else s.choices for s in sources]
            choices = np.concatenate(each)[flat]
        if source.slack is not None and slack is None:
            slack = np.concatenate([s.margin() for s in sources])[flat]
    edges, start = [], 0
    for source in sources:
        if source.tracked:
            (target,) = ((flat >= start) & (flat < start + source.size)).nonzero()
            edges.append(Edge(source, flat[target] - start, target))
        start += source.size
    return Array(pool.take(positions), edges, choices, slack)


def filled(positions: Data, x: Array) -> Array:
    """`taken`, with zero where a position is negative."""
    return move(np.where(positions < 0, x.size, positions), x, Array(np.zeros((), x.data.dtype)))


def spread(x: Array, shape: Shape) -> Array:
    """`x` broadcast to `shape`."""
    if x.shape == shape:
        return x
    if broadcast_shape(x.shape, shape) != shape:
        raise Invalid(f"shape {x.shape} does not broadcast to {shape}")
    return taken(stretched(x.shape, shape), x)


def reweighted(x: Array, error: Data | float = 0.0) -> Array:
    """A copy of `x`. The gradient through each element may be off by `error`, which can be inf."""
    every = np.arange(x.size)
    return Array(x.data, [Edge(x, every, every, 1.0, error)], x.choices, x.slack)


def floating(x: Array) -> None:
    if not x.floating:
        raise Undetermined("frameworks differ on whether this takes an array that is not floating")


def definite(value: Any) -> Any:
    """The plain value of an index, a mask or a size."""
    if not isinstance(value, Array):
        return value
    if value.choices is not None or value.slack is not None:
        raise Undetermined("an element with several allowed values is used as an index or mask")
    return value.data

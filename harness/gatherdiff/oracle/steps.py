"""One operation with its arguments evaluated: what contracts and adapters look at."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gatherdiff.language.operations import ARITHMETIC, COMPARISONS, OPERATIONS
from gatherdiff.oracle import arithmetic, glue, positions, reads, views, writes
from gatherdiff.oracle.arrays import Data

_DEFINITIONS: dict[str, Callable[..., Any]] = {
    "arange": glue.arange,
    "array": glue.array,
    "zeros": glue.zeros,
    "getitem": reads.getitem,
    "gather": reads.gather,
    "take_along_axis": reads.take_along_axis,
    "take": reads.take,
    "gather_nd": reads.gather_nd,
    "masked_select": reads.masked_select,
    "setitem": writes.setitem,
    "at": writes.at,
    "scatter": writes.scatter,
    "put_along_axis": writes.put_along_axis,
    "put": writes.put,
    "scatter_nd": writes.scatter_nd,
    "masked_fill": writes.masked_fill,
    "masked_scatter": writes.masked_scatter,
    "reshape": glue.reshape,
    "transpose": glue.transpose,
    "expand_dims": glue.expand_dims,
    "squeeze": glue.squeeze,
    "broadcast_to": glue.broadcast_to,
    "concat": glue.concat,
    "flip": glue.flip,
    "sum": glue.total,
    "copy": glue.copy,
    "base": views.base,
    "astype": glue.astype,
    "zeros_like": glue.full_like,
    "full_like": glue.full_like,
    "where": arithmetic.where,
    "iota": glue.iota,
    "size": glue.size,
    **{op: partial(arithmetic.arithmetic, op) for op in ARITHMETIC},
    **{op: partial(arithmetic.compare, op) for op in COMPARISONS},
}
# A definition names only the arguments that bear on its result.
_USED = {
    op: [name for name in inspect.signature(function).parameters if name in OPERATIONS[op].names]
    for op, function in _DEFINITIONS.items()
}


class NotKnown(Exception):
    """Something was asked of a value that an earlier error kept the oracle from computing."""


class Missing:
    """Stands for such a value, so that the rest of the program can still be printed."""

    def __init__(self, is_array: bool) -> None:
        self.is_array = is_array

    def __getattr__(self, name: str) -> Any:
        raise NotKnown(name)


class Step:
    """Arguments read as attributes: `step.x`, `step.index`, `step.reduce`.

    An array is an `Array`; everything else is the Python value that the program wrote.
    """

    __slots__ = ("__dict__", "arguments", "get", "op")

    def __init__(self, op: str, arguments: dict[str, Any]) -> None:
        self.op = op
        self.arguments = self.__dict__ = arguments
        # An argument, or None if this operation has no such parameter.
        self.get: Callable[[str], Any] = arguments.get

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    @property
    def value(self) -> Any:
        """What a write writes, whether its parameter is `v` or `src`."""
        return self.arguments.get("v", self.arguments.get("src"))

    def but(self, **changes: Any) -> "Step":
        return Step(self.op, self.arguments | changes)

    @np.errstate(all="ignore")
    def evaluate(self, **extra: Any) -> Any:
        """The language's answer, or Invalid. Glue that promotes takes a `dtype` to compute in."""
        return _DEFINITIONS[self.op](*map(self.arguments.__getitem__, _USED[self.op]), **extra)

    def positions(self) -> Data:
        """The elements of `x` that an indexing step addresses, in the shape of the read."""
        shape, mode = self.x.shape, self.mode
        match self.op:
            case "getitem" | "setitem" | "at":
                return positions.by_key(shape, self.key, mode)
            case "gather" | "scatter":
                return positions.by_gather(shape, self.axis, self.index, mode)
            case "take_along_axis" | "put_along_axis":
                return positions.along_axis(shape, self.index, self.axis, mode)
            case "take" | "put":
                batch_dims = self.get("batch_dims") or 0
                return positions.by_take(shape, self.index, self.axis, batch_dims, mode)
            case "gather_nd" | "scatter_nd":
                return positions.by_coordinates(
                    shape, self.index, self.get("batch_dims") or 0, mode
                )
        return positions.by_mask(shape, self.mask)

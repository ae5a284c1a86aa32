"""One operation with its arguments evaluated: what contracts and adapters look at."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from gatherdiff.numerics import positions
from gatherdiff.numerics.arrays import Data
from gatherdiff.operations.registry import OPERATIONS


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

    @property
    def indexes(self) -> bool:
        """Whether it is a read or a write."""
        return "fill_value" in self.arguments

    @property
    def principal(self) -> bool:
        return OPERATIONS[self.op].principal

    @property
    def sized_by_data(self) -> bool:
        """Whether the values of an operand decide the shape of the result. A key is not counted."""
        name = OPERATIONS[self.op].sized_by
        return bool(name) and type(self.arguments[name]) is not int

    def with_value(self, value: Any) -> "Step":
        return self.but(**{"v" if "v" in self.arguments else "src": value})

    def but(self, **changes: Any) -> "Step":
        return Step(self.op, self.arguments | changes)

    @np.errstate(all="ignore")
    def evaluate(self, **extra: Any) -> Any:
        """The language's answer, or Invalid. Glue that promotes takes a `dtype` to compute in."""
        operation = OPERATIONS[self.op]
        used = map(self.arguments.__getitem__, operation.evaluated_from)
        return operation.evaluate(*used, **extra)

    def positions(self) -> Data:
        """The elements of `x` that an indexing step addresses, in the shape of the read."""
        return positions.of(OPERATIONS[self.op].addressing, self.arguments)

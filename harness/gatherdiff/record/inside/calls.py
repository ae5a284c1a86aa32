"""A native call in the language's terms, with its arrays read only when they are asked for."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

DTYPES = frozenset(
    [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
    + ["bool", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"]
)
# The parameters that hold data, those that hold positions, and the others that may hold arrays.
DATA = frozenset(
    ["x", "v", "src", "update", "arrays", "a", "b", "low", "high", "weights", "queries"]
)
DATA |= {"fill", "fill_after", "fill_value"}
POSITIONS = frozenset(["index", "ids", "labels", "start"])
_OPERANDS = DATA | POSITIONS | {"mask", "repeats", "offsets", "lengths"}
# Reading a larger array would take more memory than a run can be expected to have spare.
_MOST_READ = 2**25
_PLAIN = frozenset([int, bool, float, complex, str, type(None)])


class Unsayable(Exception):
    """The language cannot say a call. The text says why, and holds no data."""


class Tensor:
    def __init__(
        self,
        shape: tuple[int, ...],
        dtype: str,
        read: Callable[[], Any],
        strides: tuple[int, ...] | None = None,
        tracked: bool = False,
        kind: str = "tensor",
    ) -> None:
        """`read` gives a NumPy array with a first axis for the members of a `vmap`, or None.

        `kind` is "tensor", "numpy", "list" or "zeros". It is `tracked` if its gradient is needed.
        """
        if dtype not in DTYPES:
            raise Unsayable("the language lacks its dtype")
        self.shape, self.dtype, self.tracked, self.kind = shape, dtype, tracked, kind
        self.layout = _layout(shape, strides)
        self.size = product(shape)
        self.native: Any = None
        self._read: Callable[[], Any] | None = read
        self._members: Any = None

    @property
    def members(self) -> Any:
        if self._read is not None:
            self._members, self._read = self._read() if self.size <= _MOST_READ else None, None
        return self._members

    @property
    def data(self) -> Any:
        """None if its values are not known."""
        members = self.members
        return None if members is None or not len(members) else members[0, ...]

    def holding(self, data: Any, shape: tuple[int, ...] = ()) -> Tensor:
        """One like it with other values, or with none and that `shape`."""
        members = None if data is None else np.asarray(data)[None]
        shape = shape if members is None else members.shape[1:]
        new = Tensor(shape, self.dtype, lambda: members, None, self.tracked, self.kind)
        new.layout = self.layout
        return new


class Zeros(NamedTuple):
    """The array that a native function starts from without being given it."""

    shape: Any
    # The native array whose dtype it has. If that has `rows` leading axes, the rest follow `shape`.
    like: Any
    rows: int | None = None


class Call:
    def __init__(self, op: str, via: str | None = None, **arguments: Any) -> None:
        self.op, self.via, self.arguments = op, via, arguments
        # Where the native function returns several arrays, the position of this one.
        self.item: int | None = None
        # False where the native function goes on to change the result, or returns it in pieces.
        self.returned = True

    def at(self, item: int) -> Call:
        self.item = item
        return self

    def but(self, **changes: Any) -> Call:
        return Call(self.op, self.via, **{**self.arguments, **changes})

    def mapped(self, change: Callable[[str, Tensor], Any]) -> Call:
        """`change` gets each array with its parameter."""

        def visit(name: str, value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(visit(name, each) for each in value)
            if isinstance(value, slice):
                return slice(*visit(name, bounds(value)))
            return change(name, value) if isinstance(value, Tensor) else value

        return self.but(**{name: visit(name, value) for name, value in self.arguments.items()})

    def tensors(self) -> Iterator[tuple[str, Tensor]]:
        for name, value in self.arguments.items():
            for part in value if isinstance(value, tuple) else (value,):
                for each in bounds(part) if isinstance(part, slice) else (part,):
                    if isinstance(each, Tensor):
                        yield name, each


def bounds(part: slice) -> tuple[Any, Any, Any]:
    return part.start, part.stop, part.step


def product(shape: tuple[int, ...]) -> int:
    size = 1
    for each in shape:
        size *= each
    return size


def _layout(shape: tuple[int, ...], strides: tuple[int, ...] | None) -> Any:
    """None for C order. Else the axes from outermost to innermost, those that repeat, and gaps.

    A gap is 2 if the innermost axis steps, 1 if another axis leaves one, and else 0.
    """
    if strides is None or 0 in shape:
        return None
    repeating = tuple(k for k, size in enumerate(shape) if size > 1 and not strides[k])
    moving = [k for k, size in enumerate(shape) if size > 1 and strides[k]]
    stored = sorted(moving, key=lambda k: -abs(strides[k]))
    gap, dense = 0, 1
    for k in reversed(stored):
        gap = gap or (abs(strides[k]) != dense) * (1 + (dense == 1))
        dense *= shape[k]
    if not (repeating or gap or stored != moving):
        return None
    others = iter(stored)
    return tuple(next(others) if k in moving else k for k in range(len(shape))), repeating, gap


def members(data: Any, shape: tuple[int, ...], axes: list[int]) -> Any:
    """`data` as `Tensor.members` has it. `axes` are mapped over, the innermost `vmap`'s first."""
    for done, axis in enumerate(reversed(axes)):
        data = np.moveaxis(data, done + axis, done)
    return data.reshape(product(data.shape[: len(axes)]), *shape)


def of_numpy(array: Any, kind: str = "numpy") -> Tensor:
    strides = tuple(each // max(array.itemsize, 1) for each in array.strides)
    return Tensor(array.shape, array.dtype.name, lambda: widened(array)[None], strides, kind=kind)


def widened(array: Any) -> Any:
    """A copy, in a dtype that NumPy itself has."""
    return array.astype("float32" if array.dtype.name == "bfloat16" else array.dtype)


class Reader:
    """Turns the native values in a call into ints, tuples and `Tensor`s."""

    def __init__(self, tensor: Callable[[Any], Tensor | None]) -> None:
        self._tensor = tensor

    def call(self, call: Call) -> Call:
        for name, value in call.arguments.items():
            if type(value) is int and name in ("index", "ids", "labels", "x"):
                call.arguments[name] = of_numpy(np.array(value), "list")
            elif type(value) not in _PLAIN:
                call.arguments[name] = self._argument(name, value)
        return call

    def _argument(self, name: str, value: Any) -> Any:
        if name == "key":
            return tuple(map(self._part, value)) if isinstance(value, tuple) else self._part(value)
        if name == "arrays":
            return tuple(map(self._operand, value))
        return self._operand(value) if name in _OPERANDS else self._setting(value)

    def _part(self, part: Any) -> Any:
        if type(part) is slice:
            return slice(*map(self._operand, bounds(part)))
        return part if part is ... else self._operand(part)

    def _operand(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if type(value) is Zeros:
            like = self._operand(value.like)
            rest = () if value.rows is None else like.shape[value.rows :]
            shape = (*self._setting(value.shape), *rest)
            return Tensor(shape, like.dtype, lambda: np.zeros((1, *shape), "bool"), kind="zeros")
        found = self._tensor(value)
        if found is None and isinstance(value, np.ndarray):
            found = of_numpy(value)
        if found is not None:
            found.native = value
            return found
        if isinstance(value, (list, tuple, range)):
            listed = np.array(self._setting(value))
            return of_numpy(listed if listed.size else listed.astype("int64"), "list")
        return self._setting(value)

    def _setting(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if isinstance(value, (list, tuple, range)):
            return tuple(map(self._setting, value))
        if isinstance(value, (np.ndarray, np.generic)):
            return self._setting(value.tolist())
        found = self._tensor(value)
        if found is not None and found.data is None:
            raise Unsayable("an axis or a size is not known until the graph runs")
        if found is not None:
            return self._setting(found.data)
        if isinstance(value, int):
            return operator.index(value)
        raise Unsayable("an argument is neither a number nor a dense array")

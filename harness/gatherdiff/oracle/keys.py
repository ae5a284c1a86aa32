"""The parts of a subscript's key, and the axes that each applies to."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from gatherdiff.oracle.arrays import Array, Data, Invalid, definite


class Role(Enum):
    INT = auto()
    SLICE = auto()
    NEWAXIS = auto()
    ELLIPSIS = auto()
    # An integer array of any rank, or a list of ints.
    INDEX = auto()
    # A bool array of any rank, a list of bools, or a Python bool.
    MASK = auto()


@dataclass(frozen=True, slots=True)
class Part:
    role: Role
    # As the program gave it: an Array, a list, an int, a bool, a slice, None or `...`.
    given: Any
    # What NumPy is handed: an ndarray for an INDEX or a MASK.
    plain: Any
    # It covers the axes from `axis` to `axis + span`.
    axis: int
    span: int

    @property
    def advanced(self) -> bool:
        return self.role in (Role.INDEX, Role.MASK)


def as_tuple(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def index_data(value: Any) -> Data:
    """An array, list or scalar that is used as an index. An empty list holds ints."""
    data = np.asarray(definite(value))
    return data.astype(np.intp) if isinstance(value, list) and not data.size else data


def parts(key: Any, ndim: int) -> list[Part]:
    """Raises Invalid for a key that no array of this rank takes."""
    kinds = [(given, *_classify(given)) for given in as_tuple(key)]
    spare = ndim - sum(span for _, _, _, span in kinds)
    if spare < 0:
        raise Invalid(f"too many indices for an array of {ndim} axes")
    if sum(role is Role.ELLIPSIS for _, role, _, _ in kinds) > 1:
        raise Invalid("a key can have only one ellipsis")
    result, axis = [], 0
    for given, role, plain, span in kinds:
        result.append(Part(role, given, plain, axis, spare if role is Role.ELLIPSIS else span))
        axis += result[-1].span
    return result


def _classify(given: Any) -> tuple[Role, Any, int]:
    if given is None:
        return Role.NEWAXIS, None, 0
    if given is ...:
        return Role.ELLIPSIS, ..., 0
    if isinstance(given, slice):
        return Role.SLICE, slice(*map(_bound, (given.start, given.stop, given.step))), 1
    if type(given) is int:
        return Role.INT, given, 1
    data = index_data(given)
    if data.dtype.kind == "b":
        return Role.MASK, data, data.ndim
    if data.dtype.kind not in "iu":
        raise Invalid("an index must hold integers or bools")
    return Role.INDEX, data, 1


def _bound(value: Any) -> Any:
    if not isinstance(value, Array):
        return value
    if value.ndim or value.data.dtype.kind not in "iu":
        raise Invalid("a slice bound must be one integer")
    return int(definite(value))

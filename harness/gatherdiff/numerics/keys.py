"""The parts of a subscript's key, and the axes that each applies to."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from gatherdiff.numerics.arrays import Array, Data, Invalid, Undetermined, definite
from gatherdiff.numerics.flaws import Flaw


class Role(Enum):
    INT = auto()
    SLICE = auto()
    NEWAXIS = auto()
    ELLIPSIS = auto()
    # An integer array of any rank, or a list of ints.
    INDEX = auto()
    # A bool array of any rank, a list of bools, or a Python bool.
    MASK = auto()


@dataclass(slots=True)
class Part:
    """Immutable by convention: a frozen class takes several times as long to make."""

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
        return type(self.plain) is np.ndarray


def as_tuple(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def shortest(parts: list[Any]) -> Any:
    """The key with these parts, less any `:` at its end."""
    while len(parts) > 1 and parts[-1] == slice(None):
        parts = parts[:-1]
    return parts[0] if len(parts) == 1 else tuple(parts)


def index_data(value: Any) -> Data:
    """An array, list or scalar that is used as an index. An empty list holds ints."""
    data = np.asarray(definite(value))
    return data.astype(np.intp) if isinstance(value, list) and not data.size else data


def parts(key: Any, ndim: int) -> list[Part]:
    """Raises Invalid for a key that no array of this rank takes."""
    found: list[Part] = []
    axis, gaps = 0, []
    for given in as_tuple(key):
        if given is ...:
            gaps.append(len(found))
        found.append(part := _part(given, axis))
        axis += part.span
    if axis > ndim:
        raise Invalid(f"too many indices for an array of {ndim} axes", Flaw.KEY_LENGTH)
    if len(gaps) > 1:
        raise Invalid("a key can have only one ellipsis", Flaw.ELLIPSES)
    for gap in gaps:
        found[gap].span = ndim - axis
        for part in found[gap + 1 :]:
            part.axis += ndim - axis
    return found


def _part(given: Any, axis: int) -> Part:
    if isinstance(given, slice):
        plain = slice(_bound(given.start), _bound(given.stop), _bound(given.step))
        return Part(Role.SLICE, given, plain, axis, 1)
    if type(given) is int:
        return Part(Role.INT, given, given, axis, 1)
    if given is None or given is ...:
        return Part(Role.NEWAXIS if given is None else Role.ELLIPSIS, given, given, axis, 0)
    data = index_data(given)
    if data.dtype.kind == "b":
        return Part(Role.MASK, given, data, axis, data.ndim)
    if data.dtype.kind not in "iu":
        raise Invalid("an index must hold integers or bools", Flaw.KEY_DTYPE)
    return Part(Role.INDEX, given, data, axis, 1)


def _bound(value: Any) -> Any:
    if not isinstance(value, Array):
        return value
    if value.ndim or value.data.dtype.kind not in "iu":
        raise Invalid("a slice bound must be one integer", Flaw.BOUND)
    if (bound := int(definite(value))) >= 2**63:
        raise Undetermined("frameworks differ on a slice bound that int64 cannot hold")
    return bound

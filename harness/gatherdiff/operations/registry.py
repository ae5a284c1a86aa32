"""Every operation, found by looking through the modules of this package."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from gatherdiff.numerics.positions import Addressing
from gatherdiff.operations.record import Aliasing, Family, Operation


def _records() -> Iterator[Operation]:
    """A module holds each of its records under a name, alone or in a tuple."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}."):
        if module.name != __name__:
            for value in vars(importlib.import_module(module.name)).values():
                held = value if isinstance(value, tuple) else (value,)
                yield from (each for each in held if isinstance(each, Operation))


def _place(operation: Operation) -> tuple[int, int]:
    return operation.family.value, operation.addressing.value if operation.addressing else 0


def _by_name() -> dict[str, Operation]:
    found: dict[str, Operation] = {}
    for operation in sorted(_records(), key=_place):
        if found.setdefault(operation.name, operation) is not operation:
            raise ValueError(f"two records are named {operation.name}")
    return found


# By family, then by addressing, then by the name of the file, and then in the file's own order.
OPERATIONS: Mapping[str, Operation] = _by_name()
INPUTS = frozenset(name for name, each in OPERATIONS.items() if each.family is Family.INPUT)
INDEXING = tuple(name for name, operation in OPERATIONS.items() if operation.indexes)
# The makers and the moves.
FURTHER = tuple(name for name, each in OPERATIONS.items() if each.principal and not each.indexes)
PRINCIPAL = INDEXING + FURTHER
REARRANGING = tuple(name for name, operation in OPERATIONS.items() if operation.rearranges)
# The glue for which at least one framework gives a view, or the array itself.
VIEWS = frozenset(name for name, each in OPERATIONS.items() if each.aliasing is not Aliasing.COPY)


def addressed(*kinds: Addressing) -> tuple[str, ...]:
    """The operations that name their elements in one of these ways, reads first."""
    return tuple(name for name, each in OPERATIONS.items() if each.addressing in kinds)


# Their index has one axis for each of the array's.
ALONG = addressed(Addressing.GATHER, Addressing.ALONG)

"""How often each operation is drawn, from its record."""

from gatherdiff.operations.record import Draw, Operation
from gatherdiff.operations.registry import OPERATIONS

READS_AND_WRITES: tuple[Operation, ...] = tuple(it for it in OPERATIONS.values() if it.indexes)
GLUE: dict[Draw, int] = {
    it.draw: it.weight for it in OPERATIONS.values() if it.draw and not it.principal
}
FURTHER: dict[str, int] = {
    it.name: it.weight for it in OPERATIONS.values() if it.principal and not it.indexes
}

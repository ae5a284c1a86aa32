"""What the generator knows of the targets that it writes for."""

from collections.abc import Collection, Mapping, Sequence

from gatherdiff.language.program import Program
from gatherdiff.operations.registry import INDEXING, OPERATIONS
from gatherdiff.oracle.interpreter import Expected
from gatherdiff.oracle.steps import Step


class Repertoire:
    """This one has a single spelling of each operation, and takes every program.

    With `strict`, a method also turns down what the contract says the target may refuse.
    """

    # The names of the spellings of each read and write that has any.
    spellings: Mapping[str, Sequence[str]] = {op: [op] for op in INDEXING}
    operations: Collection[str] = frozenset(OPERATIONS)
    # Whether the mode compiles, so that a program costs far more to run than to draw.
    compiles = False
    # Whether it has several ways to call a program.
    callings = False
    # The forms in which it can be passed an input, and its switches.
    forms: Collection[str] = ()
    switches: Collection[str] = ()
    # The switches that are always on.
    forced: Collection[str] = ()
    # What every program should aim at.
    aims: Collection[str] = ()

    def takers(self, step: Step) -> list[str]:
        """The spellings that can express a read or a write."""
        return [step.op]

    def on_request(self, step: Step) -> list[str]:
        """The `via` of each spelling that can express it, and runs only where it is named."""
        return []

    def takes_step(self, step: Step, strict: bool, among: Collection[str] = ()) -> bool:
        """In one of some spellings, or by default in any."""
        return True

    def takes(self, program: Program, expected: Expected, strict: bool = False) -> bool:
        return True


EVERYTHING = Repertoire()

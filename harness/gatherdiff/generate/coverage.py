"""What a program covers: the counted features of each read and write, and so their pairs."""

import itertools
from collections.abc import Iterable, Iterator

from gatherdiff import features
from gatherdiff.features.facts import Facts
from gatherdiff.language.program import Program
from gatherdiff.oracle.interpreter import Expected, holds_missing

Pair = tuple[str, str]


def counted(program: Program, expected: Expected) -> dict[int, frozenset[str]]:
    """By call number, for the calls that are no glue and whose operands are known."""
    if expected.undefined is not None:
        return {}
    return {
        number: features.found(Facts(program, expected, number), features.COUNTED)
        for number, step in enumerate(expected.steps)
        if step.principal and not (expected.error and holds_missing(tuple(step.arguments.values())))
    }


def pairs(subject: str, found: Iterable[str]) -> Iterator[Pair]:
    """Of some features, with each other and with an operation or a spelling."""
    return itertools.combinations(sorted((subject, *found)), 2)

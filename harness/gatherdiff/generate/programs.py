"""Whole programs: those of `--only`, and as many as it takes to find one that fits."""

import contextlib
from collections.abc import Iterable, Iterator

from gatherdiff.drawing.choices import Choices
from gatherdiff.errors import UsageError
from gatherdiff.generate.builder import Builder
from gatherdiff.generate.chain import NEED_A_MASK, Brief, Chain
from gatherdiff.generate.wider import WiderChain
from gatherdiff.language.program import Program, ProgramError
from gatherdiff.language.source import nearest
from gatherdiff.numerics.arrays import Refused
from gatherdiff.operations.registry import FURTHER, PRINCIPAL
from gatherdiff.oracle.interpreter import Expected

_PUSHED_PERCENT, _WIDER_PERCENT = 12, 20
# Each of these is made with a read or a write of its own.
_OF_SEVERAL_CALLS = (
    "strided or offset",
    "value read from the array",
    "write through a view",
    "array is a selection",
    "index used twice",
    "operand used again",
)


def operations(names: Iterable[str]) -> tuple[str, ...]:
    """The checked names of `--only`, in an order that does not depend on how they were typed."""
    known = list(PRINCIPAL)
    wanted = {part.strip().lower() for name in names for part in name.split(",")}
    for name in sorted(wanted - set(known)):
        raise UsageError(f"--only {name}: there is no such operation; {nearest(name, known)}")
    return tuple(name for name in known if name in wanted)


def draw_program(draw: Choices, only: tuple[str, ...] = ()) -> Program:
    return next(
        drafts(
            draw,
            Brief(
                only,
                pushed=draw.chance(_PUSHED_PERCENT),
                wider=not only and draw.chance(_WIDER_PERCENT),
            ),
        )
    )[0]


def drafts(draw: Choices, brief: Brief) -> Iterator[tuple[Program, Expected]]:
    """One program after another. Much of each answer is worked out while it is drawn."""
    if brief.only:
        unfit = ["axis past 32,767"] * all(op in NEED_A_MASK for op in brief.only)
        draw.banned = {*draw.banned, *_OF_SEVERAL_CALLS, *unfit}
        draw.aims = set(draw.aims) - draw.banned
    kind = WiderChain if brief.wider or any(op in FURTHER for op in brief.only) else Chain
    while True:
        # Many axes that are indexed apart can multiply past the oracle's limits.
        with contextlib.suppress(Refused, ProgramError):
            yield kind(draw, brief, Builder()).built().evaluated()

"""Whole programs, and the numbered stream of them that a seed stands for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from gatherdiff.errors import UsageError
from gatherdiff.generate import along, coordinates, glue, masks, operands, subscripts, takes
from gatherdiff.generate.boundaries import pushed
from gatherdiff.generate.builder import Builder
from gatherdiff.generate.calling import draw_calling
from gatherdiff.generate.choices import Choices, Seeded
from gatherdiff.language.program import Program
from gatherdiff.language.source import nearest
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.steps import Step

# Weighted by how many forms and native spellings each operation has.
_OPERATIONS: dict[Callable[[Choices, Array], Step], int] = {
    subscripts.getitem: 16,
    subscripts.setitem: 13,
    subscripts.at: 6,
    along.gather: 6,
    along.take_along_axis: 3,
    along.scatter: 9,
    along.put_along_axis: 3,
    takes.take: 10,
    takes.put: 18,
    coordinates.gather_nd: 2,
    coordinates.scatter_nd: 8,
    masks.masked_select: 2,
    masks.masked_fill: 2,
    masks.masked_scatter: 2,
}
_NEED_AN_AXIS = (along.gather, along.take_along_axis, along.scatter, along.put_along_axis)
_LENGTHS = {1: 52, 2: 24, 3: 12, 4: 6, 5: 4, 6: 2}
_PUSHED_PERCENT = 11
# A chain ends at an array past this many elements or axes, and seldom goes on from an empty one.
_MOST_ELEMENTS, _MOST_AXES = 600, 6


@dataclass(frozen=True)
class Stream:
    seed: int
    only: tuple[str, ...] = ()

    def __getitem__(self, number: int) -> Program:
        return draw_program(Seeded(f"{self.seed}/{number}"), self.only)

    def called(self, number: int) -> Program:
        """The program with a way to call it, for the modes that have several."""
        return draw_calling(Seeded(f"{self.seed}/{number}/calling"), self[number])


def operations(names: Iterable[str]) -> tuple[str, ...]:
    """The checked names of `--only`, in an order that does not depend on how they were typed."""
    known = [make.__name__ for make in _OPERATIONS]
    wanted = {part.strip().lower() for name in names for part in name.split(",")}
    for name in sorted(wanted - set(known)):
        raise UsageError(f"--only {name}: there is no such operation; {nearest(name, known)}")
    return tuple(name for name in known if name in wanted)


def draw_program(draw: Choices, only: tuple[str, ...] = ()) -> Program:
    """With `only`, a single indexing statement of one of those operations, after any glue."""
    weights = {make: n for make, n in _OPERATIONS.items() if not only or make.__name__ in only}
    builder = Builder()
    x = operands.source(draw)
    if not x.ndim and all(make in _NEED_AN_AXIS for make in weights):
        x = Array(x.data[None])
    name = builder.input(x, "x")
    length = 1 + draw.chance(20) if only else draw.weighted(_LENGTHS)
    push, indexed = draw.chance(_PUSHED_PERCENT), False
    while length > 0:
        last = length == 1 or x.size > _MOST_ELEMENTS or x.ndim > _MOST_AXES
        last = last or (not x.size and draw.chance(70))
        length = 0 if last else length - 1
        if draw.chance(25 * (indexed and not push) if last else 100 if only else 55):
            made = glue.between(draw, builder, name, x)
            name = builder.assign("out" if last else builder.fresh("result"), made)
        else:
            step = _indexing(draw, x, weights)
            step = pushed(draw, step) if last and push else step
            result = "out" if last else builder.fresh("result")
            name = builder.step(step, result, partial(glue.present, draw, builder))
            indexed = True
        if length > 0 and (x := builder.value(name)) is None:
            break
    return builder.program()


def _indexing(
    draw: Choices, x: Array, weights: dict[Callable[[Choices, Array], Step], int]
) -> Step:
    fitting = {make: n for make, n in weights.items() if x.ndim or make not in _NEED_AN_AXIS}
    return draw.weighted(fitting)(draw, x)

"""The record of an operation: all that gatherdiff knows of it, but for its spellings."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics.arrays import Array, Shape
from gatherdiff.numerics.keys import Part
from gatherdiff.numerics.positions import Addressing
from gatherdiff.operations.parameters import OPTIONS, VIA, Parameter


class Family(Enum):
    INPUT = auto()
    READ = auto()
    WRITE = auto()
    # It computes indices or masks.
    MAKER = auto()
    # It moves elements by position, and is neither a read nor a write.
    MOVE = auto()
    GLUE = auto()


class Aliasing(Enum):
    """Whether the result shares memory with `x`. For a subscript, its key decides."""

    COPY = auto()
    # Some framework gives a view, or the array itself.
    SOMETIMES_VIEW = auto()
    # Most frameworks give a view, where the layout allows one.
    USUALLY_VIEW = auto()
    # Every framework that has views gives one, so `base` shows the writes to it.
    VIEW = auto()


class Draft:
    """A call that is not yet in a program, which lets a record know nothing of programs.

    Arguments are Python values, arrays or further drafts. Those with defaults may be left out.
    """

    __slots__ = ("arguments", "op")

    def __init__(self, op: str, **arguments: Any) -> None:
        self.op, self.arguments = op, arguments


Draw = Callable[[Choices, Array], Draft | None]
# Gets `x` as written, its shape, and each part of the key with that part as written.
KeyRewording = Callable[[Any, Shape, Sequence[tuple[Part, Any]]], Draft | None]


@dataclass(frozen=True, eq=False)
class Operation:
    """A small one sets `draw` and `weight`, and `aliasing` if any framework gives a view."""

    name: str
    positional: tuple[Parameter, ...]
    _: KW_ONLY

    summary: str
    """Its line in docs/language.md."""

    evaluate: Callable[..., Any]
    """Gives the result, or raises Invalid. It names just the parameters that bear on the result.

    This is the gradient rule too, as an `Array` holds its own Jacobian. `taken`, `move`, `fold`
    and `arithmetic` record one, so an operation that is made of those has nothing to add.
    """

    family: Family = Family.GLUE

    addressing: Addressing | None = None
    """For a read or a write."""

    syntax: str = ""
    """How it is written, if not as a function. The parser and the printer then need a case."""

    draw: Draw | None = None
    """A valid call on a given array. All but reads and writes may give None for it."""

    weight: int = 0
    """Against the other glue, the other reads and writes, or the other makers and moves.

    For reads and writes, it follows the number of forms and native spellings. Glue that shares
    a `draw` shares one weight.
    """

    source: Callable[[Choices], Array] | None = None
    """Draws an array for a program that starts with this call, where most would not suit it."""

    compute: Draw | None = None
    """An expression that gives a given index or mask, or None if this operation cannot."""

    many_axes_factor: int = 1
    """Multiplies the weight of a read or a write on an array of three or more axes."""

    reorder: Callable[[Any], Draft] | None = None
    """A call that permutes a vector of any length. Symbolic programs make indices with it."""

    reword_key: KeyRewording | None = None
    """Another way to write `x[key]` that uses this operation, or None for another kind of key."""

    rearranges: bool = False
    """The result holds only elements of `x`, at places that no array decides.

    Contracts have rules for all such operations together.
    """

    sized_by: str = ""
    """The parameter whose values decide the result's shape, unless it is given as an int."""

    keeps_c_order: bool = False
    """In every framework, the result lies in C order if the operands do."""

    layout: str = "computed"
    """The feature of a read or a write that has the result as an operand."""

    covered_as: str = ""
    """What coverage calls it after a read or a write, if compilers treat it like another."""

    aliasing: Aliasing = Aliasing.COPY

    keeps_operands: bool = True
    keeps_result: bool = False
    """What some framework holds for the backward pass, and so must be copied before a write."""

    @cached_property
    def callable(self) -> bool:
        return not self.syntax

    @cached_property
    def indexes(self) -> bool:
        return self.family in (Family.READ, Family.WRITE)

    @cached_property
    def principal(self) -> bool:
        """Whether it is tested for its own sake, so that findings are named after it."""
        return self.family not in (Family.INPUT, Family.GLUE)

    @cached_property
    def options(self) -> tuple[Parameter, ...]:
        return OPTIONS if self.indexes else (VIA,) * (self.principal and self.callable)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.positional + self.options

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {parameter.name: parameter.default for parameter in self.parameters}

    @cached_property
    def evaluated_from(self) -> tuple[str, ...]:
        """The parameters of `evaluate`, in its order."""
        return tuple(n for n in inspect.signature(self.evaluate).parameters if n in self.names)

"""Hypothesis strategies, on the generator that runs use."""

from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from gatherdiff.errors import UsageError
from gatherdiff.generate import subscripts
from gatherdiff.generate.choices import Choices
from gatherdiff.generate.programs import draw_program, operations
from gatherdiff.language.program import Program
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.keys import as_tuple

_STYLES = {"basic": 2, "arrays": 1, "mask": 1, "mixed": 4, "crowded": 2}


class _Drawn(Choices):
    """Hypothesis shrinks each integer to `low`, where the generator has its plainest option."""

    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def integer(self, low: int, high: int) -> int:
        return low + self._draw(st.integers(0, max(high - low, 0)))


def programs(*, only: str | Sequence[str] = ()) -> st.SearchStrategy[Program]:
    """Programs, of which about a tenth must raise. `only` is as for `gatherdiff run`."""
    try:
        wanted = operations([only] if isinstance(only, str) else only)
    except UsageError as error:
        raise InvalidArgument(str(error).replace("--only ", "only=")) from None
    return _programs(wanted)


def keys(shape: Sequence[int], *, basic: bool = False) -> st.SearchStrategy[Any]:
    """Keys that NumPy takes for an array of that shape.

    They mix ints, slices, `None`, `...`, bools, lists, and ndarrays of indices and masks. With
    `basic`, there are only the first four.
    """
    sizes = tuple(shape) if isinstance(shape, Sequence) else None
    if sizes is None or not all(type(size) is int and size >= 0 for size in sizes):
        raise InvalidArgument(f"shape={shape!r}: give a tuple of sizes, such as (3, 4)")
    return _keys(sizes, basic)


@st.composite
def _programs(draw: st.DrawFn, only: tuple[str, ...]) -> Program:
    return draw_program(_Drawn(draw), only)


@st.composite
def _keys(draw: st.DrawFn, shape: tuple[int, ...], basic: bool) -> Any:
    choices = _Drawn(draw)
    key = subscripts.key(choices, shape, "basic" if basic else choices.weighted(_STYLES))
    parts = tuple(part.data if isinstance(part, Array) else part for part in as_tuple(key))
    return parts if isinstance(key, tuple) else parts[0]

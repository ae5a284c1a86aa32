"""The in-place and `out=` forms of a function. In a graph they only call the plain one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gatherdiff.adapters.spellings import Spelling

# For each spelling that has the form, the releases that have it.
_IN_PLACE = {
    "at/index_put": ">=2.5",
    # It has no `broadcast` before 3.3.
    "scatter/put_along_axis": ">=3.3",
    "scatter/scatter": ">=3.3",
    "scatter/scatter_add": ">=3.3",
    "put_along_axis/put_along_axis": ">=2.6",
    "put/scatter": ">=2.1",
    "put/index_add": ">=2.4",
    "put/index_fill": ">=2.6",
    "masked_fill/masked_fill": ">=2.6",
    "masked_scatter/masked_scatter": ">=3",
}
_OUT = dict.fromkeys(
    (
        *("gather/gather", "take_along_axis/take_along_axis", "take/gather", "take/index_select"),
        *("masked_select/masked_select", "put/scatter", "put/index_add"),
    ),
    ">=3.3",
)


def _into_out(source: str) -> str:
    return source.removesuffix(")") + ", out=paddle.empty([0], {x}.dtype))"


def variants(spellings: Iterable[Spelling]) -> Iterator[Spelling]:
    for plain in spellings:
        if plain.name in _IN_PLACE:
            yield replace(plain.on_a_clone(_IN_PLACE[plain.name]), only_in=("eager",))
        if plain.name in _OUT:
            yield replace(plain.edited(":out", _into_out, _OUT[plain.name]), only_in=("eager",))

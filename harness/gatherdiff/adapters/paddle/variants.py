"""The in-place and `out=` forms of a function. In a graph they only call the plain one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from gatherdiff.adapters.spellings import Site, Spelling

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


def _on_a_copy(plain: Spelling, source: str) -> str:
    return source.replace(f"{plain.native}({{x}}, ", f"{{x}}.clone().{plain.via}_(")


def _into_out(plain: Spelling, source: str) -> str:
    return source.removesuffix(")") + ", out=paddle.empty([0], {x}.dtype))"


def _variant(
    plain: Spelling, variant: str, since: str, edit: Callable[[Spelling, str], str]
) -> Spelling:
    def form(site: Site) -> str:
        return edit(plain, plain.form if isinstance(plain.form, str) else plain.form(site))

    versions = ",".join(filter(None, (plain.versions, since)))
    return replace(plain, form=form, variant=variant, versions=versions, only_in=("eager",))


def variants(spellings: Iterable[Spelling]) -> Iterator[Spelling]:
    for plain in spellings:
        for variant, table, edit in (("_", _IN_PLACE, _on_a_copy), (":out", _OUT, _into_out)):
            if plain.name in table:
                yield _variant(plain, variant, table[plain.name], edit)

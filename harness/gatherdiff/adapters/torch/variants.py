"""The other forms of a function: in place, with `out=`, and with a sparse gradient."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gatherdiff.adapters.spellings import Spelling
from gatherdiff.oracle.steps import Step

_IN_PLACE = {
    *("index_put", "scatter", "scatter_add", "scatter_reduce", "masked_fill", "masked_scatter"),
    *("index_copy", "index_fill", "index_add", "index_reduce"),
}
# With the releases that have `out=`, where the function is older than that.
_OUT = {
    **dict.fromkeys(("gather", "take_along_dim", "take", "index_select", "masked_select"), ""),
    **dict.fromkeys(("scatter_reduce", "index_reduce"), ""),
    **dict.fromkeys(("scatter", "scatter_add"), ">=1.10"),
    **dict.fromkeys(("index_add", "index_copy"), ">=1.12"),
}
# A captured graph cannot resize its `out`.
# A run without gradients would add nothing to the modes that are there for them.
_NO_OUT = ("vmap", "compile", "export", "jvp", "grad2", "sharded")
_SPARSE_OPTIONS = {"gather": "sparse_grad", "embedding": "sparse"}
SPARSE = frozenset(f":{option}" for option in _SPARSE_OPTIONS.values())


def variants(spellings: Iterable[Spelling]) -> Iterator[Spelling]:
    for plain in spellings:
        if plain.via in _IN_PLACE:
            yield plain.on_a_clone()
            yield _on_a_view(plain)
        if plain.via in _OUT:
            yield _into_out(plain)
        if plain.via in _SPARSE_OPTIONS:
            yield sparse(plain, _SPARSE_OPTIONS[plain.via])


def _on_a_view(plain: Spelling) -> Spelling:
    """The in-place method, on every second element of a buffer."""
    view = "torch.stack([{x}, {x}], -1)[..., 1]"
    spelling = plain.on_a_clone().edited(
        ":view", lambda form: form.replace("{x}.clone()", view), ">=2"
    )
    return replace(spelling, on_request=True, not_in=("sharded",))


def _into_out(plain: Spelling) -> Spelling:
    """Autograd and `vmap` both refuse `out=` by design."""
    spelling = plain.edited(
        ":out", lambda form: form[:-1] + ", out={x}.new_empty([0]))", _OUT[plain.via]
    )
    return replace(spelling, gradients=False, not_in=_NO_OUT)


def sparse(plain: Spelling, option: str) -> Spelling:
    """Few backward functions take a sparse gradient, so it must go straight to an input."""
    spelling = plain.edited(f":{option}", lambda form: f"{form[:-1]}, {option}=True)")

    def when(step: Step) -> object:
        return step.x.tracked and not step.x.edges and plain.when(step)

    return replace(
        spelling,
        when=when,
        only_in=("eager", "script", "trace"),
        not_in=("jvp", "grad2", "sharded"),
    )

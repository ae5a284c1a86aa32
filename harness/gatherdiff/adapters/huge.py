"""Reads and writes at the far end of an array of more than 2**31 elements.

The program's array becomes the last rows of that one, and its index moves along. So the oracle
computes only the elements that are addressed, and a position that wraps at 32 bits misses them.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from gatherdiff.adapters.drivers import Cost, Requires
from gatherdiff.adapters.spellings import Site, Spelling
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.operations.record import Family
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.oracle.indices import indices
from gatherdiff.oracle.steps import Step

HUGE = "huge"
# A write holds the array, and up to two copies of it.
MEMORY = 8 * 2**30
COST = Cost(slow=True, one_in=1, deadline=120, reduction_runs=20)
_BYTES = ("int8", "uint8")


def requires(versions: str) -> Requires:
    return Requires(versions, memory=MEMORY, dtypes=_BYTES)


def with_huge(
    spellings: Iterable[Spelling], empty: str, greedy: Callable[[Step], object] = lambda step: False
) -> Iterator[Spelling]:
    """In that mode, no call is tested in its plain form. `empty` makes `{shape}` like `{x}`.

    A `greedy` call is left out, as it needs more memory than the mode has.
    """
    for plain in spellings:
        operation = OPERATIONS[plain.op]
        yield replace(plain, not_in=(*plain.not_in, HUGE)) if operation.principal else plain
        named = {"index", "key"}.intersection(operation.names) and "nd" not in plain.op
        if named and plain.variant in ("", "_") and not plain.in_place:
            yield _enlarged(plain, empty, greedy)


def _index(step: Step) -> Array | None:
    """If one array of int64 picks rows, or elements of the flat array, and all are in range."""
    given = as_tuple(step.arguments.get("key", step.get("index")))
    rows = step.get("axis") in (None, 0, -step.x.ndim) and not step.get("batch_dims")
    fits = rows and step.x.ndim and step.x.size and step.x.dtype in _BYTES and len(given) == 1
    if not (fits and isinstance(index := given[0], Array) and index.dtype == "int64"):
        return None
    return None if any(each.out_of_range for each in indices(step)) else index


def _enlarged(plain: Spelling, empty: str, greedy: Callable[[Step], object]) -> Spelling:
    def form(site: Site) -> str:
        step, row = site.step, math.prod(site.step.x.shape[1:])
        far = 2**31 // row + 1
        flat = step.arguments.get("axis", 0) is None
        index = site.code(site.parts()[0][1]) if "key" in step.arguments else "{index}"
        call = plain.form if isinstance(plain.form, str) else plain.form(site)
        fields = {"{x}.clone()": "huge_", "{x}": "huge_", "{parts}": "(far_,)"}
        for field, name in (fields | dict.fromkeys(("{index}", "{key}"), "far_")).items():
            call = call.replace(field, name)
        made = empty.replace("{shape}", str([far + step.x.shape[0], *step.x.shape[1:]]))
        # An index that counts from the end stays as it is.
        shift = f"{far * row if flat else far} * (far_ >= 0).to(far_.dtype)"
        moved = f"far_ = {index}\nfar_ = far_ + {shift}"
        tail = f"[{far}:] * 1" * (OPERATIONS[plain.op].family is Family.WRITE)
        return f"huge_ = {made}\nhuge_[{far}:] = {{x}}\n{moved}\n({call}){tail}"

    return replace(
        plain,
        form=form,
        when=lambda step: _index(step) is not None and not greedy(step) and plain.when(step),
        modes=(None,),
        variant=f"{plain.variant}:{HUGE}",
        only_in=(HUGE,),
    )

"""What a program covers: the traits of each read and write, and so their pairs.

Unlike the features of triage, these are cheap enough to find for every program.
"""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gatherdiff.generate.edges import Edge
from gatherdiff.generate.sharing import operands_of
from gatherdiff.language import dtypes
from gatherdiff.language.operations import ARITHMETIC, COMPARISONS
from gatherdiff.oracle.arrays import Array, Invalid, Undetermined
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.interpreter import Expected, holds_missing
from gatherdiff.oracle.keys import Part, Role, as_tuple
from gatherdiff.oracle.steps import Step

Pair = tuple[str, str]

_MADE_BY = {
    "transpose": Edge.TRANSPOSED,
    "broadcast_to": Edge.BROADCAST,
    **dict.fromkeys(("zeros_like", "full_like"), Edge.FRESH),
    **dict.fromkeys(("arange", "array", "zeros", "copy"), Edge.CONSTANT),
}
_USES = dict.fromkeys(ARITHMETIC, "arithmetic") | dict.fromkeys(COMPARISONS, "arithmetic")
_USES |= dict.fromkeys(("expand_dims", "squeeze"), "reshape")
_KINDS = {Role.INT: "int", Role.SLICE: "slice", Role.NEWAXIS: "None", Role.ELLIPSIS: "ellipsis"}


def traits(expected: Expected) -> dict[int, frozenset[str]]:
    """For each read and write, by call number."""
    inputs = set(expected.inputs.values())
    makers: dict[Array, Step] = {}
    used: set[Array] = set()
    behind_bases = {step.x for step in expected.steps if step.op == "base"}
    flaws = ("invalid", f"invalid: {precondition(expected.error)}") if expected.error else ()
    found = {}
    for number, (step, result) in enumerate(zip(expected.steps, expected.results, strict=True)):
        known = expected.undefined is None and not holds_missing(tuple(step.arguments.values()))
        if "via" in step.arguments and known:
            indices = operands_of(step, "key", "index", "mask")
            found[number] = frozenset(
                (
                    *_of_array(step.x),
                    *_of_indices(step),
                    *_of_write(step),
                    *_of_selection(step),
                    *_of_origins(step, makers),
                    *[Edge.REUSED_INDEX] * (not used.isdisjoint(indices)),
                    *[Edge.THROUGH_VIEW] * (result in behind_bases),
                    *(() if isinstance(result, Array) else flaws),
                    *["symbolic sizes"] * any(s.op == "size" for s in expected.steps),
                    *[Edge.USED] * (number + 1 < len(expected.steps)),
                    *_of_use(result, expected.steps[number + 1 :]),
                )
            )
            used.update(indices)
        if isinstance(result, Array) and result not in inputs:
            makers.setdefault(result, step)
    return found


def pairs(subject: str, found: Iterable[str]) -> Iterator[Pair]:
    """Of some traits, with each other and with an operation or a spelling."""
    return itertools.combinations(sorted((subject, *found)), 2)


def precondition(error: str) -> str:
    """The oracle's message for an invalid call, less its sizes."""
    return " ".join(re.sub(r"[(\[].*?[)\]]|-?\b\d+|[^\w\s]", "", error).split())


def _of_array(x: Array) -> Iterator[str]:
    if not x.inexact:
        yield Edge.INTEGERS
    elif x.dtype not in ("float32", "float64"):
        yield Edge.RARE_DTYPE
    longest = max(x.shape, default=0)
    conditions = {
        Edge.EMPTY_AXIS: not x.size,
        Edge.SIZE_ONE: 1 in x.shape,
        Edge.ONE_ELEMENT: x.size == 1 and x.ndim > 0,
        Edge.NO_AXES: not x.ndim,
        Edge.HIGH_RANK: x.ndim > 4,
        Edge.LONG_AXIS: longest >= 8,
        "axis past 127": longest > 127,
        Edge.HUGE_AXIS: longest > 32_767,
    }
    yield from (edge for edge, holds in conditions.items() if holds)


def _of_indices(step: Step) -> Iterator[str]:
    for name, edge in (("mode", Edge.MODE), ("batch_dims", Edge.BATCH)):
        if step.get(name):
            yield edge
    given = step.arguments.get("index", step.get("mask"))
    for part in as_tuple(step.key) if given is None else (given,):
        yield from _of_part(part)
    if step.op.endswith("_nd") and isinstance(given, Array) and given.shape[-1:] == (0,):
        yield "no coordinates"


def _of_part(part: Any) -> Iterator[str]:
    if part is None or part is ...:
        yield Edge.NEW_AXIS if part is None else Edge.ELLIPSIS
    elif isinstance(part, slice):
        yield Edge.STEP if part.step else "slice"
    elif type(part) is int:
        yield Edge.NEGATIVE_INDEX if part < 0 else "int"
    elif isinstance(part, Array):
        yield from _of_index(part)
    else:
        yield Edge.LIST if isinstance(part, list) else Edge.BOOL


def _of_index(index: Array) -> Iterator[str]:
    if index.dtype == "bool":
        yield Edge.MASK if index.ndim else Edge.BOOL
    elif index.dtype in dtypes.INTEGER:
        values = index.data.ravel().tolist()
        conditions = {
            "index array": True,
            Edge.NARROW_INDEX: index.dtype not in ("int32", "int64"),
            Edge.SCALAR_INDEX: not index.ndim,
            Edge.EMPTY_INDEX: not values,
            Edge.LONG_INDEX: max(index.shape, default=0) >= 8,
            Edge.NEGATIVE_INDEX: min(values, default=0) < 0,
            Edge.REPEATED_INDEX: len(set(values)) < len(values),
        }
        yield from (edge for edge, holds in conditions.items() if holds)
    if index.ndim > 1:
        yield Edge.WIDE_INDEX


def _of_selection(step: Step) -> Iterator[str]:
    parts = key_parts(step) if isinstance(step.get("key"), tuple | slice) else []
    for part in parts:
        if part.role is Role.SLICE and _is_odd(part.plain, step.x.shape[part.axis]):
            yield Edge.ODD_SLICE
    yield from _of_order(parts)
    if isinstance(step.value, Array):
        with contextlib.suppress(Invalid, Undetermined):
            if step.value.shape != step.positions().shape:
                yield Edge.BROADCAST_VALUE


def _of_order(parts: Sequence[Part]) -> Iterator[str]:
    """What stands before and between index arrays decides where their axes go."""
    places = [k for k, part in enumerate(parts) if part.advanced]
    if len(places) > 1:
        yield "several index arrays"
    for k, part in enumerate(parts[: max(places, default=0)]):
        if not part.advanced:
            kind = "empty " * (part.role is Role.ELLIPSIS and not part.span) + _KINDS[part.role]
            yield f"{kind} {'between' if k > places[0] else 'before'} index arrays"


def _is_odd(part: slice, size: int) -> bool:
    overshoots = any(abs(bound or 0) > size for bound in (part.start, part.stop))
    return overshoots or (part.step != 0 and not range(size)[part])


def _of_write(step: Step) -> Iterator[str]:
    value = step.value
    if combined := step.get("reduce") or step.get("operator"):
        yield f"reduce {combined}"
    if step.get("include_self") is False:
        yield Edge.WITHOUT_SELF
    if isinstance(value, Array):
        if combined and value.floating and not np.isfinite(value.data).all():
            yield Edge.NON_FINITE
    elif value is not None:
        yield Edge.LIST if isinstance(value, list) else Edge.SCALAR_VALUE


def _of_use(result: Any, later: Sequence[Step]) -> Iterator[str]:
    """A compiler fuses a call with the next."""
    for step in later:
        if any(step.get(name) is result for name in ("x", "a", "b")):
            yield f"before {_USES.get(step.op, step.op)}"
            return


def _of_origins(step: Step, makers: Mapping[Array, Step]) -> Iterator[str]:
    for array in (step.x, *operands_of(step)):
        if (maker := makers.get(array)) is None:
            continue
        if array is step.x:
            yield f"after {maker.op}"
        if array is step.value and maker.get("x") is step.x:
            yield Edge.OWN_VALUE
        elif maker.op == "getitem" and array.viewing is not None:
            yield Edge.STRIDED
        elif any(each.dtype == "bool" for each in operands_of(maker, "key")):
            yield Edge.AFTER_MASK
        else:
            yield _MADE_BY.get(maker.op, Edge.COMPUTED)

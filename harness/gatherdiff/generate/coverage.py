"""What a program covers: the traits of each read and write, and so their pairs.

Unlike the features of triage, these are cheap enough to find for every program.
"""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from gatherdiff.generate.edges import Edge
from gatherdiff.generate.sharing import operands_of
from gatherdiff.language import dtypes
from gatherdiff.language.operations import ARITHMETIC, COMPARISONS, Addressing, addressed
from gatherdiff.oracle.arrays import Array, Invalid, Shape, Undetermined, some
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

_BY_COORDINATES = addressed(Addressing.COORDINATES)


def traits(expected: Expected) -> dict[int, frozenset[str]]:
    """For each read and write, by call number."""
    steps, found = expected.steps, {}
    if expected.undefined is not None:
        return {}
    inputs = set(expected.inputs.values())
    makers: dict[Array, Step] = {}
    used: set[Array] = set()
    behind_bases = [step.x for step in steps if step.op == "base"]
    symbolic = ["symbolic sizes" for step in steps if step.op == "size"]
    for number, (step, result) in enumerate(zip(steps, expected.results, strict=True)):
        if step.indexes and not (expected.error and holds_missing(tuple(step.arguments.values()))):
            each = [*symbolic, *_of_array(step.x.shape, step.x.dtype), *_of_indices(step)]
            if isinstance(step.get("key"), (tuple, slice)):
                each += _of_key(step)
            if step.value is not None:
                each += _of_write(step)
            if makers:
                each += _of_origins(step, makers)
            indices = operands_of(step, "key", "index", "mask")
            if not used.isdisjoint(indices):
                each.append(Edge.REUSED_INDEX)
            used.update(indices)
            if result in behind_bases:
                each.append(Edge.THROUGH_VIEW)
            if expected.error and not isinstance(result, Array):
                each += "invalid", f"invalid: {precondition(expected.error)}"
            if later := steps[number + 1 :]:
                each += Edge.USED, *_of_use(result, later)
            found[number] = frozenset(each)
        if isinstance(result, Array) and result not in inputs:
            makers.setdefault(result, step)
    return found


def pairs(subject: str, found: Iterable[str]) -> Iterator[Pair]:
    """Of some traits, with each other and with an operation or a spelling."""
    return itertools.combinations(sorted((subject, *found)), 2)


def precondition(error: str) -> str:
    """The oracle's message for an invalid call, with `_` for its sizes, and no punctuation."""
    blanked = re.sub(r"[(\[].*?[)\]]|-?\b\d+", " _ ", error)
    return " ".join(word for word, _ in itertools.groupby(re.findall(r"\w+", blanked)))


@lru_cache(4096)
def _of_array(shape: Shape, dtype: str) -> tuple[str, ...]:
    longest = max(shape, default=0)
    conditions = {
        Edge.INTEGERS: dtype not in dtypes.FLOATING + dtypes.COMPLEX,
        Edge.RARE_DTYPE: dtype in dtypes.HALF + dtypes.COMPLEX,
        Edge.EMPTY_AXIS: 0 in shape,
        Edge.SIZE_ONE: 1 in shape,
        Edge.ONE_ELEMENT: set(shape) == {1},
        Edge.NO_AXES: not shape,
        Edge.HIGH_RANK: len(shape) > 4,
        Edge.LONG_AXIS: longest >= 8,
        "axis past 127": longest > 127,
        Edge.HUGE_AXIS: longest > 32_767,
    }
    return tuple(edge for edge, holds in conditions.items() if holds)


def _of_indices(step: Step) -> Iterator[str]:
    if step.mode:
        yield Edge.MODE
    if step.get("batch_dims"):
        yield Edge.BATCH
    given = step.arguments.get("index", step.get("mask"))
    for part in as_tuple(step.arguments.get("key", ())) if given is None else (given,):
        if isinstance(part, Array):
            yield from _of_index(part)
        else:
            yield _of_part(part)
    if step.op in _BY_COORDINATES and isinstance(given, Array) and given.shape[-1:] == (0,):
        yield "no coordinates"


def _of_part(part: Any) -> str:
    if isinstance(part, slice):
        return Edge.STEP if part.step else "slice"
    if type(part) is int:
        return Edge.NEGATIVE_INDEX if part < 0 else "int"
    if part is None or part is ...:
        return Edge.NEW_AXIS if part is None else Edge.ELLIPSIS
    return Edge.LIST if isinstance(part, list) else Edge.BOOL


def _of_index(index: Array) -> Iterator[str]:
    if index.dtype == "bool":
        yield Edge.MASK if index.ndim else Edge.BOOL
    elif not index.inexact:
        yield from _of_integers(index.shape, index.dtype)
        values = set(index.data.ravel().tolist())
        if values and min(values) < 0:
            yield Edge.NEGATIVE_INDEX
        if len(values) < index.size:
            yield Edge.REPEATED_INDEX
    if index.ndim > 1:
        yield Edge.WIDE_INDEX


@lru_cache(1024)
def _of_integers(shape: Shape, dtype: str) -> tuple[str, ...]:
    conditions = {
        "index array": True,
        Edge.NARROW_INDEX: dtype not in ("int32", "int64"),
        Edge.SCALAR_INDEX: not shape,
        Edge.EMPTY_INDEX: 0 in shape,
        Edge.LONG_INDEX: max(shape, default=0) >= 8,
    }
    return tuple(edge for edge, holds in conditions.items() if holds)


def _of_key(step: Step) -> Iterator[str]:
    parts = key_parts(step)
    for part in parts:
        if isinstance(part.plain, slice) and _is_odd(part.plain, step.x.shape[part.axis]):
            yield Edge.ODD_SLICE
    yield from _of_order(parts)


def _of_order(parts: Sequence[Part]) -> Iterator[str]:
    """What stands before and between index arrays decides where their axes go."""
    places = [k for k, part in enumerate(parts) if part.advanced]
    if len(places) > 1:
        yield "several index arrays"
    for k, part in enumerate(parts[: places[-1] if places else 0]):
        if not part.advanced:
            kind = "empty " * (part.role is Role.ELLIPSIS and not part.span) + _KINDS[part.role]
            yield f"{kind} {'between' if k > places[0] else 'before'} index arrays"


def _is_odd(part: slice, size: int) -> bool:
    overshoots = abs(part.start or 0) > size or abs(part.stop or 0) > size
    return overshoots or (part.step != 0 and not range(size)[part])


def _of_write(step: Step) -> Iterator[str]:
    value = step.value
    if combined := step.get("reduce") or step.get("operator"):
        yield f"reduce {combined}"
    if step.get("include_self") is False:
        yield Edge.WITHOUT_SELF
    if isinstance(value, Array):
        if combined and value.floating and some(~np.isfinite(value.data)):
            yield Edge.NON_FINITE
        with contextlib.suppress(Invalid, Undetermined):
            if value.shape != step.positions().shape:
                yield Edge.BROADCAST_VALUE
    else:
        yield Edge.LIST if isinstance(value, list) else Edge.SCALAR_VALUE


def _of_use(result: Any, later: Sequence[Step]) -> Iterator[str]:
    """A compiler fuses a call with the next."""
    for step in later:
        if step.get("x") is result or step.get("a") is result or step.get("b") is result:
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

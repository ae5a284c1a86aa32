"""Features of the makers and the moves: their options, their numbers, and ties in an order."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gatherdiff.features.facts import Facts
from gatherdiff.features.feature import Family, Feature
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.numerics.positions import axis_of
from gatherdiff.operations.registry import FURTHER, OPERATIONS
from gatherdiff.oracle.steps import Step

# The parameters that may be left out, but for axes, which have features of their own.
_OPTIONAL = {
    op: {
        each.name: each.default
        for each in OPERATIONS[op].positional
        if not each.required and not each.name.startswith("axis")
    }
    for op in FURTHER
}
_ORDERING = {
    op for op in FURTHER if op.endswith(("sort", "topk")) or op.startswith(("arg", "unique"))
}
_CHOICES = {
    (each.name, choice): choice != each.default
    for op in FURTHER
    for each in OPERATIONS[op].positional
    for choice in each.choices
    if not each.required
}


def options_given(step: Step) -> dict[str, Any]:
    """The arguments of a maker or a move that depart from their defaults."""
    return {
        name: given
        for name, default in _OPTIONAL.get(step.op, {}).items()
        if isinstance(given := step.arguments[name], Array) or given != default
    }


def _options(call: Facts) -> Iterator[str]:
    for name, given in options_given(call.step).items():
        yield f"{name} given"
        yield from [f"{name} {given}"] * isinstance(given, str)


def _option(name: str) -> Feature:
    def removal(step: Step) -> Iterator[Step]:
        yield step.but(**{name: _OPTIONAL[step.op][name]})

    return Feature(f"{name} given", f"arg.{name}", Family(_options), removal, counted=True)


def _choice(name: str, choice: str) -> Feature:
    """The first that is not the default is the plainest, and has no feature of its own."""
    plainest = next(it for (of, it), given in _CHOICES.items() if of == name and given)

    def removal(step: Step) -> Iterator[Step]:
        yield step.but(**{name: plainest})

    key = None if choice == plainest else f"arg.{name}.{choice}"
    implies = (f"{name} given",)
    return Feature(
        f"{name} {choice}", key, Family(_options), removal if key else None, implies, counted=True
    )


def _negatives(step: Step) -> dict[str, Any]:
    given = step.arguments.items() if step.op in _OPTIONAL else ()
    return {
        name: value
        for name, value in given
        if not name.startswith("axis") and name not in ("x", "a", "update", "ignore")
        if any(_is_negative(each) for each in as_tuple(value))
    }


def _is_negative(value: Any) -> bool:
    if isinstance(value, Array):
        return value.data.dtype.kind == "i" and bool((value.data < 0).any())
    return type(value) is int and value < 0


def _without_negatives(step: Step) -> Iterator[Step]:
    def changed(value: Any, factor: int) -> Any:
        if isinstance(value, tuple):
            return tuple(changed(each, factor) for each in value)
        if isinstance(value, Array):
            return Array(np.where(value.data < 0, factor * value.data, value.data))
        return factor * value if _is_negative(value) else value

    for factor in (0, -1):
        yield step.but(**{name: changed(it, factor) for name, it in _negatives(step).items()})


def _equal(call: Facts) -> bool:
    if call.step.op not in _ORDERING and call.step.get("pool") not in ("min", "max"):
        return False
    finite = call.x.wide()[np.isfinite(call.x.wide())]
    return bool(call.x.dtype != "bool" and np.unique(finite).size < finite.size)


def _ranked(step: Step) -> Iterator[Step]:
    values = step.x.wide().real
    ranks = np.where(np.isfinite(values), values.argsort(kind="stable").argsort() + 1, values)
    yield step.but(x=Array(ranks.astype(step.x.data.dtype).reshape(step.x.shape)))


def _overlaps(call: Facts) -> bool:
    step = call.step
    if step.op not in ("unfold", "as_strided") or not isinstance(call.result, Array):
        return False
    if step.op == "unfold":
        return bool(step.step < step.size <= call.x.shape[step.axis] - step.step)
    grid = np.indices(step.shape).reshape(len(step.shape), -1)
    return bool(np.unique(np.dot(step.strides, grid)).size < call.result.size)


def _apart(step: Step) -> Iterator[Step]:
    if step.op == "unfold":
        yield step.but(step=step.size)
        return
    for size, stride in zip(step.shape, step.strides, strict=True):
        yield step.but(shape=(size if stride else 1,), strides=(stride,))


def _one_count(call: Facts) -> bool:
    counts = call.step.get("repeats")
    return isinstance(counts, Array) and counts.size == 1 and counts.shape != _counted(call.step)


def _counted(step: Step) -> tuple[int]:
    return (step.x.size if step.axis is None else step.x.shape[axis_of(step.axis, step.x.ndim)],)


def _count_for_each(step: Step) -> Iterator[Step]:
    yield step.but(repeats=Array(np.resize(step.repeats.data, _counted(step))))


def _as_an_int(step: Step) -> Iterator[Step | None]:
    yield None if step.start.ndim else step.but(start=int(step.start.data))


FEATURES = (
    Feature(
        "start in an array",
        "arg.start",
        lambda it: isinstance(it.step.get("start"), Array),
        _as_an_int,
    ),
    Feature("overlap", "arg.overlap", _overlaps, _apart, counted=True),
    Feature("one count for all", "arg.onecount", _one_count, _count_for_each, counted=True),
    *map(_option, dict.fromkeys(name for names in _OPTIONAL.values() for name in names)),
    *(_choice(name, choice) for (name, choice), given in _CHOICES.items() if given),
    Feature(
        "negative argument",
        "arg.negative",
        lambda call: _negatives(call.step),
        _without_negatives,
        counted=True,
    ),
    Feature("equal elements", "x.equal", _equal, _ranked, counted=True),
)

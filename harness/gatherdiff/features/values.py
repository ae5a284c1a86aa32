"""Features of what is written: its form, and the numbers that reductions trip on."""

from collections.abc import Callable, Iterator

import numpy as np

from gatherdiff.features.facts import Facts, addressed, value_array
from gatherdiff.features.feature import Behaviour, Feature
from gatherdiff.features.resizing import like, sized
from gatherdiff.numerics.arithmetic import cast
from gatherdiff.numerics.arrays import Array, Data, some
from gatherdiff.oracle.steps import Step


def _literal(call: Facts) -> bool:
    return call.value is not None and call.value is not call.step.value


def _as_array(step: Step) -> Iterator[Step]:
    yield step.with_value(value_array(step))
    yield from _in_full(step)


def _other_shape(call: Facts) -> bool:
    return call.value is not None and call.value.shape != call.addressed


def _in_full(step: Step) -> Iterator[Step]:
    yield step.with_value(sized(value_array(step), addressed(step)))


def _extra_axes(call: Facts) -> bool:
    return isinstance(value := call.step.value, Array) and value.ndim > len(call.addressed)


def _fewer_axes(step: Step) -> Iterator[Step]:
    value, extra = step.value, step.value.ndim - len(addressed(step))
    shape = (value.size,) if step.op == "masked_scatter" else value.shape[extra:]
    yield step.with_value(sized(value, shape))


def _empty(call: Facts) -> bool:
    """Only where the call is invalid. In a valid one, the whole selection is empty."""
    return isinstance(value := call.step.value, Array) and not value.size and bool(call.flaw)


def _one_number(step: Step) -> Iterator[Step]:
    yield step.with_value(cast(1, step.value.dtype))


def _numbers(matter: Callable[[Step], bool], plain: Callable[[Data], Data]) -> Behaviour:
    """Numbers in the array or the value that are not `plain`, in a call where they `matter`."""

    def odd(array: Array | None) -> bool:
        return array is not None and bool(np.count_nonzero(plain(array.data)) < array.size)

    def detector(call: Facts) -> bool:
        return call.x.dtype != "bool" and matter(call.step) and (odd(call.value) or odd(call.x))

    def replaced(array: Array) -> Array:
        data = array.data
        return Array(np.where(plain(data), data, 2).astype(data.dtype)) if odd(array) else array

    def removal(step: Step) -> Iterator[Step]:
        new = step.but(x=replaced(step.x))
        if step.value is not None and (value := replaced(old := value_array(step))) is not old:
            new = new.with_value(value if old is step.value else value.data.tolist())
        yield new

    return detector, removal


def _multiplies(step: Step) -> bool:
    return bool(step.get("reduce") == "mul" or step.get("operator") == "multiply")


def _ties(call: Facts) -> bool:
    """Some value equals another, or an element of the array."""
    if call.step.get("reduce") not in ("min", "max") or call.x.dtype == "bool":
        return False
    new = value_array(call.step).wide()
    return some(np.isin(new, call.x.wide())) or np.unique(new).size < new.size


def _ranked(step: Step) -> Iterator[Step]:
    """Ranks keep the order, so the same elements still win."""
    value = value_array(step)
    both = np.concatenate([step.x.wide(), value.wide()])
    ranks = np.where(np.isfinite(both), both.argsort(kind="stable").argsort() + 1, both)
    x, v = np.split(ranks.astype(step.x.data.dtype), [step.x.size])
    ranked = step.but(x=Array(x.reshape(step.x.shape)))
    yield ranked.with_value(like(step.value, v.reshape(value.shape)))


FEATURES = (
    Feature("Python value", "v.literal", _literal, _as_array, steered=True),
    Feature("value of another shape", "v.shape", _other_shape, _in_full, mends=True, steered=True),
    Feature(
        "value with extra axes",
        "v.rank",
        _extra_axes,
        _fewer_axes,
        implies=("value of another shape",),
    ),
    Feature("empty value", "v.empty", _empty, _one_number),
    Feature(
        "NaN or infinity",
        "v.nonfinite",
        *_numbers(lambda step: step.principal, np.isfinite),
        steered=True,
    ),
    Feature("zero factor", "v.zero", *_numbers(_multiplies, lambda data: data != 0)),
    Feature("tie", "v.tie", _ties, _ranked),
)

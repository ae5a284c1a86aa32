"""Features that are dtypes: of the array, the value and the index."""

from collections.abc import Collection, Iterator
from typing import Any

from gatherdiff.features.facts import Facts
from gatherdiff.features.feature import Behaviour, Feature
from gatherdiff.features.resizing import map_indices
from gatherdiff.numerics.arithmetic import cast
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.dtypes import ALL, COMPLEX, HALF, INTEGER, UNSIGNED
from gatherdiff.oracle.steps import Step


def _as(array: Array, dtype: str) -> Array:
    return Array(cast(array, dtype).data)


def _array_in(names: Collection[str], plainer: str) -> Behaviour:
    def removal(step: Step) -> Iterator[Step]:
        new, value = step.but(x=_as(step.x, plainer)), step.value
        for name in ("v", "src", "update", "queries"):
            if isinstance(fellow := step.get(name), Array) and fellow.dtype == step.x.dtype:
                new = new.but(**{name: _as(fellow, plainer)})
        yield new.with_value(value.real) if isinstance(value, complex) else new

    return lambda call: call.x.dtype in names, removal


def _index_in(names: Collection[str], plainer: str) -> Behaviour:
    def matches(index: Any) -> bool:
        return isinstance(index, Array) and index.dtype in names

    def removal(step: Step) -> Iterator[Step]:
        yield map_indices(step, lambda index: _as(index, plainer) if matches(index) else index)

    return lambda call: any(map(matches, call.index_arrays)), removal


def _other_value(call: Facts) -> bool:
    value = call.step.arguments.get("update", call.step.value)
    return isinstance(value, Array) and value.dtype != call.x.dtype


def _cast_value(step: Step) -> Iterator[Step]:
    if "update" in step.arguments:
        yield step.but(update=_as(step.update, step.x.dtype))
    else:
        yield step.with_value(_as(step.value, step.x.dtype))


_WHOLE = {*INTEGER, "bool"}
_OTHER = ("dtype other than float32",)
_NARROW = ("narrower than int64", "integer or bool")

FEATURES = (
    Feature("dtype other than float32", "x.dtype", *_array_in({*ALL} - {"float32"}, "float32")),
    Feature("16-bit float", "x.half", *_array_in(HALF, "float64"), implies=_OTHER),
    Feature("bfloat16", "x.bf16", *_array_in(["bfloat16"], "float16"), implies=("16-bit float",)),
    Feature("complex", "x.complex", *_array_in(COMPLEX, "float64"), implies=_OTHER),
    Feature("16-bit float or complex", None, lambda it: it.x.dtype in HALF + COMPLEX, steered=True),
    Feature(
        "integer or bool", "x.int", *_array_in(_WHOLE, "float64"), implies=_OTHER, steered=True
    ),
    Feature(
        "narrower than int64",
        "x.narrow",
        *_array_in(_WHOLE - {"int64"}, "int64"),
        implies=("integer or bool",),
    ),
    Feature("bool", "x.bool", *_array_in(["bool"], "int32"), implies=_NARROW),
    Feature("unsigned", "x.uint", *_array_in(UNSIGNED, "int32"), implies=_NARROW),
    Feature("value of another dtype", "v.dtype", _other_value, _cast_value),
    Feature("index other than int64", "i.dtype", *_index_in({*INTEGER} - {"int64"}, "int64")),
    Feature(
        "index other than int32 or int64",
        "i.narrow",
        *_index_in({*INTEGER} - {"int32", "int64"}, "int32"),
        implies=("index other than int64",),
        steered=True,
    ),
    Feature(
        "unsigned index",
        "i.uint",
        *_index_in(UNSIGNED, "int16"),
        implies=("index other than int32 or int64",),
    ),
)

"""Which of the forms of a `passed` line suit an input."""

import numpy as np

from gatherdiff.language.program import Program
from gatherdiff.language.tree import Call, Items, Name, walk
from gatherdiff.numerics.arrays import Array
from gatherdiff.oracle.interpreter import Expected

# An input in one of these is no tensor.
OF_PYTHON = ("numpy", "tuple", "range")
_LEAST_AXES = {"transposed": 2, "channels_last": 3, "strided": 1, "split": 1, "split_last": 2}
# An array is split over this many devices.
DEVICES = 2


def suits(form: str, name: str, program: Program, expected: Expected) -> bool:
    array = expected.inputs[name]
    if form in OF_PYTHON:
        return _can_stand_in_a_key(form, array) and _stands_only_in_keys(
            name, program, form != "numpy"
        )
    if any(step.op.startswith("as_strided") for step in expected.steps):
        return False
    if array.ndim < _LEAST_AXES.get(form, 0) or not array.size:
        return False
    if form == "broadcast":
        return (
            not array.floating and name not in program.calling.in_place and bool(repeating(array))
        )
    if form == "overwritten":
        return name not in program.calling.in_place
    return not form.startswith("split") or not array.shape[-(form == "split_last")] % DEVICES


def repeating(array: Array) -> list[int]:
    """The axes along which it holds the same thing several times."""
    data = array.data
    return [
        k for k, size in enumerate(array.shape) if size > 1 and (data == data.take([0], k)).all()
    ]


def _can_stand_in_a_key(form: str, array: Array) -> bool:
    if form == "numpy":
        return array.dtype in ("bool", "int32", "int64") and (
            array.dtype != "bool" or bool(array.ndim)
        )
    if array.ndim != 1 or array.dtype != "int64" or array.size < 1 + (form == "range"):
        return False
    steps = np.diff(array.data)
    return form == "tuple" or bool(steps[0] and (steps == steps[0]).all())


def _stands_only_in_keys(name: str, program: Program, beside_others: bool) -> bool:
    """A sequence that is the whole key would be read as several parts."""
    parts = 0
    for call in program.calls():
        if call.op in ("getitem", "setitem"):
            key = call["key"]
            items = key.items if isinstance(key, Items) else () if beside_others else (key,)
            parts += items.count(Name(name))
    assigned = [each.name for each in program.statements].count(name)
    nodes = [
        node
        for each in program.statements
        for node in walk(each.value)
        if not isinstance(node, Call)
    ]
    return assigned == 1 and 0 < parts == nodes.count(Name(name))

"""Other ways for an array to arrive: stored in another order, as a constant, or computed.

The values stay the same, so a result that changes with one of these is wrong.
"""

import numpy as np

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.generate.builder import Builder, creation
from gatherdiff.language.tree import Call, Expression, call
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array, Data
from gatherdiff.operations.registry import INPUTS

_FORMS: dict[str | None, int] = {
    None: 86,
    "array is a constant": 4,
    "transposed": 5,
    "strided or offset": 3,
    "computed": 4,
}
_FEATURES: dict[str | None, str] = {form: form for form in _FORMS if form}


def present(
    draw: Choices,
    builder: Builder,
    array: Array,
    role: str,
    depth: int = 0,
    nesting: tuple[str, ...] = (),
) -> Expression:
    """Mostly an input. Layouts nest: a broadcast array may be a transposed one underneath.

    `nesting` names the outer forms, which are otherwise drawn.
    """

    def inner(data: Data) -> Expression:
        return present(draw, builder, Array(data.copy()), role, depth + 1, nesting[1:])

    data = array.data
    if array.size and 0 in data.strides:
        kept = tuple(slice(None if stride else 1) for stride in data.strides)
        return call("broadcast_to", x=inner(data[kept]), shape=array.shape)
    if depth > 1 or operands.is_huge(array.shape):
        return builder.input(array, role)
    odds = _FORMS | {None: 20} if depth else _FORMS
    form = nesting[0] if nesting else draw.steered(odds, _FEATURES)
    if form is None:
        return builder.input(array, role)
    if role == "x":
        # Kernels and compilers have special paths for operands that are all of one kind.
        draw.invite(form)
    if form == "array is a constant" and array.size <= 24:
        return creation(array)
    if form == "transposed" and array.ndim > 1:
        order = draw.sample(array.ndim, array.ndim)
        order = order[::-1] if order == sorted(order) else order
        axes = tuple(map(order.index, range(array.ndim)))
        return call("transpose", x=inner(data.transpose(order)), axes=axes)
    if form == "strided or offset" and array.ndim:
        axis, (start, step) = draw.integer(0, array.ndim - 1), draw.pick(((0, 2), (1, 1), (1, 2)))
        key = (*[slice(None)] * axis, slice(start or None, None, step if step > 1 else None))
        shape = [start + n * step if k == axis else n for k, n in enumerate(array.shape)]
        wider = np.zeros(shape, data.dtype)
        wider[key] = data
        return call("getitem", x=inner(wider), key=key if axis else key[0])
    if form == "computed":
        return _computed(builder, array, role)
    return builder.input(array, role)


def standing(value: Expression) -> Expression:
    """Fit to be a statement. Standing alone, a constant would be an input."""
    return call("copy", x=value) if isinstance(value, Call) and value.op in INPUTS else value


def _computed(builder: Builder, array: Array, role: str) -> Expression:
    data = array.data
    if array.dtype == "bool":
        return call("greater", a=builder.input(Array(data.astype(np.int64)), "index"), b=0)
    if array.dtype == "int64" and np.array_equal(data, np.arange(array.size)):
        return call("iota", n=array.size)
    if array.dtype in (*dtypes.SIGNED, "float32", "float64"):
        return call("add", a=builder.input(Array(np.asarray(data - 1)), role), b=1)
    return builder.input(array, role)


def flattened(draw: Choices, array: Array) -> Array:
    """Its first elements along some axes, repeated with a stride of 0, which `present` keeps."""
    chosen = draw.integer(0, array.ndim - 1)
    kept = tuple(slice(1 if k == chosen or draw.chance(30) else None) for k in range(array.ndim))
    return Array(np.broadcast_to(array.data[kept].copy(), array.shape))

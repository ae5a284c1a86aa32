"""Taking the user's numbers out of a call. Zeros, ties, NaN and infinities stay so."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import addresses
from .calls import DATA, Call, Tensor, product
from .patterns import depends_on_data

# What a Python number that its array cannot hold becomes, as that may be an error.
_TOO_LARGE = {"float16": 1e5, "bfloat16": 1e39, "float32": 1e39}


def renumbered(call: Call) -> Call:
    """Values keep their order only where it matters. An array of no interest loses them all."""
    labels = {id(index) for index, _ in addresses.indices(call)}
    by_data = depends_on_data(call)

    def is_data(name: str, tensor: Tensor) -> bool:
        known = tensor.data is not None and tensor.dtype != "bool"
        return name in DATA and id(tensor) not in labels and known

    if not by_data:
        call = call.mapped(lambda name, each: _counted(each) if is_data(name, each) else each)
    scalars = {
        name: value
        for name, value in call.arguments.items()
        if name in DATA and type(value) in (int, float, complex)
    }
    arrays = [each.data.ravel() for name, each in call.tensors() if is_data(name, each)]
    values = np.concatenate([_real(each) for each in (*arrays, [*scalars.values()])])
    order = np.unique(np.append(values[np.isfinite(values)], 0))

    def ranks(data: Any) -> Any:
        real = _real(data)
        return np.where(np.isfinite(real), order.searchsorted(real) - order.searchsorted(0), real)

    x = call.arguments.get("x")
    dtype = x.dtype if isinstance(x, Tensor) else ""
    call = call.but(**{name: _scalar(it, ranks(it).item(), dtype) for name, it in scalars.items()})
    return call.mapped(lambda name, it: it.holding(ranks(it.data)) if is_data(name, it) else it)


def _real(data: Any) -> Any:
    data = np.asarray(data)
    return (abs(data) if data.dtype.kind == "c" else data).astype("float64")


def _counted(tensor: Tensor) -> Tensor:
    """In the order in which they first come."""
    data, repeating = tensor.data, tensor.layout[1] if tensor.layout else ()
    plain = np.isfinite(data) & (data != 0)
    _, first, which = np.unique(data[plain], return_index=True, return_inverse=True)
    if len(first) * product(tuple(data.shape[axis] for axis in repeating)) == data.size:
        return tensor.holding(None, tensor.shape)
    counted = np.array(_real(data))
    counted[plain] = first.argsort().argsort()[which] + 1
    return tensor.holding(counted)


def _scalar(old: Any, rank: float, dtype: str) -> Any:
    if not np.isfinite(rank):
        return rank
    sign = -1 if rank < 0 else 1
    if dtype in _TOO_LARGE and abs(old) > float(np.finfo(dtype.replace("bfloat16", "f4")).max):
        return type(old)(sign * _TOO_LARGE[dtype]) if type(old) is float else sign * 2**62
    if "int" in dtype and type(old) is int:
        limits = np.iinfo(dtype)
        if not limits.min <= old <= limits.max:
            return int(limits.max) + 1 if sign > 0 else int(limits.min) - 1
    fraction = type(old) is float and not old.is_integer() and "float" not in dtype
    return rank + sign * 0.5 if fraction else type(old)(rank)

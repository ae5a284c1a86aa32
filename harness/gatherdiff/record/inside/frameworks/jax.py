"""JAX's arrays and transformations."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..calls import Tensor, members, widened
from ..framework import OPERATORS, Framework, Reading, under, unless
from . import jax_calls, like_numpy

_ARRAYS = "_src.array.ArrayImpl core.Tracer"


class Jax(Framework):
    name = "jax"
    keywords = dict.fromkeys(("out_sharding", "allow_negative_indices"))
    blind = "the values of arrays under jit, scan and the like"

    def readings(self) -> Iterator[tuple[str, Reading]]:
        yield from under(f"numpy {_ARRAYS}", jax_calls.METHODS)
        yield from under(_ARRAYS, jax_calls.SUBSCRIPT)
        yield from under("_src.numpy.array_methods._IndexUpdateRef", jax_calls.AT)
        yield from under("Ref", jax_calls.REF)
        yield from under("numpy", jax_calls.NUMPY)
        yield from under(".", jax_calls.OTHERS)

    def glue(self) -> Iterator[tuple[str, Reading]]:
        yield from under(_ARRAYS, OPERATORS)
        yield from under(f"numpy {_ARRAYS}", like_numpy.GLUE)

    def tensor(self, value: Any) -> Tensor | None:
        jax = self.module
        if type(value) is getattr(jax, "Ref", None):
            # To read a traced one would add to the graph.
            traced = isinstance(value._refs, jax.core.Tracer)
            value = value._refs if traced else value[...]
        elif not isinstance(value, jax.Array):
            # The variables of Flax and Keras.
            converts = hasattr(type(value), "__jax_array__")
            return self.tensor(value.__jax_array__()) if converts else None
        shape, axes, tracked, inner = tuple(value.shape), [], False, value
        unless(any(type(size) is not int for size in shape), "its sizes are symbolic")
        while isinstance(inner, jax.core.Tracer):
            kind = type(inner).__name__
            if kind == "BatchTracer":
                axes += [inner.batch_dim] * (inner.batch_dim is not None)
                inner = inner.val
            else:
                # A function that is traced for a graph may be differentiated later.
                tracked = True
                inner = inner.primal if kind in ("JVPTracer", "LinearizeTracer") else None

        def read() -> Any:
            if inner is None or not getattr(inner, "is_fully_addressable", True):
                return None
            with getattr(jax, "transfer_guard", contextlib.nullcontext)("allow"):
                return members(widened(np.asarray(inner)), shape, axes)

        dtype = value.dtype.name
        return Tensor(shape, dtype, read, tracked=tracked and "float" in dtype)

    def bypass(self, region: Callable[[Any], Any]) -> dict[str, Reading]:
        return {"jit": lambda fun=None, *_, **__: region if fun is None else region(fun)}

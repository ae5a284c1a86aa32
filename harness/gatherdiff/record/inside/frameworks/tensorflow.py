"""TensorFlow's arrays and graphs."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..calls import Tensor, widened
from ..framework import OPEN_SIZE, OPERATORS, Framework, Reading, under, unless
from . import tensorflow_calls

_VARIABLES = "tensorflow.python.ops.resource_variable_ops"


class TensorFlow(Framework):
    name = "tensorflow"
    layers = ("python/autograph/",)
    aliases = ("tensorflow._api.",)
    keywords = {"name": None}  # noqa: RUF012
    blind = "calls of tf.raw_ops, and the values of tensors in a graph"

    def readings(self) -> Iterator[tuple[str, Reading]]:
        yield from under("Tensor Variable", tensorflow_calls.SUBSCRIPT)
        yield from under(".", tensorflow_calls.FUNCTIONS)
        yield from under(f"{_VARIABLES}.BaseResourceVariable", tensorflow_calls.OF_VARIABLES)

    def glue(self) -> Iterator[tuple[str, Reading]]:
        yield from under("Tensor", OPERATORS)
        yield from under(".", tensorflow_calls.GLUE)

    def tensor(self, value: Any) -> Tensor | None:
        tf = self.module
        # The variables of Keras hold one of TensorFlow's.
        if not isinstance(value, tf.Tensor) and hasattr(type(value), "__tf_tensor__"):
            value = getattr(value, "_value", value)
        if not isinstance(value, (tf.Tensor, tf.Variable)):
            return None
        unless(value.shape.rank is None, "its rank is not known until the graph runs")
        shape = tuple(OPEN_SIZE if size is None else size for size in value.shape.as_list())
        eager, dtype = tf.executing_eagerly(), value.dtype.name

        def read() -> Any:
            # To read a variable would add to a graph, or to a tape.
            data = None if isinstance(value, tf.Variable) else tf.get_static_value(value)
            if eager and isinstance(value, tf.Variable):
                with self._tapes().stop_recording():
                    data = value.numpy()
            return None if data is None else widened(np.asarray(data))[None]

        tracked = not eager or self._tapes().could_possibly_record()
        return Tensor(shape, dtype, read, tracked=tracked and "float" in dtype)

    def _tapes(self) -> Any:
        """Its module was split in 2.13."""
        eager = "tensorflow.python.eager"
        return sys.modules.get(f"{eager}.record") or sys.modules[f"{eager}.tape"]

    def is_generated(self, file: str) -> bool:
        return "__autograph_generated_file" in file

    def origin(self, file: str, line: int) -> tuple[str, int]:
        mappers = sys.modules["tensorflow.python.util.tf_stack"].StackTraceMapper
        mapper = mappers._stack_dict[threading.get_ident()][-1]
        return tuple(mapper.get_effective_source_map().get((file, line), (file, line))[:2])

    def bypass(self, region: Callable[[Any], Any]) -> dict[str, Reading]:
        return {"function": lambda func=None, *_, **__: region if func is None else region(func)}

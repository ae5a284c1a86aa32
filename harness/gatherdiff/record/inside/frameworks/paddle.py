"""Paddle's arrays and graphs."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..calls import Tensor
from ..framework import OPEN_SIZE, OPERATORS, Framework, Reading, lacking, under
from ..hooks import find
from . import paddle_calls

# Eager, in a graph, and before 2.0.
_CLASSES = "Tensor pir.Value fluid.core.VarBase"
# As older releases name them.
_DTYPES = {"fp16": "float16", "fp32": "float32", "fp64": "float64", "bf16": "bfloat16"}


class Paddle(Framework):
    name = "paddle"
    layers = ("nn/layer/",)
    aliases = ("paddle.tensor",)
    keywords = {"name": None, "dim": "axis", "input": "x", "arr": "x"}  # noqa: RUF012
    blind = "calls of paddle._C_ops"

    def __init__(self, module: Any) -> None:
        super().__init__(module)
        found = filter(None, (find(module, each) for each in _CLASSES.split()))
        self._classes = tuple(
            it for it in (getattr(*each) for each in found) if isinstance(it, type)
        )
        self._fluid = module.__version__.startswith("1.")

    def readings(self) -> Iterator[tuple[str, Reading]]:
        yield from under(_CLASSES, paddle_calls.SUBSCRIPTS)
        if self._fluid:
            yield from under("fluid.layers", paddle_calls.METHODS)
        else:
            yield from under(". Tensor pir.Value", paddle_calls.METHODS)
            yield from under(".", paddle_calls.FUNCTIONS)

    def glue(self) -> Iterator[tuple[str, Reading]]:
        if not self._fluid:
            yield from under(_CLASSES, OPERATORS)
            yield from under(". Tensor", paddle_calls.GLUE)

    def attached(self, recorder: Any) -> None:
        if recorder.keeps_compilers:
            reason = (
                "it may hide the code that it compiles; call paddle.jit.enable_to_static(False)"
            )
            recorder.hook_all([("jit.to_static", lacking(reason))], True)

    def tensor(self, value: Any) -> Tensor | None:
        if not isinstance(value, self._classes):
            return None
        array: Any = value
        dtype = str(array.dtype).rpartition(".")[2].lower()
        dtype = _DTYPES.get(dtype, dtype)
        shape = tuple(OPEN_SIZE if size < 0 else size for size in array.shape)
        eager = type(array).__name__ != "Value"
        tracked = not array.stop_gradient and getattr(self.module, "is_grad_enabled", lambda: 1)()
        strided = eager and hasattr(array, "get_strides") and not array.is_contiguous()

        def read() -> Any:
            data = np.array(array.numpy())
            # It comes as its bits.
            data = (data.astype("uint32") << 16).view("float32") if dtype == "bfloat16" else data
            return data.reshape(1, *shape)

        strides = tuple(array.get_strides()) if strided else None
        return Tensor(shape, dtype, read if eager else lambda: None, strides, bool(tracked))

    def is_generated(self, file: str) -> bool:
        return "/to_static_tmp/" in file

    def origin(self, file: str, line: int) -> tuple[str, int]:
        infos = sys.modules["paddle.jit.dy2static.origin_info"]
        found = infos.global_origin_info_map.get((file, line))
        return (found.location.filepath, found.location.lineno) if found else (file, line)

    def bypass(self, region: Callable[[Any], Any]) -> dict[str, Reading]:
        return {
            "jit.to_static": lambda function=None, *_, **__: (
                region if function is None else region(function)
            )
        }

"""What a worker is sent, and what it asks of a job."""

from typing import Any, Protocol

import numpy as np

from gatherdiff.adapters.batch import Batch
from gatherdiff.adapters.drivers import Device
from gatherdiff.adapters.lowering import Lowered
from gatherdiff.adapters.mode import Mode
from gatherdiff.adapters.screen import Screen
from gatherdiff.language.program import Program
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array, Data
from gatherdiff.numerics.gradients import period
from gatherdiff.targets.outcome import Outcome

Message = dict[str, Any]
# A dtype, a shape and the bytes.
Packed = tuple[str, tuple[int, ...], bytes]


class Runnable(Protocol):
    """A job, as a worker sees it."""

    @property
    def program(self) -> Program: ...

    @property
    def lowered(self) -> Lowered: ...

    @property
    def hazardous(self) -> bool: ...

    @property
    def screened(self) -> bool: ...

    def message(self) -> Message: ...

    def outcome(self, reply: Message) -> Outcome: ...


def input_message(name: str, array: Array, floating: bool) -> tuple[str, str, bool, Packed]:
    return name, array.dtype, floating, pack(_plain(array))


def mode_message(mode: Mode, memory: int) -> Message:
    startup, device, batch = mode.startup, mode.find(Device), mode.find(Batch)
    screen = mode.find(Screen)
    return {
        "imports": mode.imports,
        "preload": startup.preload,
        "preparation": startup.preparation,
        "setup": f"{startup.setup}\n{startup.tuning}",
        "health": f"{startup.health}\n{device.health if device else ''}",
        "batch": batch.source if batch else "",
        "screen": screen.setup if screen else "",
        "screen batch": screen.batch.source if screen and screen.batch else "",
        "tensor": {
            (dtype, differentiable): mode.tensor(dtype, differentiable).format(data="it")
            for dtype in dtypes.ALL
            for differentiable in (False, True)
        },
        # The empty name is for a dtype that the language does not have.
        "array": {dtype: mode.array(dtype).format(tensor="it") for dtype in (*dtypes.ALL, "")},
        "computed": mode.computed.format(tensor="it"),
        "dtype": mode.dtype.format(tensor="it"),
        "periods": {dtype: period(dtype) for dtype in dtypes.FLOATING},
        "memory": memory,
    }


def _plain(array: Array) -> Data:
    return array.data.astype(np.float32) if array.dtype == "bfloat16" else array.data


def pack(data: Data) -> Packed:
    return data.dtype.str, data.shape, data.tobytes()


def unpack(packed: Packed) -> Data:
    kind, shape, raw = packed
    return np.frombuffer(raw, kind).reshape(shape)

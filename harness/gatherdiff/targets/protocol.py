"""What is sent to a worker, and the outcome that comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gatherdiff.adapters.adapter import Mode
from gatherdiff.adapters.lowering import Lowered
from gatherdiff.language import dtypes
from gatherdiff.language.program import Program
from gatherdiff.oracle.arrays import Array, Data
from gatherdiff.oracle.gradients import period

Message = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """What a target did. With both `values` and `error`, it was the backward pass that raised."""

    dtype: str | None = None
    values: Data | None = None
    grads: Mapping[str, Data] | None = None
    error: str | None = None
    # The line of the lowered source that raised, where the mode can tell.
    line: int | None = None
    mutated: tuple[str, ...] = ()
    death: Literal["crash", "hang"] | None = None
    # The process had run `history[:position]` before. The list is shared, and only grows.
    history: list["Job"] = field(default_factory=list, repr=False)
    position: int = 0


@dataclass(frozen=True)
class Job:
    program: Program
    lowered: Lowered
    inputs: Mapping[str, Array]
    # Whether the process must be replaced afterwards.
    last: bool = False

    def floating(self, mode: Mode) -> list[str]:
        """The inputs whose gradients are wanted."""
        wanted = mode.backward is not None and self.lowered.differentiable
        return [name for name, array in self.inputs.items() if wanted and array.floating]

    def driver(self, mode: Mode) -> tuple[str, str | None]:
        """The source of the forward and the backward pass."""
        parameters, floating = self.lowered.parameters, self.floating(mode)
        fields = {
            "inputs": ", ".join(parameters.values()),
            "floating": ", ".join(parameters[name] for name in floating),
        }
        backward = mode.backward.format(**fields) if mode.backward and floating else None
        return mode.forward.format(**fields), backward

    def message(self, mode: Mode) -> Message:
        floating = self.floating(mode)
        forward, backward = self.driver(mode)
        inputs = [
            (self.lowered.parameters[name], array.dtype, name in floating, _pack(array))
            for name, array in self.inputs.items()
        ]
        source = self.lowered.source
        return {"source": source, "inputs": inputs, "forward": forward, "backward": backward}

    def outcome(self, mode: Mode, reply: Message) -> Outcome:
        grads = None
        if "grads" in reply:
            grads = {
                name: np.zeros(self.inputs[name].shape) if packed is None else _unpack(packed)
                for name, packed in zip(self.floating(mode), reply["grads"], strict=True)
            }
        names = {parameter: name for name, parameter in self.lowered.parameters.items()}
        return Outcome(
            dtype=reply.get("dtype"),
            values=_unpack(reply["output"]) if "dtype" in reply else None,
            grads=grads,
            error=reply.get("error"),
            line=reply.get("line"),
            mutated=tuple(names[parameter] for parameter in reply.get("mutated", ())),
        )


def mode_message(mode: Mode, memory: int) -> Message:
    return {
        "imports": mode.imports,
        "preload": mode.preload,
        "setup": f"{mode.setup}\n{mode.tuning}",
        "tensor": {
            (dtype, differentiable): mode.tensor(dtype, differentiable).format(data="it")
            for dtype in dtypes.ALL
            for differentiable in (False, True)
        },
        # The empty name is for a dtype that the language does not have.
        "array": {dtype: mode.array(dtype).format(tensor="it") for dtype in (*dtypes.ALL, "")},
        "dtype": mode.dtype.format(tensor="it"),
        "periods": {dtype: period(dtype) for dtype in dtypes.FLOATING},
        "memory": memory,
    }


def _pack(array: Array) -> tuple[str, tuple[int, ...], bytes]:
    data = array.data.astype(np.float32) if array.dtype == "bfloat16" else array.data
    return data.dtype.str, data.shape, data.tobytes()


def _unpack(packed: tuple[str, tuple[int, ...], bytes]) -> Data:
    kind, shape, raw = packed
    return np.frombuffer(raw, kind).reshape(shape)

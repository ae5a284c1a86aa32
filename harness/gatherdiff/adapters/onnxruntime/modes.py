"""How a program is exported by `torch.onnx.export`, and run by ONNX Runtime."""

from dataclasses import replace

from gatherdiff.adapters.invocation import Invocation, listed
from gatherdiff.adapters.torch import converters
from gatherdiff.adapters.torch.compiled import _dynamic_axes

NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1"}

# Each export lists all of PyTorch's operators and parses the source of every translation, which
# takes most of its time. No program adds to either. Only a session starts threads, so none is made.
_PREPARATION = """
import functools, gc
import torch.onnx._internal.exporter._compat
registry, operators = torch.onnx._internal.exporter._registration.ONNXRegistry, torch._export.utils
once = functools.lru_cache(None)
registry.from_torchlib = staticmethod(once(registry.from_torchlib))
operators._materialize_cpp_cia_ops = once(operators._materialize_cpp_cia_ops)
first = torch.nn.Module().eval()
first.forward = lambda x, i: x[i]
axes = [{0: torch.export.Dim.AUTO}, {}]
torch.onnx.export(first, (torch.ones(3), torch.arange(2)), dynamic_shapes=axes, verbose=False)
gc.freeze()
"""


def _convert(call: Invocation) -> str:
    dynamic = any(each.dynamic for each in call.arguments)
    shapes = f", dynamic_shapes=[{listed(map(_dynamic_axes, call.arguments))}]" * dynamic

    def exported_on(examples: str) -> str:
        arguments = converters.as_tuple(examples)
        return f"onnx_ = torch.onnx.export(module_, {arguments}{shapes}, verbose=False)"

    lines = [converters.MODULE, exported_on(call.others)]
    if dynamic and call.warm_up:
        lines += [
            "try:",
            f"    onnx_.exported_program.module()({call.inputs})",
            "except AssertionError:  # These sizes fail a guard, so they need their own export.",
            "    " + exported_on(call.inputs),
        ]
    return "\n".join([*lines, f"(out,) = onnx_({call.inputs})"])


_CONVERT = replace(
    converters.INFERENCE,
    imports=converters.switched_on(NO_TELEMETRY) + "import onnxruntime\nimport torch",
    preparation=_PREPARATION,
    forward=_convert,
    one_in=12,
    reduction_runs=40,
)

MODES = {"convert": (_CONVERT,)}

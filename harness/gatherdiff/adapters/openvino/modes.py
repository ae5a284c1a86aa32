"""How a program is traced and converted by OpenVINO, and run on its CPU device."""

from dataclasses import replace

from gatherdiff.adapters.invocation import Argument, Invocation, listed
from gatherdiff.adapters.torch import converters

# The import itself sends an event. Releases that do not know the first variable heed the second.
NO_TELEMETRY = {"OPENVINO_TELEMETRY_OPTOUT": "1", "CI": "true"}

# The first conversion loads the front ends. Compiling starts threads, so it waits for the fork.
_PREPARATION = """
import gc
ov.convert_model(torch.nn.ReLU(), example_input=torch.ones(2))
gc.freeze()
"""

# By default, a CPU that has bfloat16 computes float32 in it.
_SETUP = 'core_ = ov.Core()\ncore_.set_property("CPU", {"EXECUTION_MODE_HINT": "ACCURACY"})'
_TUNING = '\ncore_.set_property("CPU", {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False})'


def _fed(argument: Argument) -> str:
    """NumPy has no bfloat16, so its bits go in and out as another dtype."""
    if argument.dtype != "bfloat16":
        return f"{argument.passed}.numpy()"
    bits = f"{argument.passed}.view(torch.float16).numpy()"
    return f"ov.Tensor({bits}, ov.Shape({argument.passed}.shape), ov.Type.bf16)"


def _convert(call: Invocation) -> str:
    lines = [
        converters.MODULE,
        f"model_ = ov.convert_model(module_, example_input={converters.as_tuple(call.others)})",
        'compiled_ = core_.compile_model(model_, "CPU")',
        f"out = torch.from_numpy(compiled_([{listed(map(_fed, call.arguments))}])[0])",
        "out = out.view(torch.bfloat16) if model_.output().element_type == ov.Type.bf16 else out",
    ]
    return "\n".join(lines)


_CONVERT = replace(
    converters.INFERENCE,
    imports=converters.switched_on(NO_TELEMETRY) + "import openvino as ov\nimport torch",
    preparation=_PREPARATION,
    setup=_SETUP,
    tuning=converters.INFERENCE.tuning + _TUNING,
    forward=_convert,
    reduction_runs=100,
)

MODES = {"convert": (_CONVERT,)}

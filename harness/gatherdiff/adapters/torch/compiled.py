"""How a program is run by `torch.compile` and by `torch.export`."""

import textwrap
from dataclasses import replace

from gatherdiff.adapters import passing
from gatherdiff.adapters.drivers import Compile, Cost, Passing, Requires, Startup, Switches
from gatherdiff.adapters.invocation import Argument, Invocation, listed
from gatherdiff.adapters.torch import graphs, inductor, modes, screen


def _compile(call: Invocation) -> str:
    dynamic = ", dynamic=True" * any(each.dynamic for each in call.arguments)
    lines = [
        # Dynamo remembers the shapes that earlier functions of this name were given.
        "torch._dynamo.reset()",
        f"compiled_ = torch.compile({call.function}, fullgraph=True{dynamic})",
        *screen.earlier_calls(call),
        f"out = compiled_({call.inputs})",
    ]
    return "\n".join(lines)


def _dynamic_axes(argument: Argument) -> str:
    return "{" + listed(f"{axis}: torch.export.Dim.AUTO" for axis in argument.dynamic) + "}"


def dynamic_shapes(call: Invocation) -> str:
    """The option for an exporter, with its comma. Empty if every size is fixed."""
    dynamic = any(each.dynamic for each in call.arguments)
    return f", dynamic_shapes=[{listed(map(_dynamic_axes, call.arguments))}]" * dynamic


def _with_named_axes(call: Invocation, otherwise: str) -> str:
    """Axes of one size get one name. Unlike `AUTO`, a name promises that any size will do."""
    sizes = sorted({each.shape[axis] for each in call.arguments for axis in each.dynamic})
    shapes = listed(
        "{" + listed(f"{axis}: dims_[{each.shape[axis]}]" for axis in each.dynamic) + "}"
        for each in call.arguments
    )
    return (
        f'dims_ = {{n_: torch.export.Dim(f"n{{n_}}") for n_ in {sizes}}}\n'
        f"module_ = torch.nn.Module()\nmodule_.forward = {call.function}\ntry:\n"
        f"    exported_ = torch.export.export(module_, ({call.others},), "
        f"dynamic_shapes=[{shapes}])\n"
        "except Exception:  # The program does not keep that promise.\n"
        f"{textwrap.indent(otherwise, '    ')}\nelse:\n    out = exported_.module()({call.inputs})"
    )


def export(call: Invocation) -> str:
    shapes = dynamic_shapes(call)
    if shapes and "named_axes" in call.switches:
        return _with_named_axes(call, export(replace(call, switches=())))

    def exported_on(examples: str) -> str:
        exported = f"torch.export.export(module_, ({examples}{',' * bool(examples)}){shapes})"
        return f"out = {exported}.module()({call.inputs})"

    lines = ["module_ = torch.nn.Module()", f"module_.forward = {call.function}"]
    if not (shapes and call.warm_up):
        return "\n".join([*lines, exported_on(call.others)])
    lines += [
        "try:",
        "    " + exported_on(call.others),
        "except AssertionError:  # These sizes fail a guard, so they need their own export.",
        "    " + exported_on(call.inputs),
    ]
    return "\n".join(lines)


_TRACED = modes.EAGER.under(modes.CONSTANTS)

_COMPILE = Compile(_compile, infers=True, joint=True)
_INDUCTOR = _TRACED.under(
    _COMPILE,
    Passing(modes.LAYOUTS | passing.OVERWRITTEN),
    Switches({"other_dtype": None}),
    graphs.BATCH,
    Startup(tuning=inductor.TRIM_CACHE),
    # The C++ compiler's time counts only on the clock.
    Cost(slow=True, one_in=24, deadline=60, reduction_runs=25),
)
_OLD_INDUCTOR = _INDUCTOR.under(Startup(preparation=inductor.OLD_PREPARATION))
_EXPORTER = _TRACED.under(
    Startup(preparation=inductor.EXPORT_PREPARATION),
    Cost(slow=True, one_in=2, deadline=30, reduction_runs=200),
)

COMPILED_MODES = {
    "compile": (
        _INDUCTOR.under(
            Startup(preparation=inductor.PREPARATION),
            Requires(">=2.8"),
            screen.SCREEN,
        ),
        _OLD_INDUCTOR.under(Requires(">=2.1"), screen.SCREEN),
        # Dynamic shapes came in 2.1.
        replace(_OLD_INDUCTOR, imports="import torch._dynamo").under(
            replace(_COMPILE, warm_up="data"), graphs.FIRST_BATCH, Requires(">=2"), screen.SCREEN
        ),
    ),
    "export": (
        _EXPORTER.under(Compile(export), Switches({"named_axes": None}), Requires(">=2.9")),
        # Before 2.9, a failed guard cannot be told from another error.
        _EXPORTER.under(Compile(export, warm_up="data"), Requires(">=2.2")),
    ),
}

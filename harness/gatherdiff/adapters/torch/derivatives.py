"""How PyTorch takes derivatives in forward mode, and of the second order."""

from dataclasses import replace

from gatherdiff.adapters.drivers import Compile, Cost, Differentiate, Requires, Startup
from gatherdiff.adapters.invocation import Invocation, Writer, listed
from gatherdiff.adapters.torch import inductor, modes
from gatherdiff.numerics.derivatives import Derivative


def _tangents(call: Invocation, given: str = "") -> str:
    """`given` names a list of the inputs' tangents, where they cannot be made on the spot."""
    floating = [each for each in call.arguments if each.floating]
    return (
        "["
        + listed(
            f"torch.func.jvp(lambda {each.name}: {call.function}({call.inputs}), "
            f"({each.name},), ({f'{given}[{k}]' if given else each.tangent},))[1]"
            for k, each in enumerate(floating)
        )
        + "]"
    )


_REVERSE_TWICE = """\
def pulled_(out, w, **options):
    if not out.requires_grad:
        return [None] * len([{floating}])
    return torch.autograd.grad(out, [{floating}], w, allow_unused=True, **options)
grads = zip(pulled_(out, w * out, create_graph=True), [{tangents}])
total_ = sum([(g_ * t_).sum() for g_, t_ in grads if g_ is not None], torch.zeros(()))
grads = pulled_(total_, None)"""

_FORWARD_OVER_REVERSE = """\
def gradients_({floating}):
    out, pull_ = torch.func.vjp(lambda {floating}: {function}({inputs}), {floating})
    return pull_(w * out)
grads = torch.func.jvp(gradients_, ({floating},), ({tangents},))[1]"""


def _compiled(call: Invocation) -> str:
    """The values and the tangents come from one graph."""
    tangents = _tangents(call, "tangents_") if call.derives else "None"
    both = f"lambda tangents_, {call.inputs}: ({call.function}({call.inputs}), {tangents})"
    return (
        "torch._dynamo.reset()\n"
        f"out, grads = torch.compile({both}, fullgraph=True)([{call.tangents}], {call.inputs})"
    )


def _taken(backward: Writer, call: Invocation) -> str:
    """The oracle did not foresee a floating result if the graph has no tangents."""
    again = "" if call.derives else _compiled(replace(call, derives=True)) + "\n"
    return again + "grads = list(grads)"


# `torch.func` tracks its own arguments.
_FUNCTIONAL = replace(
    modes.WITHOUT_GRADIENTS, tensor=lambda dtype, wanted: modes.EAGER.tensor(dtype, False)
).under(
    Requires(">=2.13"), Startup(preload=("torch._dynamo", "torch._decomp.decompositions_for_jvp"))
)
_JVP = _FUNCTIONAL.under(
    Differentiate(lambda call: f"grads = {_tangents(call)}", Derivative.TANGENT)
)

_COMPILING = (
    modes.CONSTANTS,
    Startup(preparation=inductor.PREPARATION, tuning=inductor.TRIM_CACHE),
    # A compilation that fails can leave its level of forward mode open, and then no other opens.
    Startup(health="with torch.autograd.forward_ad.dual_level(): pass"),
    Cost(slow=True, one_in=12, deadline=60, reduction_runs=25),
)

DERIVING_MODES = {
    "jvp": (_JVP,),
    "grad2": (
        modes.WITHOUT_GRADIENTS.under(
            *modes.AUTOGRAD, Differentiate(_REVERSE_TWICE, Derivative.SECOND), Requires(">=2.13")
        ),
    ),
    "grad2+jvp": (_FUNCTIONAL.under(Differentiate(_FORWARD_OVER_REVERSE, Derivative.SECOND)),),
    "compile+jvp": (
        _JVP.under(
            Compile(_compiled, _taken, warm_up=None, joint=True),
            *_COMPILING,
        ),
    ),
}

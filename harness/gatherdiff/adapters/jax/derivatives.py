"""How JAX takes derivatives in forward mode, and of the second order. Each is one expression."""

from gatherdiff.adapters.drivers import Differentiate
from gatherdiff.adapters.invocation import Invocation, listed
from gatherdiff.numerics.derivatives import Derivative


def _tangents(call: Invocation) -> str:
    tangents = (
        f"jax.jvp(lambda {each.name}: {call.function}({call.inputs}), "
        f"[{each.name}], [{each.tangent}])[1]"
        for each in call.arguments
        if each.floating
    )
    return f"grads = [{listed(tangents)}]"


_GRADIENTS = (
    "lambda {floating}: (lambda out, pull_: pull_(w * out))"
    "(*jax.vjp(lambda {floating}: {function}({inputs}), {floating}))"
)

JVP = Differentiate(_tangents, Derivative.TANGENT)
REVERSE_TWICE = Differentiate(
    f"grads = jax.vjp({_GRADIENTS}, {{floating}})[1](({{tangents}},))", Derivative.SECOND
)
FORWARD_OVER_REVERSE = Differentiate(
    f"grads = jax.jvp({_GRADIENTS}, [{{floating}}], [{{tangents}}])[1]", Derivative.SECOND
)

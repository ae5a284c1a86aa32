"""JAX's screen: its tracing, transformations and lowering rules, with an interpreter for XLA."""

from collections.abc import Callable
from textwrap import indent

from gatherdiff.adapters.invocation import Invocation, Source, written
from gatherdiff.adapters.jax import forms, stablehlo
from gatherdiff.adapters.screen import Screen

_GRAPHS = """
found_ = set()


class Value_:
    __slots__ = ("parts", "aval", "maker", "constant")

    def __init__(self, parts, aval, maker="", constant=False):
        self.parts, self.aval, self.maker, self.constant = parts, aval, maker, constant


def given_(array, constant=False, aval=None):
    if aval is None:
        aval = jax.typeof(array)
    if aval.dtype == jax.dtypes.float0:
        raise Unscreened_("a tangent of integers")
    aval = aval_(aval.shape, aval.dtype, aval.weak_type)
    return Value_(parts_(np.asarray(array, aval.dtype)), aval, "", constant)


def applied_(primitive, params, operands):
    name = primitive.name.replace("-", "_")
    if name in ("jit", "pjit", "custom_jvp_call", "closed_call"):
        return evaluated_(params.get("jaxpr") or params["call_jaxpr"], operands)
    if name in ("device_put", "stage"):
        return operands
    avals = tuple([each.aval for each in operands])
    results, outs = run_(primitive, params, avals, [each.parts for each in operands])
    found_.update(forms_of_(name, params, operands, outs[0]))
    constant = all([each.constant for each in operands])
    return [Value_(result, out, name, constant) for result, out in zip(results, outs)]


def needed_(jaxpr):
    live, kept = set(map(id, jaxpr.outvars)), []
    for equation in reversed(jaxpr.eqns):
        if not live.isdisjoint(map(id, equation.outvars)):
            live.update(map(id, equation.invars))
            kept.append(equation)
    return reversed(kept)


def evaluated_(closed, operands):
    def read(atom):
        return given_(atom.val, True, atom.aval) if type(atom) is core_.Literal else values[atom]

    jaxpr = closed.jaxpr
    values = {var: given_(it, True, var.aval) for var, it in zip(jaxpr.constvars, closed.consts)}
    values.update(zip(jaxpr.invars, operands))
    for each in needed_(jaxpr):
        results = applied_(each.primitive, each.params, list(map(read, each.invars)))
        values.update(zip(each.outvars, results))
    return list(map(read, jaxpr.outvars))
"""

# JAX hands this trace whatever it would otherwise compile: one primitive, or a jitted function.
# Results are ordinary arrays, so a mask is as concrete as it is in the mode itself.
_TRACE = """
device_ = jax.devices()[0]
placement_ = jax.sharding.SingleDeviceSharding(device_)


def arrays_(values):
    return [
        pxla_.batched_device_put(it.aval, placement_, [data_(it.parts, it.aval)], [device_], False)
        for it in values
    ]


class Interpreting_(core_.EvalTrace):
    def process_primitive(self, primitive, arguments, params):
        arrays = arrays_(applied_(primitive, params, list(map(given_, arguments))))
        return arrays if primitive.multiple_results else arrays[0]

    def process_custom_jvp_call(self, primitive, function, jvp, arguments, **_):
        with interpreting_():
            return function.call_wrapped(*arguments)


interpreting_ = functools.partial(core_.set_current_trace, Interpreting_())


@contextlib.contextmanager
def screening_():
    found_.clear()
    with context_, ir_.Location.unknown(), interpreting_():
        yield
    # A pass that raised has no forms, and one that only hands an input back has this one.
    forms_.update(found_, ["lowered"])


with screening_():
    assert jnp.flip(np.arange(2) > 0).tolist() == [True, False]
"""


def _interpreted(source: Source) -> Callable[[Invocation], str]:
    return lambda call: "with screening_():\n" + indent(written(source, call), "    ")


def screen(forward: Source, backward: Source | None, one_in: int) -> Screen:
    """The screen that runs this source."""
    return Screen(
        name="StableHLO's interpreter",
        setup=stablehlo.SOURCE + forms.SOURCE + _GRAPHS + _TRACE,
        forward=_interpreted(forward),
        backward=backward and _interpreted(backward),
        one_in=one_in,
        reachable=forms.REACHABLE,
    )

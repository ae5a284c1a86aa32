"""How a program is run on JAX."""

from dataclasses import replace

from gatherdiff.adapters import lowering, passing
from gatherdiff.adapters.adapter import CUDA, also_on_cuda
from gatherdiff.adapters.batch import Batch
from gatherdiff.adapters.drivers import (
    Compile,
    Constants,
    Cost,
    Device,
    Map,
    Passing,
    Requires,
    Startup,
    Switches,
)
from gatherdiff.adapters.invocation import MAPPING, Argument, Invocation, Writer, gradients, listed
from gatherdiff.adapters.jax import derivatives, sharding
from gatherdiff.adapters.jax.screen import screen
from gatherdiff.adapters.mode import Mode
from gatherdiff.numerics.arrays import Array


def _tensor(dtype: str, differentiable: bool) -> str:
    """`jnp.array` would compile a copy for each new shape."""
    return "jax.device_put({data}" + ".astype(jnp.bfloat16)" * (dtype == "bfloat16") + ")"


def _constant(array: Array) -> str:
    dtype = "jnp.bfloat16" if array.dtype == "bfloat16" else f'"{array.dtype}"'
    if not array.size:
        return f"jnp.array(np.zeros({array.shape}, {dtype}))"
    return f"jnp.array(np.array({lowering.literal(array.plain().tolist())}, {dtype}))"


def _array(dtype: str) -> str:
    return "np.asarray({tensor})" + ('.astype("float32")' if dtype == "bfloat16" else "")


def _jitted(call: Invocation) -> str:
    if "donated" in call.switches:
        # A donated array is deleted, so the function gets copies.
        jitted = f"jax.jit({call.function}, donate_argnums=range({len(call.arguments)}))"
        copies = (replace(it, passed=f"jnp.copy({it.passed})") for it in call.arguments)
        return f"out = {jitted}({replace(call, arguments=tuple(copies)).inputs})"
    jitted = f"jax.jit({call.function})"
    if not call.warm_up:
        return f"out = {jitted}({call.inputs})"
    return f"compiled_ = {jitted}\ncompiled_({call.others})\nout = compiled_({call.inputs})"


def _jitted_backward(backward: Writer, call: Invocation) -> str:
    return (
        f"grads = jax.jit(lambda w, {call.inputs}: {gradients(backward, call)})(w, {call.inputs})"
    )


def _stacked(call: Invocation, argument: Argument) -> Argument:
    stack, axis = f"{argument.name}_stack_", call.batch_axis(argument)
    return argument if axis is None else replace(argument.stacked(stack, axis), name=stack)


def _over_stacks(call: Invocation) -> Invocation:
    stacks = tuple(_stacked(call, each) for each in call.arguments)
    return replace(call, function="mapped_", arguments=stacks)


def _mapped(forward: Writer, call: Invocation) -> str:
    """NumPy makes the stacks and takes them apart, as JAX would compile each of those steps."""
    axes = tuple(map(call.batch_axis, call.arguments))
    lines = [
        f"{_stacked(call, it).name} = np.stack([{it.other}, {it.name}, {it.other}], {axis})"
        for it, axis in zip(call.arguments, axes, strict=True)
        if axis is not None
    ]
    lines += [f"mapped_ = jax.vmap({call.function}, {axes})", forward(_over_stacks(call))]
    return "\n".join([*lines, "out = np.asarray(out)[1, ...]"])


def _mapped_backward(backward: Writer, call: Invocation) -> str:
    stacks, axes = _over_stacks(call), [call.batch_axis(it) for it in call.arguments if it.floating]
    source = backward(stacks)
    if "per_sample" in call.switches:
        pulled = f"lambda w, {call.inputs}: {gradients(backward, call)}"
        mapped = (0, *map(call.batch_axis, call.arguments))
        source, axes = f"grads = jax.vmap({pulled}, {mapped})(w, {stacks.inputs})", [0] * len(axes)
    own = (
        f"grads[{k}]" if axis is None else f"np.asarray(grads[{k}]).take(1, {axis})"
        for k, axis in enumerate(axes)
    )
    return (
        f"w = np.stack([np.zeros_like(w), w, np.zeros_like(w)])\n{source}\ngrads = [{listed(own)}]"
    )


def _choosing_cuda(startup: Startup) -> Startup:
    """Asking for the devices makes a missing one stop the start, and not each program."""
    return replace(startup, setup=startup.setup.replace('"cpu"', f'"{CUDA}"') + "\njax.devices()")


# Each pass has parameters of its own, so that XLA fuses it as it does when it stands alone.
_BATCH = """
def batch_(members):
    def passes(member, inputs, again, w):
        def of_floating(*floating):
            given = dict(zip(member.floating, floating))
            return member.program(*[given.get(k, each) for k, each in enumerate(again)])

        try:
            with jax.named_scope(member.name):
                out, floating = member.program(*inputs), [again[k] for k in member.floating]
                return out, floating and jax.vjp(of_floating, *floating)[1](w)
        except Exception:
            return None

    graph = jax.jit(lambda *arguments: list(map(passes, members, *arguments)))
    return lambda inputs: graph(inputs, inputs, [member.w for member in members])
"""

_SETUP = 'jax.config.update("jax_platforms", "cpu")\njax.config.update("jax_enable_x64", True)'
# A filtered traceback ends in the program, where an error can pass for a fault of ours.
_FULL_TRACEBACKS = 'jax.config.update("jax_traceback_filtering", "off")'
# Even eagerly, each primitive is compiled for each new shape.
_COST = Cost(slow=True, one_in=12, deadline=30)

EAGER = Mode(
    # XLA starts its threads with the first array, so the process can still be forked.
    imports="import jax\nimport jax.numpy as jnp",
    tensor=_tensor,
    array=_array,
    dtype="{tensor}.dtype.name",
    computed="jax.block_until_ready({tensor})",
    # XLA's status for a broken invariant, its checks of one, and MLIR's of what JAX lowered.
    internal_errors=r"^\w+: INTERNAL: |RET_CHECK failure|Cannot lower jaxpr with verifier errors",
    # This repeats the forward pass, so that a refusal to differentiate spares the values.
    backward="grads = jax.vjp(lambda {floating}: {function}({inputs}), {floating})[1](w)",
).under(Startup(setup=_SETUP, tuning=_FULL_TRACEBACKS), Constants(_constant), _COST)

JIT = (
    # Other sizes would be compiled afresh, so only the data differs in a warm-up.
    Compile(_jitted, _jitted_backward, warm_up="data"),
    replace(_COST, reduction_runs=250),
)
_DONATING = Switches({"donated": None})
VMAP = (Map(_mapped, _mapped_backward), Switches(MAPPING), replace(_COST, reduction_runs=200))


def _screened(mode: Mode, one_in: int) -> tuple[Mode]:
    return (mode.under(screen(mode.forward, mode.backward, one_in)),)


# A real run costs as much as 25 screened ones, or as 4 where it shares a graph.
_ON_ANY_DEVICE = also_on_cuda(
    {
        "eager": _screened(EAGER.under(Passing(passing.indices("np.asarray({x})"))), 16),
        "jit": _screened(EAGER.under(*JIT, Batch(source=_BATCH, input_sets=8), _DONATING), 3),
        "vmap": _screened(EAGER.under(*VMAP), 22),
    },
    Device(startup=_choosing_cuda, health="np.asarray(jax.device_put(np.ones(1)) + 1)"),
)
_LATER = EAGER.under(Requires(">=0.7"))
MODES = {
    **_ON_ANY_DEVICE,
    "jit+vmap": _screened(_LATER.under(*JIT, *VMAP), 12),
    "jvp": _screened(_LATER.under(derivatives.JVP), 22),
    "jit+jvp": _screened(_LATER.under(derivatives.JVP, *JIT), 12),
    "grad2": _screened(_LATER.under(derivatives.REVERSE_TWICE), 22),
    "jit+grad2": _screened(_LATER.under(derivatives.REVERSE_TWICE, *JIT), 12),
    "grad2+jvp": _screened(_LATER.under(derivatives.FORWARD_OVER_REVERSE), 22),
    "sharded": (sharding.sharded(EAGER),),
    "jit+sharded": (sharding.sharded(EAGER.under(*JIT)),),
}

"""How a program is run on TensorFlow."""

import textwrap
from dataclasses import replace
from functools import partial

from gatherdiff.adapters.batch import Batch
from gatherdiff.adapters.contract import Promise
from gatherdiff.adapters.drivers import Compile, Cost, Differentiate, Requires, Startup, Switches
from gatherdiff.adapters.invocation import Argument, Invocation, Writer, gradients, listed, written
from gatherdiff.adapters.mode import Mode
from gatherdiff.adapters.tensorflow.screen import XLA_SCREEN
from gatherdiff.features.origins import kind
from gatherdiff.numerics.derivatives import Derivative
from gatherdiff.oracle.interpreter import Expected, holds_missing

# The modes in which the program sees symbolic tensors.
GRAPHS = ("function", "xla")

_TAPED = """\
with tf.GradientTape() as tape:
    tape.watch([{floating}])
    out = {function}({inputs})"""


def _tensor(dtype: str, differentiable: bool) -> str:
    return "tf.cast({data}, tf.bfloat16)" if dtype == "bfloat16" else "tf.constant({data})"


def _array(dtype: str) -> str:
    # A gradient may be an IndexedSlices, whose repeated rows are summed by the conversion.
    dense = "tf.convert_to_tensor({tensor}).numpy()"
    return dense + ('.astype("float32")' if dtype == "bfloat16" else "")


def _spec(argument: Argument) -> str:
    shape = [None if axis in argument.dynamic else n for axis, n in enumerate(argument.shape)]
    return f"tf.TensorSpec({shape}, tf.{argument.dtype})"


def _is_dynamic(call: Invocation) -> bool:
    return any(each.dynamic for each in call.arguments)


def _function(name: str, options: str, call: Invocation) -> str:
    # A program has no control flow for AutoGraph to convert.
    return f"tf.function({name}, {'signature_, ' * _is_dynamic(call)}autograph=False{options})"


def _forward(options: str, call: Invocation) -> str:
    lines = [f"signature_ = [{listed(map(_spec, call.arguments))}]"] * _is_dynamic(call)
    lines.append(f"compiled_ = {_function(call.function, options, call)}")
    lines += [f"compiled_({call.others})"] * call.warm_up
    return "\n".join([*lines, f"out = compiled_({call.inputs})"])


def _backward(options: str, backward: Writer, call: Invocation) -> str:
    """With the tape inside, both passes are one graph, as in a training step."""
    return (
        f"def gradients_({call.inputs}):\n"
        f"{textwrap.indent(written(_TAPED, call), '    ')}\n"
        f"    return {gradients(backward, call)}\n"
        f"grads = {_function('gradients_', options, call)}({call.inputs})"
    )


_BATCH = """
def batch_(members):
    def spec(example, dynamic):
        shape = [None if axis in dynamic else n for axis, n in enumerate(example.shape)]
        return tf.TensorSpec(shape, example.dtype)

    def passes(member, inputs):
        floating = [inputs[k] for k in member.floating]
        try:
            with tf.name_scope(member.name):
                with tf.GradientTape() as tape:
                    tape.watch(floating)
                    out = member.program(*inputs)
                return out, floating and tape.gradient(out, floating, member.w)
        except Exception:
            return None

    signature = [list(map(spec, member.examples, member.dynamic)) for member in members]
    graph = lambda inputs: list(map(passes, members, inputs))
    return tf.function(graph, [signature], autograph=False, jit_compile=True)
"""


def _compiles(promised: Promise) -> bool:
    """An error while tracing costs the graph nothing, and one from XLA costs a second trace."""
    rules = promised.may_raise.values()
    # XLA checks no index, so a rule about their range comes with an answer and not an error.
    return not rules or (bool(promised.changed) and not any(rule.modes for rule in rules))


def _follows_a_mask(promised: Promise) -> bool:
    return any(getattr(result, "sized_by_data", False) for result in promised.expected.results)


STARTUP = Startup(
    # A GPU is used whenever there is one, and its kernels check no index.
    setup='tf.config.set_visible_devices([], "GPU")',
    tuning="tf.config.threading.set_intra_op_parallelism_threads(1)\n"
    "tf.config.threading.set_inter_op_parallelism_threads(1)",
)
# A filtered traceback ends in the program, where an error can pass for a fault of ours.
FULL_TRACEBACKS = Startup(tuning="tf.debugging.disable_traceback_filtering()")

EAGER = Mode(
    # The thread pools start with the first tensor, so the import is safe to fork.
    imports="import tensorflow as tf",
    tensor=_tensor,
    array=_array,
    dtype="{tensor}.dtype.name",
    # The indices of a sparse gradient are first checked when it is made dense.
    computed="tf.convert_to_tensor({tensor})",
    internal_errors="^InternalError|RET_CHECK failure",
    forward=_TAPED,
    backward="grads = tape.gradient(out, [{floating}], w)",
).under(STARTUP)


def _reshapes_a_selection(expected: Expected) -> bool:
    """XLA pads what a mask selects, and a reshape by its true size can overrun that."""
    known = [it for it in expected.steps if not holds_missing(tuple(it.arguments.values()))]
    selects = any(kind(step) == "selection" for step in known)
    return selects and {"size", "reshape"} <= {step.op for step in expected.steps}


def _graph(options: str, reduction_runs: int) -> Mode:
    compiler = Compile(partial(_forward, options), partial(_backward, options), prunes=True)
    return EAGER.under(
        replace(compiler, may_corrupt=_reshapes_a_selection) if options else compiler,
        FULL_TRACEBACKS,
        Cost(slow=True, one_in=2, deadline=30, reduction_runs=reduction_runs),
        Requires(">=2.7"),
    )


_XLA_BATCH = Batch(source=_BATCH, admits=_compiles, solitary=_follows_a_mask)
_NUMPY_BEHAVIOR = Startup(setup="tf.experimental.numpy.experimental_enable_numpy_behavior()")


def _tangents(call: Invocation) -> str:
    lines = ["grads = []"]
    for each in (each for each in call.arguments if each.floating):
        lines.append(
            f"with tf.autodiff.ForwardAccumulator({each.name}, {each.tangent}) as pushed_:"
        )
        lines += [
            f"    result_ = {call.function}({call.inputs})",
            "grads.append(pushed_.jvp(result_))",
        ]
    return "\n".join(lines)


_REVERSE_TWICE = """\
with tf.GradientTape() as outer_:
    outer_.watch([{floating}])
    with tf.GradientTape() as inner_:
        inner_.watch([{floating}])
        result_ = {function}({inputs})
    grads = inner_.gradient(result_, [{floating}], w * result_, "zero")
    grads = [tf.convert_to_tensor(g_) for g_ in grads]
grads = outer_.gradient(grads, [{floating}], [{tangents}])"""
_RECENT = Requires(">=2.19")
# The pools get their size with the first tensor, so no program can ask for more threads.
_THREADED = Startup(
    setup="tf.config.threading.set_intra_op_parallelism_threads(3)",
    tuning="tf.config.threading.set_intra_op_parallelism_threads(3)",
)
_DETERMINISTIC = Switches(
    {
        "deterministic": (
            "tf.config.experimental.enable_op_determinism()",
            "from tensorflow.python.framework import config; config.disable_op_determinism()",
        )
    }
)

MODES = {
    "eager": (EAGER.under(_DETERMINISTIC, _RECENT), EAGER),
    # Each new operation and shape has a function traced for it.
    "jvp": (EAGER.under(Differentiate(_tangents, Derivative.TANGENT), Cost(deadline=30), _RECENT),),
    "grad2": (EAGER.under(Differentiate(_REVERSE_TWICE, Derivative.SECOND), _RECENT),),
    "threads": (EAGER.under(_THREADED, _DETERMINISTIC, Switches(forced=("threads",)), _RECENT),),
    "function": (_graph("", 400),),
    "xla": (_graph(", jit_compile=True", 200).under(_XLA_BATCH, XLA_SCREEN),),
    # It has no `eager`: the switch cannot be undone, and is there to change what eager mode does.
    "numpy": (EAGER.under(_NUMPY_BEHAVIOR, Requires(">=2.5")),),
}

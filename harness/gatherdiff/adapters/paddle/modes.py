"""How a program is run on Paddle."""

from dataclasses import replace

from gatherdiff.adapters import huge, passing
from gatherdiff.adapters.drivers import (
    Compile,
    Constants,
    Cost,
    Differentiate,
    InPlace,
    Passing,
    Requires,
    Startup,
)
from gatherdiff.adapters.invocation import Invocation, listed
from gatherdiff.adapters.lowering import literal
from gatherdiff.adapters.mode import Mode
from gatherdiff.adapters.paddle import graphs
from gatherdiff.adapters.paddle.screen import TO_STATIC_SCREEN
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.dtypes import COMPLEX

# An eager program takes milliseconds, and one that has damaged the heap can spin for ever.
_EAGER_COST = Cost(deadline=1)
# Paddle raises SystemError for its code FATAL, "some invariant has been broken".
_INTERNAL_ERRORS = r"^SystemError|\(Fatal\)|FatalError: "
# A graph cannot hold a constant of these dtypes, so it casts a wider one.
_CONSTANT_AS = dict.fromkeys(("float16", "bfloat16"), "float32") | dict.fromkeys(
    ("int8", "uint8", "int16"), "int32"
)


def _tensor(dtype: str, differentiable: bool) -> str:
    # Given a dtype, `to_tensor` gets the shape of an empty bfloat16 array wrong before 3.3.
    data = 'paddle.to_tensor({data}).astype("bfloat16")' if dtype == "bfloat16" else "{data}"
    return f"paddle.to_tensor({data}{', stop_gradient=False' if differentiable else ''})"


def _array(dtype: str) -> str:
    return "{tensor}" + ('.astype("float32")' if dtype == "bfloat16" else "") + ".numpy()"


def _backward(grad: str) -> str:
    return (
        "grads = [None] * len([{floating}]) if out.stop_gradient "
        f"else {grad}([out], [{{floating}}], [w], allow_unused=True)"
    )


def _fed(dtype: str, differentiable: bool) -> str:
    """An executor takes and gives ndarrays, in which a bfloat16 is a uint16."""
    return 'np.array({data}.view("uint32") >> 16, "uint16")' if dtype == "bfloat16" else "{data}"


def _fetched(dtype: str) -> str:
    widened = 'np.uint32({tensor}.astype("uint32") << 16).view("float32")'
    return widened if dtype == "bfloat16" else "{tensor}"


def _constant(array: Array) -> str:
    if array.dtype in COMPLEX:
        parts = (_constant(Array(part)) for part in (array.data.real, array.data.imag))
        return f"paddle.complex({', '.join(parts)})"
    dtype = _CONSTANT_AS.get(array.dtype, array.dtype)
    made = "array" if array.size else "zeros"
    values = literal(array.plain().tolist()) if array.size else array.shape
    cast = f'.astype("{array.dtype}")' * (dtype != array.dtype)
    return f'paddle.to_tensor(np.{made}({values}, "{dtype}")){cast}'


def _outside_the_graph(*lines: str) -> str:
    """The switch holds for the whole process, so it is put back."""
    body = "".join(f"    {line}\n" for line in lines)
    return f"paddle.disable_static()\ntry:\n{body}finally:\n    paddle.enable_static()"


def _eagerly(call: Invocation) -> str:
    """From ndarrays to an ndarray, as an executor would."""
    tensors = listed(
        f"paddle.to_tensor({each.passed}, stop_gradient={not each.floating})"
        for each in call.arguments
    )
    return _outside_the_graph(
        f"tensors_ = [{tensors}]", "result_ = program(*tensors_)", "out = result_.numpy()"
    )


def _eager_backward(call: Invocation) -> str:
    leaves = listed(f"tensors_[{k}]" for k, each in enumerate(call.arguments) if each.floating)
    return _outside_the_graph(
        f"grads = [None] * len([{leaves}]) if result_.stop_gradient "
        f"else paddle.grad([result_], [{leaves}], [paddle.to_tensor(w)], allow_unused=True)",
        "grads = [g_ if g_ is None else g_.numpy() for g_ in grads]",
    )


_PADDLE_2 = Mode(
    imports="import paddle",
    tensor=_tensor,
    array=_array,
    dtype='str({tensor}.dtype).replace("paddle.", "")',
    internal_errors=_INTERNAL_ERRORS,
    backward=_backward("paddle.grad"),
).under(
    # The handler allocates, so on a damaged heap it turns a crash into a deadlock.
    Startup(setup='paddle.disable_signal_handler()\npaddle.set_device("cpu")')
)

_PADDLE_1 = Mode(
    imports="import signal\nimport paddle\nfrom paddle import fluid",
    tensor=lambda dtype, differentiable: "fluid.dygraph.to_variable({data}, zero_copy=False)",
    array=_array,
    dtype="{tensor}.numpy().dtype.name",
    internal_errors=_INTERNAL_ERRORS,
    forward="for leaf in [{floating}]:\n    leaf.stop_gradient = False\nout = {function}({inputs})",
    backward=_backward("fluid.dygraph.grad"),
).under(
    Startup(
        setup="for fatal in signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE:\n"
        "    signal.signal(fatal, signal.SIG_DFL)\n"
        "fluid.enable_dygraph(fluid.CPUPlace())"
    )
)

_GRAPH = _PADDLE_2.under(
    # Each operation records the stack that built it, and an error would start with the worker's.
    Startup(tuning="import sys\nsys.tracebacklimit = 0"),
    Constants(_constant),
    Cost(slow=True, one_in=1),
    Requires(">=2.6"),
)
_EXECUTOR = replace(
    _GRAPH,
    tensor=_fed,
    array=_fetched,
    dtype='{tensor}.dtype.name.replace("uint16", "bfloat16")',
    eager=(_eagerly, _eager_backward),
).under(Startup(setup="paddle.enable_static()"))
# Each converted function is left under ~/.cache, unless Python exits normally. And to reword an
# error Paddle reads the function's file, which a worker does not have.
_TRANSLATOR = Startup(
    preparation='import os\nos.environ.update(HOME=scratch_, TRANSLATOR_DISABLE_NEW_ERROR="1")'
)
# On its first call the translator lists, and so imports, all of NumPy. That costs as much as ten
# programs, and a process that runs hazardous ones lasts for few more.
_WARM_TRANSLATOR = Startup(
    preparation="import contextlib\nwith contextlib.suppress(AttributeError):\n"
    "    paddle.jit.dy2static.convert_call_func.is_unsupported(lambda: None)"
)

_FORMS = Passing(
    passing.layouts("paddle", "transpose", "paddle.concat")
    | passing.indices("{x}.numpy()")
    | passing.OVERWRITTEN,
    lambda array: (
        array.ndim < 6 and array.dtype in ("bool", "int32", "int64", "float32", "float64")
    ),
)

MODES = {
    "eager": (
        _PADDLE_2.under(InPlace(), _EAGER_COST, _FORMS, Requires(">=3.2")),
        _PADDLE_2.under(InPlace(), _EAGER_COST, Requires(">=2")),
        _PADDLE_1.under(_EAGER_COST, Requires("<2")),
    ),
    huge.HUGE: (_PADDLE_2.under(huge.COST, huge.requires(">=3.2")),),
    "static": (_EXECUTOR.under(Compile(graphs.static), Differentiate(graphs.static_backward)),),
    "to_static": (
        _GRAPH.under(Compile(graphs.to_static), _TRANSLATOR, _WARM_TRANSLATOR, TO_STATIC_SCREEN),
    ),
}

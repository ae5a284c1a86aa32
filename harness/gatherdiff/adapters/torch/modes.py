"""How a program is run on PyTorch: eagerly, by TorchScript, and under `vmap`."""

from dataclasses import replace
from functools import partial

from gatherdiff.adapters import huge, lowering, passing
from gatherdiff.adapters.drivers import (
    Compile,
    Constants,
    Cost,
    Differentiate,
    InPlace,
    Map,
    Passing,
    Requires,
    Startup,
    Switches,
)
from gatherdiff.adapters.invocation import MAPPING, Argument, Invocation, Writer, listed
from gatherdiff.adapters.mode import Mode
from gatherdiff.adapters.torch.variants import SPARSE
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array
from gatherdiff.oracle.indices import indices
from gatherdiff.oracle.interpreter import Expected, holds_missing


def _tensor(dtype: str, differentiable: bool) -> str:
    made = "torch.from_numpy({data})" + (".bfloat16()" if dtype == "bfloat16" else "")
    return made + (".requires_grad_()" if differentiable else "")


def _array(dtype: str) -> str:
    if dtype not in dtypes.ALL:
        # Such as complex32, which NumPy lacks too.
        return "{tensor}.detach().to(torch.promote_types({tensor}.dtype, torch.float32)).numpy()"
    return "{tensor}.detach()" + (".float()" if dtype == "bfloat16" else "") + ".numpy()"


def _constant(array: Array) -> str:
    """For the compilers, which cannot follow a call to NumPy."""
    if not array.size:
        return f"torch.zeros({array.shape}, dtype=torch.{array.dtype})"
    return f"torch.tensor({lowering.literal(array.plain().tolist())}, dtype=torch.{array.dtype})"


def _backward(call: Invocation) -> str:
    source = (
        f"grads = torch.autograd.grad(out, [{call.floating}], w, allow_unused=True) "
        f"if out.requires_grad else [None] * len([{call.floating}])"
    )
    # Old releases cannot make a sparse float16 tensor dense.
    made = "g_.double().to_dense().to(g_.dtype)"
    dense = f"\ngrads = [{made} if g_ is not None and g_.is_sparse else g_ for g_ in grads]"
    return source + dense * bool(call.variants & SPARSE)


def _stacked(call: Invocation, argument: Argument) -> Argument:
    if (axis := call.batch_axis(argument)) is None:
        return argument
    other = argument.other + ".detach()" * (argument.floating and argument.other == argument.name)
    along = f", {axis}" * bool(axis)
    return argument.stacked(f"torch.stack([{other}, {argument.passed}, {other}]{along})", axis)


def _vmap(module: str, forward: Writer, call: Invocation) -> str:
    axes = tuple(map(call.batch_axis, call.arguments))
    function = f"{module}.vmap({call.function}{f', {axes}' * (set(axes) != {0})})"
    stacks = tuple(_stacked(call, each) for each in call.arguments)
    return forward(replace(call, function=function, arguments=stacks)) + "\nout = out[1]"


def _per_sample(backward: Writer, call: Invocation) -> str:
    """The backward pass is mapped too, and each member of the batch gets its own gradients."""
    if "per_sample" not in call.switches:
        return backward(call)
    pulled = (
        f"torch.func.vjp(lambda {call.floating}: {call.function}({call.inputs}), {call.floating})"
    )
    axes = (0, *map(call.batch_axis, call.arguments))
    stacks = listed(_stacked(call, each).passed for each in call.arguments)
    return (
        f"mapped_ = torch.vmap(lambda w, {call.inputs}: {pulled}[1](w), {axes})\n"
        f"grads = [g_[1] for g_ in mapped_(torch.stack([w, w, w]), {stacks})]"
    )


def _fails_to_select(expected: Expected) -> bool:
    """A trace that fails on a 0-d index out of range breaks the traces after it."""
    steps = expected.steps if expected.error else ()
    keyed = (it for it in steps if "key" in it.arguments and not holds_missing((it.x, it.key)))
    return any(
        isinstance(index.given, Array) and not index.given.ndim and index.out_of_range
        for step in keyed
        for index in indices(step)
    )


# What a compiler passes on from an operator or a guard is that one's refusal, and not its own.
_REFUSALS = (
    "GuardOnDataDependentSymNode|DataDependentOutputException|DynamicOutputShapeException"
    # Inductor checks the dtype of an index with an `assert`.
    "|AssertionError: indices must be "
)
_INTERNAL_ERRORS = (
    "INTERNAL ASSERT FAILED|^InternalTorchDynamoError|^PendingUnbackedSymbolNotFound"
    rf"|^InductorError: (?!(LoweringException: )?({_REFUSALS}))"
    rf"|^BackendCompilerFailed: .* raised:?\s(?!(LoweringException: )?({_REFUSALS})"
    "|(Runtime|NotImplemented|Index|Value)Error)"
)

WITHOUT_GRADIENTS = Mode(
    imports="import torch",
    tensor=_tensor,
    array=_array,
    dtype='str({tensor}.dtype).replace("torch.", "")',
    internal_errors=_INTERNAL_ERRORS,
    backward=None,
).under(Startup(tuning="torch.set_num_threads(1)"))

AUTOGRAD = (
    Differentiate(_backward),
    # The first backward pass imports this, and SymPy with it.
    Startup(preload=("torch.fx.experimental.symbolic_shapes",)),
)
EAGER = WITHOUT_GRADIENTS.under(*AUTOGRAD, InPlace())
LAYOUTS = passing.layouts("torch", "permute", "torch.cat")
_DETERMINISTIC = "torch.use_deterministic_algorithms({})"
SWITCHES = Switches(
    {
        # An odd number, so that the shares of the work differ.
        "threads": ("torch.set_num_threads(3)", "torch.set_num_threads(1)"),
        "deterministic": (_DETERMINISTIC.format(True), _DETERMINISTIC.format(False)),
    }
)
_PASSED_EAGERLY = EAGER.under(
    Passing(LAYOUTS | passing.OVERWRITTEN | passing.indices("{x}.numpy()")),
    SWITCHES,
    # The deterministic switch imports it.
    Startup(preload=("torch._inductor.config",)),
    Requires(">=2"),
)
CONSTANTS = Constants(_constant)

# TorchScript names a function after its module.
MAIN_MODULE = Startup(tuning='__name__ = "__main__"')
_TORCHSCRIPT = EAGER.under(MAIN_MODULE, Cost(reduction_runs=200))
# The first call only records shapes. The graph is optimised for them in the next.
_SCRIPT = Compile(
    "script_ = torch.jit.script({function})\n"
    "script_({others}), script_({others})\n"
    "out = script_({inputs})"
)
TRACE = Compile(
    "traced_ = torch.jit.trace({function}, [{others}], check_trace=False)\nout = traced_({inputs})",
    may_corrupt=_fails_to_select,
)

MODES = {
    "eager": (_PASSED_EAGERLY, EAGER),
    "script": (_TORCHSCRIPT.under(_SCRIPT, CONSTANTS, Requires(native="torch.jit.script")),),
    "trace": (_TORCHSCRIPT.under(TRACE, Requires(native="torch.jit.trace")),),
    "vmap": (
        EAGER.under(Map(partial(_vmap, "torch"), _per_sample), Switches(MAPPING), Requires(">=2")),
        # The one release that has functorch built in, and no `torch.vmap` on top of it.
        replace(EAGER, imports="import functorch\nimport torch").under(
            Map(partial(_vmap, "functorch")), Requires("==1.13.*")
        ),
    ),
}
OF_THE_CPU = {
    "threads": (_PASSED_EAGERLY.under(Switches(forced=("threads",))),),
    huge.HUGE: (EAGER.under(huge.COST, huge.requires(">=2")),),
}

"""How a program is run on Paddle."""

from gatherdiff.adapters.adapter import Mode

# An eager program takes milliseconds, and one that has damaged the heap can spin for ever.
_DEADLINE = 1.0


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


MODES = {
    "eager": (
        Mode(
            versions=">=2",
            imports="import paddle",
            # The handler allocates, so on a damaged heap it turns a crash into a deadlock.
            setup='paddle.disable_signal_handler()\npaddle.set_device("cpu")',
            tensor=_tensor,
            array=_array,
            dtype='str({tensor}.dtype).replace("paddle.", "")',
            backward=_backward("paddle.grad"),
            deadline=_DEADLINE,
        ),
        Mode(
            versions="<2",
            imports="import signal\nimport paddle\nfrom paddle import fluid",
            setup=(
                "for fatal in signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE:\n"
                "    signal.signal(fatal, signal.SIG_DFL)\n"
                "fluid.enable_dygraph(fluid.CPUPlace())"
            ),
            tensor=lambda dtype, differentiable: (
                "fluid.dygraph.to_variable({data}, zero_copy=False)"
            ),
            array=_array,
            dtype="{tensor}.numpy().dtype.name",
            forward=(
                "for leaf in [{floating}]:\n    leaf.stop_gradient = False\nout = program({inputs})"
            ),
            backward=_backward("fluid.dygraph.grad"),
            deadline=_DEADLINE,
        ),
    )
}

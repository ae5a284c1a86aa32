"""How a program is run on PyTorch."""

from gatherdiff.adapters.adapter import Mode
from gatherdiff.adapters.invocation import Invocation
from gatherdiff.adapters.torch.variants import SPARSE


def _tensor(dtype: str, differentiable: bool) -> str:
    made = "torch.from_numpy({data})" + (".bfloat16()" if dtype == "bfloat16" else "")
    return made + (".requires_grad_()" if differentiable else "")


def _array(dtype: str) -> str:
    return "{tensor}.detach()" + (".float()" if dtype == "bfloat16" else "") + ".numpy()"


def _backward(call: Invocation) -> str:
    source = (
        f"grads = torch.autograd.grad(out, [{call.floating}], w, allow_unused=True) "
        f"if out.requires_grad else [None] * len([{call.floating}])"
    )
    dense = "\ngrads = [g_.to_dense() if g_ is not None and g_.is_sparse else g_ for g_ in grads]"
    return source + dense * bool(call.variants & SPARSE)


MODES = {
    "eager": (
        Mode(
            imports="import torch",
            # The first backward pass imports this, and SymPy with it.
            preload=("torch.fx.experimental.symbolic_shapes",),
            tuning="torch.set_num_threads(1)",
            tensor=_tensor,
            array=_array,
            dtype='str({tensor}.dtype).replace("torch.", "")',
            backward=_backward,
        ),
    )
}

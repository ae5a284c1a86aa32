"""How a program is run on PyTorch."""

from gatherdiff.adapters.adapter import Mode


def _tensor(dtype: str, differentiable: bool) -> str:
    made = "torch.from_numpy({data})" + (".bfloat16()" if dtype == "bfloat16" else "")
    return made + (".requires_grad_()" if differentiable else "")


def _array(dtype: str) -> str:
    return "{tensor}.detach()" + (".float()" if dtype == "bfloat16" else "") + ".numpy()"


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
            backward=(
                "grads = torch.autograd.grad(out, [{floating}], w, allow_unused=True) "
                "if out.requires_grad else [None] * len([{floating}])"
            ),
        ),
    )
}

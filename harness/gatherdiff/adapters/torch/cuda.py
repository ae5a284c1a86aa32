"""PyTorch's modes with their tensors on a GPU."""

from collections.abc import Mapping
from dataclasses import replace

from gatherdiff.adapters.adapter import CUDA, Mode
from gatherdiff.adapters.spellings import Spelling
from gatherdiff.adapters.torch import inductor, modes

# Asking for a GPU in this way does not start CUDA, after which a process cannot be forked.
_PREPARATION = 'import os\nos.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"\n'


def on_device(mode: Mode, device: str) -> Mode:
    def tensor(dtype: str, differentiable: bool) -> str:
        return f'{mode.tensor(dtype, False)}.to("{device}")' + ".requires_grad_()" * differentiable

    return replace(
        mode,
        gpu=device == CUDA,
        preparation=_PREPARATION + inductor.GPU_PREPARATION * bool(mode.preparation),
        tensor=tensor,
        array=lambda dtype: mode.array(dtype).replace(".detach()", ".detach().cpu()"),
        constant=mode.constant and (lambda array: f'{modes.constant(array)}.to("{device}")'),
        health=f'torch.ones(1, device="{device}").item()',
    )


def iota(device: str, only_in: tuple[str, ...]) -> Spelling:
    """The one call that is given no tensor to take a device from. It must precede the plain one."""
    form = f'torch.arange({{n}}, device="{device}")'
    return Spelling("iota", "torch.arange", form, only_in=only_in)


def on_cuda(plain: Mapping[str, tuple[Mode, ...]]) -> dict[str, tuple[Mode, ...]]:
    return {
        f"{name}+{CUDA}": tuple(on_device(mode, CUDA) for mode in each)
        for name, each in plain.items()
    }

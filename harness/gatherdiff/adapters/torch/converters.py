"""What the converters of a PyTorch module to an inference runtime have in common."""

from dataclasses import replace

from gatherdiff.adapters.spellings import Spelling
from gatherdiff.adapters.torch import modes
from gatherdiff.adapters.torch.spellings import SPELLINGS

TORCH = "torch==2.13.0"

# These runtimes have no complex tensors.
DTYPES: dict[str, str | None] = {"complex64": None, "complex128": None}

# Without `out=` and sparse gradients, which are no part of a model's graph.
GRAPH_SPELLINGS: tuple[Spelling, ...] = tuple(s for s in SPELLINGS if ":" not in s.variant)

MODULE = "module_ = torch.nn.Module().eval()\nmodule_.forward = program"

(_EAGER,) = modes.MODES["eager"]
INFERENCE = replace(
    _EAGER,
    preload=(),
    constant=modes.constant,
    backward=None,
    warm_up="sizes",
    slow=True,
    deadline=30,
    caveat="It runs on the CPU, and has no gradients.",
)


def as_tuple(arguments: str) -> str:
    return f"({arguments},)" if arguments else "()"


def switched_on(variables: dict[str, str]) -> str:
    """Source that sets them, for a reproducer, which has no worker to do so."""
    return "import os\n" + "".join(f'os.environ["{k}"] = "{v}"\n' for k, v in variables.items())

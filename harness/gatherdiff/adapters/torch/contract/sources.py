"""Addresses in PyTorch's documentation and on its tracker."""

PROMOTION = "https://docs.pytorch.org/docs/stable/tensor_attributes.html"
VMAP_LIMITS = "https://pytorch.org/docs/stable/func.ux_limitations.html"
SCRIPT_COVERAGE = "https://pytorch.org/docs/stable/jit_python_reference"
INDEXING_SOURCE = (
    "https://github.com/pytorch/pytorch/blob/7eaac5ef19bd06fd89ac33bcb86f33ad610e9b21"
    "/torch/csrc/autograd/python_variable_indexing.cpp"
)


def docs(name: str, release: str = "stable") -> str:
    return f"https://docs.pytorch.org/docs/{release}/generated/torch.{name}.html"


def issue(number: int) -> str:
    return f"https://github.com/pytorch/pytorch/issues/{number}"


def pull(number: int) -> str:
    return f"https://github.com/pytorch/pytorch/pull/{number}"

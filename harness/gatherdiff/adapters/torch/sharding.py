"""`DTensor`, on ranks that PyTorch's `LocalTensorMode` runs in one process."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gatherdiff.adapters.drivers import Constants, Cost, Passing, Requires, Startup
from gatherdiff.adapters.invocation import Argument, Form, Invocation, listed, written
from gatherdiff.adapters.spellings import Spelling
from gatherdiff.adapters.torch import modes
from gatherdiff.generate.forms import DEVICES

_IMPORTS = """\
import torch
from torch.distributed._local_tensor import LocalTensor, LocalTensorMode
from torch.distributed.tensor import DTensor, Replicate, Shard
from torch.distributed.tensor.experimental import implicit_replication"""

# Each rank starts with the whole tensor, so a gradient can flow back to it.
_SETUP = f"""\
from torch.testing._internal.distributed.fake_pg import FakeStore
torch.distributed.init_process_group("fake", rank=0, world_size={DEVICES}, store=FakeStore())
with LocalTensorMode({DEVICES}):
    mesh_ = torch.distributed.init_device_mesh("cpu", ({DEVICES},))
def placed_(x, placement):
    return DTensor.from_local(x, mesh_, [Replicate()]).redistribute(mesh_, [placement])
def whole_(x):
    return x.full_tensor() if isinstance(x, DTensor) else x
def agreed_(x):
    if not isinstance(x, LocalTensor):
        return x
    first, other = [each.detach() for each in x._local_tensors.values()]
    torch.testing.assert_close(first, other, rtol=0, atol=0, equal_nan=True)
    return first"""

_ON_ALL_RANKS = f"with LocalTensorMode({DEVICES}), implicit_replication():\n"


def out_of_place(spellings: Iterable[Spelling]) -> Iterator[Spelling]:
    """A view of a DTensor may be a copy, and a write in place cannot change where one lies."""
    for each in spellings:
        writes = (
            each.in_place
            or each.variant == "_"
            or each.via == "put_"
            or each.op in ("base", "iota")
        )
        yield replace(each, not_in=(*each.not_in, "sharded")) if writes else each


def _placed(argument: Argument) -> str:
    axis = {"split": 0, "split_last": len(argument.shape) - 1}.get(argument.form)
    return f"placed_({argument.name}, {'Replicate()' if axis is None else f'Shard({axis})'})"


def _forward(call: Invocation) -> str:
    return (
        f"{_ON_ALL_RANKS}    out = whole_({call.function}({listed(map(_placed, call.arguments))}))"
    )


def _backward(call: Invocation) -> str:
    assert modes.EAGER.backward is not None
    return _ON_ALL_RANKS + textwrap.indent(written(modes.EAGER.backward, call), "    ")


SHARDED = replace(
    modes.WITHOUT_GRADIENTS,
    imports=_IMPORTS,
    forward=_forward,
    backward=_backward,
    computed="agreed_({tensor})",
).under(
    Startup(setup=_SETUP, preload=("torch.testing._internal.distributed.fake_pg", "torch._dynamo")),
    Constants(lambda array: f"placed_({modes.CONSTANTS.expression(array)}, Replicate())"),
    # The forward pass places them.
    Passing(dict.fromkeys(("split", "split_last"), Form(lambda arguments: (), rebinds=True))),
    Cost(slow=True, one_in=1, deadline=4, reduction_runs=200),
    Requires(">=2.13"),
)

"""Prints PyTorch's own OpInfo samples as programs, in JSON. It runs in PyTorch's interpreter."""

import json
import sys
from collections import defaultdict

import torch
from torch.testing._internal.common_methods_invocations import op_db

LARGEST = 700


def _sort(x, dim=-1, descending=False, stable=False):
    return f"sort({x}, {dim}, descending={descending})"


def _argsort(x, dim=-1, descending=False, stable=False):
    return f"argsort({x}, {dim}, descending={descending}, stable={bool(stable)})"


def _pad(x, pad, mode="constant", value=0.0):
    widths = [*pad, *[0] * (2 * x.ndim - len(pad))]
    style = {"replicate": "edge", "circular": "wrap"}.get(mode, mode)
    before, after = tuple(widths[-2::-2]), tuple(widths[::-2])
    return f'pad({x}, {before}, {after}, style="{style}", fill={value})'


def _nll_loss(x, target, weight=None, ignore_index=-100, reduction="mean"):
    return weight is None and f"nll_loss({x}, {target}, ignore={ignore_index})"


def _embedding_bag(x, ids, offsets=None, mode="mean", padding_idx=None, **others):
    pool = mode.replace("sum", "add")
    call = f'embedding_bag({x}, {ids}, {offsets}, pool="{pool}", padding_idx={padding_idx})'
    return offsets is not None and not any(others.values()) and call


def _segment_reduce(x, reduce, lengths, axis, **others):
    pool = {"sum": "add", "prod": "mul"}.get(reduce, reduce)
    return not axis and f'segment_reduce({x}, {lengths}, pool="{pool}")'


def _tuple(value):
    return tuple(value) if isinstance(value, (list, tuple)) else value


# By the name of the OpInfo: from a sample's arguments, the call that says it, if there is one.
CALLS = {
    "sort": _sort,
    "argsort": _argsort,
    "topk": lambda x, k, dim=-1, largest=True, sorted=True: f"topk({x}, {k}, {dim}, {largest})",
    "argmax": lambda x, dim=None, keepdim=False: f"argmax({x}, {dim})",
    "argmin": lambda x, dim=None, keepdim=False: f"argmin({x}, {dim})",
    "maximum": lambda a, b: f"maximum({a}, {b})",
    "minimum": lambda a, b: f"minimum({a}, {b})",
    "clamp": lambda x, low=None, high=None: f"clip({x}, {low and 0}, {high and 3})",
    "nonzero": lambda x, as_tuple=False: f"nonzero({x})",
    "bucketize": lambda v, x, right=False, out_int32=False: f"searchsorted({x}, {v}, {right})",
    "unique": lambda x, dim=None, return_inverse=False, return_counts=False, sorted=True: (
        dim is None and f"unique{'_inverse' if return_inverse else '_counts' * return_counts}({x})"
    ),
    "cumsum": lambda x, dim, dtype=None: f"cumsum({x}, {dim})",
    "tril": lambda x, offset=0: f"tril({x}, {offset})",
    "triu": lambda x, offset=0: f"triu({x}, {offset})",
    "floor_divide": lambda a, b: f"{a} // {b}",
    "remainder": lambda a, b: f"{a} % {b}",
    "bitwise_and": lambda a, b: f"{a} & {b}",
    "bitwise_or": lambda a, b: f"{a} | {b}",
    "bitwise_xor": lambda a, b: f"{a} ^ {b}",
    "bitwise_not": lambda x: f"~{x}",
    "repeat_interleave": lambda x, repeats, dim=None, **_: f"repeat({x}, {repeats}, {dim})",
    "tile": lambda x, reps: f"tile({x}, {_tuple(reps)})",
    "nn.functional.pad": _pad,
    "diagonal": lambda x, offset=0, dim1=0, dim2=1: f"diagonal({x}, {offset}, {dim1}, {dim2})",
    "diagonal_scatter": lambda x, v, *place: f"diagonal_scatter({x}, {v}, {str(place)[1:-1]})",
    "narrow": lambda x, dim, start, length: f"narrow({x}, {dim}, {start}, {length})",
    "split_with_sizes": lambda x, sizes, dim=0: f"split({x}, {_tuple(sizes)}, {dim}, 0)",
    "stack": lambda xs, dim=0: f"stack({xs}, {dim})",
    "unfold": lambda x, dim, size, step: f"unfold({x}, {dim}, {size}, {step})",
    "as_strided": lambda x, shape, strides, **_: f"as_strided({x}, {shape}, {strides})",
    "as_strided_scatter": lambda x, v, shape, strides, **_: (
        f"as_strided_scatter({x}, {v}, {strides})"
    ),
    "nn.functional.one_hot": lambda x, num_classes=-1: f"one_hot({x}, {num_classes})",
    "nn.functional.nll_loss": _nll_loss,
    "bincount": lambda x, weights=None, minlength=0: f"bincount({x}, {weights}, {minlength})",
    "nn.functional.embedding": lambda x, ids, padding_idx=None, **_: (
        f"embedding({x}, {ids}, {padding_idx})"
    ),
    "nn.functional.embedding_bag": _embedding_bag,
    "_segment_reduce": _segment_reduce,
}
OF_INTEGERS = ("floor_divide", "remainder", "bitwise", "bincount", "nn.functional.one_hot")


class Named:
    def __init__(self, tensor, inputs):
        self.name, self.ndim = f"a{len(inputs)}", tensor.ndim
        dtype = str(tensor.dtype).replace("torch.", "")
        made = f"array({tensor.tolist()}" if tensor.numel() else f"zeros({tuple(tensor.shape)}"
        inputs.append((f'{self.name} = {made}, "{dtype}")', tensor.numel()))

    def __repr__(self):
        return self.name


def program(name, sample):
    inputs = []
    arguments, options = torch.utils._pytree.tree_map_only(
        torch.Tensor, lambda it: Named(it, inputs), ((sample.input, *sample.args), sample.kwargs)
    )
    if name == "_segment_reduce" and "lengths" not in options:
        return None
    call = CALLS[name](*arguments, **options)
    if not call or any(size > LARGEST for _, size in inputs):
        return None
    return "\n".join([*(line for line, _ in inputs), f"out = {call}"])


def main():
    torch.manual_seed(0)
    programs = defaultdict(list)
    for info in (each for each in op_db if each.name in CALLS):
        dtype = torch.int64 if info.name.startswith(OF_INTEGERS) else torch.float64
        samples = info.sample_inputs("cpu", dtype)
        programs[info.name] += filter(None, (program(info.name, each) for each in samples))
    json.dump(programs, sys.stdout)


if __name__ == "__main__":
    main()

"""Bugs to plant in real torch. Each wraps one function, and gets the real one first.

Importing this needs no torch, so that tests can list the bugs.
"""

import functools
import importlib
import os
import signal
import time
from pathlib import Path

BUGS = {}
# Misbehaviour that no single program shows, for the tests of confirmation.
TROUBLES = {}
# One for each of: makers, moves, derivatives, forms of arguments, threads and sharding.
FURTHER = {}
# The mode that shows a bug, where the default one does not.
MODES = {
    "gather_pushes_the_tangent_of_the_first_element": "jvp",
    "index_select_swaps_the_shards_of_its_index": "sharded",
}
torch = None


def plant(names):
    global torch
    torch = importlib.import_module("torch")
    for name in names:
        _, path, wrapper = (BUGS | TROUBLES | FURTHER)[name]
        *owners, attribute = path.split(".")
        owner = functools.reduce(getattr, owners, torch)
        setattr(owner, attribute, _wrapping(wrapper, getattr(owner, attribute)))


def _wrapping(wrapper, real):
    def call(*args, **options):
        # The bugs are in each function's plain form.
        if options.keys() & {"out", "sparse_grad", "sparse"}:
            return real(*args, **options)
        return wrapper(real, *args, **options)

    return call


def bug(operation, path, among=BUGS):
    """`operation` is the one that the bug touches, and `path` the function, below `torch`."""

    def register(wrapper):
        via = path.rpartition(".")[2]
        among[wrapper.__name__] = f"{operation}/{via}", path, wrapper
        return wrapper

    return register


def _parts(key):
    return key if isinstance(key, tuple) else (key,)


def _is_index(value):
    return isinstance(value, torch.Tensor) and value.dtype in (torch.int32, torch.int64)


def _gradient_of(other, result):
    """The values of `result` with the gradient of `other`."""
    if not other.requires_grad:
        return result

    class Swap(torch.autograd.Function):
        forward = staticmethod(lambda context, _: result.detach().clone())
        backward = staticmethod(lambda context, gradient: gradient)

    return Swap.apply(other)


def _stored_order(x):
    """What a kernel sees if it takes every tensor to be contiguous."""
    order = sorted(range(x.dim()), key=lambda axis: -x.stride(axis))
    return x.permute(order).reshape(x.shape)


@bug("getitem", "Tensor.__getitem__")
def negative_int_off_by_one(real, x, key):
    real(x, key)
    parts = tuple(p + 1 if type(p) is int and p < 0 else p for p in _parts(key))
    return real(x, parts if isinstance(key, tuple) else parts[0])


@bug("getitem", "Tensor.__getitem__")
def none_is_dropped(real, x, key):
    result = real(x, key)
    kept = tuple(part for part in _parts(key) if part is not None)
    return result if len(kept) == len(_parts(key)) else result.squeeze()


@bug("getitem", "Tensor.__getitem__")
def stepped_slice_loses_its_gradient(real, x, key):
    stepped = any(isinstance(p, slice) and p.step not in (None, 1) for p in _parts(key))
    return real(x, key).detach() if stepped else real(x, key)


@bug("setitem", "Tensor.__setitem__")
def scalar_write_keeps_the_old_gradient(real, x, key, value):
    real(x.data if isinstance(value, (int, float)) else x, key, value)


@bug("setitem", "Tensor.__setitem__")
def write_through_a_mask_does_nothing(real, x, key, value):
    masked = any(isinstance(p, torch.Tensor) and p.dtype == torch.bool for p in _parts(key))
    real(x.clone() if masked else x, key, value)


@bug("setitem", "Tensor.__setitem__")
def write_refuses_an_ellipsis(real, x, key, value):
    if any(part is ... for part in _parts(key)):
        raise TypeError("not implemented")
    real(x, key, value)


@bug("gather", "gather")
def gather_ignores_strides(real, x, axis, index):
    return real(_stored_order(x), axis, index)


@bug("gather", "gather")
def gather_skips_its_bounds_check(real, x, axis, index):
    if _is_index(index) and index.numel() and x.dim() and x.size(axis):
        index = index.clamp(max=x.size(axis) - 1)
    return real(x, axis, index)


@bug("gather", "gather")
def gather_crashes_on_a_smaller_index(real, x, axis, index):
    result = real(x, axis, index)
    sizes = enumerate(zip(index.shape, x.shape, strict=False))
    if any(k != axis % x.dim() and given < size for k, (given, size) in sizes):
        os.kill(os.getpid(), signal.SIGSEGV)
    return result


@bug("take_along_axis", "take_along_dim")
def take_along_dim_widens_halves(real, x, index, axis):
    return real(x.float() if x.dtype in (torch.float16, torch.bfloat16) else x, index, axis)


@bug("take_along_axis", "take_along_dim")
def take_along_dim_flips_on_a_negative_axis(real, x, index, axis):
    return real(x.flip(axis) if axis is not None and axis < 0 else x, index, axis)


@bug("take", "take")
def take_normalises_its_index_in_place(real, x, index):
    result = real(x, index.clone() if _is_index(index) else index)
    index += (index < 0) * x.numel()
    return result


@bug("take", "take")
def take_flattens_its_result(real, x, index):
    result = real(x, index)
    return result.flatten() if result.dim() > 1 else result


@bug("take", "index_select")
def index_select_gradient_does_not_accumulate(real, x, axis, index):
    result = real(x, axis, index)
    if not result.requires_grad or not index.dim() or not x.dim():
        return result
    values = index.tolist()
    first = torch.tensor([values.index(value) == k for k, value in enumerate(values)]).bool()
    shape = [-1 if k == axis % x.dim() else 1 for k in range(x.dim())]
    return torch.where(first.reshape(shape), result, result.detach())


@bug("take", "index_select")
def index_select_wraps_at_128(real, x, axis, index):
    real(x, axis, index)
    return real(x, axis, index % 128)


@bug("take", "nn.functional.embedding")
def embedding_refuses_int32(real, index, x):
    if isinstance(index, torch.Tensor) and index.dtype == torch.int32:
        raise RuntimeError("expected Long")
    return real(index, x)


@bug("take", "nn.functional.embedding")
def embedding_keeps_an_axis_for_a_0d_index(real, index, x):
    result = real(index, x)
    return result if index.dim() else result.unsqueeze(0)


@bug("masked_select", "masked_select")
def masked_select_does_not_broadcast(real, x, mask):
    result = real(x, mask)
    if mask.shape != x.shape:
        raise RuntimeError("shapes differ")
    return result


@bug("masked_select", "masked_select")
def masked_select_hangs_on_an_empty_result(real, x, mask):
    result = real(x, mask)
    while not result.numel():
        pass
    return result


@bug("at", "index_put")
def index_put_does_not_accumulate_repeats(real, x, parts, value, accumulate=False):
    result = real(x, parts, value, accumulate)
    if not accumulate:
        return result
    once = real(torch.zeros_like(x), parts, value.detach())
    return _gradient_of(result, x + once)


@bug("at", "index_put")
def index_put_changes_its_input(real, x, parts, value, accumulate=False):
    result = real(x, parts, value, accumulate)
    if len(parts) > 1 and x.is_contiguous():
        x.data.copy_(result.detach())
    return result


@bug("scatter", "scatter")
def scatter_truncates_a_float64_source(real, x, axis, index, src, **options):
    result = real(x, axis, index, src, **options)
    return result.float() if x.dtype == torch.float64 else result


@bug("scatter", "scatter_add")
def scatter_add_gives_x_no_gradient(real, x, axis, index, src):
    return real(x.detach(), axis, index, src)


@bug("scatter", "scatter_add")
def scatter_add_aborts_on_an_empty_index(real, x, axis, index, src):
    result = real(x, axis, index, src)
    return result if index.numel() else os.abort()


@bug("scatter", "scatter_reduce")
def scatter_reduce_always_includes_self(real, x, axis, index, src, reduce, include_self):
    return real(x, axis, index, src, reduce, include_self=True)


@bug("scatter", "scatter_reduce")
def scatter_reduce_forgets_nan(real, x, axis, index, src, reduce, include_self):
    src = src.where(src == src, 1) if src.is_floating_point() else src
    return real(x, axis, index, src, reduce, include_self=include_self)


@bug("put", "Tensor.put_")
def put_sends_negative_indices_to_the_start(real, x, index, value, **options):
    real(x.clone(), index, value, **options)
    return real(x, index.clamp(min=0), value, **options)


@bug("put", "index_copy")
def index_copy_reverses_a_later_axis(real, x, axis, index, value):
    later = _is_index(index) and index.dim() and x.dim() and axis % x.dim()
    return real(x, axis, index.flip(0) if later else index, value)


@bug("put", "index_copy")
def index_copy_ignores_the_strides_of_its_value(real, x, axis, index, value):
    return real(x, axis, index, _stored_order(value))


@bug("put", "index_fill")
def index_fill_doubles_the_gradient_of_its_value(real, x, axis, index, value):
    if isinstance(value, torch.Tensor):
        value = _gradient_of(value * 2, value)
    return real(x, axis, index, value)


@bug("put", "index_add")
def index_add_skips_its_length_check(real, x, axis, index, value):
    if _is_index(index) and index.dim() == 1 and value.dim() and value.size(axis) > len(index):
        value = value.narrow(axis, 0, len(index))
    return real(x, axis, index, value)


@bug("put", "index_add")
def index_add_saturates_integers(real, x, axis, index, value):
    result = real(x, axis, index, value)
    return result.clamp(max=9) if x.dtype in (torch.int32, torch.int64) else result


@bug("put", "index_reduce")
def index_reduce_swaps_min_for_max(real, x, axis, index, value, reduce, include_self):
    swapped = "amax" if reduce == "amin" else reduce
    return real(x, axis, index, value, swapped, include_self=include_self)


@bug("masked_fill", "masked_fill")
def masked_fill_inverts_a_mask_that_broadcasts(real, x, mask, value):
    result = real(x, mask, value)
    return result if mask.shape == x.shape else real(x, ~mask, value)


@bug("masked_scatter", "masked_scatter")
def masked_scatter_takes_the_end_of_a_long_source(real, x, mask, src):
    real(x, mask, src)
    count = int(torch.broadcast_tensors(mask, x)[0].sum())
    return real(x, mask, src.reshape(-1).narrow(0, src.numel() - count, count))


_damage = []


@bug("gather", "gather", TROUBLES)
def int32_gather_damages_the_process(real, x, axis, index):
    result = real(x, axis, index)
    spoilt = result + 1 if _damage and result.is_floating_point() else result
    if index.dtype == torch.int32:
        _damage.append(True)
    return spoilt


@bug("gather", "gather", TROUBLES)
def gather_crashes_on_the_result_of_an_int32_gather(real, x, axis, index):
    if getattr(x, "damaged", False):
        os.kill(os.getpid(), signal.SIGSEGV)
    result = real(x, axis, index)
    result.damaged = index.dtype == torch.int32
    return result


@bug("gather", "gather", TROUBLES)
def gather_misreads_the_result_of_an_int32_gather(real, x, axis, index):
    result = real(x, axis, index) + getattr(x, "damaged", 0)
    result.damaged = int(index.dtype == torch.int32)
    return result


def _first_time_anywhere():
    """Shared by every process of one interpreter."""
    marker = Path(os.environ["GATHERDIFF_PLANTED_MARKER"])
    first = not marker.exists()
    marker.touch()
    return first


@bug("gather", "gather", TROUBLES)
def gather_is_wrong_once(real, x, axis, index):
    result = real(x, axis, index)
    return result + 1 if _first_time_anywhere() else result


@bug("gather", "gather", TROUBLES)
def gather_is_wrong_two_times_in_three(real, x, axis, index):
    result = real(x, axis, index)
    with open(os.environ["GATHERDIFF_PLANTED_MARKER"], "a") as calls:
        calls.write(".")
        return result + 1 if calls.tell() % 3 and result.is_floating_point() else result


@bug("gather", "gather", TROUBLES)
def gather_is_slow_once(real, x, axis, index):
    end = time.process_time() + 7 * _first_time_anywhere()
    while time.process_time() < end:
        pass
    return real(x, axis, index)


@bug("getitem", "Tensor.__getitem__", TROUBLES)
def every_list_adds_an_axis(real, x, key):
    listed = any(isinstance(part, list) for part in _parts(key))
    return real(x, key).unsqueeze(0) if listed else real(x, key)


@bug("take", "index_select", TROUBLES)
def index_select_aborts_on_a_view(real, x, axis, index):
    return real(x, axis, index) if x.is_contiguous() else os.abort()


@bug("take_along_axis", "take_along_dim", TROUBLES)
def take_along_dim_accepts_a_bad_axis(real, x, index, axis):
    return real(x, index, axis and axis % max(x.dim(), 1))


@bug("take_along_axis", "take_along_dim", TROUBLES)
def take_along_dim_checks_its_range(real, x, index, axis):
    if bool((index >= x.size(axis)).any()):
        raise IndexError("out of range")
    return real(x, index, axis)


@bug("argtopk", "topk", FURTHER)
def topk_names_a_tied_element_twice(real, x, k, axis, largest):
    values, positions = real(x, k, axis, largest)
    if k > 1 and bool((values.select(axis, 0) == values.select(axis, 1)).all()):
        positions = positions.clone()
        positions.select(axis, 1).copy_(positions.select(axis, 0).clone())
    return values, positions


@bug("pad", "nn.functional.pad", FURTHER)
def pad_cuts_the_wrong_end(real, x, widths, *mode, **value):
    if widths[0] < 0 == widths[1]:
        widths = [widths[1], widths[0], *widths[2:]]
    return real(x, widths, *mode, **value)


@bug("gather", "gather", FURTHER)
def gather_pushes_the_tangent_of_the_first_element(real, x, axis, index):
    result = real(x, axis, index)
    if x.requires_grad or not x.is_floating_point() or not bool(x.isfinite().all()):
        return result
    first = real(x, axis, torch.zeros_like(index))
    return result.detach() + (first - first.detach())


@bug("getitem", "Tensor.__getitem__", FURTHER)
def a_numpy_index_does_not_count_from_the_end(real, x, key):
    parts = [
        abs(p) if type(p).__name__ == "ndarray" and p.dtype != bool else p for p in _parts(key)
    ]
    return real(x, tuple(parts) if isinstance(key, tuple) else parts[0])


@bug("put", "index_add", FURTHER)
def index_add_loses_a_row_between_threads(real, x, axis, index, v):
    if torch.get_num_threads() > 1 and v.numel() > 32_768:
        return real(x, axis, index[:-1], v[:-1])
    return real(x, axis, index, v)


@bug("take", "index_select", FURTHER)
def index_select_swaps_the_shards_of_its_index(real, x, axis, index):
    split = any(each.is_shard() for each in getattr(index, "placements", ()))
    return real(x, axis, torch.cat(index.chunk(2)[::-1]) if split else index)

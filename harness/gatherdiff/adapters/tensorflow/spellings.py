"""How TensorFlow writes each operation."""

from collections.abc import Callable

import numpy as np

from gatherdiff.adapters.spellings import PYTHON, Site, Spelling, on_rows, reduces, writes_array
from gatherdiff.adapters.tensorflow import strided
from gatherdiff.oracle.arithmetic import shape_of
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.steps import Step

_TNP = "tf.experimental.numpy"


def _optional(form: str, name: str) -> Callable[[Site], str]:
    """Closes the call, with the keyword `name` only if the program sets it."""
    return lambda site: form + (f", {name}={{{name}}})" if site.step.get(name) else ")")


def _reverse(site: Site) -> str:
    return "tf.reverse({x}, " + ("{axis})" if isinstance(site.step.axis, tuple) else "[{axis}])")


def _on_variable(reduce: str | None) -> Spelling:
    method = f"scatter_{reduce or 'update'}"
    return Spelling(
        "put",
        f"tf.Variable.{method}",
        f"tf.Variable({{x}}).{method}(tf.IndexedSlices({{v}}, {{index}})).read_value()",
        lambda step: reduces(reduce)(step) and on_rows(step),
        gradients=False,
    )


def _by_coordinates(reduce: str | None) -> Spelling:
    native = f"tf.tensor_scatter_nd_{reduce or 'update'}"
    return Spelling("scatter_nd", native, f"{native}({{x}}, {{index}}, {{v}})", reduces(reduce))


def _by_segments(reduce: str) -> Spelling:
    native = f"tf.math.unsorted_segment_{reduce}"
    return Spelling(
        "put",
        native,
        f"{native}({{v}}, {{index}}, {{x}}.shape[0])",
        lambda step: step.reduce == reduce and _only_sizes_the_result(step),
    )


def _only_sizes_the_result(step: Step) -> bool:
    """A segment reduction never sees `x`, so `v` must supply each row, its shape and its dtype."""
    if step.include_self or not on_rows(step) or not writes_array(step) or not step.x.ndim:
        return False
    index = step.index.data if is_array(step.index) else np.array(step.index)
    return (
        step.v.dtype == step.x.dtype
        and step.v.shape == index.shape + step.x.shape[1:]
        and np.array_equal(np.unique(index), np.arange(step.x.shape[0]))
    )


def _masks_every_axis(step: Step) -> bool:
    """A mask of fewer axes selects whole rows, which is another operation."""
    return len(shape_of(step.mask)) >= len(step.x.shape)


READS = (
    Spelling("getitem", "tf.Tensor.__getitem__", "{x}[{key}]"),
    Spelling(
        "take_along_axis",
        f"{_TNP}.take_along_axis",
        f"{_TNP}.take_along_axis({{x}}, {{index}}, {{axis}})",
    ),
    Spelling(
        "take",
        "tf.gather",
        _optional("tf.gather({x}, {index}, axis={axis}", "batch_dims"),
        lambda step: step.axis is not None,
    ),
    Spelling("take", "tf.nn.embedding_lookup", "tf.nn.embedding_lookup({x}, {index})", on_rows),
    Spelling(
        "take",
        f"{_TNP}.take",
        _optional(f"{_TNP}.take({{x}}, {{index}}, {{axis}}", "mode"),
        lambda step: not step.batch_dims,
        modes=(None, "clip", "wrap"),
    ),
    Spelling("gather_nd", "tf.gather_nd", _optional("tf.gather_nd({x}, {index}", "batch_dims")),
    Spelling("masked_select", "tf.boolean_mask", "tf.boolean_mask({x}, {mask})", _masks_every_axis),
)

WRITES = (
    Spelling(
        "setitem", "tf.raw_ops.TensorStridedSliceUpdate", strided.update, strided.has_basic_key
    ),
    *map(_on_variable, (None, "add", "mul", "min", "max")),
    *map(_by_segments, ("min", "max")),
    *map(_by_coordinates, (None, "add", "min", "max")),
    Spelling("masked_fill", "tf.where", "tf.where({mask}, {v}, {x})"),
)

GLUE = (
    Spelling("reshape", "tf.reshape", "tf.reshape({x}, {shape})"),
    Spelling("transpose", "tf.transpose", "tf.transpose({x}, {axes})"),
    Spelling("expand_dims", "tf.expand_dims", "tf.expand_dims({x}, {axis})"),
    Spelling("squeeze", "tf.squeeze", "tf.squeeze({x}, {axis})"),
    Spelling("broadcast_to", "tf.broadcast_to", "tf.broadcast_to({x}, {shape})"),
    Spelling("concat", "tf.concat", "tf.concat({arrays}, {axis})"),
    Spelling("flip", "tf.reverse", _reverse),
    Spelling("sum", "tf.reduce_sum", "tf.reduce_sum({x}, {axis})"),
    Spelling("copy", "tf.identity", "tf.identity({x})"),
    Spelling("astype", "tf.cast", lambda site: f"tf.cast({{x}}, tf.{site.step.dtype})"),
    Spelling("zeros_like", "tf.zeros_like", "tf.zeros_like({x})"),
    Spelling("full_like", f"{_TNP}.full_like", f"{_TNP}.full_like({{x}}, {{v}})"),
    Spelling("where", "tf.where", "tf.where({mask}, {a}, {b})"),
    Spelling("iota", "tf.range", "tf.range({n}, dtype=tf.int64)"),
)

SPELLINGS = (*READS, *WRITES, *GLUE, *PYTHON)

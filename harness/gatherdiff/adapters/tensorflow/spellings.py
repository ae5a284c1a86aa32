"""How TensorFlow writes each operation."""

from collections.abc import Callable

import numpy as np

from gatherdiff.adapters.spellings import (
    PYTHON,
    Site,
    Spelling,
    on_rows,
    plain_write,
    reduces,
    writes_array,
)
from gatherdiff.adapters.tensorflow import strided
from gatherdiff.adapters.tensorflow.modes import GRAPHS
from gatherdiff.language.tree import Literal
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.operations.operators import OPERATORS
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.steps import Step

_TNP = "tf.experimental.numpy"
# By reduction, how the names of the segment functions end.
SEGMENTS = {"add": "sum", "mul": "prod", "min": "min", "max": "max", "mean": "mean"}


def _optional(form: str, name: str) -> Callable[[Site], str]:
    """Closes the call, with the keyword `name` only if the program sets it."""
    return lambda site: form + (f", {name}={{{name}}})" if site.step.get(name) else ")")


def _reverse(site: Site) -> str:
    return "tf.reverse({x}, " + ("{axis})" if isinstance(site.step.axis, tuple) else "[{axis}])")


def _on_variable(
    op: str, method: str, call: str, when: Callable[[Step], object], variant: str = ""
) -> Spelling:
    """A variable cuts the gradient of its first value, and a graph cannot make one on each call."""
    # The class that has all of the methods is private, so they are looked up on an instance.
    native, form = f"tf.Variable(0).{method}", f"tf.Variable({{x}}){call}"
    return Spelling(op, native, form, when, gradients=False, variant=variant, not_in=GRAPHS)


def _rows_of_variable(reduce: str | None) -> Spelling:
    method = f"scatter_{reduce or 'update'}"
    call = f".{method}(tf.IndexedSlices({{v}}, {{index}})).read_value()"
    return _on_variable("put", method, call, lambda step: reduces(reduce)(step) and on_rows(step))


def _coordinates_of_variable(reduce: str | None) -> Spelling:
    method = f"scatter_nd_{reduce or 'update'}"
    call = f".{method}({{index}}, {{v}}).read_value()"
    return _on_variable("scatter_nd", method, call, reduces(reduce))


def _by_coordinates(reduce: str | None) -> Spelling:
    native = f"tf.tensor_scatter_nd_{reduce or 'update'}"
    return Spelling("scatter_nd", native, f"{native}({{x}}, {{index}}, {{v}})", reduces(reduce))


def _supplies_slices(step: Step, sliced: int) -> bool:
    """For a function that never sees `x`: `v` has its dtype, and its axes after the `sliced`."""
    if not writes_array(step) or step.v.dtype != step.x.dtype or step.x.ndim < sliced:
        return False
    index_rank = len(shape_of(step.index)) - (step.op == "scatter_nd")
    return bool(step.v.shape[index_rank:] == step.x.shape[sliced:])


def _adds_to_zeros(step: Step) -> bool:
    depth = shape_of(step.index)[-1:]
    zeros = step.reduce == "add" and not step.x.data.any() and step.x.choices is None
    return zeros and bool(depth) and _supplies_slices(step, *depth)


def _into_zeros(site: Site) -> str:
    """The shape has to be of the index's dtype."""
    wide = is_array(site.step.index) and site.step.index.dtype == "int64"
    return "tf.scatter_nd({index}, {v}, tf.shape({x}" + ", tf.int64" * wide + "))"


def _by_segments(reduce: str) -> tuple[Spelling, Spelling]:
    def reduces_rows(step: Step) -> bool:
        without_self = step.reduce == reduce and not step.include_self
        return without_self and on_rows(step) and _supplies_slices(step, 1)

    unsorted, ordered = (f"tf.math.{kind}segment_{SEGMENTS[reduce]}" for kind in ("unsorted_", ""))
    return (
        Spelling(
            "put", unsorted, f"{unsorted}({{v}}, {{index}}, tf.shape({{x}})[0])", reduces_rows
        ),
        Spelling(
            "put",
            ordered,
            f"{ordered}({{v}}, {{index}})",
            lambda step: reduces_rows(step) and _climbs_to_the_last_row(step),
        ),
    )


def _climbs_to_the_last_row(step: Step) -> bool:
    """The last of the sorted ids is what gives the result its number of rows."""
    ids = (step.index.data if is_array(step.index) else np.array(step.index)).real.tolist()
    is_vector = len(shape_of(step.index)) == 1
    return is_vector and ids == sorted(ids) and ids[-1:] == [step.x.shape[0] - 1]


def _scatters_each_last_axis(step: Step) -> bool:
    shape = shape_of(step.index)
    paired = len(shape) == step.x.ndim and shape[:-1] == step.x.shape[:-1]
    last = step.axis in (-1, step.x.ndim - 1)
    return plain_write(step) and paired and last and shape_of(step.v) == shape


def _masks_after_whole_axes(step: Step) -> bool:
    """`x[:, mask]`. With the mask alone, the subscript is itself a call of `tf.boolean_mask`."""
    *whole, mask = as_tuple(step.key) or (None,)
    is_mask = is_array(mask) and mask.dtype == "bool" and mask.ndim > 0
    return is_mask and bool(whole) and all(part == slice(None) for part in whole)


def _boolean_mask(site: Site) -> str:
    *whole, (_, mask) = site.parts()
    return f"tf.boolean_mask({{x}}, {site.code(mask)}, axis={len(whole)})"


def _sets_a_slice(step: Step) -> bool:
    return plain_write(step) and strided.has_basic_key(step)


def _masks_every_axis(step: Step) -> bool:
    """A mask of fewer axes selects whole rows, which is another operation."""
    return len(shape_of(step.mask)) >= len(step.x.shape)


READS = (
    Spelling("getitem", "tf.Tensor.__getitem__", "{x}[{key}]"),
    Spelling("getitem", "tf.slice", strided.box, strided.is_a_box),
    # It would only build the subscript's graph again.
    Spelling("getitem", "tf.strided_slice", strided.read, strided.has_basic_key, not_in=GRAPHS),
    Spelling("getitem", "tf.boolean_mask", _boolean_mask, _masks_after_whole_axes),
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
    _on_variable("take", "sparse_read", ".sparse_read({index})", on_rows),
    Spelling("gather_nd", "tf.gather_nd", _optional("tf.gather_nd({x}, {index}", "batch_dims")),
    _on_variable(
        "gather_nd", "gather_nd", ".gather_nd({index})", lambda s: not s.batch_dims, ":variable"
    ),
    Spelling("masked_select", "tf.boolean_mask", "tf.boolean_mask({x}, {mask})", _masks_every_axis),
)

WRITES = (
    Spelling(
        "setitem", "tf.raw_ops.TensorStridedSliceUpdate", strided.update, strided.has_basic_key
    ),
    Spelling("at", "tf.raw_ops.TensorStridedSliceUpdate", strided.update, _sets_a_slice),
    _on_variable("at", "assign", "[{key}].assign({v}).read_value()", _sets_a_slice),
    _on_variable(
        "put_along_axis",
        "batch_scatter_update",
        ".batch_scatter_update(tf.IndexedSlices({v}, {index})).read_value()",
        _scatters_each_last_axis,
    ),
    *map(_rows_of_variable, (None, "add", "mul", "min", "max")),
    *(spelling for reduce in SEGMENTS for spelling in _by_segments(reduce)),
    *map(_by_coordinates, (None, "add", "min", "max")),
    *map(_coordinates_of_variable, (None, "add", "min", "max")),
    Spelling(
        "scatter_nd",
        "tf.scatter_nd",
        _into_zeros,
        _adds_to_zeros,
    ),
    Spelling("masked_fill", "tf.where", "tf.where({mask}, {v}, {x})"),
)


def _beside_a_size(site: Site) -> str:
    """In a graph a size is an int32 tensor, and must be given the dtype that an int would adopt."""
    step, fields = site.step, {"a": "{a}", "b": "{b}"}
    for name, other in ("ab", "ba"):
        size = type(step.get(name)) is int and not isinstance(site.call[name], Literal)
        if size and isinstance(array := step.get(other), Array) and array.dtype != "int32":
            fields[name] = f"tf.cast({fields[name]}, tf.{array.dtype})"
    return f"{fields['a']} {OPERATORS[step.op]} {fields['b']}"


GLUE = (
    Spelling("reshape", "tf.reshape", "tf.reshape({x}, {shape})"),
    Spelling("transpose", "tf.transpose", "tf.transpose({x}, {axes})"),
    Spelling("expand_dims", "tf.expand_dims", "tf.expand_dims({x}, {axis})"),
    Spelling("squeeze", "tf.squeeze", "tf.squeeze({x}, {axis})"),
    Spelling("broadcast_to", "tf.broadcast_to", "tf.broadcast_to({x}, {shape})"),
    Spelling("concat", "tf.concat", "tf.concat({arrays}, {axis})"),
    Spelling("flip", "tf.reverse", _reverse),
    Spelling("roll", "tf.roll", "tf.roll({x}, {shift}, {axis})"),
    Spelling("sum", "tf.reduce_sum", "tf.reduce_sum({x}, {axis})"),
    Spelling("copy", "tf.identity", "tf.identity({x})"),
    Spelling("astype", "tf.cast", lambda site: f"tf.cast({{x}}, tf.{site.step.dtype})"),
    Spelling("zeros_like", "tf.zeros_like", "tf.zeros_like({x})"),
    Spelling("full_like", f"{_TNP}.full_like", f"{_TNP}.full_like({{x}}, {{v}})"),
    Spelling("where", "tf.where", "tf.where({mask}, {a}, {b})"),
    Spelling("iota", "tf.range", "tf.range({n}, dtype=tf.int64)"),
    # In a graph, `x.shape` holds None for an axis that is dynamic or follows a mask.
    Spelling("size", "tf.shape", "tf.shape({x})[{axis}]", only_in=GRAPHS),
    *(Spelling(op, f"np.{op}", _beside_a_size, only_in=GRAPHS) for op in OPERATORS),
)

SPELLINGS = (*READS, *WRITES, *GLUE, *PYTHON)

"""Writing a basic key as the arguments of a strided slice, for the op that assigns to one."""

from typing import Any

from gatherdiff.adapters.spellings import Site
from gatherdiff.language import dtypes
from gatherdiff.language.program import Literal, Slice
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.keys import as_tuple
from gatherdiff.oracle.steps import Step

_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")


def has_basic_key(step: Step) -> bool:
    return all(map(_is_basic, as_tuple(step.key)))


def _is_basic(part: Any) -> bool:
    if isinstance(part, slice):
        return all(map(_is_basic, (part.start, part.stop, part.step)))
    if is_array(part):
        return not part.ndim and part.dtype in dtypes.INTEGER
    return not isinstance(part, list | bool)


def update(site: Site) -> str:
    """The encoding is the one that `tf.raw_ops.StridedSlice` documents. Bounds stay as given."""
    rows, masks = [], dict.fromkeys(_MASKS, 0)
    for position, (value, node) in enumerate(site.parts()):
        bit = 1 << position
        if isinstance(node, Slice):
            start, stop, step = site.bounds(node)
            masks["begin_mask"] |= bit * (start == "None")
            masks["end_mask"] |= bit * (stop == "None")
            rows.append((_given(start, "0"), _given(stop, "0"), _given(step, "1")))
        elif value is None or value is ...:
            masks["new_axis_mask" if value is None else "ellipsis_mask"] |= bit
            rows.append(("0", "0", "1"))
        else:
            masks["shrink_axis_mask"] |= bit
            index = site.code(node)
            rows.append(
                (index, str(value + 1) if isinstance(node, Literal) else f"{index} + 1", "1")
            )
    arguments = [
        "input={x}",
        *(
            f"{name}={_vector([row[column] for row in rows])}"
            for column, name in enumerate(("begin", "end", "strides"))
        ),
        # Python's own `+=` is this read, this sum and this write.
        "value={x}[{key}] {sign} {v}" if site.step.operator else "value={v}",
        *(f"{name}={bits}" for name, bits in masks.items() if bits),
    ]
    return f"tf.raw_ops.TensorStridedSliceUpdate({', '.join(arguments)})"


def _given(bound: str, default: str) -> str:
    return default if bound == "None" else bound


def _vector(items: list[str]) -> str:
    # An empty list would become float32.
    return f"[{', '.join(items)}]" if items else "tf.zeros([0], tf.int32)"

"""The known bugs of the Python code that reads a subscript's key in a static graph."""

import numpy as np

from gatherdiff.adapters.conditions import acts_as_int
from gatherdiff.adapters.contract import Decision, Ruling, anything_if
from gatherdiff.adapters.paddle.key_layout import (
    has_inner_arrays,
    index_arrays,
    is_new_axis,
    is_placed,
    parts_after,
)
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import Role, as_tuple, index_data
from gatherdiff.oracle.indices import indices, key_parts
from gatherdiff.oracle.steps import Step


def _tensor_before_ellipsis(step: Step) -> bool:
    later = parts_after(step, lambda part: isinstance(part.given, Array))
    return any(part.role is Role.ELLIPSIS for part in later)


def _0d_index_after_slice(step: Step) -> bool:
    later = parts_after(step, lambda part: part.role is Role.SLICE and is_placed(part))
    return any(acts_as_int(part) and isinstance(part.given, Array) for part in later)


def _slice_spells_out_its_axis(step: Step) -> bool:
    slices = [part for part in key_parts(step) if part.role is Role.SLICE and is_placed(part)]
    axes = [range(step.x.shape[part.axis]) for part in slices]
    return any(axis[part.plain] == axis for axis, part in zip(axes, slices, strict=True))


def _mixed_index_dtypes(step: Step) -> bool:
    """A mask or a list becomes int64."""
    dtypes = {p.plain.dtype.name if p.role is Role.INDEX else "int64" for p in index_arrays(step)}
    return len(dtypes) > 1


def _transposes_value(step: Step) -> Ruling | None:
    """The value is transposed as the array is, whatever axes it has."""
    if not isinstance(step.v, Array) or step.v.ndim < 2 or not has_inner_arrays(step):
        return None
    plain = [part.plain.ndim for part in index_arrays(step)] == [1]
    return None if plain and step.v.ndim == step.positions().ndim else Ruling.ANYTHING


def _idle_at_minus_one(step: Step) -> Ruling | None:
    scalars = [it.values for it in indices(step) if isinstance(it.given, Array)]
    return Ruling.ANYTHING if any(not it.ndim and it == -1 for it in scalars) else None


def _empty_list(step: Step) -> bool:
    return any(isinstance(p.given, list) and not p.plain.size for p in key_parts(step))


def _rank_more_than_doubles(step: Step) -> bool:
    """The table of index arrays has room for twice the axes of `x`."""
    grown = sum(is_new_axis(part) - acts_as_int(part) for part in key_parts(step))
    return bool(index_arrays(step)) and bool(grown > step.x.ndim)


def _without_spare_colons(step: Step) -> Step:
    key = list(as_tuple(step.key))
    while key and (key[-1] is ... or (isinstance(key[-1], slice) and key[-1] == slice(None))):
        key.pop()
    return step.but(key=tuple(key))


def _float_scalar_as_int(step: Step) -> Step:
    def taken(part: object) -> object:
        is_float = isinstance(part, Array) and part.floating and not part.ndim
        return int(np.nan_to_num(index_data(part), posinf=0, neginf=0)) if is_float else part

    return step.but(key=tuple(map(taken, as_tuple(step.key))))


GRAPH_KEY_MODELS: dict[str, Decision] = {
    "refuses-tensor-before-ellipsis": _tensor_before_ellipsis,
    "refuses-0d-index-after-slice": _0d_index_after_slice,
    "refuses-mixed-index-dtypes": _mixed_index_dtypes,
    "refuses-empty-list": _empty_list,
    "refuses-many-new-axes": _rank_more_than_doubles,
    "slice-spells-out-its-axis": anything_if(_slice_spells_out_its_axis),
    "transposes-value": _transposes_value,
    "idle-at-minus-one": _idle_at_minus_one,
    "ignores-spare-colons": _without_spare_colons,
    "float-scalar-as-int": _float_scalar_as_int,
    "no-float16-gradient-of-strides": lambda step: (
        Ruling.BACKWARD_MAY_RAISE if step.x.dtype == "float16" else None
    ),
}

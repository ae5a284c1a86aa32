"""The known bugs of TorchScript, `torch.compile` and `torch.export`."""

from typing import Any

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Decision, Ruling
from gatherdiff.adapters.torch.contract.keys import is_advanced, is_nested_list
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.numerics.arrays import Array, Arrival
from gatherdiff.numerics.keys import Role, as_tuple, index_data
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step


def _nested_list_as_one_index(step: Step) -> Step | None:
    """Inside a tuple, the list escapes the rule by which eager mode reads it as one."""
    return step.but(key=(step.key,)) if is_nested_list(step.get("key")) else None


def _bools_as_positions(step: Step) -> Step | None:
    def is_bools(part: Any) -> bool:
        return isinstance(part, list) and index_data(part).dtype == bool

    key = as_tuple(step.key)
    new = tuple(index_data(part).astype(int).tolist() if is_bools(part) else part for part in key)
    return step.but(key=new) if any(map(is_bools, key)) else None


def _refuses_ellipsis_alone(step: Step) -> bool:
    return isinstance(step.key, tuple) and len(step.key) == 1 and step.key[0] is ...


def _list_as_tuple(step: Step) -> Step | None:
    return step.but(key=tuple(step.key)) if isinstance(step.key, list) else None


def _misreads_empty_tuple(step: Step) -> Ruling | None:
    return None if as_tuple(step.key) else Ruling.ANYTHING


def _keeps_traced_mask(step: Step) -> Step | Ruling | None:
    """A failure means that the mask was traced at its other value. Of several, any may be."""

    def is_traced(part: Any) -> bool:
        is_mask = isinstance(part, Array) and not part.ndim and part.dtype in ("bool", "uint8")
        return is_mask and part.arrival is not Arrival.CONSTANT

    key = as_tuple(step.key)
    if (count := sum(map(is_traced, key))) != 1:
        return Ruling.ANYTHING if count else None
    return step.but(key=tuple(Array(np.asarray(p.data == 0)) if is_traced(p) else p for p in key))


def _keeps_traced_sizes(step: Step) -> bool:
    """Leading axes of size 1 are dropped, and a slice's value is broadcast, to constant sizes."""
    updates = step.operator and conditions.is_valid(step)
    if updates and any(part.role is Role.MASK and part.span for part in key_parts(step)):
        # The mask that was traced may have picked one element, whatever this one picks.
        return True
    shape = step.positions().shape if updates else shape_of(step.v)
    return 1 in (shape[:1] if is_advanced(step) else shape)


def _refuses_two_tensor_bounds(step: Step) -> bool:
    """Whether it fails also depends on the sizes, and on how the bounds were computed."""
    slices = [part for part in as_tuple(step.get("key")) if isinstance(part, slice)]
    return sum(isinstance(s.start, Array) or isinstance(s.stop, Array) for s in slices) > 1


def _refuses_mask_beside_index(step: Step) -> bool:
    arrays = [part for part in key_parts(step) if part.advanced and part.plain.ndim]
    return len(arrays) > 1 and any(part.role is Role.MASK for part in arrays)


def _refuses_0d_take(step: Step) -> bool:
    """A write calls `take` only for the gradient of its value."""
    return step.op == "take" or (isinstance(step.v, Array) and step.v.tracked)


def _refuses_0d_index_add(step: Step) -> Ruling | bool:
    """A read calls `index_add` only for the gradient of its array."""
    return step.op == "put" or (step.x.tracked and Ruling.BACKWARD_MAY_RAISE)


def _writes_into_zeros(step: Step) -> Ruling | None:
    """Where only the value has a tangent, that of the array is one zero with strides of 0."""
    return Ruling.ANYTHING if isinstance(step.value, Array) and step.value.tracked else None


MODELS: dict[str, Decision] = {
    "nested-list-as-one-index": _nested_list_as_one_index,
    "bools-as-positions": _bools_as_positions,
    "refuses-ellipsis-alone": _refuses_ellipsis_alone,
    "list-as-tuple": _list_as_tuple,
    "misreads-empty-tuple": _misreads_empty_tuple,
    "refuses-bool-value": lambda step: isinstance(step.value, bool),
    "keeps-traced-mask": _keeps_traced_mask,
    "keeps-traced-sizes": _keeps_traced_sizes,
    "refuses-two-tensor-bounds": _refuses_two_tensor_bounds,
    "refuses-mask-beside-index": _refuses_mask_beside_index,
    "refuses-larger-mask": lambda step: conditions.spreads_to_mask(step) is not None,
    "writes-into-zeros": _writes_into_zeros,
    "refuses-0d-take": _refuses_0d_take,
    "refuses-0d-index-add": _refuses_0d_index_add,
}

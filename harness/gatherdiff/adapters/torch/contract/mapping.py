"""What `vmap` cannot do with a tensor that differs between the members of a batch."""

from typing import Any

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.adapters.further import UNIQUE
from gatherdiff.adapters.torch.contract.sources import PROMOTION, VMAP_LIMITS
from gatherdiff.adapters.torch.spellings import SPELLINGS
from gatherdiff.numerics.arrays import Array, Arrival
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.oracle.steps import Step

_IN_PLACE = tuple(
    dict.fromkeys(
        each.name for each in SPELLINGS if each.in_place or each.variant in ("_", ":view")
    )
)


def is_mapped(value: Any) -> bool:
    return isinstance(value, Array) and value.arrival is Arrival.MAPPED


def _mapped_mask(step: Step) -> bool:
    if step.op == "masked_select":
        return is_mapped(step.mask)
    return any(is_mapped(part) and part.dtype in ("bool", "uint8") for part in as_tuple(step.key))


def _mapped_bound(step: Step) -> bool:
    slices = [part for part in as_tuple(step.key) if isinstance(part, slice)]
    return any(is_mapped(bound) for s in slices for bound in (s.start, s.stop, s.step))


def _writes_batch_into_one(step: Step) -> bool:
    return not is_mapped(step.x) and any(map(is_mapped, conditions.arrays(step)))


def _sets_a_shape(step: Step) -> bool:
    return is_mapped(step.get({"narrow": "start", "repeat": "repeats"}.get(step.op, "x")))


def _branches_on_factors(step: Step) -> Ruling | None:
    mapped = step.reduce == "mul" and conditions.passed(step, "per_sample")
    return Ruling.BACKWARD_MAY_RAISE if mapped else None


_VECTOR = 'x = arange((3,), "float32")\n'

RULES = (
    Rule(
        title="A mask that selects elements cannot be mapped, as their number could vary.",
        on=(*conditions.SUBSCRIPT, "masked_select"),
        decide=_mapped_mask,
        link=VMAP_LIMITS,
        example=_VECTOR + "out = x[x > 0]",
        modes=("vmap",),
        lacks=True,
    ),
    Rule(
        title="The bound of a slice cannot be mapped.",
        on=conditions.SUBSCRIPT,
        decide=_mapped_bound,
        link=VMAP_LIMITS,
        example=_VECTOR + 'n = array(1, "int64")\nout = x[n:]',
        modes=("vmap",),
        lacks=True,
    ),
    Rule(
        title="An array whose values set a shape cannot be mapped, and nor can a start.",
        on=("nonzero", *UNIQUE, "narrow", "repeat", "bincount"),
        decide=_sets_a_shape,
        link=VMAP_LIMITS,
        example=_VECTOR + "out = nonzero(x)",
        modes=("vmap",),
        lacks=True,
    ),
    Rule(
        title="The gradient of a product branches on its factors, so it cannot be mapped.",
        on=("put/index_reduce", "scatter/scatter_reduce"),
        decide=_branches_on_factors,
        link=VMAP_LIMITS,
        example=_VECTOR + 'out = put(x, iota(3), x, 0, "mul")\nswitch("per_sample")',
        modes=("vmap",),
        lacks=True,
    ),
    Rule(
        title="`slice_scatter` is mapped as a `scatter`, which lacks uint16, uint32 and uint64.",
        on=("narrow_scatter",),
        decide=lambda step: step.x.dtype in ("uint16", "uint32", "uint64"),
        link=PROMOTION,
        example='x = arange((2,), "uint32")\nout = narrow_scatter(x, x, 0, 0)',
        modes=("vmap",),
        lacks=True,
    ),
    Rule(
        title="A tensor that is not mapped cannot be changed in place by one that is.",
        on=(*_IN_PLACE, "put/put_"),
        decide=_writes_batch_into_one,
        link=VMAP_LIMITS,
        example=_VECTOR + 'v = array(5, "float32")\nx[0] = v\nshared(x)',
        modes=("vmap",),
    ),
)

"""Promotion, casts, and the dtypes that an operation lacks."""

import numpy as np

from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.jax.batching import scatters
from gatherdiff.adapters.jax.contract import links, promotion
from gatherdiff.adapters.jax.contract.promotion import Weak
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import cast, promoted
from gatherdiff.numerics.arrays import Array, move, reweighted
from gatherdiff.operations.operators import OPERATORS
from gatherdiff.operations.registry import REARRANGING
from gatherdiff.oracle.steps import Step

_READS = ("getitem", "gather", "take", "take_along_axis", "gather_nd", "masked_select")
_WRITES = ("setitem", "at", "put", "put_along_axis", "masked_scatter")
_PROMOTING = (*OPERATORS, "where", "masked_fill", "concat", "stack", "maximum", "minimum")
_MOVING = (
    *(*REARRANGING, "zeros_like", "full_like", "sort", "topk", "clip", "cumsum", "tril", "triu"),
    *("repeat", "tile", "pad", "diagonal", "narrow", "split", "invert"),
)


def _on_arrays(step: Step) -> bool:
    """Arithmetic on sizes is Python's own."""
    return step.op == "where" or any(isinstance(each, Array) for each in promotion.operands(step))


def _scalar_overflows(step: Step) -> Ruling | None:
    if step.op not in _PROMOTING:
        fills = step.op in _READS and step.mode in ("fill", "drop")
        dtype, values = step.x.dtype, [step.fill_value if fills else step.value]
    elif _on_arrays(step):
        values = [*promotion.operands(step)]
        dtype, _ = promotion.joined(*values)
    else:
        return None
    if dtype not in dtypes.INTEGER:
        return None
    limits = np.iinfo(dtype)
    scalars = [each for each in values if isinstance(each, int | float)]
    return None if all(limits.min <= each <= limits.max for each in scalars) else Ruling.ANYTHING


def _on_the_lattice(step: Step) -> Array | None:
    if not _on_arrays(step):
        return None
    operands = promotion.operands(step)
    if promotion.joined(*operands) == (promoted(*operands), False):
        return None
    if step.op == "masked_fill":
        step = Step("where", {"mask": step.mask, "a": step.v, "b": step.x})
    return promotion.evaluate(step)


def _out_of_place(step: Step) -> Step | None:
    if step.get("operator") is None or isinstance(step.v, list):
        return None
    if promotion.joined(step.x, step.v)[0] == step.x.dtype == promoted(step.x, step.v):
        return None
    return step.but(v=promotion.updated(step, move(step.positions(), step.x)), operator=None)


def _written_in_common_dtype(step: Step) -> Array | None:
    x = step.x
    dtype, _ = promotion.joined(x, step.value)
    if dtype == x.dtype:
        return None
    return promotion.weak_like(x, cast(step.but(x=cast(x, dtype)).evaluate(), x.dtype))


def _stays_weak(step: Step) -> Array | None:
    if not isinstance(step.x, Weak):
        return None
    result = step.evaluate()
    # An ordinary cast to its own dtype hands the same array back.
    return reweighted(result) if step.op == "astype" else promotion.weak(result)


RULES = (
    Rule(
        title="A write that adds or multiplies does not take bools.",
        on=(
            "at/add",
            "at/multiply",
            *scatters("scatter_add", "scatter_mul"),
            "put/segment_sum",
            "put/segment_prod",
        ),
        decide=lambda step: promotion.joined(step.x, step.value)[0] == "bool",
        link=links.SLICING_SOURCE,
        basis=Basis.REFUSAL,
        example='x = array([True, False], "bool")\nout = x.at[1].add(True)',
        lacks=True,
    ),
    Rule(
        title="A Python number that does not fit an integer dtype is not checked.",
        on=(*_READS, *_WRITES, *_PROMOTING, "full_like"),
        decide=_scalar_overflows,
        link=links.PROMOTION,
        example='x = arange((3,), "int8")\nx[0] = 300',
        promised=False,
    ),
    Rule(
        title="Promotion avoids wide types: an integer array takes the dtype of any floating one.",
        on=_PROMOTING,
        decide=_on_the_lattice,
        link=links.PROMOTION,
        example='x = arange((3,), "float32")\nout = x + arange((3,), "int64")',
    ),
    Rule(
        title="Arrays are immutable, so `+=` is a `+`, and promotes like one.",
        on=("setitem",),
        decide=_out_of_place,
        link=links.PROMOTION,
        example='x = array([-2048], "float16")\nx[:] += array(2049, "int32")',
    ),
    Rule(
        title="A write of a wider value warns, and takes the whole array through the wider dtype.",
        on=_WRITES,
        decide=_written_in_common_dtype,
        link=links.SCATTER_SOURCE,
        basis=Basis.REFUSAL,
        example='x = array([0, 16777217], "int32")\nx[0] = array(1, "float32")',
    ),
    Rule(
        title="An array that got its dtype from a Python scalar goes on promoting like one.",
        on=(*_READS, *_MOVING, *_WRITES, "scatter", "scatter_nd", "astype"),
        decide=_stays_weak,
        link=links.PROMOTION,
        example='x = arange((3,), "int32")\ny = x + 0.5\nout = y[1:] + arange((2,), "float32")',
    ),
)

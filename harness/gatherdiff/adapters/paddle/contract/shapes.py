"""The shapes that each function takes and gives."""

from functools import partial

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.paddle.contract import links
from gatherdiff.numerics.arrays import Array, move, numbered
from gatherdiff.numerics.keys import Role, index_data
from gatherdiff.operations.registry import REARRANGING
from gatherdiff.operations.reshape import reshape
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step

_GLUE = (*(op for op in REARRANGING if op != "broadcast_to"), "concat", "sum")


def _fewer_rows(step: Step) -> bool:
    return bool(index_data(step.index).shape[:1] != step.x.shape[:1])


def _more_axes_than(most: int, step: Step) -> bool:
    """A `None` or a bool in a key adds its axis before any is dropped."""
    added = sum(not part.span and part.role is not Role.ELLIPSIS for part in key_parts(step))
    ranks = [each.ndim for each in conditions.arrays(step)]
    ranks += [step.x.ndim + added + (step.op == "expand_dims"), len(step.get("shape") or ())]
    if ("key" in step.arguments or step.op == "gather_nd") and conditions.is_valid(step):
        ranks.append(step.positions().ndim)
    return bool(max(ranks) > most)


def _spare_updates(step: Step) -> Step | None:
    rows, v = index_data(step.index).shape, step.v
    if len(rows) != 1 or v.ndim != step.x.ndim or not v.ndim or v.shape[0] <= rows[0]:
        return None
    return step.but(v=move(numbered(v.shape)[: rows[0]], v))


def _leading_ones_dropped(step: Step) -> Step | None:
    """NumPy drops them too, except for a single element, a lone mask, `+=` and `add.at`."""
    if not isinstance(step.v, Array) or conditions.is_valid(step):
        return None
    return conditions.drops_leading_ones(step)


def _fills_from_an_array(step: Step) -> Array | Ruling | None:
    if not (isinstance(step.v, Array) and step.v.ndim):
        return None
    # A value of one element is taken for a scalar, whatever its axes.
    lifts = step.v.size == 1 and step.v.ndim > step.x.ndim
    return Ruling.ANYTHING if lifts else conditions.fills_by_where(step)


def _zero_keeps_a_size(step: Step) -> Step | None:
    """An empty array has no other way to ask for a size of 0."""
    if 0 not in step.shape[: step.x.ndim] or not step.x.size:
        return None
    old = (*step.x.shape, *step.shape[step.x.ndim :])
    return step.but(shape=tuple(size or old[k] for k, size in enumerate(step.shape)))


def _takes_0d(step: Step) -> Ruling | None:
    """A 0-d tensor is no excuse for an access outside the array."""
    if conditions.out_of_range(step) and step.x.size:
        return None
    return Ruling.ANYTHING if any(not each.ndim for each in conditions.arrays(step)) else None


def _one_axis_at_least(step: Step) -> Array | None:
    result: Array = step.evaluate()
    return None if result.ndim else reshape(result, (1,))


RESTRICTIONS = (
    Rule(
        title="Subscripts, and functions that write as they do, may refuse more than six axes.",
        on=(
            *("getitem", "setitem", "put/index_fill"),
            *("at/index_put", "at/select_scatter", "at/slice_scatter"),
        ),
        decide=partial(_more_axes_than, 6),
        link=links.INDEXING,
        basis=Basis.REFUSAL,
        example='x = arange((1, 1, 1, 1, 1, 1, 2), "int64")\nx[..., 0] = 3',
        versions=">=2",
        lacks=True,
    ),
    *(
        Rule(
            title=f"Whatever broadcasts or adds an axis may refuse more than {most} axes.",
            on=(
                *("take_along_axis", "put_along_axis", *conditions.MASKED),
                *("gather_nd", "broadcast_to", "expand_dims"),
            ),
            decide=partial(_more_axes_than, most),
            link=links.api("broadcast_to"),
            basis=Basis.REFUSAL,
            example=f'x = arange((2,), "int64")\nout = broadcast_to(x, {(1,) * most + (2,)})',
            versions=versions,
            lacks=True,
        )
        for most, versions in ((6, ">=2,<3"), (8, ">=3"))
    ),
    Rule(
        title="With no coordinates, `gather_nd` refuses a result of more than seven axes.",
        on=("gather_nd",),
        decide=lambda step: index_data(step.index).shape[-1:] == (0,) and _more_axes_than(7, step),
        link=links.api("gather_nd"),
        basis=Basis.REFUSAL,
        example=f'x = arange({(1,) * 7}, "int64")\nout = gather_nd(x, zeros((1, 0), "int64"))',
        versions=">=3.3",
        lacks=True,
    ),
    Rule(
        title="The index of `gather_nd` and `scatter_nd_add` has at least two axes.",
        on=("gather_nd", "scatter_nd"),
        decide=lambda step: index_data(step.index).ndim < 2,
        link=links.layer("gather_nd"),
        example='x = arange((2, 3), "float32")\nout = gather_nd(x, array([1], "int64"))',
        versions="<2",
    ),
    Rule(
        title="`index_sample` needs a row of indices for every row of `x`.",
        on=("gather/index_sample",),
        decide=_fewer_rows,
        link=links.api("index_sample"),
        example=(
            'x = arange((2, 3), "float32")\ni = array([[0]], "int64")\n'
            'out = gather(x, 1, i, via="index_sample")'
        ),
    ),
)

MODELS = (
    Rule(
        title="`scatter` ignores the rows of `updates` that are past the end of the index.",
        on=("put/scatter",),
        decide=_spare_updates,
        link=links.api("scatter"),
        example=(
            'x = arange((3,), "float32")\ni = array([1], "int64")\n'
            'out = put(x, i, array([7, 8], "float32"), 0, via="scatter")\nout = out > 3'
        ),
    ),
    Rule(
        title="The updates of `scatter`, `index_add` and `scatter_nd_add` do not broadcast.",
        on=("put/scatter", "put/index_add", "scatter_nd"),
        decide=conditions.value_broadcasts,
        link=links.api("scatter_nd_add"),
        example=(
            'x = arange((3, 2), "float32")\ni = array([[1]], "int64")\n'
            'v = arange((2,), "float32")\nout = scatter_nd(x, i, v, reduce="add")'
        ),
    ),
    Rule(
        title="The value of `select_scatter` does not broadcast.",
        on=("at/select_scatter",),
        decide=conditions.value_broadcasts,
        link=links.api("select_scatter"),
        basis=Basis.REFUSAL,
        example=(
            'x = arange((2, 3), "float32")\n'
            'out = x.at[1].set(array([7], "float32"), via="select_scatter")'
        ),
        versions=">=2.6",
    ),
    Rule(
        title="A mask that is larger than `x` broadcasts `x` to its own shape.",
        on=("masked_fill", "masked_scatter"),
        decide=conditions.spreads_to_mask,
        link=links.api("masked_fill"),
        example=(
            'x = arange((2,), "int64")\nm = array([[True, False], [False, True]], "bool")\n'
            "out = masked_fill(x, m, 7)"
        ),
        versions=">=2.6",
    ),
    Rule(
        title="Where an assignment takes a value with extra axes of size 1, it drops them.",
        on=("setitem", "at"),
        decide=_leading_ones_dropped,
        link=links.INDEXING,
        example='x = arange((3,), "int64")\nx[0] = array([7], "int64")',
        versions=">=2",
        promised=False,
    ),
    Rule(
        title="`sum` and `squeeze` let a 0-d tensor have an axis 0.",
        on=("sum", "squeeze"),
        decide=conditions.scalar_has_an_axis,
        link=links.api("sum"),
        example='x = array(3, "float32")\nout = sum(x, 0)',
        versions=">=2.5",
        promised=False,
    ),
    Rule(
        title="In `reshape`, a size of 0 means the size that this axis had.",
        on=("reshape",),
        decide=_zero_keeps_a_size,
        link=links.api("reshape"),
        example='x = arange((2, 3), "float32")\nout = reshape(x, (0, 3))',
    ),
    Rule(
        title="In `broadcast_to`, a size of -1 means the size that this axis had.",
        on=("broadcast_to",),
        decide=conditions.minus_one_keeps_a_size,
        link=links.api("broadcast_to"),
        example='x = arange((3,), "float32")\nout = broadcast_to(x, (2, -1))',
        versions=">=2",
    ),
    Rule(
        title="There are no 0-d tensors, so no function says what it does with one.",
        on=("getitem", *conditions.INDEXED, "put", "scatter_nd", *conditions.ARITHMETIC, *_GLUE),
        decide=_takes_0d,
        link=links.INDEXING,
        example='x = array(3, "float32")\nout = sum(x)',
        versions="<2.5",
        promised=False,
    ),
)

ANSWERS = (
    Rule(
        title="`masked_fill` may take a value with axes, and broadcast it as `where` does.",
        on=("masked_fill",),
        decide=_fills_from_an_array,
        link=links.api("masked_fill"),
        example=(
            'x = arange((2,), "int64")\nm = array([True, False], "bool")\n'
            'out = masked_fill(x, m, array([7], "int64"))'
        ),
        versions=">=2.6",
        promised=False,
    ),
    Rule(
        title="`squeeze` leaves an axis alone if its size is not 1.",
        on=("squeeze",),
        decide=conditions.squeezes_nothing,
        link=links.api("squeeze"),
        example='x = arange((2, 3), "float32")\nout = squeeze(x, 0)',
        versions=">=2",
    ),
    Rule(
        title="A single element has the shape (1,).",
        on=("getitem", "gather_nd", "sum", "squeeze"),
        decide=_one_axis_at_least,
        link=links.INDEXING,
        example='x = arange((2, 3), "float32")\nout = x[0, 1]',
        versions="<2.5",
    ),
)

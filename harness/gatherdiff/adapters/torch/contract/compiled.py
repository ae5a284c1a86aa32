"""What `torch.compile` and `torch.export` cannot capture, as they trace without the data."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.further import UNIQUE
from gatherdiff.adapters.torch.contract.sources import issue
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import Role, as_tuple
from gatherdiff.operations.operators import OPERATORS
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step

_CAPTURED = ("compile", "export")
_GUARDS = (
    "https://docs.pytorch.org/docs/main/user_guide/torch_compiler/compile"
    "/dynamic_shapes_troubleshooting_guardon_errors.html"
)
_MASKED = 'x = arange((3,), "float32")\nm = array([True, False, True], "bool")\n'


def _number_in_tensor(step: Step) -> bool:
    for part in as_tuple(step.key):
        items = (part.start, part.stop, part.step) if isinstance(part, slice) else (part,)
        if any(isinstance(item, Array) and not item.ndim for item in items):
            return True
    return False


def _selects_one(step: Step) -> bool:
    """A mask gave an operand an axis of size 1, or picks one element beside other index arrays."""
    advanced = [part for part in key_parts(step) if part.advanced]
    if len(advanced) > 1 and any(p.role is Role.MASK and p.plain.sum() == 1 for p in advanced):
        return True
    return any(array.sized_by_data and 1 in array.shape for array in conditions.arrays(step))


def _has_mask(step: Step) -> bool:
    return "mask" in step.arguments or any(part.role is Role.MASK for part in key_parts(step))


def _reads_through_mask(step: Step) -> bool:
    if not step.indexes:
        return step.sized_by_data or step.op == "unique_inverse"
    return (step.op != "setitem" or step.operator is not None) and _has_mask(step)


def _gradient_reads_through_mask(step: Step) -> bool:
    return isinstance(step.value, Array) and step.value.tracked and _has_mask(step)


RULES = (
    Rule(
        title="A tensor with no axes in a key is read as a Python number, "
        "which a captured graph may refuse.",
        on=("getitem", "setitem"),
        decide=_number_in_tensor,
        link=_GUARDS,
        example='x = arange((3,), "float32")\ni = array(1, "int64")\nx[i] = 5',
        modes=_CAPTURED,
        lacks=True,
    ),
    Rule(
        title="A tensor may be refused as the start of `narrow`, or as a count to repeat by.",
        on=("narrow", "repeat"),
        decide=lambda step: isinstance(step.arguments.get("start", step.get("repeats")), Array),
        link=_GUARDS,
        example='x = zeros((1, 0, 1), "float32")\nout = repeat(x, array(2, "int64"), 2)',
        modes=("compile",),
        lacks=True,
    ),
    Rule(
        title="After a read through a mask, a call that branches on a size may be refused.",
        on=(
            *("getitem", "setitem", "take_along_axis", "take/take", "reshape", "squeeze", "roll"),
            *(
                "cumsum",
                "repeat",
                "split/chunk",
                "split/tensor_split",
                "embedding",
                "embedding_bag",
                "unfold",
            ),
        ),
        decide=lambda step: any(array.sized_by_data for array in conditions.arrays(step)),
        link=_GUARDS,
        example=_MASKED + 'out = take_along_axis(x[m], array([1], "int64"), 0)',
        modes=_CAPTURED,
        lacks=True,
    ),
    Rule(
        title="The gradient of `embedding` branches on the size of its table, "
        "so a table that a mask selected may be refused.",
        on=("take/embedding",),
        decide=lambda step: step.x.sized_by_data and step.x.tracked,
        link=_GUARDS,
        example='x = arange((3, 2), "float32")\nm = array([True, False, True], "bool")\n'
        'out = take(x[m], array([0], "int64"), 0, via="embedding")',
        modes=("compile",),
        lacks=True,
    ),
    Rule(
        title="A size that comes from a mask is assumed not to broadcast, even if it is 1.",
        on=(*conditions.SUBSCRIPT, *conditions.MASKED, *OPERATORS, "where", "broadcast_to"),
        decide=_selects_one,
        link=issue(152656),
        basis=Basis.MAINTAINER,
        example=_MASKED + "out = broadcast_to(x[x > 1], (3,))",
        modes=_CAPTURED,
        lacks=True,
    ),
    Rule(
        title="A read through a mask has a size that depends on data, so it breaks the graph.",
        on=("getitem", "setitem", "masked_select", "nonzero", *UNIQUE, "bincount", "repeat"),
        decide=_reads_through_mask,
        link=issue(114220),
        basis=Basis.REFUSAL,
        example=_MASKED + "out = x[m]",
        versions="<2.13",
        modes=("compile",),
        lacks=True,
    ),
    Rule(
        title="The gradient of a value that is written through a mask breaks the graph.",
        on=("setitem", "at", "masked_scatter"),
        decide=_gradient_reads_through_mask,
        link=issue(134241),
        basis=Basis.REFUSAL,
        example=_MASKED + 'v = arange((2,), "float32", 11)\nx[m] = v',
        versions="<2.13",
        modes=("compile",),
        lacks=True,
    ),
)

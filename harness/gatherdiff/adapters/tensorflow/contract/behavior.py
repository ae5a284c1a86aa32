"""What NumPy behavior leaves short of NumPy's own subscripts."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule
from gatherdiff.adapters.tensorflow.contract.names import NUMPY_BEHAVIOR
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.keys import Role
from gatherdiff.oracle.steps import Step

_SUBSCRIPT = ("getitem/__getitem__",)


def _mask_of_other_rank(step: Step) -> bool:
    if isinstance(step.key, Array | bool):
        return isinstance(step.key, bool)
    masks = (p for p in key_parts(step) if p.role is Role.MASK and not isinstance(p.given, bool))
    return any(mask.span != 1 for mask in masks)


def _uint64(step: Step) -> bool:
    return any(each.dtype == "uint64" for each in conditions.arrays(step) if each is not step.x)


RULES = (
    Rule(
        title="With NumPy behavior, a mask needs an axis, and just one unless it is the whole key.",
        on=_SUBSCRIPT,
        decide=_mask_of_other_rank,
        link=NUMPY_BEHAVIOR,
        example='x = arange((2, 2, 2), "float32")\nout = x[:, x[0] > 1]',
        modes=("numpy",),
    ),
    Rule(
        title="With NumPy behavior, an index may be of any integer dtype but uint64.",
        on=_SUBSCRIPT,
        decide=_uint64,
        link=NUMPY_BEHAVIOR,
        example='x = arange((3,), "float32")\ni = array([1], "uint64")\nout = x[i]',
        modes=("numpy",),
    ),
    Rule(
        title="With NumPy behavior, a subscript may not check its index if another axis is empty.",
        on=_SUBSCRIPT,
        decide=conditions.unchecked_when_empty,
        link=NUMPY_BEHAVIOR,
        example='x = zeros((3, 0), "float32")\nout = x[[3]]',
        modes=("numpy",),
        promised=False,
    ),
)

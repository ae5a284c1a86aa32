"""What a graph refuses while it is built, though the eager call would run."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule
from gatherdiff.adapters.paddle.contract import links
from gatherdiff.adapters.paddle.key_layout import index_arrays
from gatherdiff.adapters.spellings import writes_scalar
from gatherdiff.numerics.dtypes import COMPLEX
from gatherdiff.numerics.keys import Role
from gatherdiff.operations.registry import REARRANGING
from gatherdiff.oracle.steps import Step

_MODES = ("static", "to_static")
_UNLISTED = ("int8", "uint8", "int16", *COMPLEX)
# Those of them that the docstrings of 2.6 do list.
_LISTED = {"concat": ("int8", "uint8"), "squeeze": ("int8",), "expand_dims": ("int8",)}


def _selects_unlisted(step: Step) -> bool:
    roles = [part.role for part in index_arrays(step)]
    reads = step.op == "getitem" or step.get("operator") is not None
    selects = step.op == "masked_select" or (reads and roles == [Role.MASK])
    return selects and step.x.dtype in ("bool", *_UNLISTED)


def _unlisted_operand(step: Step) -> bool:
    written = step.op in ("setitem", "at", "put") and step.x.dtype == "bfloat16"
    unlisted = set(_UNLISTED).difference(_LISTED.get(step.op, ()))
    return written or any(each.dtype in unlisted for each in step.get("arrays") or [step.x])


RESTRICTIONS = (
    Rule(
        title="In a graph, a mask cannot select bools, complex numbers or integers under 32 bits.",
        on=("masked_select", "getitem", "setitem"),
        decide=_selects_unlisted,
        link=links.api("masked_select"),
        basis=Basis.REFUSAL,
        example='x = arange((2,), "int16")\nout = masked_select(x, x > 0)',
        versions=">=3",
        modes=_MODES,
        lacks=True,
    ),
    Rule(
        title=(
            "In a graph, most functions refuse complex numbers and integers under 32 bits, "
            "and most writes bfloat16."
        ),
        on=(
            *(*conditions.SUBSCRIPT, *conditions.INDEXED, *conditions.INDEXED_WRITES),
            *(op for op in REARRANGING if op not in ("reshape", "copy")),
            *("concat", "sum", "zeros_like", "full_like"),
        ),
        decide=_unlisted_operand,
        link=links.api("gather_nd"),
        basis=Basis.REFUSAL,
        example='x = arange((2, 2), "int8")\nout = transpose(x, (1, 0))',
        versions=">=2,<3",
        modes=_MODES,
        lacks=True,
    ),
    Rule(
        title="In a graph, `shape` does not take int16.",
        on=("size",),
        decide=lambda step: step.x.dtype == "int16",
        link=links.api("shape"),
        example=(
            'x = arange((3,), "float32")\ni = arange((3, 5), "int16")\n'
            'out = x.at[: i.shape[0] - 1].get(via="slice")'
        ),
        versions=">=3.3",
        modes=_MODES,
        lacks=True,
    ),
    Rule(
        title="In a graph, the value of `put_along_axis` is a tensor and never a scalar.",
        on=("put_along_axis", "scatter"),
        decide=writes_scalar,
        link=links.api("put_along_axis"),
        example=(
            'x = arange((2,), "float32")\nout = put_along_axis(x, array([1], "int64"), 7.0, 0)'
        ),
        versions=">=2,<3",
        modes=_MODES,
        lacks=True,
    ),
)

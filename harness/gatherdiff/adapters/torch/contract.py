"""Where PyTorch documents another rule than NumPy's."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule, Ruling
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.keys import Role
from gatherdiff.oracle.steps import Step


def _backward_slice(step: Step) -> Ruling | None:
    slices = [part.plain for part in key_parts(step) if part.role is Role.SLICE]
    return Ruling.MUST_RAISE if any((each.step or 1) < 0 for each in slices) else None


CONTRACT = (
    Rule(
        title="A slice cannot step backwards.",
        on=("getitem", "setitem"),
        decide=_backward_slice,
        link="https://github.com/pytorch/pytorch/issues/59786",
        example='x = arange((3,), "float32")\nout = x[::-1]',
    ),
    Rule(
        title="Ints drop their axes before the index arrays are placed.",
        on=conditions.SUBSCRIPT,
        decide=conditions.ints_first,
        link="https://github.com/pytorch/pytorch/issues/158134",
        example='x = arange((2, 3, 4), "float32")\nout = x[0, :, [0, 1]]',
    ),
)

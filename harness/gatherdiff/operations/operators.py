"""`+`, `-`, `*` and the comparisons."""

from functools import partial

from gatherdiff.drawing import operands
from gatherdiff.drawing.choices import Choices
from gatherdiff.numerics.arithmetic import arithmetic, compare
from gatherdiff.numerics.arrays import Array
from gatherdiff.operations.parameters import A, B
from gatherdiff.operations.record import Draft, Operation

ARITHMETIC = {"add": "+", "subtract": "-", "multiply": "*"}
COMPARISONS = {
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
    "not_equal": "!=",
}
OF_NUMBERS = ARITHMETIC | COMPARISONS
DIVISIONS = {"floor_divide": "//", "remainder": "%"}
BITWISE = {"bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^"}
OPERATORS = OF_NUMBERS | DIVISIONS | BITWISE


def _draw(draw: Choices, x: Array) -> Draft | None:
    if x.dtype == "bool":
        return None
    op = draw.weighted({"add": 6, "multiply": 3, "subtract": 1})
    if draw.chance(65):
        return Draft(op, a=x, b=draw.pick((2, 3) if op == "multiply" else (1, 2)))
    shape = operands.broadcastable(draw, x.shape)
    other = operands.array_value(draw, x, shape, "mul" if op == "multiply" else None)
    return Draft(op, a=x, b=other)


ARITHMETIC_RECORDS = tuple(
    Operation(
        name,
        (A, B),
        summary="As in NumPy, on arrays and scalars. `-x` stands for `-1 * x`.",
        evaluate=partial(arithmetic, name),
        syntax=f"a {sign} b",
        draw=_draw,
        weight=24,
        covered_as="arithmetic",
        keeps_c_order=True,
        keeps_operands=name == "multiply",
    )
    for name, sign in ARITHMETIC.items()
)
COMPARISON_RECORDS = tuple(
    Operation(
        name,
        (A, B),
        summary="As in NumPy. Comparisons do not chain.",
        evaluate=partial(compare, name),
        syntax=f"a {sign} b",
        covered_as="arithmetic",
    )
    for name, sign in COMPARISONS.items()
)

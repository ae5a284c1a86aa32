"""The calls that make an input or a constant."""

from gatherdiff.numerics.inputs import arange, array, zeros
from gatherdiff.operations.parameters import DTYPE, SCALAR, SHAPE, Kind, Parameter
from gatherdiff.operations.record import Family, Operation

ARANGE = Operation(
    "arange",
    (SHAPE, DTYPE, Parameter("start", SCALAR, 0)),
    summary="Counts up from `start` in C order. Integers wrap at the end of their dtype.",
    evaluate=arange,
    family=Family.INPUT,
    keeps_c_order=True,
)
ARRAY = Operation(
    "array",
    (Parameter("values", Kind.LIST | SCALAR), DTYPE),
    summary="A scalar or a rectangular nested list. `nan`, `inf` and `1+2j` are literals.",
    evaluate=array,
    family=Family.INPUT,
    keeps_c_order=True,
)
ZEROS = Operation(
    "zeros",
    (SHAPE, DTYPE),
    summary="Zeros, or an empty array of any shape.",
    evaluate=zeros,
    family=Family.INPUT,
    keeps_c_order=True,
)

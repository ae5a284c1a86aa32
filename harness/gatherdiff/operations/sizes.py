"""`x.shape[k]` and `iota`, with which a program stays valid at other sizes."""

from gatherdiff.numerics.arrays import Array, allocatable, numbered
from gatherdiff.numerics.positions import axis_of
from gatherdiff.operations.parameters import AXIS, Kind, Parameter, X
from gatherdiff.operations.record import Operation


def size(x: Array, axis: int) -> int:
    return x.shape[axis_of(axis, x.ndim)]


def iota(n: int) -> Array:
    return Array(numbered(allocatable([max(n, 0)])))


SIZE = Operation(
    "size",
    (X, AXIS),
    summary="An int, as in `reshape(x, (x.shape[0] * 2, -1))`.",
    evaluate=size,
    syntax="x.shape[k]",
    keeps_operands=False,
)
IOTA = Operation(
    "iota",
    (Parameter("n", Kind.INT),),
    summary="`0` to `n - 1` in int64, computed by the target.",
    evaluate=iota,
    keeps_c_order=True,
)

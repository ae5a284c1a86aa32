"""The edges that the generator can be steered towards, or kept from."""

from enum import StrEnum


class Edge(StrEnum):
    """`coverage.py` finds the same names in a finished program."""

    INTEGERS = "integer or bool"
    RARE_DTYPE = "16-bit float or complex"
    EMPTY_AXIS = "empty axis"
    SIZE_ONE = "axis of size 1"
    ONE_ELEMENT = "one element"
    NO_AXES = "0-d array"
    HIGH_RANK = "five or more axes"
    LONG_AXIS = "long axis"
    HUGE_AXIS = "axis past 32,767"

    NEGATIVE_INDEX = "negative index"
    REPEATED_INDEX = "repeated index"
    NARROW_INDEX = "narrow or unsigned index"
    SCALAR_INDEX = "0-d index"
    WIDE_INDEX = "index of several axes"
    EMPTY_INDEX = "empty index"
    LONG_INDEX = "long index"
    REUSED_INDEX = "index used twice"
    MODE = "mode"
    BATCH = "batch_dims"

    LIST = "list"
    MASK = "mask"
    BOOL = "bool scalar"
    NEW_AXIS = "None"
    ELLIPSIS = "ellipsis"
    STEP = "step"
    ODD_SLICE = "slice that is empty or overshoots"

    SCALAR_VALUE = "Python scalar value"
    BROADCAST_VALUE = "value of another shape"
    OWN_VALUE = "value read from the array"
    NON_FINITE = "NaN or infinity"
    WITHOUT_SELF = "include_self false"

    TRANSPOSED = "transposed"
    STRIDED = "strided or offset"
    BROADCAST = "broadcast"
    CONSTANT = "constant"
    COMPUTED = "computed"
    FRESH = "made by zeros_like or full_like"
    THROUGH_VIEW = "write through a view"
    AFTER_MASK = "shape from a mask"
    USED = "result used further"

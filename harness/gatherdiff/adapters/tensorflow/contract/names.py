"""The pages and the groups of spellings that rules name."""

from gatherdiff.adapters.conditions import ARITHMETIC
from gatherdiff.adapters.tensorflow.spellings import SEGMENTS
from gatherdiff.language.operations import COMPARISONS

API = "https://www.tensorflow.org/api_docs/python/tf"
SOURCE = "https://github.com/tensorflow/tensorflow/blob"

SLICE_WRITES = ("setitem", "at")
SUBSCRIPTS = ("getitem", *SLICE_WRITES)
ON_VARIABLES = tuple(f"put/scatter_{each}" for each in ("update", "add", "mul", "min", "max"))
UNSORTED = tuple(f"put/unsorted_segment_{each}" for each in SEGMENTS.values())
SORTED = tuple(f"put/segment_{each}" for each in SEGMENTS.values())
BY_COORDINATES = ("gather_nd", "scatter_nd")
OPERATORS = (*ARITHMETIC, *COMPARISONS)
# Each of these wants one dtype for all of the values that it combines.
COMBINING = (
    *SLICE_WRITES,
    "put",
    "put_along_axis",
    "scatter_nd",
    "masked_fill",
    "where",
    "concat",
    *OPERATORS,
)

"""The pages and the groups of spellings that rules name."""

from gatherdiff.adapters.conditions import ARITHMETIC
from gatherdiff.adapters.tensorflow.modes import GRAPHS
from gatherdiff.adapters.tensorflow.spellings import SEGMENTS
from gatherdiff.language.operations import COMPARISONS

API = "https://www.tensorflow.org/api_docs/python/tf"
SOURCE = "https://github.com/tensorflow/tensorflow/blob"
NUMPY_BEHAVIOR = (
    f"{SOURCE}/0304934138cbfabd338ec432a630a9c3c1191564"
    "/tensorflow/python/ops/numpy_ops/np_config.py"
)

# The modes in which subscripts and operators are TensorFlow's own, and not NumPy's.
PLAIN = ("eager", *GRAPHS)

SLICE_WRITES = ("setitem", "at")
SUBSCRIPTS = ("getitem", *SLICE_WRITES)
ON_VARIABLES = tuple(f"put/scatter_{each}" for each in ("update", "add", "mul", "min", "max"))
UNSORTED = tuple(f"put/unsorted_segment_{each}" for each in SEGMENTS.values())
SORTED = tuple(f"put/segment_{each}" for each in SEGMENTS.values())
BY_COORDINATES = ("gather_nd", "scatter_nd")
OPERATORS = (*ARITHMETIC, *COMPARISONS)
# Each of these wants one dtype for all of the values that it combines.
JOINING = (*SLICE_WRITES, "put", "put_along_axis", "scatter_nd", "masked_fill", "where", "concat")
COMBINING = (*JOINING, *OPERATORS)

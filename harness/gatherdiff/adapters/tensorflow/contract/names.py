"""The pages and the groups of spellings that rules name."""

from gatherdiff.adapters.tensorflow.modes import GRAPHS
from gatherdiff.adapters.tensorflow.spellings import SEGMENTS
from gatherdiff.operations import operators

API = "https://www.tensorflow.org/api_docs/python/tf"
SOURCE = "https://github.com/tensorflow/tensorflow/blob"
PYTHON_OPS = f"{SOURCE}/v2.22.0/tensorflow/python/ops"
NUMPY_BEHAVIOR = f"{API}/experimental/numpy/experimental_enable_numpy_behavior"

# The modes in which subscripts and operators are TensorFlow's own, and not NumPy's.
PLAIN = ("eager", *GRAPHS)

SLICE_WRITES = ("setitem", "at")
SUBSCRIPTS = ("getitem", *SLICE_WRITES)
# These take the starts, the ends and the steps of a key as vectors.
BY_BOUNDS = ("getitem/slice", "getitem/strided_slice", "setitem", "at/TensorStridedSliceUpdate")
ON_VARIABLES = tuple(f"put/scatter_{each}" for each in ("update", "add", "mul", "min", "max"))
UNSORTED = tuple(f"put/unsorted_segment_{each}" for each in SEGMENTS.values())
SORTED = tuple(f"put/segment_{each}" for each in SEGMENTS.values())
BY_INDEX = ("take/gather", "take/embedding_lookup", "take/sparse_read", "put_along_axis")
BY_COORDINATES = ("gather_nd", "scatter_nd")
OPERATORS = tuple(operators.OPERATORS)
# Each of these wants one dtype for all of the values that it combines.
JOINING = (
    *SLICE_WRITES,
    "put",
    "put_along_axis",
    "scatter_nd",
    "masked_fill",
    "where",
    "concat",
    "stack",
    "maximum",
    "minimum",
)

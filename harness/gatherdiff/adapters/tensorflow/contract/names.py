"""The pages and the groups of spellings that rules name."""

from gatherdiff.adapters.conditions import ARITHMETIC
from gatherdiff.language.operations import COMPARISONS

API = "https://www.tensorflow.org/api_docs/python/tf"
SOURCE = "https://github.com/tensorflow/tensorflow/blob"

SUBSCRIPTS = ("getitem", "setitem")
ON_VARIABLES = tuple(f"put/scatter_{each}" for each in ("update", "add", "mul", "min", "max"))
BY_COORDINATES = ("gather_nd", "scatter_nd")
OPERATORS = (*ARITHMETIC, *COMPARISONS)
# Each of these wants one dtype for all of the values that it combines.
COMBINING = ("setitem", "put", "scatter_nd", "masked_fill", "where", "concat", *OPERATORS)

"""What a parameter of an operation is, and the ones that many operations have."""

from dataclasses import dataclass
from enum import Flag, auto

from gatherdiff.numerics import dtypes


class Kind(Flag):
    """What an expression is, as far as the text alone tells."""

    ARRAY = auto()
    INT = auto()
    BOOL = auto()
    NUMBER = auto()
    LIST = auto()
    NONE = auto()
    STRING = auto()
    INTS = auto()
    ARRAYS = auto()
    KEY = auto()


SCALAR = Kind.INT | Kind.BOOL | Kind.NUMBER


@dataclass(frozen=True)
class Parameter:
    name: str
    kinds: Kind
    default: object = ...
    choices: tuple[str, ...] = ()
    # Whether it reads better with its name, and so is printed as a keyword.
    named: bool = False

    @property
    def required(self) -> bool:
        return self.default is ...


REDUCTIONS = ("add", "mul", "min", "max", "mean")
VIA = Parameter("via", Kind.STRING | Kind.NONE, None, named=True)
# Every read and write takes these.
OPTIONS = (
    Parameter("mode", Kind.STRING | Kind.NONE, None, ("clip", "wrap", "fill", "drop"), named=True),
    Parameter("fill_value", SCALAR | Kind.NONE, None, named=True),
    VIA,
)

X = Parameter("x", Kind.ARRAY)
AXIS = Parameter("axis", Kind.INT)
AXIS_OR_FLAT = Parameter("axis", Kind.INT | Kind.NONE, None)
UPDATE = Parameter("update", Kind.ARRAY)
SHAPE = Parameter("shape", Kind.INTS)
DTYPE = Parameter("dtype", Kind.STRING, choices=dtypes.ALL)
INDEX = Parameter("index", Kind.ARRAY | Kind.LIST)
MASK = Parameter("mask", Kind.ARRAY | Kind.LIST | Kind.BOOL)
V = Parameter("v", Kind.ARRAY | Kind.LIST | SCALAR)
SRC = Parameter("src", V.kinds)
A = Parameter("a", Kind.ARRAY | SCALAR)
B = Parameter("b", A.kinds)
BATCH_DIMS = Parameter("batch_dims", Kind.INT, 0, named=True)
REDUCE = Parameter("reduce", Kind.STRING | Kind.NONE, None, REDUCTIONS, named=True)
INCLUDE_SELF = Parameter("include_self", Kind.BOOL, True, named=True)

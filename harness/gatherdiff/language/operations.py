"""Every operation's name, parameters and defaults."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, Flag, auto
from functools import cached_property

from gatherdiff.language import dtypes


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


class Family(Enum):
    INPUT = auto()
    READ = auto()
    WRITE = auto()
    GLUE = auto()


@dataclass(frozen=True)
class Parameter:
    name: str
    kinds: Kind
    default: object = ...
    choices: tuple[str, ...] = ()

    @property
    def required(self) -> bool:
        return self.default is ...


@dataclass(frozen=True)
class Operation:
    name: str
    family: Family
    positional: tuple[Parameter, ...]
    # False for an operation that has syntax of its own, such as `x[key]` or `a + b`.
    callable: bool = True

    @cached_property
    def indexes(self) -> bool:
        return self.family in (Family.READ, Family.WRITE)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.positional + (OPTIONS if self.indexes else ())

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)


REDUCTIONS = ("add", "mul", "min", "max", "mean")
MODES = ("clip", "wrap", "fill", "drop")
ARITHMETIC = {"add": "+", "subtract": "-", "multiply": "*"}
COMPARISONS = {
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
    "not_equal": "!=",
}
OPERATORS = ARITHMETIC | COMPARISONS

OPTIONS = (
    Parameter("mode", Kind.STRING | Kind.NONE, None, MODES),
    Parameter("fill_value", SCALAR | Kind.NONE, None),
    Parameter("via", Kind.STRING | Kind.NONE, None),
)

_X = Parameter("x", Kind.ARRAY)
_KEY = Parameter("key", Kind.KEY)
_AXIS = Parameter("axis", Kind.INT)
_ANY_AXIS = Parameter("axis", Kind.INT | Kind.NONE)
_FLAT_AXIS = Parameter("axis", Kind.INT | Kind.NONE, None)
_INDEX = Parameter("index", Kind.ARRAY | Kind.LIST)
_ANY_INDEX = Parameter("index", Kind.ARRAY | Kind.LIST | Kind.INT)
_MASK = Parameter("mask", Kind.ARRAY | Kind.LIST | Kind.BOOL)
_V = Parameter("v", Kind.ARRAY | Kind.LIST | SCALAR)
_SRC = Parameter("src", _V.kinds)
_A = Parameter("a", Kind.ARRAY | SCALAR)
_B = Parameter("b", _A.kinds)
_BATCH = Parameter("batch_dims", Kind.INT, 0)
_REDUCE = Parameter("reduce", Kind.STRING | Kind.NONE, None, REDUCTIONS)
_SELF = Parameter("include_self", Kind.BOOL, True)
_SHAPE = Parameter("shape", Kind.INTS)
_DTYPE = Parameter("dtype", Kind.STRING, choices=dtypes.ALL)
_OPERATOR = Parameter("operator", Kind.STRING | Kind.NONE, None, tuple(ARITHMETIC))

OPERATIONS: Mapping[str, Operation] = {
    operation.name: operation
    for operation in (
        Operation("arange", Family.INPUT, (_SHAPE, _DTYPE, Parameter("start", SCALAR, 0))),
        Operation("array", Family.INPUT, (Parameter("values", Kind.LIST | SCALAR), _DTYPE)),
        Operation("zeros", Family.INPUT, (_SHAPE, _DTYPE)),
        Operation("getitem", Family.READ, (_X, _KEY), callable=False),
        Operation("gather", Family.READ, (_X, _AXIS, _INDEX)),
        Operation("take_along_axis", Family.READ, (_X, _INDEX, _ANY_AXIS)),
        Operation("take", Family.READ, (_X, _ANY_INDEX, _FLAT_AXIS, _BATCH)),
        Operation("gather_nd", Family.READ, (_X, _INDEX, _BATCH)),
        Operation("masked_select", Family.READ, (_X, _MASK)),
        Operation("setitem", Family.WRITE, (_X, _KEY, _V, _OPERATOR), callable=False),
        Operation("at", Family.WRITE, (_X, _KEY, _V, _REDUCE), callable=False),
        Operation("scatter", Family.WRITE, (_X, _AXIS, _INDEX, _SRC, _REDUCE, _SELF)),
        Operation("put_along_axis", Family.WRITE, (_X, _INDEX, _V, _ANY_AXIS, _REDUCE, _SELF)),
        Operation("put", Family.WRITE, (_X, _ANY_INDEX, _V, _FLAT_AXIS, _REDUCE, _SELF)),
        Operation("scatter_nd", Family.WRITE, (_X, _INDEX, _V, _REDUCE)),
        Operation("masked_fill", Family.WRITE, (_X, _MASK, Parameter("v", _A.kinds))),
        Operation("masked_scatter", Family.WRITE, (_X, _MASK, _SRC)),
        Operation("reshape", Family.GLUE, (_X, _SHAPE)),
        Operation("transpose", Family.GLUE, (_X, Parameter("axes", Kind.INTS))),
        Operation("expand_dims", Family.GLUE, (_X, _AXIS)),
        Operation("squeeze", Family.GLUE, (_X, _AXIS)),
        Operation("broadcast_to", Family.GLUE, (_X, _SHAPE)),
        Operation("concat", Family.GLUE, (Parameter("arrays", Kind.ARRAYS), _AXIS)),
        Operation("flip", Family.GLUE, (_X, Parameter("axis", Kind.INT | Kind.INTS))),
        Operation("sum", Family.GLUE, (_X, Parameter("axis", _FLAT_AXIS.kinds | Kind.INTS, None))),
        Operation("copy", Family.GLUE, (_X,)),
        Operation("base", Family.GLUE, (_X,)),
        Operation("astype", Family.GLUE, (_X, _DTYPE)),
        Operation("zeros_like", Family.GLUE, (_X,)),
        Operation("full_like", Family.GLUE, (_X, Parameter("v", SCALAR))),
        Operation("where", Family.GLUE, (_MASK, _A, _B)),
        Operation("iota", Family.GLUE, (Parameter("n", Kind.INT),)),
        Operation("size", Family.GLUE, (_X, _AXIS), callable=False),
        *(Operation(name, Family.GLUE, (_A, _B), callable=False) for name in OPERATORS),
    )
}
INPUTS = frozenset(name for name, each in OPERATIONS.items() if each.family is Family.INPUT)
INDEXING = tuple(name for name, operation in OPERATIONS.items() if operation.indexes)

"""Every operation's name, parameters and defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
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


class Addressing(Enum):
    """How a read or a write names its elements. A write is the inverse of the read with its own."""

    KEY = auto()
    GATHER = auto()
    ALONG = auto()
    TAKE = auto()
    COORDINATES = auto()
    MASK = auto()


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
    addressing: Addressing | None = None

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


def _read(name: str, addressing: Addressing, *parameters: Parameter) -> Operation:
    return Operation(name, Family.READ, parameters, addressing is not Addressing.KEY, addressing)


def _write(name: str, addressing: Addressing, *parameters: Parameter) -> Operation:
    return replace(_read(name, addressing, *parameters), family=Family.WRITE)


OPERATIONS: Mapping[str, Operation] = {
    operation.name: operation
    for operation in (
        Operation("arange", Family.INPUT, (_SHAPE, _DTYPE, Parameter("start", SCALAR, 0))),
        Operation("array", Family.INPUT, (Parameter("values", Kind.LIST | SCALAR), _DTYPE)),
        Operation("zeros", Family.INPUT, (_SHAPE, _DTYPE)),
        _read("getitem", Addressing.KEY, _X, _KEY),
        _read("gather", Addressing.GATHER, _X, _AXIS, _INDEX),
        _read("take_along_axis", Addressing.ALONG, _X, _INDEX, _ANY_AXIS),
        _read("take", Addressing.TAKE, _X, _ANY_INDEX, _FLAT_AXIS, _BATCH),
        _read("gather_nd", Addressing.COORDINATES, _X, _INDEX, _BATCH),
        _read("masked_select", Addressing.MASK, _X, _MASK),
        _write("setitem", Addressing.KEY, _X, _KEY, _V, _OPERATOR),
        _write("at", Addressing.KEY, _X, _KEY, _V, _REDUCE),
        _write("scatter", Addressing.GATHER, _X, _AXIS, _INDEX, _SRC, _REDUCE, _SELF),
        _write("put_along_axis", Addressing.ALONG, _X, _INDEX, _V, _ANY_AXIS, _REDUCE, _SELF),
        _write("put", Addressing.TAKE, _X, _ANY_INDEX, _V, _FLAT_AXIS, _REDUCE, _SELF),
        _write("scatter_nd", Addressing.COORDINATES, _X, _INDEX, _V, _REDUCE),
        _write("masked_fill", Addressing.MASK, _X, _MASK, Parameter("v", _A.kinds)),
        _write("masked_scatter", Addressing.MASK, _X, _MASK, _SRC),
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


def addressed(*kinds: Addressing) -> tuple[str, ...]:
    """The operations that name their elements in one of these ways, reads first."""
    return tuple(name for name, each in OPERATIONS.items() if each.addressing in kinds)


# Their index has one axis for each of the array's.
ALONG = addressed(Addressing.GATHER, Addressing.ALONG)

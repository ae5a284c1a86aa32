"""One call of a program, as the detectors of features see it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from gatherdiff.features.resizing import index_arrays
from gatherdiff.language.program import Program
from gatherdiff.numerics.arithmetic import cast
from gatherdiff.numerics.arrays import Array, Data, Invalid, Refused, Shape, Undetermined
from gatherdiff.numerics.flaws import Flaw
from gatherdiff.numerics.keys import Part, as_tuple
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.interpreter import Expected
from gatherdiff.oracle.steps import Missing, NotKnown, Step

# What the oracle raises when it is asked about a step that makes no sense.
MALFORMED = (Invalid, NotKnown, Refused, Undetermined)
# The parameters that hold arrays, each with what names of features call it.
OPERANDS = {
    "x": "array",
    "key": "index",
    "index": "index",
    "mask": "mask",
    "v": "value",
    "src": "value",
    "update": "value",
    **dict.fromkeys(("ids", "labels", "repeats", "start"), "index"),
}
_NO_ARRAY = Missing(is_array=True)


T = TypeVar("T")


class _Once(Generic[T]):
    """`cached_property` without the lock that it has before Python 3.12."""

    def __init__(self, compute: Callable[["Facts"], T]) -> None:
        self._compute = compute

    def __get__(self, call: "Facts", owner: type) -> T:
        found = call.__dict__[self._compute.__name__] = self._compute(call)
        return found


class Facts:
    """What several detectors need is worked out once, and only if one of them asks."""

    def __init__(self, program: Program, expected: Expected, number: int) -> None:
        self.program, self.expected, self.number = program, expected, number
        self.step, self.result = expected.steps[number], expected.results[number]
        # Glue such as `a + b` has no array, and so none of the features of one.
        self.x: Any = self.step.x if "x" in self.step.arguments else _first_operand(self.step)
        # Each operand that is no input: its parameter, its array and the step that made it.
        self.made = [
            (parameter, array, step)
            for parameter, given in self.step.arguments.items()
            if parameter in OPERANDS
            for array in as_tuple(given)
            if (step := maker(expected, array))
        ]

    @_Once
    def parts(self) -> list[Part]:
        return key_parts(self.step) if "key" in self.step.arguments else []

    @_Once
    def index_arrays(self) -> list[Any]:
        return index_arrays(self.step)

    @_Once
    def positions(self) -> Data:
        return self.step.positions()

    @_Once
    def addressed(self) -> Shape:
        """The shape that the value is written onto."""
        valid = isinstance(self.result, Array) and self.step.op != "masked_fill"
        return self.positions.shape if valid else addressed(self.step)

    @_Once
    def value(self) -> Array | None:
        writes = self.step.indexes and self.step.value is not None
        return value_array(self.step) if writes else None

    @_Once
    def flaw(self) -> Flaw | None:
        return broken(self.step) if isinstance(self.result, Missing) else None


def _first_operand(step: Step) -> Any:
    given = as_tuple(step.get("arrays") or (step.get("a"), step.get("b"))) if step.principal else ()
    return next((each for each in given if isinstance(each, Array)), _NO_ARRAY)


def maker(expected: Expected, array: Any) -> Step | None:
    """None for an input, and for what is no array."""
    if not isinstance(array, Array) or array in expected.inputs.values():
        return None
    return expected.steps[expected.results.index(array)]


def addressed(step: Step) -> Shape:
    """The shape that the value is written onto, even if an index is out of range."""
    return () if step.op == "masked_fill" else step.but(mode="drop").positions().shape


def value_array(step: Step) -> Array:
    return step.value if isinstance(step.value, Array) else cast(step.value, step.x.dtype)


def broken(step: Step) -> Flaw | None:
    """Which precondition an invalid step breaks."""
    try:
        step.evaluate()
    except MALFORMED as error:
        return error.flaw if isinstance(error, Invalid) else None
    return None

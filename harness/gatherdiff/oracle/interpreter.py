"""Evaluating a whole program, under NumPy's rules or with a contract's overrides."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gatherdiff.language.program import Program, ProgramError
from gatherdiff.language.tree import Call, Expression, Items, Literal, Name, Statement
from gatherdiff.numerics.arrays import BUDGET, Array, Budget, Data, Invalid, Refused, Undetermined
from gatherdiff.numerics.derivatives import Bounded, Derivative
from gatherdiff.numerics.gradients import Gradients
from gatherdiff.operations.operators import OPERATORS
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.oracle import views
from gatherdiff.oracle.steps import Missing, Step

# Gets a call's number and its step, and returns its result. It may raise Invalid or Undetermined.
Override = Callable[[int, Step], Any]


@dataclass(frozen=True)
class Expected:
    """Exactly one of `output`, `error` and `undefined` is set."""

    inputs: Mapping[str, Array]
    # One step and one result for each call, numbered as in `Program.calls`.
    steps: list[Step]
    results: list[Any]
    output: Array | None
    error: str | None
    undefined: str | None
    # What `gradients` holds.
    derivative: Derivative = Derivative.GRADIENT

    def under(self, derivative: Derivative) -> "Expected":
        return self if derivative is self.derivative else replace(self, derivative=derivative)

    def shaped_like(self, name: str) -> Array:
        """The array whose shape and dtype the derivative for that input has."""
        tangent = self.derivative is Derivative.TANGENT
        return self.output if tangent and self.output else self.inputs[name]

    @cached_property
    def gradients(self) -> Gradients | Bounded | None:
        """None unless the output and some input are floating."""
        if self.output is None or not self.output.floating:
            return None
        for array in self.inputs.values():
            if array.floating:
                return self.derivative.of(self.output, self.inputs)
        return None

    def wrong_values(self, actual: Data) -> Data:
        """The mask of the elements of `actual`, of the output's shape, that are not allowed."""
        assert self.output is not None
        output = self.output
        if actual.dtype == output.data.dtype and actual.tobytes() == output.data.tobytes():
            return np.zeros(output.shape, bool)
        got = actual.ravel()
        with np.errstate(all="ignore"):
            shown = output.wide() if output.inexact else output.data.ravel()
            wrong: Data = got != shown
            if wrong.any():
                margin = output.margin()
                wrong &= ~_near(got, shown, margin)
                for choices, k in _by_choices(output, wrong).items():
                    wrong[k] = bool(choices) and ~_among(got[k], choices, shown.dtype, margin[k])
        wrong = wrong.reshape(output.shape)
        axis = output.distinct_along
        return wrong if axis is None else wrong | _repeated(actual, axis)


def _repeated(data: Data, axis: int) -> Data:
    """The elements that equal an earlier one along the axis."""
    order, found = data.argsort(axis, kind="stable"), np.zeros(data.shape, bool)
    steps = np.diff(np.take_along_axis(data, order, axis), axis=axis, prepend=-1)
    np.put_along_axis(found, order, steps == 0, axis)
    return found


def _near(got: Data, allowed: Data, margin: Data) -> Data:
    result: Data = got == allowed
    if allowed.dtype.kind in "fc":
        result = result | (abs(got - allowed) <= margin) | (np.isnan(got) & np.isnan(allowed))
    return result


def _by_choices(output: Array, mask: Data) -> dict[frozenset[Any], list[int]]:
    """Grouped, because a broadcast gives one large set to many elements."""
    groups: dict[frozenset[Any], list[int]] = {}
    if output.choices is not None:
        for k in (mask & output.unsure()).nonzero()[0].tolist():
            groups.setdefault(output.choices[k], []).append(k)
    return groups


def _among(got: Data, choices: frozenset[Any], dtype: np.dtype[Any], margin: Data) -> Data:
    allowed = np.sort(np.array(list(choices), dtype))
    above = np.searchsorted(allowed, got.astype(dtype))
    # NaN sorts last.
    tried = allowed.take([above - 1, above, np.full_like(above, allowed.size)], mode="clip")
    found: Data = np.asarray(_near(got, tried, margin).any(0))
    if dtype.kind == "c":
        # The nearest complex number need not be a neighbour, but its real part is close.
        allowed = allowed[np.isfinite(allowed)]
        starts = np.searchsorted(allowed.real, got.real - margin, "left")
        stops = np.searchsorted(allowed.real, got.real + margin, "right")
        for k in (~found & (margin > 0)).nonzero()[0]:
            found[k] = _near(got[k], allowed[starts[k] : stops[k]], margin[k]).any()
    return found


def evaluate(program: Program, override: Override | None = None) -> Expected:
    """Raises ProgramError for a program past a limit. An invalid program is an outcome."""
    return Interpreter(override).finish(program)


class Interpreter:
    """Goes on past an error, so that adapters learn what they can of the later calls."""

    def __init__(self, override: Override | None = None) -> None:
        self.names: dict[str, Any] = {}
        self.steps: list[Step] = []
        self.results: list[Any] = []
        self.stop: Invalid | Undetermined | None = None
        self._override = override
        self._budget = Budget()
        # Of each statement so far.
        self._values: list[Any] = []

    def assign(self, name: str, node: Expression, is_input: bool) -> Any:
        token = BUDGET.set(self._budget)
        try:
            value = self.names[name] = self._value(node)
        finally:
            BUDGET.reset(token)
        if is_input and isinstance(value, Array):
            value.tracked = value.floating
        self._values.append(value)
        return value

    def advance(self, statements: Sequence[Statement]) -> None:
        """Evaluate the statements that have been added to a growing program."""
        for statement in statements[len(self._values) :]:
            self.assign(statement.name, statement.value, statement.is_input)

    def finish(self, program: Program) -> Expected:
        """As `evaluate`, for a program whose first statements may have been evaluated."""
        values = self._values
        try:
            self.advance(program.statements)
        except Refused as refusal:
            place = f"{program.origin}:{program.statements[len(values)].line}:1"
            raise ProgramError(f"{place}: {refusal}\nhint: {refusal.hint}") from None
        names, stop = program.input_names().items(), self.stop
        return Expected(
            {name: values[position] for position, name in names if type(values[position]) is Array},
            self.steps,
            self.results,
            output=values[-1] if values and stop is None else None,
            error=str(stop) if isinstance(stop, Invalid) else None,
            undefined=str(stop) if isinstance(stop, Undetermined) else None,
        )

    def _value(self, node: Expression) -> Any:
        if isinstance(node, Name):
            return self.names[node.id]
        if isinstance(node, Call):
            names = OPERATIONS[node.op].names
            step = Step(node.op, dict(zip(names, self._each(node.arguments), strict=True)))
            self.results.append(result := self._result(step))
            self.steps.append(step)
            return result
        if isinstance(node, Items):
            return tuple(self._each(node.items))
        if isinstance(node, Literal):
            return node.value
        return slice(*self._each((node.start, node.stop, node.step)))

    def _each(self, nodes: Iterable[Expression]) -> list[Any]:
        return [node.value if type(node) is Literal else self._value(node) for node in nodes]

    def _result(self, step: Step) -> Any:
        if self.stop is None or not holds_missing(tuple(step.arguments.values())):
            self._budget.next_step()
            if step.op != "size":
                self._budget.reserve(_elements(step.arguments.values()))
            override = self._override if self.stop is None else None
            try:
                result = override(len(self.steps), step) if override else step.evaluate()
                return views.marked(step, result) if isinstance(result, Array) else result
            except (Invalid, Undetermined) as stop:
                self.stop = self.stop or stop.with_traceback(None)
        if step.op in OPERATORS:
            return Missing(is_array(step.a) or is_array(step.b))
        return Missing(step.op != "size")


def _elements(values: Iterable[Any]) -> int:
    total = 0
    for value in values:
        kind = type(value)
        if kind is Array:
            total += value.size
        elif kind is tuple:
            total += _elements(value)
        elif kind is list and value:
            total += len(value) * (_elements(value[:1]) or 1)
    return total


def is_array(value: Any) -> bool:
    """Unlike `isinstance`, also true of an array that the oracle could not compute."""
    return value.is_array if isinstance(value, Missing) else isinstance(value, Array)


def holds_missing(value: Any) -> bool:
    if isinstance(value, slice):
        value = (value.start, value.stop, value.step)
    return (
        any(map(holds_missing, value)) if isinstance(value, tuple) else isinstance(value, Missing)
    )

"""A contract: the documented ways in which a framework departs from NumPy, as a model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, lru_cache
from typing import Any

from gatherdiff.adapters.spellings import Site, Spelling
from gatherdiff.language.program import Program
from gatherdiff.numerics.arrays import Array, Arrival, Invalid, Undetermined
from gatherdiff.numerics.derivatives import Derivative
from gatherdiff.numerics.keys import Role, as_tuple
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.interpreter import Expected, evaluate
from gatherdiff.oracle.steps import Step


class Ruling(Enum):
    # The call is an error.
    MUST_RAISE = auto()
    # A clean error from the call is allowed. If there is none, the answer is still checked.
    MAY_RAISE = auto()
    # The same for the backward pass alone.
    BACKWARD_MAY_RAISE = auto()
    # Any result or error is allowed, though no crash or hang.
    ANYTHING = auto()


class Basis(Enum):
    """The kind of source that a rule rests on. An open bug report is none."""

    DOCS = "the docs"
    MAINTAINER = "a maintainer's word"
    # An error or a warning that names the feature as unsupported.
    REFUSAL = "an explicit refusal"


# What a rule or a model makes of one call.
Decision = Callable[[Step], Ruling | Step | Array | bool | None]


@dataclass(frozen=True, kw_only=True, eq=False)
class Rule:
    title: str
    """One sentence that says what the framework does."""

    on: tuple[str, ...]
    """Operations (`gather`) or single spellings of them (`put/index_copy`)."""

    decide: Decision
    """None or False where the rule does not bear on the step, and True for MAY_RAISE.

    A Step says "it computes this instead", and later rules see that step. An Array is the answer
    itself, and ends the search. It may raise Invalid where the step is an error.
    """

    link: str
    basis: Basis = Basis.DOCS

    example: str
    """A program that would be a finding without this rule."""

    versions: str = ""
    modes: tuple[str, ...] = ()
    """Empty for all."""

    promised: bool = True
    """False where the docs are silent, so that the verdict is `undefined`, not `documented`."""

    lacks: bool = False
    """Whether it refuses for want of a feature, such as a dtype, a kind of key or a gradient.

    A release that gains the feature has improved. One that drops a check on shapes, ranks or
    ranges has not, so such a rule leaves this False.
    """

    regardless: bool = False
    """Whether it is asked even after another rule has given the answer. It then gives no other."""

    error: str = ""
    """A pattern that the error must have, where the source allows only one kind."""


def anything_if(holds: Callable[[Step], object]) -> Decision:
    return lambda step: Ruling.ANYTHING if holds(step) else None


def refusals(*rules: Rule) -> tuple[Rule, ...]:
    """A converter's rules, which hold whatever its source framework makes of the call."""
    return tuple(replace(rule, regardless=True) for rule in rules)


@dataclass
class Promise:
    """What a contract expects of one program, in one choice of spellings."""

    expected: Expected = field(init=False)
    # The rules that changed the answer, or took it away.
    changed: list[Rule] = field(default_factory=list)
    # By call number.
    may_raise: dict[int, Rule] = field(default_factory=dict)
    backward_may_raise: list[Rule] = field(default_factory=list)
    # Every rule that had something to say.
    applied: list[Rule] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        """Whether it allows more than one answer, be that an error or a result."""
        return (
            bool(self.may_raise or self.backward_may_raise) or self.expected.undefined is not None
        )

    def allow_error(self, number: int, rule: Rule) -> None:
        """The first rule stands, unless it allows only one kind of error."""
        if number not in self.may_raise or self.may_raise[number].error:
            self.may_raise[number] = rule


def promise(
    program: Program,
    spellings: Sequence[Spelling | None],
    rules: Sequence[Rule],
    derivative: Derivative = Derivative.GRADIENT,
) -> Promise:
    """Evaluate the whole program again, since one changed call changes all that follow."""
    result = Promise()
    inputs = {number: name for name, number in program.input_numbers().items()}
    calling = program.calling
    shared, forms = calling.shared, dict(calling.passed)

    def override(number: int, step: Step) -> Any:
        value = ruled(number, step)
        if isinstance(value, Array):
            value.arrival = _arrival(step.arguments.values())
            value.sized_by_data = _sized_by_data(step)
            if forms or calling.switches:
                own = [forms[inputs[number]]] if inputs.get(number) in forms else []
                value.passed = frozenset((*own, *calling.switches)).union(*_passed(step))
            if number in inputs:
                value.arrival = Arrival.RUN_TIME if inputs[number] in shared else Arrival.MAPPED
        return value

    @cache
    def in_numpy() -> Expected:
        return evaluate(program)

    def printed_alike(number: int, step: Step) -> bool:
        form = getattr(spellings[number], "form", "")
        if isinstance(form, str):
            return True
        node = list(program.calls())[number]
        return len({form(Site(it, node, repr)) for it in (step, in_numpy().steps[number])}) == 1

    def ruled(number: int, step: Step) -> Any:
        spelling = spellings[number]
        if spelling is None:
            return step.evaluate()
        if result.changed and not (spelling.expresses(step) and printed_alike(number, step)):
            # It was chosen for NumPy's operands, and means something else on the target's own.
            raise Undetermined(result.changed[-1].title)
        answer = None
        for rule in _bearing_on(spelling, tuple(rules)):
            ruling = rule.decide(step) if answer is None else _despite_an_answer(rule, step)
            if ruling is None or ruling is False:
                continue
            result.applied.append(rule)
            if ruling is True or ruling is Ruling.MAY_RAISE:
                result.allow_error(number, rule)
                continue
            if ruling is Ruling.BACKWARD_MAY_RAISE:
                result.backward_may_raise.append(rule)
                continue
            result.changed.append(rule)
            if not rule.promised and not isinstance(ruling, Ruling) and _is_invalid(step):
                # Leniency that no doc promises may end anywhere, the backward pass included.
                result.allow_error(number, rule)
                result.backward_may_raise.append(rule)
            if isinstance(ruling, Array):
                answer = ruling
                continue
            if not isinstance(ruling, Step):
                raise (Invalid if ruling is Ruling.MUST_RAISE else Undetermined)(rule.title)
            step = ruling
        return step.evaluate() if answer is None else answer

    result.expected = evaluate(program, override).under(derivative)
    return result


def refuses(spelling: Spelling, step: Step, rules: tuple[Rule, ...]) -> bool:
    """Whether some rule lets this call raise, or leaves it open. It is quicker than a `promise`."""
    try:
        rulings = [rule.decide(step) for rule in _bearing_on(spelling, rules)]
    except (Invalid, Undetermined):
        return True
    refusing = True, Ruling.MUST_RAISE, Ruling.MAY_RAISE, Ruling.ANYTHING
    return any(ruling is each for ruling in rulings for each in refusing)


def _is_invalid(step: Step) -> bool:
    try:
        step.evaluate()
    except (Invalid, Undetermined) as stop:
        return isinstance(stop, Invalid)
    return False


def _despite_an_answer(rule: Rule, step: Step) -> Ruling | Step | Array | bool | None:
    try:
        return rule.regardless and rule.decide(step)
    except Invalid:
        # Only the source framework takes this call.
        return Ruling.MAY_RAISE


@lru_cache(4096)
def _bearing_on(spelling: Spelling, rules: tuple[Rule, ...]) -> list[Rule]:
    names = {spelling.op, spelling.name, spelling.plain_name}
    return [rule for rule in rules if not names.isdisjoint(rule.on)]


def _sized_by_data(step: Step) -> bool:
    if step.op == "getitem" and Role.MASK in [part.role for part in key_parts(step)]:
        return True
    for value in step.arguments.values():
        for each in value if isinstance(value, tuple) else (value,):
            if isinstance(each, Array) and each.sized_by_data:
                return True
    return step.sized_by_data


def _passed(step: Step) -> list[frozenset[str]]:
    given = (each for value in step.arguments.values() for each in as_tuple(value))
    return [each.passed for each in given if isinstance(each, Array)]


def _arrival(values: Iterable[Any]) -> Arrival:
    found = Arrival.CONSTANT
    for value in values:
        if isinstance(value, Array):
            found = max(found, value.arrival)
        elif isinstance(value, tuple):
            found = max(found, _arrival(value))
        elif isinstance(value, slice):
            found = max(found, _arrival((value.start, value.stop, value.step)))
    return found

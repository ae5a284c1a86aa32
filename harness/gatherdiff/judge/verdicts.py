"""Judging one outcome against the oracle and the target's contract."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from gatherdiff.adapters.contract import Promise, Rule, promise
from gatherdiff.adapters.lowering import Lowered
from gatherdiff.language.program import Program
from gatherdiff.numerics.arrays import some
from gatherdiff.oracle.interpreter import Expected
from gatherdiff.targets.outcome import Outcome


class Verdict(StrEnum):
    """In order of rank: across spellings, the earliest one stands for the program."""

    WRONG_SHAPE = "wrong-shape"
    WRONG_DTYPE = "wrong-dtype"
    WRONG_VALUE = "wrong-value"
    WRONG_GRADIENT = "wrong-gradient"
    MUTATES_INPUT = "mutates-input"
    REJECTS = "rejects"
    ACCEPTS = "accepts"
    CRASH = "crash"
    HANG = "hang"
    FLAKY = "flaky"
    AGREES = "agrees"
    DOCUMENTED = "documented"
    UNDEFINED = "undefined"
    UNSUPPORTED = "unsupported"

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def is_finding(self) -> bool:
        return self.rank < _RANKS[Verdict.AGREES]


_RANKS = {verdict: rank for rank, verdict in enumerate(Verdict)}


@dataclass(frozen=True)
class Judgment:
    verdict: Verdict
    # What the outcome was held to: the contract's answer where there is one, else the oracle's.
    expected: Expected
    # The rules that explain the outcome, or that set the answer which a finding missed.
    rules: tuple[Rule, ...] = ()
    # For a finding: whether a clean error would have been allowed instead.
    may_raise: bool = False
    # For `rejects`: whether the contract allows an error here, but this one is an internal error.
    internal: bool = False
    # For a finding: whether the contract allows the outcome, but eager mode gives another.
    unlike_eager: bool = False


class Judged(Protocol):
    """An outcome with its judgment, however it was come by."""

    @property
    def expected(self) -> Expected:
        """The oracle's answer."""

    @property
    def outcome(self) -> Outcome: ...

    @property
    def judgment(self) -> Judgment: ...

    @property
    def verdict(self) -> Verdict: ...

    @property
    def hazardous(self) -> bool:
        """Whether the program may reach outside its arrays on this target."""

    @property
    def passing(self) -> object:
        """The forms and switches of the program that this target applied."""


def judge(
    program: Program,
    expected: Expected,
    lowered: Lowered,
    outcome: Outcome,
    rules: Sequence[Rule],
    *,
    prunes: bool = False,
    joint: bool = False,
    internal_errors: str = "",
) -> Judgment:
    """`prunes` and `joint` are a compiler's. They let an allowed error come in the other pass."""
    if not outcome.death and expected.undefined is None and mismatch(expected, outcome) is None:
        return Judgment(Verdict.AGREES, expected)
    promised = promise(program, lowered.spellings, rules, expected.derivative)
    expected, explaining = promised.expected, tuple(dict.fromkeys(promised.changed))
    verdict = Verdict(outcome.death) if outcome.death else mismatch(expected, outcome)
    if verdict is Verdict.REJECTS and (
        excuse := _excuse(promised, lowered, outcome, prunes, joint)
    ):
        verdict, explaining = None, (excuse,)
    if verdict is None and internal_errors and re.search(internal_errors, outcome.error or ""):
        return Judgment(Verdict.REJECTS, expected, explaining, internal=True)
    if verdict is not None:
        lenient = bool(promised.may_raise) and verdict is not Verdict.REJECTS
        return Judgment(verdict, expected, explaining, lenient or expected.output is None)
    documented = expected.undefined is None and all(rule.promised for rule in explaining)
    return Judgment(Verdict.DOCUMENTED if documented else Verdict.UNDEFINED, expected, explaining)


def mismatch(expected: Expected, outcome: Outcome) -> Verdict | None:
    """The first way in which an outcome that is no crash or hang departs from `expected`."""
    output, values = expected.output, outcome.values
    if output is not None and values is not None:
        if values.shape != output.shape:
            return Verdict.WRONG_SHAPE
        if outcome.dtype != output.dtype:
            return Verdict.WRONG_DTYPE
        if some(expected.wrong_values(values)):
            return Verdict.WRONG_VALUE
        if wrong_gradients(expected, outcome):
            return Verdict.WRONG_GRADIENT
    if outcome.mutated:
        return Verdict.MUTATES_INPUT
    if output is not None and outcome.error is not None:
        return Verdict.REJECTS
    if expected.error is not None and values is not None:
        return Verdict.ACCEPTS
    return None


def wrong_gradients(expected: Expected, outcome: Outcome) -> list[str]:
    """The inputs whose gradient is not allowed."""
    if outcome.grads is None or expected.gradients is None:
        return []
    misshapen = [
        name for name, g in outcome.grads.items() if g.shape != expected.shaped_like(name).shape
    ]
    return misshapen or list(expected.gradients.wrong(outcome.grads))


def _excuse(
    promised: Promise, lowered: Lowered, outcome: Outcome, prunes: bool, joint: bool
) -> Rule | None:
    """A rule that allows this error. It must be about the statement that raised."""
    error = outcome.error or ""
    allowing = [(k, rule) for k, rule in promised.may_raise.items() if re.search(rule.error, error)]
    late = [rule for rule in promised.backward_may_raise if re.search(rule.error, error)]
    if outcome.values is not None:
        last = len(lowered.lines) - 1
        pruned = [rule for number, rule in allowing if prunes and number < last]
        return next(iter(late + pruned), None)
    for number, rule in allowing:
        if outcome.line in (None, *lowered.lines_of(number)):
            return rule
    return next(iter(late), None) if joint else None

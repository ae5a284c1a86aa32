"""Comparing two releases, outcome against outcome."""

import hashlib
from enum import StrEnum

import numpy as np

from gatherdiff.judge.verdicts import Judged, Verdict, mismatch


class ChangeKind(StrEnum):
    REGRESSION = "regression"
    NOW_REJECTS = "now-rejects"
    NOW_ACCEPTS = "now-accepts"
    RESULT_CHANGED = "result-changed"
    FIX = "fix"
    IMPROVEMENT = "improvement"

    @property
    def for_the_better(self) -> bool:
        return self in (ChangeKind.FIX, ChangeKind.IMPROVEMENT)


def change(old: Judged, new: Judged) -> ChangeKind | None:
    """Both trials are of one program in the same spellings."""
    # A release that lacks a form or a switch was asked something else.
    if old.passing != new.passing:
        return None
    if old.verdict.is_finding != new.verdict.is_finding:
        if digest(old) == digest(new):
            # The contract moved, and the framework did not.
            return None
        return ChangeKind.FIX if old.verdict.is_finding else ChangeKind.REGRESSION
    # A bug often returns whatever was in memory, so the same bug on both sides is no change.
    if old.verdict is new.verdict and (old.verdict.is_finding or old.verdict is Verdict.AGREES):
        return None
    if old.expected.undefined is not None:
        return None
    # The heap decides whether a stray access kills the process, and what it reads.
    if new.hazardous and old.verdict.is_finding and Verdict.CRASH in (old.verdict, new.verdict):
        return None
    before, after = _progress(old), _progress(new)
    if after > before and _lacked(old) and new.verdict in (Verdict.AGREES, Verdict.DOCUMENTED):
        return ChangeKind.IMPROVEMENT
    if before != after:
        return ChangeKind.NOW_ACCEPTS if after > before else ChangeKind.NOW_REJECTS
    if old.outcome.values is None or digest(old) == digest(new):
        return None
    allowed = old.judgment.expected
    if allowed.output is not None and not old.verdict.is_finding:
        another_pick = mismatch(allowed, new.outcome) in (None, Verdict.REJECTS)
        return None if another_pick else ChangeKind.RESULT_CHANGED
    stray = new.hazardous and old.verdict is new.verdict is Verdict.UNDEFINED
    return None if stray and _form(old) == _form(new) else ChangeKind.RESULT_CHANGED


def _lacked(trial: Judged) -> bool:
    """Whether it was refused for want of a feature, and not by a check that has since gone."""
    return any(rule.lacks for rule in trial.judgment.rules[-1:])


def _form(trial: Judged) -> tuple[object, ...]:
    values = trial.outcome.values
    return None if values is None else values.shape, trial.outcome.dtype


def _progress(trial: Judged) -> int:
    """0 for no result, 1 if the backward pass raised, 2 if nothing did."""
    return (trial.outcome.values is not None) + (trial.outcome.error is None)


def digest(trial: Judged) -> int:
    """Equal, in any process, for outcomes that differ in no more than an error's message."""
    outcome = trial.outcome
    arrays = [] if outcome.values is None else [outcome.values, *(outcome.grads or {}).values()]
    # Adding zero makes -0.0 and 0.0 alike, and NaN has many bit patterns.
    with np.errstate(all="ignore"):
        contents = tuple((a.shape, np.where(a == a, a + 0, np.nan).tobytes()) for a in arrays)
    facts = outcome.death, outcome.error is None, outcome.dtype, outcome.mutated, contents
    return int.from_bytes(hashlib.blake2b(repr(facts).encode(), digest_size=8).digest())

"""Whether two groups are near enough to be one bug."""

import re
from dataclasses import dataclass
from functools import cached_property

from gatherdiff.judge.verdicts import Verdict
from gatherdiff.triage.features import INCIDENTAL, INVALID, implied_by, telling

# To a compiler, or to `vmap`, these are all operands that are the same on every call.
_FIXED = {
    **dict.fromkeys(("array is a constant", "shared array"), "fixed array"),
    **dict.fromkeys(("value is a constant", "shared value"), "fixed value"),
    **dict.fromkeys(("index is a constant", "shared index", "Python list or bool"), "fixed index"),
    **dict.fromkeys(("mask is a constant", "shared mask"), "fixed index"),
}
_SECOND_CALL, _OTHER_SIZES = "second call", "second call at other sizes"
# Each kernel has its own early return for an empty array.
_COMMON = INCIDENTAL | {"empty array"}
_SUBSCRIPTS = {"getitem/__getitem__", "setitem/__setitem__"}
# How an axis in the wrong place shows.
_MISPLACED = {Verdict.WRONG_SHAPE, Verdict.WRONG_VALUE, Verdict.REJECTS}
_NATIVE_LINE = re.compile(r'(\w+\.(?:cc|cpp|cu|h))"?:(\d+)')
_PARTICULARS = re.compile(r"\[[^][]*\]|\([^()]*\)|\d+")


@dataclass(frozen=True)
class Likeness:
    """What is compared of a group."""

    symptom: str
    spelling: str
    implementation: str
    trigger: frozenset[str]
    # The line of the framework's native source that raised, and its message less any sizes.
    place: tuple[str, str] | None
    message: str | None

    @classmethod
    def of(
        cls, symptom: str, spelling: str, implementation: str, trigger: frozenset[str], error: str
    ) -> "Likeness":
        names = frozenset(it for name in trigger for it in _meanings(name))
        lines = error.strip().splitlines() if symptom == Verdict.REJECTS else []
        place = [None, *_NATIVE_LINE.findall("\n".join(lines))][-1]
        # The cause stands first or last, and between the two may be the program's own source.
        masked = [re.findall("[A-Za-z]+", _PARTICULARS.sub("", line)) for line in lines]
        sentences = [words for words in masked if len(words) > 2]
        message = " ".join(masked[0] + sentences[-1]) if sentences else None
        return cls(symptom, spelling, implementation, names, place, message)

    @cached_property
    def essence(self) -> frozenset[str]:
        return self.trigger - INCIDENTAL

    @cached_property
    def marks(self) -> frozenset[str]:
        """The most particular of its features."""
        return frozenset(n for n in telling(self.trigger) if not n.startswith(INVALID)) - _COMMON


def _meanings(name: str) -> tuple[str, ...]:
    """A selection has a size that is not known beforehand, as an input of other sizes has."""
    return (_SECOND_CALL, _OTHER_SIZES) if name.endswith("selection") else (_FIXED.get(name, name),)


def covers(main: Likeness, other: Likeness) -> bool:
    """The same symptom in the same code, wherever the other one's trigger is."""
    if (main.implementation, main.symptom) != (other.implementation, other.symptom):
        return False
    if main.trigger:
        return main.trigger <= other.trigger
    # The plainest call fails, which says nothing of a call that needs a feature to fail.
    return all(name.startswith(INVALID) for name in other.trigger)


def resembles(main: Likeness, other: Likeness) -> bool:
    """Weaker evidence than `covers`: too weak to let a known issue stand for the other."""
    narrower = main.essence <= other.essence if main.essence else not other.essence
    if narrower and main.place is not None and main.place == other.place:
        return True
    shared = main.marks & other.trigger | other.marks & main.trigger
    if shared and main.message is not None and main.message == other.message:
        return True
    one_code, symptoms = main.implementation == other.implementation, {main.symptom, other.symptom}
    subscripts = {main.spelling, other.spelling} == _SUBSCRIPTS
    alike = len(symptoms) == 1 or ((one_code or subscripts) and symptoms <= _MISPLACED)
    if one_code:
        # What a mode keeps of one call for the next shows with many kinds of key.
        kept = len(symptoms) == 1 and _SECOND_CALL in main.trigger & other.trigger
        rare = alike and len(main.marks & other.marks) > 1
        return kept or rare or (len(symptoms) > 1 and _may_show_as(main, other))
    # Two operations seldom need the same rare features to fail, but for one reason.
    rare = len(main.marks) > 1 or (subscripts and len(symptoms) == 1 and len(main.essence) > 2)
    return alike and rare and main.essence ^ other.essence <= {_OTHER_SIZES}


def _may_show_as(main: Likeness, other: Likeness) -> bool:
    if not main.trigger or not main.trigger <= other.trigger:
        return False
    extra = other.essence - main.trigger
    fatal = other.symptom in (Verdict.CRASH, Verdict.HANG)
    if main.symptom == Verdict.WRONG_GRADIENT and not fatal:
        return not extra
    # A special case of one of its features, as a mask is of an index array.
    return all(implied_by([name]) & main.trigger for name in extra)

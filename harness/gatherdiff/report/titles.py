"""A finding or a change as a sentence that says what is wrong, or what happens now."""

import re
import textwrap

from gatherdiff.features import NOT_REDUCED
from gatherdiff.report.phrases import Item
from gatherdiff.store.concluding import NOW, heading
from gatherdiff.store.results import Finding

_FAULTS = {
    "wrong-shape": "returns the wrong shape",
    "wrong-dtype": "returns the wrong dtype",
    "wrong-value": "returns wrong values",
    "wrong-gradient": "gives a wrong gradient",
    "mutates-input": "changes its input",
    "rejects": "refuses a valid call",
    "accepts": "accepts an invalid call",
    "crash": "kills the process",
    "hang": "never returns",
    "flaky": "fails in some runs",
}
_SYNTAX = {"__getitem__": "x[key]", "__setitem__": "x[key] = value"}
_MOST_OF_AN_ERROR = 100


def title(item: Item, native: bool = False) -> str:
    """With `native`, the function is named as its framework does."""
    return ": ".join(filter(None, parts(item, native)))


def parts(item: Item, native: bool = False) -> tuple[str, str]:
    """What happens, and on what condition. A known issue keeps its own title."""
    subject = heading(item.call, [])
    rest = item.title.removeprefix(subject).removesuffix(f" {NOW.get(item.symptom)}")
    if not item.title.startswith(subject) or (rest and not rest.startswith(": ")):
        return item.title, ""
    if native:
        name = item.spelling.partition(":")[0] or item.operation
        subject = _SYNTAX.get(name, name)
    # A trigger has `_` for each size in the precondition that a call breaks.
    features = re.sub(r"\b_\b", "N", rest.removeprefix(": ").replace("invalid: ", "")).split(", ")
    detail = ", ".join(each for each in features if each != NOT_REDUCED) or _error(item)
    return f"{subject} {_predicate(item)}", detail


def _predicate(item: Item) -> str:
    if isinstance(item, Finding):
        return _FAULTS[item.verdict]
    if item.kind == "regression":
        return f"now {_FAULTS.get(item.verdict or '', 'fails')}"
    return NOW.get(item.kind, "no longer fails")


def _error(item: Item) -> str:
    """Where no feature tells one refusal from another, the start of its message does."""
    actual = item.actual if isinstance(item, Finding) else ""
    found = re.search(r"^error[^:\n]*: (.*)", actual, re.MULTILINE)
    return textwrap.shorten(found[1], _MOST_OF_AN_ERROR, placeholder=" ...") if found else ""

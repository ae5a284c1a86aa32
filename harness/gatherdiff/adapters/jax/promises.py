"""The options by which a caller promises something of its indices, and where each one is true."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gatherdiff.adapters import conditions
from gatherdiff.adapters.spellings import Spelling
from gatherdiff.numerics.keys import Part, Role
from gatherdiff.oracle.indices import indices, key_parts, repeats
from gatherdiff.oracle.steps import Step


def selecting(step: Step) -> list[Part]:
    """The parts of the key that do not leave their axes whole."""
    return [
        part
        for part in key_parts(step)
        if part.role is not Role.ELLIPSIS
        and not (part.role is Role.SLICE and part.plain == slice(None))
    ]


def distinct(step: Step) -> bool:
    return not (repeats(step) or conditions.out_of_range(step))


def _by_arrays(step: Step) -> bool:
    """A promise is worth making only for index arrays, as JAX sees it for other keys."""
    return any(index.values.ndim for index in indices(step))


def _unique(step: Step) -> bool:
    """A negative index names the language's element only in a key, and if it is not clipped."""
    counted_back = "key" in step.arguments and step.get("mode") != "clip"
    return (_by_arrays if counted_back else _from_the_front)(step) and distinct(step)


def _from_the_front(step: Step) -> bool:
    return _by_arrays(step) and not conditions.negative_index(step)


def _sorted(step: Step) -> bool:
    """Only one vector of indices has an order that is beyond doubt."""
    found = indices(step)
    if len(found) != 1 or len(selecting(step)) > 1 or found[0].values.ndim != 1:
        return False
    if step.get("batch_dims"):
        return False
    values = found[0].values
    inside = _from_the_front(step) and not found[0].out_of_range
    return inside and bool(np.all(values[:-1] <= values[1:]))


def _promising(
    keyword: str, value: object, true: Callable[[Step], bool], versions: str = ""
) -> Callable[[Spelling], Spelling]:
    def variant(plain: Spelling) -> Spelling:
        edited = plain.edited(
            f":{keyword}", lambda form: f"{form.removesuffix(')')}, {keyword}={value!r})", versions
        )
        # `.get()` has no argument for the option to follow.
        edited = edited.edited(edited.variant, lambda form: form.replace("(, ", "("))
        return replace(edited, when=lambda step: plain.when(step) and true(step))

    return variant


unique = _promising("unique_indices", True, _unique)
in_order = _promising("indices_are_sorted", True, _sorted)
unwrapped = _promising("wrap_negative_indices", False, _from_the_front, ">=0.8.1")
# For a call that has no mode. With every index in range, clipping changes nothing.
clipped = _promising("mode", "clip", lambda step: not conditions.out_of_range(step))

"""The one vocabulary for steering, coverage, triggers and known issues.

Features nest: a bool scalar is also a mask. So a step can always be made plainer without gaining
a feature.
"""

from collections.abc import Collection, Mapping
from functools import cache

import numpy as np

from gatherdiff.features import (
    arguments,
    calling,
    chains,
    dtypes,
    failures,
    keys,
    options,
    origins,
    positions,
    shapes,
    values,
)
from gatherdiff.features.facts import MALFORMED, Facts
from gatherdiff.features.failures import DAMAGES, FLAWS, INVALID, NOT_REDUCED, UNLIKE, flaw
from gatherdiff.features.feature import Detector, Family, Feature

__all__ = ["DAMAGES", "FLAWS", "INVALID", "NOT_REDUCED", "UNLIKE", "flaw"]

# The reducer takes features out in this order.
_MODULES = (
    *(calling, options, arguments, dtypes, keys, shapes),
    *(positions, values, origins, chains, failures),
)
VOCABULARY: Mapping[str, Feature] = {it.name: it for module in _MODULES for it in module.FEATURES}
IN_TRIGGERS = frozenset(name for name, it in VOCABULARY.items() if it.key)
COUNTED = frozenset(name for name, it in VOCABULARY.items() if it.counted or it.steered)
STEERED = tuple(name for name, it in VOCABULARY.items() if it.steered)


@np.errstate(all="ignore")
def found(call: Facts, among: frozenset[str]) -> frozenset[str]:
    names = []
    for name, detector in _detectors(among):
        # For every feature of every program, `contextlib.suppress` is too slow.
        try:
            if name is None:
                names += detector(call)
            elif detector(call):
                names.append(name)
        except MALFORMED:
            pass
    return among.intersection(names)


@cache
def _detectors(among: frozenset[str]) -> list[tuple[str | None, Detector]]:
    """Each once, with the name of its feature unless it serves a family."""
    pairs = ((name, VOCABULARY[name].detector) for name in among)
    return [*{(None, it.names) if isinstance(it, Family) else (name, it) for name, it in pairs}]


def telling(trigger: Collection[str]) -> list[str]:
    """A trigger without the features that another of them implies."""
    return sorted(set(trigger) - implied_by(trigger))


def implied_by(names: Collection[str]) -> set[str]:
    return {each for name in names if name in VOCABULARY for each in VOCABULARY[name].implies}

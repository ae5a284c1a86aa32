"""Outcomes and expectations, as text for people and as JSON."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from gatherdiff.numerics.arrays import Data
from gatherdiff.oracle.interpreter import Expected
from gatherdiff.targets.outcome import Outcome

_MOST_SHOWN = 64


def as_outcome(expected: Expected) -> Outcome:
    output = expected.output
    if output is None:
        return Outcome(error=expected.error)
    return Outcome(
        output.dtype, output.plain(), expected.gradients.shown if expected.gradients else None
    )


def describe_expected(expected: Expected, gradients: bool = True) -> str:
    if expected.undefined is not None:
        return f"anything but a crash or a hang: {expected.undefined}"
    text = describe_outcome(as_outcome(expected), gradients)
    several = expected.output is not None and expected.output.choices is not None
    return text + "\n(one of several allowed results)" * several


def describe_outcome(outcome: Outcome, gradients: bool = True) -> str:
    lines = []
    if outcome.values is not None:
        lines.append(f"{outcome.dtype} {outcome.values.shape}: {_brief(outcome.values)}")
    if gradients:
        lines += [f"gradient of {name}: {_brief(g)}" for name, g in (outcome.grads or {}).items()]
    if outcome.error is not None:
        kind = outcome.death or (
            "error" if outcome.values is None else "error in the backward pass"
        )
        lines.append(f"{kind}: {outcome.error}")
    return "\n".join(lines + [f"the input {name} was changed" for name in outcome.mutated])


def beside_arrays(description: str, gradients: bool = True) -> str:
    """What is left of an outcome's description once its result, and any `gradients`, are drawn."""
    lines = description.splitlines()[1:]
    rest = itertools.dropwhile(lambda line: gradients and line.startswith("gradient of "), lines)
    return "\n".join(rest)


def _brief(data: Data) -> str:
    if data.size <= _MOST_SHOWN:
        return str(data.tolist()) if data.size else "[]"
    return f"{data.ravel()[:_MOST_SHOWN].tolist()}"[:-1] + f", ...] ({data.size} elements, flat)"


def expected_json(expected: Expected) -> Mapping[str, Any]:
    if expected.undefined is not None:
        return {"undefined": expected.undefined}
    return outcome_json(as_outcome(expected))


def outcome_json(outcome: Outcome) -> Mapping[str, Any]:
    if outcome.error is not None or outcome.values is None:
        return {"error": outcome.error}
    return {
        "shape": list(outcome.values.shape),
        "dtype": outcome.dtype,
        "values": _json(np.asarray(outcome.values).tolist()),
        "grads": {name: _json(g.tolist()) for name, g in (outcome.grads or {}).items()},
    }


def _json(value: Any) -> Any:
    if isinstance(value, list):
        return [_json(each) for each in value]
    plain = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if plain else str(value)

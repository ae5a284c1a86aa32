"""Features of where one operand comes from, if it is no input."""

from gatherdiff.features.facts import OPERANDS, Facts
from gatherdiff.features.feature import Cut, Family, Feature
from gatherdiff.numerics.keys import Role
from gatherdiff.operations.registry import INPUTS, VIEWS
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step

_OPERAND_KEYS = {"array": "x", "index": "i", "mask": "m", "value": "v"}
_KIND_KEYS = {"constant": "const", "view": "view", "selection": "sel", "result": "res"}
_STEERED = ("array is a constant", "array is a selection")


def kind(maker: Step) -> str:
    """Of a step's result. A selection is read through a mask, so its size is known only late."""
    if maker.op == "getitem":
        return "selection" if any(part.role is Role.MASK for part in key_parts(maker)) else "view"
    if maker.sized_by_data:
        return "selection"
    return "constant" if maker.op in INPUTS else "view" if maker.op in VIEWS else "result"


def parameters(call: Facts) -> dict[str, str]:
    """Those of these features that a call has, each with the parameter that it speaks of."""
    return {f"{OPERANDS[name]} is a {kind(maker)}": name for name, _, maker in call.made}


def _origin(operand: str, made_as: str) -> Feature:
    name, key = f"{operand} is a {made_as}", f"{_OPERAND_KEYS[operand]}.{_KIND_KEYS[made_as]}"
    counted, steered = made_as == "constant", name in _STEERED
    return Feature(name, key, Family(parameters), Cut.BEFORE, counted=counted, steered=steered)


FEATURES = tuple(_origin(operand, each) for operand in _OPERAND_KEYS for each in _KIND_KEYS)

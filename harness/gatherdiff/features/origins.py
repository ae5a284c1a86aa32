"""Features of where one operand comes from, if it is no input."""

from gatherdiff.features.facts import OPERANDS, Facts
from gatherdiff.features.feature import Cut, Family, Feature
from gatherdiff.language.tree import LAYOUTS
from gatherdiff.numerics.keys import Role, as_tuple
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
    made = {f"{OPERANDS[name]} is a {kind(maker)}": name for name, _, maker in call.made}
    return {f"{OPERANDS[name]} is a view": name for name in laid_out(call)} | made


def laid_out(call: Facts) -> dict[str, str]:
    """The parameters that hold an input which is passed as a view, each with that input."""
    inputs = call.expected.inputs
    return {
        parameter: name
        for name, form in call.program.calling.passed
        for parameter, given in call.step.arguments.items()
        if form in LAYOUTS and parameter in OPERANDS
        if any(each is inputs.get(name) for each in as_tuple(given))
    }


def _origin(operand: str, made_as: str) -> Feature:
    name, key = f"{operand} is a {made_as}", f"{_OPERAND_KEYS[operand]}.{_KIND_KEYS[made_as]}"
    counted, steered = made_as == "constant", name in _STEERED
    return Feature(name, key, Family(parameters), Cut.BEFORE, counted=counted, steered=steered)


FEATURES = tuple(_origin(operand, each) for operand in _OPERAND_KEYS for each in _KIND_KEYS)

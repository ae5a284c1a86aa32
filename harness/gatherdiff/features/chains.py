"""Features of a call's place in its chain: how any operand is laid out, and what comes next."""

from collections.abc import Iterator

from gatherdiff.features.facts import Facts
from gatherdiff.features.facts import maker as maker_of
from gatherdiff.features.feature import Cut, Family, Feature
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.operations.registry import INPUTS, OPERATIONS
from gatherdiff.oracle.steps import Step

_LAYOUTS = {operation.layout for operation in OPERATIONS.values()}
_USES = {name: operation.covered_as or name for name, operation in OPERATIONS.items()}


def _layouts(call: Facts) -> Iterator[str]:
    for _, array, maker in call.made:
        if array is call.step.value and _is_read_from(call, maker):
            yield "value read from the array"
        elif maker.op == "getitem" and array.viewing:
            yield "strided or offset"
        elif maker.op not in INPUTS:
            yield OPERATIONS[maker.op].layout


def _is_read_from(call: Facts, step: Step) -> bool:
    """Directly, or by way of one further call."""
    source = step.get("x") or step.get("a")
    before = source is not call.x and maker_of(call.expected, source)
    return source is call.x or bool(before and before.get("x") is call.x)


def _indices(step: Step) -> set[Array]:
    given = step.arguments.get("key", step.arguments.get("index", step.get("mask")))
    return {each for each in as_tuple(given) if isinstance(each, Array) and each is not step.x}


def _in_the_program(call: Facts) -> Iterator[str]:
    for number, step in enumerate(call.expected.steps):
        if step.op == "size":
            yield "symbolic sizes"
        elif step.op == "base" and step.x is call.result:
            yield "write through a view"
        elif number < call.number and step.indexes and _indices(step) & _indices(call.step):
            yield "index used twice"
        if number > call.number and step.get("x") is call.x:
            yield "operand used again"


def _used(call: Facts) -> bool:
    return call.number < len(call.expected.steps) - 1


def _neighbours(call: Facts) -> Iterator[str]:
    """A compiler fuses a call with the one that made its array, and with the next."""
    if call.made and call.made[0][0] == "x":
        yield f"after {call.made[0][2].op}"
    for step in call.expected.steps[call.number + 1 :]:
        if call.result in map(step.get, ("x", "a", "b")):
            yield f"before {_USES[step.op]}"
            return


FEATURES = (
    *(Feature(name, None, Family(_layouts), steered=True) for name in sorted(_LAYOUTS)),
    Feature("strided or offset", None, Family(_layouts), steered=True),
    Feature("value read from the array", None, Family(_layouts), steered=True),
    Feature("index used twice", None, Family(_in_the_program), steered=True),
    Feature("operand used again", None, Family(_in_the_program), steered=True),
    Feature("write through a view", None, Family(_in_the_program), steered=True),
    Feature("symbolic sizes", None, Family(_in_the_program), counted=True),
    Feature("result used further", "call.used", _used, Cut.AFTER, steered=True),
    *(Feature(f"after {op}", None, Family(_neighbours), counted=True) for op in OPERATIONS),
    *(
        Feature(f"before {use}", None, Family(_neighbours), counted=True)
        for use in sorted({*_USES.values()})
    ),
)

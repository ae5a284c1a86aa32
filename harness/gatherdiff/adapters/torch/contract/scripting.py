"""The part of Python's indexing that TorchScript leaves out."""

from typing import Any

from gatherdiff.adapters.contract import Rule
from gatherdiff.adapters.torch.contract.keys import BRACKETS, is_nested_list
from gatherdiff.adapters.torch.contract.sources import SCRIPT_COVERAGE, docs, issue, pull
from gatherdiff.oracle.arithmetic import shape_of
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.keys import as_tuple
from gatherdiff.oracle.steps import Step

_VECTOR = 'x = arange((3,), "float32")\n'


def _array_after_ellipsis(step: Step) -> bool:
    key = as_tuple(step.key)
    first = next((k for k, part in enumerate(key) if part is ...), len(key))
    return any(isinstance(part, Array | list) for part in key[first:])


def _no_such_expression(step: Step) -> bool:
    key = as_tuple(step.key)
    return not key or step.key is ... or any(isinstance(part, bool) for part in key)


def _is_empty_list(part: Any) -> bool:
    return isinstance(part, list) and 0 in shape_of(part)


RULES = (
    Rule(
        title="A nested list that is the whole key stays one index, as in NumPy.",
        on=BRACKETS,
        decide=lambda step: is_nested_list(step.key) and step.but(key=(step.key,)),
        link=pull(37848),
        example='x = arange((2, 3), "uint8")\nout = sum(x[[[0, 1], [1, 0]]], 0)',
        modes=("script",),
        promised=False,
    ),
    Rule(
        title="No tensor or list can follow `...` in a key.",
        on=BRACKETS,
        decide=_array_after_ellipsis,
        link=issue(34837),
        example=_VECTOR + "out = x[..., [0]]",
        modes=("script",),
    ),
    Rule(
        title="A key cannot hold a Python bool, nor be `()` or a bare `...`.",
        on=BRACKETS,
        decide=_no_such_expression,
        link=SCRIPT_COVERAGE,
        example=_VECTOR + "out = x[True]",
        modes=("script",),
    ),
    Rule(
        title="An empty list is taken for a list of tensors, and so is no index.",
        on=BRACKETS,
        decide=lambda step: any(map(_is_empty_list, as_tuple(step.key))),
        link=docs("jit.annotate"),
        example=_VECTOR + "out = x[[]]",
        modes=("script",),
    ),
    Rule(
        title="A key cannot hold a list.",
        on=BRACKETS,
        decide=lambda step: any(isinstance(part, list) for part in as_tuple(step.key)),
        link=pull(37848),
        example='x = arange((2, 3), "float32")\nout = x[:, [0]]',
        versions="<1.6",
        modes=("script",),
    ),
)

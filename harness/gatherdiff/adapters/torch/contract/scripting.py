"""The part of Python's indexing that TorchScript leaves out."""

from gatherdiff.adapters.contract import Rule
from gatherdiff.adapters.torch.contract.keys import BRACKETS, is_nested_list, misfit_as_index_array
from gatherdiff.adapters.torch.contract.sources import SCRIPT_COVERAGE, docs, issue
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.keys import as_tuple
from gatherdiff.oracle.steps import Step

_VECTOR = 'x = arange((3,), "float32")\n'


def _array_after_ellipsis(step: Step) -> bool:
    key = as_tuple(step.key)
    first = next((k for k, part in enumerate(key) if part is ...), len(key))
    return any(isinstance(part, Array | list) for part in key[first:])


def _bool_or_nothing(step: Step) -> bool:
    key = as_tuple(step.key)
    return not key or any(isinstance(part, bool) for part in key)


RULES = (
    Rule(
        title="A nested list that is the whole key stays one index, as in NumPy.",
        on=BRACKETS,
        decide=lambda step: is_nested_list(step.key) and step.but(key=(step.key,)),
        link=issue(10774),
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
        title="A key cannot hold a Python bool, nor be the empty tuple.",
        on=BRACKETS,
        decide=_bool_or_nothing,
        link=SCRIPT_COVERAGE,
        example=_VECTOR + "out = x[True]",
        modes=("script",),
    ),
    Rule(
        title="An index with no axes is an index array, not an int, and has its dtype rules.",
        on=BRACKETS,
        decide=lambda step: misfit_as_index_array(step, as_tuple(step.key)),
        link=docs("Tensor.index_put_"),
        example=_VECTOR + 'i = array(1, "int16")\nout = x[i]',
        modes=("script",),
        promised=False,
    ),
)

"""What JAX will not take as a key or an argument."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Basis, Rule, anything_if
from gatherdiff.adapters.jax.contract import links
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import Role
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step


def _list_argument(step: Step) -> bool:
    if step.op == "setitem":
        return step.operator is not None and isinstance(step.v, list)
    return any(isinstance(argument, list) for argument in step.arguments.values())


def _scalar_mask(step: Step) -> bool:
    return any(part.role is Role.MASK and not part.span for part in key_parts(step))


def _bool_index(step: Step) -> bool:
    return isinstance(step.index, Array) and step.index.dtype == "bool"


RULES = (
    Rule(
        title="A list cannot be the whole key, though it can be a part of a tuple.",
        on=conditions.SUBSCRIPT,
        decide=lambda step: isinstance(step.key, list),
        link=links.INDEXING_SOURCE,
        basis=Basis.REFUSAL,
        example='x = arange((3,), "float32")\nout = x[[0, 1]]',
        lacks=True,
    ),
    Rule(
        title="Functions and operators take arrays and scalars, and no lists.",
        on=(
            "take",
            "take_along_axis",
            "put",
            "put_along_axis",
            *conditions.MASKED,
            "setitem",
            "where",
        ),
        decide=_list_argument,
        link=links.SHARP_BITS,
        example='x = arange((3,), "float32")\nout = take(x, [0, 1])',
        lacks=True,
    ),
    Rule(
        title="A key cannot hold `True`, `False` or a mask with no axes.",
        on=conditions.SUBSCRIPT,
        decide=_scalar_mask,
        link="https://github.com/jax-ml/jax/pull/7925",
        basis=Basis.MAINTAINER,
        example='x = arange((3,), "float32")\nout = x[True]',
        versions="<0.4.25",
        lacks=True,
    ),
    Rule(
        title="`take` asks for integer indices, and need not read bools as 0 and 1.",
        on=("take",),
        decide=anything_if(_bool_index),
        link=links.page("numpy.take"),
        example=(
            'x = arange((3,), "float32")\nout = take(x, array([True], "bool"), 0, mode="clip")'
        ),
        lacks=True,
    ),
)

"""What pytorch-to-returnn says that it has not implemented."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from operator import mul

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Rule, Ruling, refusals
from gatherdiff.oracle.arrays import Array
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.keys import Role
from gatherdiff.oracle.steps import Step

# The commit of the last release.
_SOURCE = "https://github.com/rwth-i6/pytorch-to-returnn/blob/9b54ce2"
_TENSOR = f"{_SOURCE}/pytorch_to_returnn/torch/tensor.py"
_NAMING = f"{_SOURCE}/pytorch_to_returnn/naming/naming.py"
_STATUS = f"{_SOURCE}/pytorch_to_returnn/torch/README.md#status"

_MATRIX = 'x = arange((2, 3), "float32")\n'


def _unless_plain(condition: Callable[[Step], bool]) -> Callable[[Step], bool]:
    """A step that only PyTorch takes, and NumPy does not, may be refused too."""
    return lambda step: not conditions.is_valid(step) or condition(step)


def _other_part(step: Step) -> bool:
    in_tuple = isinstance(step.key, tuple)
    return any(
        part.role is Role.ELLIPSIS
        or isinstance(part.given, list)
        or (in_tuple and (part.given is None or isinstance(part.given, bool)))
        for part in key_parts(step)
    )


def _short_key(step: Step) -> bool:
    return not step.x.ndim or (isinstance(step.key, tuple) and len(step.key) != step.x.ndim)


def _by_mask(step: Step) -> bool:
    return any(part.role is Role.MASK for part in key_parts(step))


def _slice_outside(step: Step) -> bool:
    slices = [(p.plain, step.x.shape[p.axis]) for p in key_parts(step) if p.role is Role.SLICE]
    return any(abs(end or 0) > size for part, size in slices for end in (part.start, part.stop))


def _does_nothing(step: Step) -> bool:
    """The replacement then returns the very tensor that it was given."""
    if step.op == "getitem":
        return isinstance(step.key, tuple) and all(
            isinstance(part, slice) and not part.start and not part.stop and part.step in (1, None)
            for part in step.key
        )
    return step.op in ("copy", "astype") or step.evaluate().shape == step.x.shape


def _regroups(step: Step) -> bool:
    """Some axis is neither merged with its neighbours nor split, but a part of it moves."""
    old, new = ({*accumulate(each.shape, mul)} for each in (step.x, step.evaluate()))
    ends = sorted((old | new) - {1})
    return any(
        {a in old, b in old} == {a in new, b in new} == {True, False} for a, b in pairwise(ends)
    )


def _has_empty(step: Step) -> bool:
    result = step.evaluate()
    return not all(
        each.size for each in (*conditions.arrays(step), result) if isinstance(each, Array)
    )


CONTRACT = refusals(
    Rule(
        title="Writes in place are not supported: one may be refused, or left out of the network.",
        on=("setitem",),
        decide=lambda step: Ruling.ANYTHING,
        link=f"{_SOURCE}/Unsupported.md#inplace-ops",
        example=_MATRIX + "x[0] = 1",
    ),
    Rule(
        title="A key cannot hold a list or `...`, nor `None` or a bool beside other parts.",
        on=("getitem",),
        decide=_unless_plain(_other_part),
        link=_TENSOR,
        example=_MATRIX + "out = x[..., 1:]",
    ),
    Rule(
        title="A key of several parts must have one for each axis, and a scalar takes no key.",
        on=("getitem",),
        decide=_short_key,
        link=_TENSOR,
        example='x = arange((2, 3, 4), "float32")\nout = x[:, 1:]',
    ),
    Rule(
        title="Masks are not implemented.",
        on=("getitem",),
        decide=_unless_plain(_by_mask),
        link=_STATUS,
        example=_MATRIX + 'm = array([True, False], "bool")\nout = x[m]',
        promised=False,
    ),
    Rule(
        title="A negative index goes to `tf.gather` as it is, which may refuse it.",
        on=("getitem",),
        decide=_unless_plain(conditions.negative_index),
        link=_STATUS,
        example=_MATRIX + 'i = array([-1], "int64")\nout = x[i]',
        promised=False,
    ),
    Rule(
        title="A slice that reaches past its axis may be refused.",
        on=("getitem",),
        decide=_unless_plain(_slice_outside),
        link=f"{_SOURCE}/pytorch_to_returnn/torch/nn/modules/operator.py",
        example=_MATRIX + "out = x[:, 1:5]",
        promised=False,
    ),
    Rule(
        title="A size cannot stand to the left of a tensor in arithmetic.",
        on=conditions.ARITHMETIC,
        decide=lambda step: type(step.a) is int and isinstance(step.b, Array),
        link=f"{_SOURCE}/pytorch_to_returnn/torch/_C.py",
        example=_MATRIX + "out = x.shape[0] * x",
    ),
    Rule(
        title="The output of a network cannot be its input.",
        on=("getitem", "copy", "astype", "reshape"),
        decide=_unless_plain(_does_nothing),
        link=_NAMING,
        example=_MATRIX + "out = x[:, :]",
    ),
    Rule(
        title="A reshape may only merge whole axes and split them.",
        on=("reshape",),
        decide=_unless_plain(_regroups),
        link=f"{_SOURCE}/pytorch_to_returnn/torch/nn/functional.py",
        example=_MATRIX + "out = reshape(x, (3, 2))",
    ),
    Rule(
        title="An empty tensor may be refused.",
        on=(
            "getitem",
            "reshape",
            "transpose",
            "expand_dims",
            "broadcast_to",
            "concat",
            "sum",
            *conditions.ARITHMETIC,
        ),
        decide=_unless_plain(_has_empty),
        link=_STATUS,
        example='x = zeros((2, 0), "float32")\nout = concat([x, x], 1)',
        promised=False,
    ),
)

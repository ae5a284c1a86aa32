"""The forms of a `passed` line that frameworks with NumPy's subscripts write alike."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from math import prod

from gatherdiff.adapters.conditions import passed
from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.invocation import Argument, Form, listed
from gatherdiff.operations.registry import OPERATIONS


def indices(ndarray: str) -> dict[str, Form]:
    """From the expression that turns `{x}` into an ndarray."""
    return {
        # `[()]` makes a NumPy scalar of an array with no axes.
        "numpy": Form.of(lambda each: ndarray + "[()]" * (not each.shape)),
        "tuple": Form.of(f"tuple({ndarray}.tolist())"),
        "range": Form.of(
            f"(lambda n_: range(n_[0], n_[-1] + n_[1] - n_[0], n_[1] - n_[0]))({ndarray}.tolist())"
        ),
    }


def layouts(module: str, permute: str, concat: str) -> dict[str, Form]:
    """Each is made by calls that the gradient flows through."""

    def stored(order: Callable[[list[int]], list[int]]) -> Form:
        def made(each: Argument) -> str:
            axes = order(list(range(len(each.shape))))
            back = [axes.index(axis) for axis in range(len(axes))]
            return f"{{x}}.clone().{permute}({axes}).contiguous().{permute}({back})"

        return Form.of(made)

    def packed(arguments: Sequence[Argument]) -> Iterator[str]:
        for dtype in dict.fromkeys(each.dtype for each in arguments):
            group = [each for each in arguments if each.dtype == dtype]
            yield f"buffer_ = {concat}([{listed(f'{it.name}.reshape([-1])' for it in group)}])"
            starts = accumulate((prod(each.shape) for each in group), initial=0)
            for each, start in zip(group, starts, strict=False):
                part = f"buffer_[{start}:{start + prod(each.shape)}]"
                yield f"{each.passed} = {part}.reshape({list(each.shape)})"

    def broadcast(each: Argument) -> str:
        key = listed(":1" if axis in each.repeating else ":" for axis in range(len(each.shape)))
        return f"{{x}}[{key}].clone().expand({list(each.shape)})"

    return {
        "transposed": stored(lambda axes: axes[::-1]),
        "channels_last": stored(lambda axes: [0, *axes[2:], 1]),
        "strided": Form.of(f"{module}.stack([{module}.zeros_like({{x}}), {{x}}], -1)[..., 1]"),
        "offset": Form.of(f"{module}.stack([{module}.zeros_like({{x}}), {{x}}])[1]"),
        "broadcast": Form.of(broadcast),
        "packed": Form(packed),
    }


# The write leaves the graph as it is, and only changes what the backward pass may have kept.
OVERWRITTEN = {"overwritten": Form.of("{x}.clone()", later="{x}.detach().zero_()")}


def overwriting(link: str, versions: str) -> Rule:
    return Rule(
        title="The backward pass raises if a tensor that was kept for it has been written to.",
        on=tuple(OPERATIONS),
        decide=lambda step: Ruling.BACKWARD_MAY_RAISE if passed(step, "overwritten") else None,
        link=link,
        basis=Basis.REFUSAL,
        example='x = arange((3,), "float32")\nout = x * x\npassed(x="overwritten")',
        versions=versions,
        regardless=True,
    )

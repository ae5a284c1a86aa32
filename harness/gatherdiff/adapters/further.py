"""What the frameworks' spellings and rules for the makers and the moves have in common."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

import numpy as np

from gatherdiff.adapters.contract import Basis, Rule, Ruling
from gatherdiff.adapters.spellings import Spelling
from gatherdiff.language.tree import LAYOUTS
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arithmetic import cast, promoted
from gatherdiff.numerics.arrays import Array, Invalid, Undetermined, allocatable, definite
from gatherdiff.oracle.interpreter import is_array
from gatherdiff.oracle.steps import Step

ORDERING = ("sort", "argsort", "topk", "argtopk")
EXTREMES = ("maximum", "minimum")
UNIQUE = ("unique", "unique_inverse", "unique_counts")


def call(
    op: str, native: str, arguments: str, *more: Callable[[Step], object], **options: object
) -> Spelling:
    """A spelling that calls `native`. After a `|` in `arguments` comes what follows the call."""
    inside, _, after = arguments.partition("|")
    return Spelling(op, native, f"{native}({inside}){after}", *more, **options)  # type: ignore[arg-type]


def since(versions: str, spellings: Iterable[Spelling]) -> tuple[Spelling, ...]:
    return tuple(
        replace(each, versions=",".join(filter(None, (versions, each.versions))))
        for each in spellings
    )


def on_last_axis(step: Step) -> bool:
    return step.x.ndim > 0 and step.axis in (-1, step.x.ndim - 1)


def has_axis(step: Step) -> bool:
    return step.axis is not None


def of_two_arrays(step: Step) -> bool:
    return is_array(step.a) and is_array(step.b)


def one_constant(step: Step) -> bool:
    return step.style == "constant" and step.fill_after in (None, step.fill)


def widths(step: Step) -> list[list[int]]:
    return [list(each) for each in zip(step.before, step.after, strict=False)]


def has_all_widths(step: Step) -> bool:
    return 0 < len(step.before) == len(step.after)


def last_padded(step: Step, leading: Collection[int]) -> int:
    """The fewest last axes, at most three, that hold every width and leave so many before them."""
    ndim = step.x.ndim
    counts = (
        n for n in (1, 2, 3) if ndim - n in leading and len(step.before) == len(step.after) == ndim
    )
    return next((n for n in counts if not any(step.before[:-n] + step.after[:-n])), 0)


def pads_past(margin: int) -> Callable[[Step], bool]:
    """Whether a width is more than its axis less `margin`."""
    return lambda step: any(
        max(pair) > size - margin for size, pair in zip(step.x.shape, widths(step), strict=False)
    )


def answer(step: Step) -> Array | None:
    """The language's, if it has one."""
    try:
        result: Array = step.evaluate()
    except (Invalid, Undetermined):
        return None
    return result


def gives(dtype: str) -> Callable[[Step], Array]:
    def decide(step: Step) -> Array:
        own: Array = step.evaluate()
        result = cast(own, dtype)
        result.choices, result.distinct_along = own.choices, own.distinct_along
        return result

    return decide


def zeros_for_strays(step: Step) -> Array | None:
    """A `one_hot` that compares each label with each class, and checks nothing."""
    if step.classes < 1 or step.x.dtype not in dtypes.INTEGER or answer(step):
        return None
    return Array(
        (definite(step.x)[..., None] == np.arange(*allocatable([step.classes]))).astype("int64")
    )


def of_another_width(step: Step) -> bool:
    """A `bitcast` that resizes the last axis, of an array that may not be in C order."""
    plain = (
        step.x.in_c_order
        and step.x.size
        and step.x.passed.isdisjoint((*LAYOUTS, "middle_axis", "last_axis"))
    )
    return dtypes.NUMPY[step.dtype].itemsize != step.x.data.itemsize and not plain


def dtype_of(step: Step) -> str:
    """The one that the call computes in."""
    if "x" in step.arguments:
        return str(step.x.dtype)
    return promoted(*(step.get("arrays") or (step.a, step.b)))


def lacking(
    on: tuple[str, ...],
    lacked: Collection[str],
    use: str,
    link: str,
    backward: bool = False,
    **options: object,
) -> Rule:
    """For functions that say that they have no kernel for some dtypes. `use` is of a 2 x 2 `x`."""
    ruling = Ruling.BACKWARD_MAY_RAISE if backward else Ruling.MAY_RAISE
    what = "gradient" if backward else "kernel"
    return Rule(
        title=f"There is no {what} in {', '.join(lacked)} for {_listed(on)}.",
        on=on,
        decide=lambda step: ruling if dtype_of(step) in lacked else None,
        link=link,
        basis=Basis.REFUSAL,
        example=f'x = zeros((2, 2), "{next(iter(lacked))}")\nout = {use}',
        lacks=True,
        **options,  # type: ignore[arg-type]
    )


def no_minlength(link: str, versions: str) -> Rule:
    return Rule(
        title="A `minlength` below zero asks for nothing.",
        on=("bincount",),
        decide=lambda step: step.minlength < 0 and step.but(minlength=0),
        link=link,
        example='x = array([1], "int64")\nout = bincount(x, minlength=-1)',
        versions=versions,
        promised=False,
    )


def most_axes(on: tuple[str, ...], limit: int, link: str, versions: str) -> Rule:
    return Rule(
        title=f"There is no kernel of more than {limit} axes for {_listed(on)}.",
        on=on,
        decide=lambda step: step.x.ndim > limit,
        link=link,
        basis=Basis.REFUSAL,
        example=f'x = zeros({(2,) * (limit + 1)}, "float32")\nout = '
        + (
            "argmax(x, 0)"
            if "argmax" in on
            else f"pad(x, {(1,) * (limit + 1)}, {(1,) * (limit + 1)})"
        ),
        versions=versions,
        lacks=True,
    )


def _listed(on: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(it.rpartition("/")[2] for it in on))

"""What the recorder needs to know of a framework."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Callable

from .calls import Call, Tensor, Unsayable

# Takes the arguments of a native function, and gives its call, or one for each of its results.
Reading = Callable[..., Any]


# The size of an axis that a graph leaves open.
OPEN_SIZE = 5


class Framework:
    name = ""
    # The files of its package whose calls count as their caller's, by how their paths begin.
    layers: tuple[str, ...] = ()
    # Further modules that hold its public functions, by how their names begin.
    aliases: tuple[str, ...] = ()
    # Keywords that stand for others. None drops one.
    keywords: Mapping[str, str | None] = {}
    # What no hook of it can see.
    blind = ""

    def __init__(self, module: Any) -> None:
        self.module = module
        # Whether a compiler is reading the caller, and so must meet nothing but the native call.
        self.compiling: Callable[[], bool] = bool

    def readings(self) -> Iterator[tuple[str, Reading]]:
        """Its indexing functions, each by its path from the module."""
        raise NotImplementedError

    def glue(self) -> Iterator[tuple[str, Reading]]:
        """The functions that link the calls of a snippet."""
        raise NotImplementedError

    def tensor(self, value: Any) -> Tensor | None:
        """None for what is not one of its arrays. It must leave the array as it is."""
        raise NotImplementedError

    def glance(self, given: Any) -> Any:
        """Equal for arguments that differ only in the values of arrays. None if that is unknown.

        It is worth having where a call costs less than reading its arguments.
        """

    def bypass(self, region: Callable[[Any], Any]) -> dict[str, Reading]:
        """For each compiler, a stand-in that gives `region(function)`, which calls it as it is."""
        return {}

    def attached(self, recorder: Any) -> None:
        """Called once its functions have hooks."""

    def hooked(self, owner: Any, name: str, original: Any) -> None:
        """Called for each function that has been replaced."""

    def is_generated(self, file: str) -> bool:
        return False

    def origin(self, file: str, line: int) -> tuple[str, int]:
        """Where a line of a generated file comes from."""
        raise NotImplementedError


def under(owners: str, table: Mapping[str, Reading]) -> Iterator[tuple[str, Reading]]:
    """Each function of a table in each of several places. `.` is the module itself."""
    for owner in owners.split():
        for names, reading in table.items():
            yield from ((f"{owner}.{name}".lstrip("."), reading) for name in names.split())


def lacking(reason: str = "the language has no such operation") -> Reading:
    def reading(*arguments: Any, **keywords: Any) -> Call:
        raise Unsayable(reason)

    return reading


def unless(condition: object, reason: str) -> None:
    if condition:
        raise Unsayable(reason)


def at_axis(axis: int, part: Any) -> tuple[Any, ...]:
    """The key that leaves all other axes whole."""
    whole = (slice(None),)
    return (*whole * axis, part) if axis >= 0 else (..., part, *whole * (-axis - 1))


def on_axes(axes: Any, parts: Any, rank: int) -> tuple[Any, ...]:
    """The key with these parts on these axes."""
    given = {axis % rank: part for axis, part in zip(axes, parts)}
    return tuple(given.get(axis, slice(None)) for axis in range(max(given) + 1))


def unreturned(call: Call, changed: object = True) -> Call:
    """For a function that may go on to change the result of the call."""
    call.returned = not changed
    return call


def diagonal(x: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Call:
    return Call("diagonal", "diagonal", x=x, offset=offset, axis1=axis1, axis2=axis2)


def uniques(x: Any, index: object, inverse: object, counts: object) -> list[Call]:
    """Those that are asked for follow the elements, in this order."""
    asked = {"unique": True, "": index, "unique_inverse": inverse, "unique_counts": counts}
    ops = [op for op, wanted in asked.items() if wanted]
    calls = [Call(op, "unique", x=x).at(item) for item, op in enumerate(ops) if op]
    calls[0].item = 0 if len(ops) > 1 else None
    return calls


def several(sizes: tuple[Any, ...]) -> Any:
    """Sizes that may be given one by one, or together."""
    return sizes[0] if len(sizes) == 1 and isinstance(sizes[0], (tuple, list)) else sizes


def swapped(x: Any, first: int, second: int) -> Call:
    axes = list(range(len(x.shape)))
    axes[first], axes[second] = axes[second], axes[first]
    return Call("transpose", x=x, axes=axes)


def pieces(x: Any, via: str, sections: Any, axis: int) -> list[Call]:
    count = sections if isinstance(sections, int) else len(sections)
    return [
        Call("split", via, x=x, sections=sections, axis=axis, part=k).at(k) for k in range(count)
    ]


def padded(x: Any, via: str, pairs: Any, style: str, **fills: Any) -> Call:
    """`pairs` are the widths of the last axes, in their order."""
    pairs = [(0, 0)] * (len(x.shape) - len(pairs)) + list(pairs)
    before, after = ([pair[side] for pair in pairs] for side in (0, 1))
    return Call("pad", via, x=x, before=before, after=after, style=style, **fills)


def _operator(op: str, reflected: bool = False) -> Reading:
    return lambda a, b: Call(op, a=b, b=a) if reflected else Call(op, a=a, b=b)


_ARITHMETIC = {"add": "add", "sub": "subtract", "mul": "multiply", "floordiv": "floor_divide"}
_ARITHMETIC.update({"mod": "remainder", **{it: f"bitwise_{it}" for it in ("and", "or", "xor")}})
_COMPARISONS = {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
OPERATORS: dict[str, Reading] = {
    **{f"__{name}__": _operator(op) for name, op in {**_ARITHMETIC, **_COMPARISONS}.items()},
    **{f"__r{name}__": _operator(op, True) for name, op in _ARITHMETIC.items()},
    "__invert__": lambda x: Call("invert", x=x),
}

"""From recorded calls to a program."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gatherdiff.adapters import registry
from gatherdiff.generate.builder import creation, names_for
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.language.program import Program, ProgramError
from gatherdiff.language.tree import Call, Calling, Name, Statement, call
from gatherdiff.numerics import dtypes
from gatherdiff.numerics.arrays import Array, Data
from gatherdiff.numerics.keys import shortest
from gatherdiff.operations.parameters import Kind, Parameter
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.oracle.interpreter import Expected, evaluate, holds_missing
from gatherdiff.record.inside.calls import POSITIONS, Unsayable
from gatherdiff.record.session import Entry, Site

_ALL = slice(None)
# What an input is named after.
_ROLES = {
    **dict.fromkeys((*POSITIONS, "key", "repeats", "offsets"), "index"),
    **dict.fromkeys(("v", "src", "update", "weights", "queries"), "value"),
    "mask": "mask",
}


def header(key: str, text: str) -> tuple[str, str]:
    """A file's name may hold anything, and a header is one line of text."""
    return key, "".join(it if it.isprintable() else "?" for it in " ".join(text.split()))


def site_header(site: Site) -> list[tuple[str, str]]:
    return [header(key, it) for key, it in zip(("site", "library"), site, strict=True) if it]


class Writer:
    """Writes calls in the order in which they were made."""

    def __init__(self, inputs: Mapping[object, Entry], member: int = 0) -> None:
        """Of an input that a `vmap` maps, it takes that `member`."""
        self._inputs, self._member = inputs, member
        self._statements: list[Statement] = []
        self._names: dict[object, Name] = {}
        # Names of inputs: those that are not mapped, arguments, and NumPy arrays in a key.
        self._shared: list[str] = []
        self._arguments: list[str] = []
        self._passed: dict[str, str] = {}
        self._in_place: list[str] = []
        self._calls: list[Entry] = []
        self.members = self._counted = 1

    def add(self, entry: Entry) -> None:
        parameters = {each.name: each for each in OPERATIONS[entry["op"]].parameters}
        given = {name: self._value(it, parameters[name]) for name, it in entry["arguments"].items()}
        node = call(entry["op"], **given, via=entry["via"])
        self._calls.append(entry)
        if node.op != "setitem":
            self._names[entry.get("number")] = self._assign("result", node)
            return
        x = given["x"] if isinstance(given["x"], Name) else self._assign("x", given["x"])
        self._in_place += [x.id] * (x.id in self._arguments)
        self._statements.append(Statement(x.id, node.but(x=x)))
        self._names[entry.get("number")] = x

    def program(self, switches: tuple[str, ...] = ()) -> tuple[Program, Expected]:
        """Raises Unsayable unless the framework's adapter writes it with the same functions."""
        last = self._calls[-1]
        calling = Calling(
            warm_up=last.get("warm_up"),
            shared=tuple(self._shared) if self.members > 1 else (),
            in_place=tuple(dict.fromkeys(self._in_place)),
            passed=tuple(self._passed.items()),
            switches=switches,
        )
        try:
            program = parse(show(Program(tuple(self._statements), calling=calling)))
            expected = evaluate(program)
        except ProgramError as error:
            problem = re.sub(r"^\S+ |\n.*", "", str(error), flags=re.S)
            raise Unsayable(problem) from None
        adapter = registry.load(last["framework"])
        for step in expected.steps:
            via, known = step.get("via"), not holds_missing(tuple(step.arguments.values()))
            alike = (it for it in adapter.spellings if (it.op, it.via) == (step.op, via))
            if via and known and not any(each.fits(step) for each in alike):
                raise Unsayable("the language does not have it with such arguments")
        return program, expected

    def _assign(self, role: str, node: Call) -> Name:
        taken = {each.name for each in self._statements}
        name = next(each for each in names_for(role) if each not in taken)
        self._statements.append(Statement(name, node))
        return Name(name)

    def _value(self, given: Any, parameter: Parameter) -> Any:
        if isinstance(given, tuple):
            return tuple(self._value(each, parameter) for each in given)
        if isinstance(given, slice):
            return slice(*self._value((given.start, given.stop, given.step), parameter))
        if not isinstance(given, dict):
            return given
        if (number := given.get("number")) is None:
            return self._array(given, parameter)
        if number not in self._names:
            made = self._array(self._inputs[number], parameter)
            if not isinstance(made, Name):
                return made
            self._names[number] = made
        return self._names[number]

    def _array(self, given: Entry, parameter: Parameter) -> Any:
        data, in_key = self._data(given), parameter.kinds is Kind.KEY
        if given["kind"] == "list" and (in_key or Kind.LIST in parameter.kinds):
            return (
                self._counting(given["shape"], given["dtype"]) if data is None else data
            ).tolist()
        if not parameter.kinds & (Kind.ARRAY | Kind.ARRAYS | Kind.KEY):
            return 1 if data is None else data.item()
        role = "mask" if in_key and given["dtype"] == "bool" else _ROLES.get(parameter.name, "x")
        stored, views = self._stored(given, data)
        node: Any = creation(Array(stored))
        # Such an array is no argument of what is compiled, and has no gradient.
        if given.get("role") != "constant" and given["kind"] != "zeros":
            node = self._assign(role, node)
            self._shared += [node.id] * (len(given["members"] or [0]) == 1)
            self._arguments += [node.id] * (given.get("role") == "argument" and not views)
            if in_key and given["kind"] == "numpy" and not views:
                self._passed[node.id] = "numpy"
        for op, arguments in views:
            node = call(op, x=node, **arguments)
        return self._assign(role, node) if views else node

    def _data(self, given: Entry) -> Data | None:
        if not (members := given["members"]):
            return None
        self.members = max(self.members, len(members))
        values = np.array(members[self._member % len(members)], object)
        kind = dtypes.NUMPY[given["dtype"]]
        with np.errstate(all="ignore"):
            wide = (
                values if kind.kind in "iu" and _fits(values, kind) else np.array(values.tolist())
            )
            return wide.astype(kind).reshape(given["shape"])

    def _counting(self, shape: Sequence[int], dtype: str) -> Data:
        """Distinct from those of the program's other arrays."""
        start, self._counted = self._counted, self._counted + math.prod(shape)
        counted = np.arange(start, self._counted).reshape(shape)
        return np.asarray(counted % 2 if dtype == "bool" else counted).astype(dtypes.NUMPY[dtype])

    def _stored(self, given: Entry, data: Data | None) -> tuple[Data, list[tuple[str, Any]]]:
        """An array in C order, and the views of it that have the recorded strides."""
        shape = given["shape"]
        order, repeating, gap = given["layout"] or (range(len(shape)), (), 0)
        sizes = [1 if axis in repeating else shape[axis] for axis in order]
        views: list[tuple[str, Any]] = []
        if data is not None:
            first = tuple(slice(1) if axis in repeating else _ALL for axis in range(data.ndim))
            data = np.asarray(data[first]).transpose(order)
        if gap and (inner := [axis for axis, size in enumerate(sizes) if size > 1]):
            axis = inner[-1]
            part = slice(None, None, 2) if gap == 2 else slice(sizes[axis])
            taken = np.arange(sizes[axis] * 2) // 2 if gap == 2 else [*range(sizes[axis]), 0]
            data, sizes[axis] = None if data is None else data.take(taken, axis), len(taken)
            views.append(("getitem", {"key": shortest([*[_ALL] * axis, part])}))
        if list(order) != sorted(order):
            views.append(("transpose", {"axes": tuple(np.argsort(order).tolist())}))
        views += [("broadcast_to", {"shape": shape})] * bool(repeating)
        return self._counting(sizes, given["dtype"]) if data is None else data.copy(), views


def _fits(values: Data, kind: np.dtype[Any]) -> bool:
    limits = np.iinfo(kind)
    return all(limits.min <= each <= limits.max for each in values.tolist())

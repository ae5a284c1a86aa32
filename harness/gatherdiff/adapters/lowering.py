"""Printing a program as a native function of its inputs."""

import builtins
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from gatherdiff.adapters import memory, natives
from gatherdiff.adapters.adapter import Build
from gatherdiff.adapters.bases import Bases, bases
from gatherdiff.adapters.drivers import Constants, Convert, Map
from gatherdiff.adapters.invocation import Invocation
from gatherdiff.adapters.spellings import SUBSCRIPTS, Site, Spelling
from gatherdiff.language import printer
from gatherdiff.language.program import Program
from gatherdiff.language.tree import Call, Expression, Items, Literal, Name, count_calls
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.gradients import period
from gatherdiff.operations.operators import ARITHMETIC, OPERATORS
from gatherdiff.operations.registry import INPUTS
from gatherdiff.oracle.interpreter import Expected
from gatherdiff.oracle.steps import NotKnown, Step

# Names that workers and reproducers use around the function.
_OURS = {"np", "program", "w", "grads", "expected", "actual", "error", "faulthandler", "re"}
_BEFORE_A_DOT = frozenset(("x", "a", "b", "v", "update", "start"))
_NO_WRITES, _NO_BASES = memory.Plan({}), Bases()


class Unsupported(Exception):
    """The target has no way to write this program."""


@dataclass(frozen=True)
class Lowered:
    """A program in one choice of spellings."""

    # Defines `program`.
    source: str
    # The parameter that stands for each input.
    parameters: dict[str, str]
    # By call number: its spelling (None for an input or a constant), and its line in `source`.
    spellings: tuple[Spelling | None, ...]
    lines: tuple[int, ...]
    # The input whose own memory ends up holding the output.
    holder: str | None = None
    # By call number, for a form of several lines: how many follow the first.
    further_lines: Mapping[int, int] = field(default_factory=dict)
    # Whether it writes to an argument that an earlier call may have kept for the backward pass.
    overwrites_kept: bool = False

    def lines_of(self, number: int) -> range:
        first = self.lines[number]
        return range(first, first + self.further_lines.get(number, 0) + 1)

    @property
    def differentiable(self) -> bool:
        return not self.overwrites_kept and all(each.gradients for each in self.spellings if each)

    def pinned(self, program: Program) -> Program:
        """The program that runs in these spellings alone."""

        def pin(number: int, node: Call) -> Call:
            spelling = self.spellings[number]
            if spelling is None or "via" not in node.operation.names or node.op == "setitem":
                return node
            return node.but(via=None if spelling.via in SUBSCRIPTS else spelling.via)

        return program.map_calls(pin)


def lower(program: Program, expected: Expected, build: Build) -> list[Lowered]:
    """One for each run: run k uses each call's k-th spelling, cycling. Raises Unsupported.

    A recorded program has only the first, since a subscript in it was written as a subscript.
    """
    options = [
        _options(step, result, build)
        for step, result in zip(expected.steps, expected.results, strict=True)
    ]
    ops = {step.op for step in expected.steps}
    views = bases(expected) if "base" in ops else _NO_BASES
    if views.tangled:
        raise Unsupported("a view that is written through is also read elsewhere")
    if build.mode.find(Map) and not expected.inputs:
        raise Unsupported("there is no input to map over")
    converter = build.mode.find(Convert)
    if converter and not converter.returns_inputs and expected.output in expected.inputs.values():
        raise Unsupported("the output is an input")
    plan = _NO_WRITES
    if "setitem" in ops:
        called = replace(program, calling=build.mode.honoured(program.calling))
        if called.calling.in_place and "as_strided" in ops:
            raise Unsupported("a write in place would have a copy made of what as_strided reads")
        plan = memory.plan(called, expected, views.writes)
    if plan.indexes_itself:
        raise Unsupported("an array that is written in place is part of its own key")
    writer = _Printer(program, expected, build, plan, views)
    try:
        return [
            writer.function(tuple([each[run % len(each)] for each in options]))
            for run in range(1 if program.places else max(map(len, options)))
        ]
    except NotKnown:
        raise Unsupported("a spelling depends on a value that follows an error") from None


def is_spelt(expected: Expected, build: Build) -> bool:
    """Whether each call has a spelling. Nearly all such programs can be lowered."""
    try:
        return all(map(_options, expected.steps, expected.results, itertools.repeat(build)))
    except Unsupported:
        return False


def _options(step: Step, result: object, build: Build) -> list[Spelling | None]:
    if (dtype := step.get("dtype")) in build.missing_dtypes:
        raise Unsupported(f"there is no {dtype}")
    if isinstance(result, Array) and result.ndim > build.adapter.most_axes:
        raise Unsupported(f"no tensor has {result.ndim} axes")
    if step.op in INPUTS:
        if not isinstance(result, Array):
            raise Unsupported("an input's size follows an error")
        return [None]
    found: dict[str, Spelling] = {}
    for spelling in build.spellings.get(step.op, ()):
        if spelling.fits(step):
            found.setdefault(spelling.via, spelling)
    if (via := step.get("via")) in found:
        return [found[via]]
    if via and natives.binds(build.adapter, step.op, via):
        raise Unsupported(_why_not(via, step.op, build))
    if not (usual := [each for each in found.values() if not each.on_request]):
        raise Unsupported(f"nothing spells this {step.op}")
    first, *others = usual
    if step.principal:
        return [first, *others]
    return [first, *[each for each in others if each.variant]]


def _why_not(via: str, op: str, build: Build) -> str:
    if any(each.via == via for spellings in build.spellings.values() for each in spellings):
        return f"{via} cannot express this {op}"
    return f"there is no {via} in this release and mode"


def copied(code: str, build: Build) -> str:
    if "copy" not in build.spellings:
        raise Unsupported("nothing spells copy, which a write in place needs")
    return str(build.spellings["copy"][0].form).format(x=code)


def literal(value: object) -> str:
    if value is None or type(value) is int:
        return repr(value)
    text = printer.literal(value)
    if isinstance(value, str):
        return text
    # Python can print such a number, but has no literal for it.
    if "nanj" in text or "infj" in text:
        if isinstance(value, complex):
            return f"complex({literal(value.real)}, {literal(value.imag)})"
        assert isinstance(value, list)
        return f"[{', '.join(map(literal, value))}]"
    return text.replace("nan", "np.nan").replace("inf", "np.inf")


def data(step: Step) -> str:
    """The NumPy expression for an input or a constant, with float32 standing in for bfloat16."""
    dtype = "float32" if step.dtype == "bfloat16" else step.dtype
    if step.op == "zeros":
        return f'np.zeros({step.shape}, "{dtype}")'
    if step.op == "array":
        return f'np.array({literal(step.values)}, "{dtype}")'
    size, start = step.evaluate().size, step.start
    if type(start) is int and abs(start) < 2**53:
        counted = f"np.arange({start}, {start + size})" if start else f"np.arange({size})"
    elif isinstance(start, int) or dtype[0] in "iu":
        counted = f'(np.arange({size}).astype("{dtype}") + np.array({literal(start)}, "{dtype}"))'
    else:
        counted = f"(np.arange({size}) + {literal(start)})"
    shaped = counted if len(step.shape) == 1 else f"{counted}.reshape({step.shape})"
    # Arithmetic on no axes gives a NumPy scalar, and `np.array` makes it an array again.
    return f'{shaped}.astype("{dtype}")' if step.shape else f'np.array({shaped}, "{dtype}")'


def weights(like: Array, start: int = 0) -> str:
    """The NumPy expression for a cotangent or a tangent, as `gradients.weights` has them."""
    stop, cycle = start + like.size, period(like.dtype)
    counted = f"np.arange({start + 1}, {stop + 1})"
    if stop > cycle:
        counted = f"(1 + np.arange({f'{start}, ' * bool(start)}{stop}) % {cycle})"
    shaped = counted if like.ndim == 1 else f"{counted}.reshape({like.shape})"
    return f'{shaped}.astype("{"float32" if like.dtype == "bfloat16" else like.dtype}")'


@lru_cache(64)
def _reserved(build: Build) -> frozenset[str]:
    mode = build.mode
    drivers = [
        each(Invocation(())) if callable(each) else each for each in (mode.forward, mode.backward)
    ]
    around = f"{mode.imports}\n{mode.startup.setup}\n{drivers[0]}\n{drivers[1]}"
    return frozenset(re.findall(r"(?<![.\w{])[A-Za-z_]\w*", around)) | _OURS | set(dir(builtins))


class _Printer:
    def __init__(
        self,
        program: Program,
        expected: Expected,
        build: Build,
        plan: memory.Plan,
        views: Bases,
    ) -> None:
        self.program, self.steps, self.build = program, expected.steps, build
        self.plan, self.views = plan, views
        self.inputs = program.input_names()
        self.taken = {statement.name for statement in program.statements} | {*self.inputs.values()}
        reserved = _reserved(build)
        # Where the source around the function has a use for one of the program's names.
        self.renamed = {n: self.other_name(n) for n in self.taken if n in reserved or n[-1] == "_"}
        self.parameters = {name: self.renamed.get(name, name) for name in self.inputs.values()}
        self.texts: dict[int, str] = {}

    def other_name(self, name: str) -> str:
        if name != "out" or name in self.inputs.values():
            while name in self.taken:
                name += "_0"
        return name

    def function(self, spellings: tuple[Spelling | None, ...]) -> Lowered:
        self.spellings = spellings
        self.body: list[str] = []
        self.lines: list[int] = []
        self.further_lines: dict[int, int] = {}
        for position, statement in enumerate(self.program.statements):
            name = self.renamed.get(statement.name, statement.name)
            self.assigned = statement.value, name
            if position in self.inputs:
                self.lines += [1] * count_calls(statement.value)
                value = self.parameters[self.inputs[position]]
            else:
                value = self.code(statement.value)
            spelling = spellings[len(self.lines) - 1] if isinstance(statement.value, Call) else None
            if spelling and spelling.in_place:
                self.body.append(value)
            elif value != name:
                self.body.append(f"{name} = {value}")
        self.body.append(f"return {name}")
        lines = [f"def program({', '.join(self.parameters.values())}):", *self.body]
        source = "\n    ".join(lines) + "\n"
        return Lowered(
            source,
            self.parameters,
            spellings,
            tuple(self.lines),
            self.plan.holder,
            self.further_lines,
            self.plan.overwrites_kept,
        )

    def code(self, node: Expression) -> str:
        """Each call must pass through here once, in the order of evaluation."""
        if isinstance(node, Literal):
            return literal(node.value)
        if isinstance(node, Name):
            text = self.renamed.get(node.id, node.id)
        elif isinstance(node, Call):
            text = self.call(node)
        elif isinstance(node, Items):
            text = printer.parenthesised(list(map(self.code, node.items)))
        else:
            text = f"slice({self.code(node.start)}, {self.code(node.stop)}, {self.code(node.step)})"
        self.texts[id(node)] = text
        return text

    def recall(self, node: Expression) -> str:
        return literal(node.value) if isinstance(node, Literal) else self.texts[id(node)]

    def call(self, node: Call) -> str:
        fields, parent = {}, node.op if node.op in OPERATORS else None
        first = len(self.lines)
        for name, argument in zip(node.operation.names, node.arguments, strict=True):
            if isinstance(argument, Literal):
                fields[name] = "None" if argument.value is None else literal(argument.value)
                continue
            fields[name] = self.code(argument)
            if name in _BEFORE_A_DOT and printer.binds_looser(argument, parent, name == "b"):
                fields[name] = f"({fields[name]})"
        number = len(self.lines)
        step, spelling = self.steps[number], self.spellings[number]
        if spelling is None:
            self.lines.append(len(self.body) + 2)
            if constants := self.build.mode.find(Constants):
                return constants.expression(step.evaluate())
            return self.build.mode.tensor(step.dtype, False).format(data=data(step))
        if number in self.views.first_view.values():
            # A copy keeps the writes to this view from every other name.
            self.body.append(f"base{number}_ = {copied(fields['x'], self.build)}")
            fields["x"] = f"base{number}_"
        if (view := self.views.first_view.get(number)) is not None:
            fields["x"] = f"base{view}_"
        if "key" in fields:
            key = node["key"]
            fields["parts"] = fields["key"] if isinstance(key, Items) else f"({fields['key']},)"
            fields["key"] = printer.subscript(key, self.recall)
            fields["sign"] = ARITHMETIC.get(step.get("operator"), "")
        line = len(self.body) + 2
        after = self.prepare(fields, self.plan.copies[number]) if spelling.in_place else ""
        # The calls in its key and value run on its own line, after any copies.
        self.lines[first:] = [len(self.body) + 2 if n == line else n for n in self.lines[first:]]
        self.lines.append(len(self.body) + 2)
        form = spelling.form
        form = form if isinstance(form, str) else form(Site(step, node, self.recall))
        *before, last = (form.format_map(fields) + after).split("\n")
        if not before:
            return last
        # The next call may reuse this one's variables, so its result is named at once.
        value, name = self.assigned
        name = name if node is value else f"call{number}_"
        self.body += [*before, f"{name} = {last}"]
        self.further_lines[number] = len(before)
        return name

    def prepare(self, fields: dict[str, str], copies: memory.Copies) -> str:
        """Make the copies that a write in place needs. Returns the source to follow the write."""
        name = fields["x"]
        while copies.apart and (fields["x"] == name or fields["x"] in self.taken):
            fields["x"] += "_new"
        if copies.array:
            self.body.append(f"{fields['x']} = {copied(name, self.build)}")
        for other in (self.renamed.get(each, each) for each in copies.others):
            self.body.append(f"{other} = {copied(other, self.build)}")
        if copies.value:
            fields["v"] = copied(fields["v"], self.build)
        return f"; {name} = {fields['x']}" if copies.apart else ""

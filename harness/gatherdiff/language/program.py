"""A program: its statements, its metadata, and how a mode calls it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from gatherdiff.errors import UsageError
from gatherdiff.language.printer import show
from gatherdiff.language.tree import (
    Call,
    Calling,
    Expression,
    Statement,
    children,
    count_calls,
    walk,
    with_children,
)


class ProgramError(UsageError):
    """Text that is outside the language, or past one of its limits."""

    # The function or attribute that the language lacks, if that is the problem.
    unknown: str | None = None


@dataclass(frozen=True, slots=True)
class Program:
    statements: tuple[Statement, ...]
    metadata: tuple[tuple[str, str], ...] = ()
    origin: str = field(default="<program>", compare=False)
    calling: Calling = field(default=Calling())
    # Asked for by every stage, so it is kept.
    _names: dict[int, str] | None = field(default=None, init=False, repr=False, compare=False)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Hypothesis and IPython show this in place of the tree."""
        printer.text(f"parse('''\n{show(self)}''')")

    def header(self, key: str) -> list[str]:
        return [value for name, value in self.metadata if name == key]

    @property
    def places(self) -> tuple[tuple[str, str], ...]:
        """The header's lines that name the user's code which it stands for, or lies near."""
        return tuple(each for each in self.metadata if each[0] in ("site", "near"))

    def calls(self) -> Iterator[Call]:
        """In the order of evaluation, which also numbers the oracle's steps."""
        for statement in self.statements:
            yield from (node for node in walk(statement.value) if isinstance(node, Call))

    def input_names(self) -> dict[int, str]:
        """A distinct name for each input, by statement: a name used before gets a number."""
        if self._names is not None:
            return dict(self._names)
        taken = {statement.name for statement in self.statements}
        seen: set[str] = set()
        names = {}
        for position, statement in enumerate(self.statements):
            if statement.is_input:
                name, number = statement.name, 1
                while statement.name in seen and name in taken:
                    number += 1
                    name = f"{statement.name}_{number}"
                taken.add(name)
                names[position] = name
            seen.add(statement.name)
        object.__setattr__(self, "_names", dict(names))
        return names

    def input_numbers(self) -> dict[str, int]:
        """The number of each input's call."""
        names, numbers, count = self.input_names(), {}, 0
        for position, statement in enumerate(self.statements):
            count += count_calls(statement.value)
            if position in names:
                numbers[names[position]] = count - 1
        return numbers

    def map_calls(self, change: Callable[[int, Call], Expression]) -> "Program":
        """Replace each call, innermost first. `change` also gets the call's number."""
        number = -1

        def visit(node: Expression) -> Expression:
            nonlocal number
            node = with_children(node, tuple(visit(child) for child in children(node)))
            if not isinstance(node, Call):
                return node
            number += 1
            return change(number, node)

        statements = tuple(replace(s, value=visit(s.value)) for s in self.statements)
        return replace(self, statements=statements)

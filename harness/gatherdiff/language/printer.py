"""Program to text. `parse(show(program)) == program`."""

from collections.abc import Callable
from typing import Protocol

from gatherdiff.language.tree import (
    NAMING,
    Call,
    Calling,
    Expression,
    Items,
    Literal,
    Name,
    Slice,
    Statement,
)
from gatherdiff.operations.operators import ARITHMETIC, OPERATORS
from gatherdiff.operations.parameters import Kind, Parameter

# Comparisons come before the first of these.
_LOOSEST_FIRST = "|", "^", "&", "+ -", "* // %"
_PRECEDENCE = {
    op: level
    for level, signs in enumerate(_LOOSEST_FIRST, 2)
    for op, sign in OPERATORS.items()
    if sign in signs.split()
}


class Printable(Protocol):
    """A `Program`, which imports this module to show itself."""

    @property
    def statements(self) -> tuple[Statement, ...]: ...
    @property
    def metadata(self) -> tuple[tuple[str, str], ...]: ...
    @property
    def calling(self) -> Calling: ...


def show(program: Printable) -> str:
    header = [f"# {key}: {value}".rstrip() for key, value in program.metadata]
    body = [_statement(statement) for statement in program.statements]
    return "\n".join(header + body + _directives(program.calling)) + "\n"


def literal(value: object) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    return "..." if value is ... else repr(value)


def parenthesised(items: list[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def subscript(key: Expression, text: Callable[[Expression], str]) -> str:
    """What stands between the brackets, with `text` writing each index and bound."""
    if isinstance(key, Items):
        parts = [subscript(part, text) for part in key.items]
        return f"{parts[0]}," if len(parts) == 1 else ", ".join(parts) or "()"
    if isinstance(key, Slice):
        start, stop, step = [
            "" if isinstance(bound, Literal) and bound.value is None else text(bound)
            for bound in (key.start, key.stop, key.step)
        ]
        return f"{start}:{stop}:{step}" if step else f"{start}:{stop}"
    return text(key)


def binds_looser(operand: Expression, parent: str | None = None, right: bool = False) -> bool:
    """Whether an operand needs parentheses, under an operator or else before `.` or `[`."""
    if not isinstance(operand, Call) or (operand.op not in OPERATORS and operand.op != "invert"):
        return False
    if parent is None or operand.op == "invert":
        return parent is None
    inner, outer = _PRECEDENCE.get(operand.op, 1), _PRECEDENCE.get(parent, 1)
    return inner < outer or (inner == outer and (right or inner == 1))


def _directives(calling: Calling) -> list[str]:
    named = [(name, getattr(calling, name)) for name in NAMING]
    listed = [f"{name}({', '.join(inputs)})" for name, inputs in named if inputs]
    forms = ", ".join(f'{name}="{form}"' for name, form in calling.passed)
    listed += [f"passed({forms})"] * bool(forms)
    listed += [f"switch({', '.join(map(literal, calling.switches))})"] * bool(calling.switches)
    return listed + [f'warm_up("{calling.warm_up}")'] * bool(calling.warm_up)


def _statement(statement: Statement) -> str:
    value = statement.value
    if isinstance(value, Call) and value.op == "setitem":
        sign = ARITHMETIC.get(_value(value["operator"]), "")
        return f"{statement.name}[{subscript(value['key'], _text)}] {sign}= {_text(value['v'])}"
    return f"{statement.name} = {_text(value)}"


def _value(node: Expression) -> str:
    assert isinstance(node, Literal)
    return str(node.value)


def _operand(node: Expression, parent: str | None = None, right: bool = False) -> str:
    return f"({_text(node)})" if binds_looser(node, parent, right) else _text(node)


def _text(node: Expression) -> str:
    match node:
        case Name():
            return node.id
        case Literal():
            return literal(node.value)
        case Items():
            return parenthesised([_text(item) for item in node.items])
        case Slice():
            return subscript(node, _text)
        case Call():
            return _call(node)


def _call(node: Call) -> str:
    if node.op in OPERATORS:
        a, b = _operand(node["a"], node.op), _operand(node["b"], node.op, right=True)
        return f"{a} {OPERATORS[node.op]} {b}"
    if node.op == "invert":
        return f"~{_operand(node['x'])}"
    if node.op == "size":
        return f"{_operand(node['x'])}.shape[{_text(node['axis'])}]"
    if node.op not in ("getitem", "at"):
        return f"{node.op}({_arguments(node)})"
    x, key = _operand(node["x"]), subscript(node["key"], _text)
    arguments = _arguments(node, without=("x", "key", "reduce"))
    if node.op == "getitem":
        return f"{x}.at[{key}].get({arguments})" if arguments else f"{x}[{key}]"
    method = "set" if node["reduce"] == Literal(None) else _value(node["reduce"])
    return f"{x}.at[{key}].{method}({arguments})"


def _arguments(node: Call, without: tuple[str, ...] = ()) -> str:
    texts, by_name = [], False
    for parameter, argument in zip(node.operation.parameters, node.arguments, strict=True):
        if parameter.name in without:
            continue
        given = parameter.required or argument != Literal(parameter.default)
        # Once an argument is named or left out, position no longer tells the later ones.
        by_name = by_name or parameter.named or not given
        if given:
            texts.append(f"{parameter.name}=" * by_name + _argument(parameter, argument))
    return ", ".join(texts)


def _argument(parameter: Parameter, argument: Expression) -> str:
    if parameter.kinds is Kind.ARRAYS:
        assert isinstance(argument, Items)
        return f"[{', '.join(_text(item) for item in argument.items)}]"
    return _text(argument)

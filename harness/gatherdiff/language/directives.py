"""The lines that say how a mode calls a program, such as `warm_up` and `shared`."""

import ast
from collections.abc import Collection, Sequence
from typing import Any

from gatherdiff.language.source import Source, nearest
from gatherdiff.language.tree import FORMS, NAMING, SWITCHES, WARM_UPS, Calling


def as_directive(node: ast.stmt) -> tuple[str, ast.Call] | None:
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name)) as call):
            return (name, call) if name in ("warm_up", "passed", "switch", *NAMING) else None
    return None


def read(nodes: Sequence[ast.stmt], inputs: Collection[str], source: Source) -> Calling:
    given: dict[str, Any] = {}
    for name, call in filter(None, map(as_directive, nodes)):
        if name in given:
            raise source.error(call, f"{name} is given twice", "keep one")
        if name == "passed":
            given[name] = _forms(call, inputs, source)
        elif name == "switch":
            given[name] = _switches(call, source)
        else:
            given[name] = (
                _names(name, call, inputs, source) if name in NAMING else _word(call, source)
            )
    return Calling(switches=given.pop("switch", ()), **given)


def _among(node: ast.expr, words: Sequence[str], kind: str, source: Source) -> str:
    if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        raise source.error(node, f"a {kind} is a string", f'write one such as "{words[0]}"')
    if (word := node.value.strip().lower()) not in words:
        raise source.error(node, f"{word[:80]!r} is not a {kind}", nearest(word, words))
    return word


def _switches(call: ast.Call, source: Source) -> tuple[str, ...]:
    if call.keywords or not call.args:
        raise source.error(call, "switch takes strings", f'write switch("{SWITCHES[0]}")')
    named = {_among(each, SWITCHES, "switch", source) for each in call.args}
    return tuple(each for each in SWITCHES if each in named)


def _forms(call: ast.Call, inputs: Collection[str], source: Source) -> tuple[tuple[str, str], ...]:
    forms = {it.arg or "**": _among(it.value, FORMS, "form", source) for it in call.keywords}
    if call.args or not forms or len(forms) < len(call.keywords):
        hint = f'write passed(x="{FORMS[0]}")'
        raise source.error(call, "passed takes one form for each input that it names", hint)
    return tuple((name, forms[name]) for name in _inputs(forms, call, inputs, source))


def _word(call: ast.Call, source: Source) -> str:
    match call:
        case ast.Call(args=[ast.Constant(value=str(word))], keywords=[]):
            if word.strip().lower() in WARM_UPS:
                return word.strip().lower()
    hint = 'write warm_up("data") or warm_up("sizes")'
    raise source.error(call, "warm_up says what differs in the first call", hint)


def _names(name: str, call: ast.Call, inputs: Collection[str], source: Source) -> tuple[str, ...]:
    names = [each.id for each in call.args if isinstance(each, ast.Name)]
    if call.keywords or not names or len(names) < len(call.args):
        raise source.error(call, f"{name} takes the names of inputs", f"write {name}(x)")
    return _inputs(names, call, inputs, source)


def _inputs(
    names: Collection[str], call: ast.Call, inputs: Collection[str], source: Source
) -> tuple[str, ...]:
    """In the program's order."""
    for unknown in (each for each in names if each not in inputs):
        hint = nearest(unknown, inputs, "name an array that arange, array or zeros makes")
        raise source.error(call, f"{unknown[:80]} is not an input", hint)
    return tuple(each for each in inputs if each in names)

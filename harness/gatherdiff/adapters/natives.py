"""The frameworks' own names for their functions: whose each is, and what the language calls it."""

from collections.abc import Iterator
from functools import cache

from gatherdiff.adapters import registry
from gatherdiff.adapters.adapter import Adapter
from gatherdiff.language.program import Program, ProgramError
from gatherdiff.language.source import nearest
from gatherdiff.language.tree import Call, Literal, walk
from gatherdiff.operations.registry import OPERATIONS


def binds(adapter: Adapter, op: str, via: str) -> bool:
    """Whether a `via` is the framework's own, even if some releases or modes lack it.

    Frameworks share names: on a `take`, `gather` is TensorFlow's function and not PyTorch's.
    """
    ops = _ops(adapter).get(via, ())
    if not ops or op in ops:
        return bool(ops)
    return not any(op in _ops(other).get(via, ()) for other in registry.loadable())


def check_vias(program: Program) -> None:
    """Raises ProgramError for a `via` that no adapter has. Loads no more of them than it must."""
    for line, op, via in _vias(program):
        if any(via in _ops(each) for each in registry.loadable()):
            continue
        known = [pair for each in registry.loadable() for pair in _ops(each).items()]
        fitting = sorted({name for name, ops in known if op in ops})
        hint = nearest(via, fitting, nearest(via, dict(known), nearest("", fitting)))
        raise ProgramError(
            f"{program.origin}:{line}:1: no adapter has a spelling named {via}\nhint: {hint}"
        )


def foreign_vias(program: Program, adapter: Adapter) -> list[str]:
    """Those that give way to the framework's own spellings."""
    return list(dict.fromkeys(via for _, op, via in _vias(program) if not binds(adapter, op, via)))


def _vias(program: Program) -> Iterator[tuple[int, str, str]]:
    """Each with its line and its operation."""
    for statement in program.statements:
        for node in walk(statement.value):
            if isinstance(node, Call) and "via" in node.operation.names:
                via = node["via"]
                if isinstance(via, Literal) and via.value:
                    yield statement.line, node.op, via.value


@cache
def _ops(adapter: Adapter) -> dict[str, set[str]]:
    """What each `via` spells. A converter has those of its source framework too."""
    found: dict[str, set[str]] = {}
    for each in (*adapter.spellings, *(adapter.source.spellings if adapter.source else ())):
        if OPERATIONS[each.op].principal:
            found.setdefault(each.via, set()).add(each.op)
    return found


def hint_for(name: str) -> str | None:
    """None unless some built-in framework has a function of that name."""
    found: dict[str, list[str]] = {}
    for adapter in map(registry.load, registry.FRAMEWORKS):
        for op in _ops(adapter).get(name, ()):
            found.setdefault(op, []).append(adapter.title)
    ways = [f"{_written(op)} for that of {' and '.join(found[op])}" for op in sorted(found)]
    return f"write {', or '.join(ways)}" if ways else None


def _written(op: str) -> str:
    if OPERATIONS[op].callable:
        return f"{op}({', '.join(each.name for each in OPERATIONS[op].positional[:4])})"
    return OPERATIONS[op].syntax

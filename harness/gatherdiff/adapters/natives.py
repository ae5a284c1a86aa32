"""From a framework's name for a function to the language's."""

from gatherdiff.adapters import registry
from gatherdiff.language.operations import OPERATIONS


def hint_for(name: str) -> str | None:
    """None unless some built-in framework has a read or a write of that name."""
    found: dict[str, list[str]] = {}
    for adapter in map(registry.load, registry.FRAMEWORKS):
        for op in {each.op for each in adapter.spellings if each.via == name}:
            if OPERATIONS[op].indexes:
                found.setdefault(op, []).append(adapter.title)
    ways = [f"{_written(op)} for that of {' and '.join(found[op])}" for op in sorted(found)]
    return f"write {', or '.join(ways)}" if ways else None


def _written(op: str) -> str:
    if OPERATIONS[op].callable:
        return f"{op}({', '.join(each.name for each in OPERATIONS[op].positional[:4])})"
    return {"getitem": "x[key]", "setitem": "x[key] = v", "at": "x.at[key].set(v)"}[op]

"""Finding adapters. The built-in ones register through the same entry point as any other."""

from functools import cache
from importlib.metadata import entry_points

from gatherdiff.adapters.adapter import Adapter
from gatherdiff.errors import UsageError
from gatherdiff.language.source import nearest

_GROUP = "gatherdiff.adapters"


@cache
def names() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


@cache
def load(name: str) -> Adapter:
    if name not in names():
        raise UsageError(f"there is no target named {name}; {nearest(name, names())}")
    adapter: Adapter = entry_points(group=_GROUP)[name].load()
    return adapter

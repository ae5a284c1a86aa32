"""Differential tests of tensor indexing."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gatherdiff.api import check, parse, run

__all__ = ["check", "parse", "run"]


def __getattr__(name: str) -> Any:
    """pytest imports this package at every start, so NumPy has to wait for the first use."""
    if name not in __all__:
        raise AttributeError(f"module 'gatherdiff' has no attribute {name!r}")
    from gatherdiff import api

    return getattr(api, name)

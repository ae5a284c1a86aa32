"""Starting the recorder in a process. Nothing is loaded until a framework is."""

from __future__ import annotations

import atexit
import functools
import importlib
import json
import traceback
from collections.abc import Callable
from typing import Any

from .imports import when_imported
from .log import Log

VARIABLE = "GATHERDIFF_RECORDING"
_FRAMEWORKS = {"torch": "Torch", "jax": "Jax", "paddle": "Paddle", "tensorflow": "TensorFlow"}


def start(settings: str) -> Callable[[], None]:
    """`settings` is the value of `VARIABLE`. What it returns saves the counts, as an exit does."""
    recorders: list[Any] = []

    def flush() -> None:
        for each in recorders:
            each.count_unsaid()

    atexit.register(flush)
    for name, title in _FRAMEWORKS.items():
        when_imported(
            name, functools.partial(_attach, recorders, json.loads(settings), name, title)
        )
    return flush


def recorder(settings: dict[str, Any], name: str, title: str, module: Any) -> Any:
    framework = getattr(importlib.import_module(f".frameworks.{name}", __package__), title)(module)
    if settings["snippet"]:
        return importlib.import_module(".chains", __package__).ChainRecorder(framework, settings)
    return importlib.import_module(".recorder", __package__).SiteRecorder(framework, settings)


def _attach(
    recorders: list[Any], settings: dict[str, Any], name: str, title: str, module: Any
) -> None:
    try:
        recorders.append(recorder(settings, name, title, module))
        recorders[-1].attach()
    except Exception as error:
        # The user's program must go on whatever happens here.
        reason = traceback.format_exception_only(type(error), error)[-1].strip()
        Log(settings["folder"]).write("failed", framework=name, reason=reason)

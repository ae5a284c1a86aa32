"""`python run_snippet.py FILE` runs a snippet, with the names that it uses and never imports."""

from __future__ import annotations

import ast
import importlib
import json
import os
import sys
from typing import Any


def _main(path: str, settings: dict[str, Any]) -> None:
    with open(path, encoding="utf-8") as file:
        tree = ast.parse(file.read(), path)
    sys.argv, sys.path[0] = [path], settings["home"]
    module = sys.modules["__main__"] = type(sys)("__main__")
    module.__file__ = path
    vars(module).update({name: importlib.import_module(it) for name, it in settings["imports"]})
    if settings["framework"] == "numpy":
        starting = sys.modules["_gatherdiff_recorder.starting"]
        recorder = starting.recorder(settings, "numpy", "NumPy", importlib.import_module("numpy"))
        vars(module).update(
            sys.modules[type(recorder.framework).__module__].watched(tree, recorder)
        )
    # After an error, a session at a prompt went on, and a script did not.
    for body in [[each] for each in tree.body] if settings["prompts"] else [tree.body]:
        tree.body = body
        try:
            exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
        except Exception as error:
            # Its own hook, if it set one, and no frame of this file.
            trace = error.__traceback__ and error.__traceback__.tb_next
            sys.excepthook(type(error), error.with_traceback(trace), trace)


_main(sys.argv[1], json.loads(os.environ["GATHERDIFF_RECORDING"]))

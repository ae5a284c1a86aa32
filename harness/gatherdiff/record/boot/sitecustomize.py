"""Python imports this at its start, while a recording has this folder on `PYTHONPATH`."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys

_HERE = os.path.dirname(__file__)
_PACKAGE = "_gatherdiff_recorder"


def _load(spec: importlib.machinery.ModuleSpec) -> None:
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if spec.loader:
        spec.loader.exec_module(module)


sys.path[:] = [each for each in sys.path if each != _HERE]
if sys.version_info >= (3, 7) and "GATHERDIFF_RECORDING" in os.environ:
    _first = os.path.join(os.path.dirname(_HERE), "inside", "__init__.py")
    _inside = importlib.util.spec_from_file_location(_PACKAGE, _first)
    if _inside:
        _load(_inside)
        importlib.import_module(_PACKAGE + ".starting").start(os.environ["GATHERDIFF_RECORDING"])
# The one that this would hide.
_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if _hidden:
    _load(_hidden)

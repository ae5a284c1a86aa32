"""The lines that made a call. No path says more than where a file lies in its project."""

from __future__ import annotations

import functools
import os
import re
import sys
from types import FrameType

from .framework import Framework

_INSTALLED = re.compile(r".*/(?:site|dist)-packages/(.*)")
_OURS = os.path.dirname(os.path.dirname(os.path.realpath(__file__))) + os.sep
_STANDARD = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
# A frame is the user's, a library's, of a framework's layers, of the rest of it, of no account,
# or of source that the framework made from another.
_USER, _LIBRARY, _LAYER, _INNER, _PASSED, _GENERATED = range(6)


class Sites:
    def __init__(self, framework: Framework, root: str, renamed: dict[str, str]) -> None:
        """Paths count from `root`, and `renamed` files go by another name."""
        self._framework, self._root, self._renamed = framework, os.path.realpath(root), renamed
        self._home = os.path.dirname(os.path.realpath(framework.module.__file__)) + os.sep
        self._place = functools.lru_cache(4096)(self._locate)

    def of(self, frame: FrameType | None, inner: bool = False) -> tuple[str, str | None] | None:
        """The user's line, and the library's if that made the call.

        None for what the framework calls for its own ends, unless `inner` calls are wanted.
        """
        library, place = None, self._place
        while frame is not None:
            (kind, path), line = place(frame.f_code.co_filename), 0
            if kind == _GENERATED:
                name, line = self._framework.origin(path, frame.f_lineno)
                kind, path = place(name)
            if kind == _USER:
                return f"{path}:{line or frame.f_lineno}", library
            if library is None and kind == _LIBRARY:
                library = f"{path}:{line or frame.f_lineno}"
            elif library is None and kind == _INNER and not inner:
                return None
            frame = frame.f_back
        return (library, None) if library else None

    def _locate(self, name: str) -> tuple[int, str]:
        if name in self._renamed:
            return _USER, self._renamed[name]
        if self._framework.is_generated(name):
            return _GENERATED, name
        if name.startswith("<"):
            generated = name.startswith("<eval_with_key")
            return _INNER if generated else _PASSED if "frozen" in name else _USER, name
        path = os.path.realpath(name)
        if path.startswith(self._home):
            own = path[len(self._home) :]
            return _LAYER if own.startswith(self._framework.layers) else _INNER, own
        installed = _INSTALLED.fullmatch(os.path.abspath(name)) or _INSTALLED.fullmatch(path)
        launcher = os.path.dirname(os.path.abspath(name)) == os.path.dirname(sys.executable)
        if path.startswith(_OURS) or launcher or (path.startswith(_STANDARD) and not installed):
            return _PASSED, ""
        return (_LIBRARY, installed.group(1)) if installed else (_USER, self._relative(path))

    def _relative(self, path: str) -> str:
        """To the root, or else to the folder that it is imported from."""
        folders = sorted((os.path.realpath(each) for each in sys.path), key=len, reverse=True)
        for folder in (self._root, *folders):
            if folder != os.sep and path.startswith(folder + os.sep):
                return os.path.relpath(path, folder)
        return os.path.basename(path)

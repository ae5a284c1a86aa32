"""Noting each native call before it is made, and never changing what it does."""

from __future__ import annotations

import collections
import itertools
import os
import sys
import threading
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import hooks
from .addresses import LABELLING
from .calls import DATA, Call, Reader, Tensor, Unsayable
from .framework import Framework, Reading
from .log import Log
from .patterns import pattern
from .renumbering import renumbered
from .shrinking import shrunk
from .sites import Sites

Site = Any
# It gets the result of the native call.
Sequel = Any
_MOST_PATTERNS, _MOST_REPEATS, _READ_ONE_IN = 200, 4096, 32


class _Thread(threading.local):
    # Whether it is in a hooked call, whose own calls are not the user's.
    inside = False


class Recorder:
    # False if compilers are bypassed.
    keeps_compilers = True

    def __init__(self, framework: Framework, settings: dict[str, Any]) -> None:
        self.framework, self.log = framework, Log(settings["folder"])
        copy = os.path.join(settings["folder"], "snippet.py")
        renamed = {copy: settings["snippet"]} if settings["snippet"] else {}
        self.sites = Sites(framework, settings["root"], renamed)
        self._reader, self._thread = Reader(framework.tensor), _Thread()
        self._unsaid: collections.Counter[Any] = collections.Counter()
        self._numbers = itertools.count()
        # Its own work goes through this, so that a framework can keep that from its compiler.
        self.aside: Callable[..., Any] = lambda function, *arguments: function(*arguments)
        os.register_at_fork(after_in_child=self._unsaid.clear)

    def attach(self) -> None:
        self.hook_all(self.framework.readings())
        self.framework.attached(self)
        self.log.write("attached", framework=self.framework.name, blind=self.framework.blind)

    def hook_all(self, readings: Iterable[tuple[str, Reading]], inner: bool = False) -> None:
        framework, made = self.framework, []
        for path, reading in readings:
            found = hooks.find(framework.module, path)
            if found is None or type(getattr(*found)) is hooks.Hook:
                continue
            original = getattr(*found)
            hooks.replace(*found, self.hook(original, path, reading, inner))
            framework.hooked(*found, original)
            made.append(getattr(*found))
        hooks.replace_aliases(framework.aliases, made)

    def hook(self, original: Any, path: str, reading: Reading, inner: bool = False) -> Any:
        """With `inner`, the framework's own calls of it count too."""
        thread, compiling = self._thread, self.framework.compiling

        def hooked(*arguments: Any, **keywords: Any) -> Any:
            if compiling() or thread.inside:
                return original(*arguments, **keywords)
            thread.inside = True
            try:
                call = sys._getframe(1), path, reading, inner, arguments, keywords
                sequel = self.aside(self._note, *call)
                # What the framework calls for itself may call the user's code again.
                thread.inside = sequel is not None
                result = original(*arguments, **keywords)
                if sequel:
                    self.aside(sequel, result)
                return result
            finally:
                thread.inside = False

        return hooked

    def _note(
        self, frame: Any, path: str, reading: Reading, inner: bool, arguments: Any, keywords: Any
    ) -> Sequel:
        """None if the call is not the user's, or is one that holds other calls."""
        site = self.sites.of(frame, inner)
        if site is None:
            return None
        try:
            with np.errstate(all="ignore"):
                calls = self._calls(path, reading, arguments, keywords)
                return self.noted(path, calls, site, (arguments, keywords)) or False
        except Unsayable as error:
            reason = str(error)
        except Exception as error:
            reason = f"its arguments could not be read ({type(error).__name__})"
        self.unsaid(path, site, reason)
        return None if inner else False

    def _calls(self, path: str, reading: Reading, arguments: Any, keywords: Any) -> Iterable[Call]:
        names = {name: self.framework.keywords.get(name, name) for name in keywords}
        renamed = {new: keywords[name] for name, new in names.items() if new}
        into_out = renamed.pop("out", None) is not None
        calls = reading(*arguments, **renamed)
        in_place = path.endswith("_") and not path.endswith("__")
        for call in calls if isinstance(calls, list) else [calls]:
            if call.via:
                call.via += "_" * (in_place and call.via[-1] != "_") + ":out" * into_out
            yield self._reader.call(call)

    def noted(self, path: str, calls: Iterable[Call], site: Site, given: Any) -> Sequel:
        """`calls` are read as they are asked for, from the native arguments that are `given`."""
        raise NotImplementedError

    def unsaid(self, path: str, site: Site, reason: str) -> None:
        """The first is saved at once, and the rest are counted at the exit."""
        function = ".".join([self.framework.name, *path.split(".")[-2:]])
        key = function, site, reason
        if key not in self._unsaid:
            self.log.write("unsaid", function=function, site=site, reason=reason, count=1)
            self._unsaid[key] = -1
        self._unsaid[key] += 1

    def count_unsaid(self) -> None:
        for (function, site, reason), count in list(self._unsaid.items()):
            self.log.write("unsaid", function=function, site=site, reason=reason, count=count)

    def number(self) -> tuple[int, int]:
        """A forked process goes on from the calls of its parent."""
        return os.getpid(), next(self._numbers)

    def save(self, call: Call, site: Site, array: Callable[[Tensor], Any], **more: Any) -> None:
        arguments = call.mapped(lambda _, each: array(each)).arguments
        said = {"op": call.op, "via": call.via, "arguments": arguments, "site": site}
        self.log.write("call", framework=self.framework.name, **said, **more)


class SiteRecorder(Recorder):
    """Saves one small call for each pattern at each site."""

    def __init__(self, framework: Framework, settings: dict[str, Any]) -> None:
        super().__init__(framework, settings)
        self._seen: dict[Site, set[Any]] = collections.defaultdict(set)
        # How often each call with no index and no mask has come again, exactly as it was.
        self._repeats: dict[Any, int] = {}

    def noted(self, path: str, calls: Iterable[Call], site: Site, given: Any) -> Sequel:
        glance = self.framework.glance(given)
        key = glance and (site, path, glance)
        count = self._repeats.get(key)
        if count is not None:
            self._repeats[key] = count + 1
            if (count + 1) % _READ_ONE_IN:
                return None
        seen, saved, plain = self._seen[site], [], True
        for call in calls:
            plain = (
                plain and call.op not in LABELLING and all(it in DATA for it, _ in call.tensors())
            )
            # The parts of a split are all alike.
            if call.arguments.get("part"):
                break
            found = pattern(call)
            if found in seen:
                continue
            if len(seen) >= _MOST_PATTERNS:
                raise Unsayable(f"its line has made {_MOST_PATTERNS} other kinds of call")
            tracked = any(each.tracked for _, each in call.tensors())
            small = renumbered(shrunk(call))
            saved.append(self.number())
            self.save(
                small, site, described, number=saved[-1], tracked=tracked, drawn=is_drawn(call)
            )
            seen.add(found)
        if len(self._repeats) >= _MOST_REPEATS:
            self._repeats.clear()
        if key and plain:
            self._repeats.setdefault(key, 0)
        return saved and (lambda result: self.log.write("returned", numbers=saved))


def is_drawn(call: Call) -> bool:
    """Whether an array has no values that can be read."""
    return any(each.members is None for _, each in call.tensors())


def described(tensor: Tensor, members: Any = (0,)) -> dict[str, Any]:
    values = None if tensor.data is None else [tensor.members[k].ravel().tolist() for k in members]
    fields = ("shape", "dtype", "kind", "layout")
    return {"members": values, **{name: getattr(tensor, name) for name in fields}}

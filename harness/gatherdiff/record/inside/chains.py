"""Recording a snippet: every call in order, with its values, and linked to the calls before it."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from . import hooks
from .addresses import with_drawn_indices
from .calls import Call, Tensor, Unsayable
from .framework import Framework
from .recorder import Recorder, Sequel, Site, described, is_drawn
from .shrinking import shrunk

_MOST_CALLS, _MOST_ELEMENTS = 1000, 2**15
# Of the members of a `vmap`, this many are kept from each end.
_ENDS = 2


class _Known(NamedTuple):
    # Held, so that no other object gets its id.
    native: Any
    number: Any
    values: Any
    computed: bool


class ChainRecorder(Recorder):
    keeps_compilers = False

    def __init__(self, framework: Framework, settings: dict[str, Any]) -> None:
        super().__init__(framework, settings)
        self._known: dict[int, _Known] = {}
        self._glue = {path for path, _ in framework.glue()}
        self._calls_made = 0
        # In a function that was to be compiled: the ids of its arguments, and its `warm_up`.
        self._arguments: set[int] | None = None
        self._warm_up: str | None = None

    def attach(self) -> None:
        super().attach()
        self.hook_all(self.framework.glue())
        for path, stand_in in self.framework.bypass(self._region).items():
            found = hooks.find(self.framework.module, path)
            if found:
                hooks.replace(*found, self._bypassed(getattr(*found), stand_in))

    def _bypassed(self, compiler: Any, stand_in: Any) -> Any:
        """The framework still compiles for its own ends."""

        def either(*arguments: Any, **keywords: Any) -> Any:
            chosen = stand_in if self.sites.of(sys._getframe(1)) else compiler
            return chosen(*arguments, **keywords)

        return either

    def unsaid(self, path: str, site: Site, reason: str) -> None:
        """Glue that the language cannot say only ends a chain."""
        if path not in self._glue:
            super().unsaid(path, site, reason)

    def noted(self, path: str, calls: Iterable[Call], site: Site, given: Any) -> Sequel:
        numbered = [(call, self._saved(call, site, path in self._glue)) for call in calls]

        def sequel(result: Any) -> None:
            for call, number in (each for each in numbered if each[1] and each[0].returned):
                self._remember(call, result, number)

        return sequel

    def _saved(self, call: Call, site: Site, is_glue: bool) -> Any:
        """Its number, or None if its result is to be an input."""
        tensors = [each for _, each in call.tensors()]
        large = any(each.size > _MOST_ELEMENTS for each in tensors)
        lays_out = call.op in ("transpose", "broadcast_to")
        if is_glue and (large or not (lays_out or any(map(self._leads_on, tensors)))):
            return None
        self._calls_made += 1
        if self._calls_made > _MOST_CALLS:
            raise Unsayable(f"it comes after {_MOST_CALLS:,} other calls")
        number, drawn = self.number(), is_drawn(call)
        more = {"number": number, "warm_up": self._warm_up, "shrunk": large, "drawn": drawn}
        if large:
            self.save(shrunk(call), site, described, **more)
            return None
        self.save(with_drawn_indices(call), site, self._operand, **more)
        return number

    def _leads_on(self, tensor: Tensor) -> bool:
        """Whether glue on it does more than to prepare an input."""
        known = self._same(tensor)
        return self._arguments is not None or tensor.tracked or bool(known and known.computed)

    def _same(self, tensor: Tensor) -> _Known | None:
        """None also if something that has no hook has written to it."""
        known = self._known.get(id(tensor.native))
        return known if known and known.values == _values(tensor) else None

    def _operand(self, tensor: Tensor) -> dict[str, Any]:
        if tensor.native is None:
            return described(tensor)
        known = self._same(tensor)
        if known is None:
            known = _Known(tensor.native, self.number(), _values(tensor), False)
            self._known[id(tensor.native)] = known
            count = 0 if tensor.members is None else len(tensor.members)
            members = [k for k in range(count) if k < _ENDS or k >= count - _ENDS]
            role = None if self._arguments is None else "constant"
            role = "argument" if id(tensor.native) in (self._arguments or ()) else role
            self.log.write("input", number=known.number, role=role, **described(tensor, members))
        return {"number": known.number}

    def _remember(self, call: Call, result: Any, number: Any) -> None:
        """A write in place returns nothing, and a wrong result may be one that cannot be read."""
        with contextlib.suppress(Exception):
            native = result if call.item is None else result[call.item]
            native = call.arguments["x"].native if result is None else native
            tensor = self.framework.tensor(native)
            if tensor is not None:
                self._known[id(native)] = _Known(native, number, _values(tensor), True)

    def _region(self, function: Any) -> Any:
        """A compiler sees nothing of where its arguments come from, so chains begin anew there."""
        shapes: list[Any] = []

        def bypassed(*arguments: Any, **keywords: Any) -> Any:
            if self._arguments is not None:
                return function(*arguments, **keywords)
            given = list(_leaves((arguments, keywords)))
            shapes.append([tuple(getattr(each, "shape", ())) for each in given])
            self._known.clear()
            self._arguments = set(map(id, given))
            resized = shapes[0] != shapes[-1]
            self._warm_up = "sizes" if resized else "data" if len(shapes) > 1 else None
            try:
                return function(*arguments, **keywords)
            finally:
                self._known.clear()
                self._arguments = self._warm_up = None

        if hasattr(function, "forward"):
            function.forward = self._region(function.forward)
            return function
        return functools.update_wrapper(bypassed, function)


def _values(tensor: Tensor) -> Any:
    members = tensor.members
    return tensor.shape, None if members is None else np.ascontiguousarray(members).tobytes()


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield value

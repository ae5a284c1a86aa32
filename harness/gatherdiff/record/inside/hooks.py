"""Putting a hook in the place of a native function, so that the framework takes it for that one."""

from __future__ import annotations

import ctypes
import functools
import operator
import sys
from collections.abc import Callable
from types import MethodType
from typing import Any

# In a type object, after its header and eleven other fields, lies the pointer to these slots.
_SEQUENCE_FIELD, _ITEM_SLOTS = 11, (3, 5)
# `Py_sq_item`, for `PyType_GetSlot`.
_ITEM_ID = 44


class Hook:
    """It equals the function, and has its class and attributes: frameworks keep tables of them."""

    def __init__(self, original: Any, hook: Callable[..., Any]) -> None:
        self.__wrapped__, self._hook = original, hook
        self.__module__, self.__doc__ = getattr(original, "__module__", ""), original.__doc__

    def __call__(*arguments: Any, **keywords: Any) -> Any:
        # `self` may be among the keywords.
        return arguments[0]._hook(*arguments[1:], **keywords)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        binds = instance is not None and hasattr(type(self.__wrapped__), "__get__")
        return MethodType(self, instance) if binds else self

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return type(self.__wrapped__)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return operator.getitem, ((self.__wrapped__,), 0)


def find(module: Any, path: str) -> tuple[Any, str] | None:
    """The owner and the name, unless this release lacks it."""
    *parents, name = path.split(".")
    # A module that its package keeps no attribute for is named in full.
    if ".".join(parents[:-1]) in sys.modules and parents[0] == module.__name__:
        module, parents = sys.modules[".".join(parents[:-1])], parents[-1:]
    owner = functools.reduce(lambda it, part: getattr(it, part, None), parents, module)
    return (owner, name) if owner is not None and callable(getattr(owner, name, None)) else None


def replace(owner: Any, name: str, hook: Callable[..., Any]) -> None:
    becomes_sequence = name in ("__getitem__", "__setitem__") and not _item_slot(owner)
    setattr(owner, name, Hook(getattr(owner, name), hook))
    if becomes_sequence:
        _keep_from_being_a_sequence(owner)


def replace_aliases(prefixes: tuple[str, ...], hooks: list[Hook]) -> None:
    by_original = {id(each.__wrapped__): each for each in hooks}
    for module in [it for name, it in sys.modules.items() if name.startswith(prefixes)]:
        for name, value in list(vars(module).items()):
            # Where it is defined it stays, so that it can be pickled.
            if id(value) in by_original and value.__module__ != module.__name__:
                setattr(module, name, by_original[id(value)])


def _item_slot(kind: type) -> int | None:
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_int)
    found: int | None = get(("PyType_GetSlot", ctypes.pythonapi))(kind, _ITEM_ID)
    return found


def _keep_from_being_a_sequence(base: Any) -> None:
    """A `__getitem__` that is set from Python makes C code take the class for a sequence.

    `torch.tensor([a, b])` would then ask a tensor with no axes for its length. Python offers no way
    back, so the two slots are emptied again, in the class and in each subclass, now and later.
    """

    def empty(kind: Any) -> None:
        if kind.__getitem__ is base.__getitem__:
            fields = (ctypes.c_void_p * 16).from_address(id(kind) + object.__basicsize__)
            slots = (ctypes.c_void_p * 6).from_address(fields[_SEQUENCE_FIELD] or 0)
            for slot in _ITEM_SLOTS if slots[_ITEM_SLOTS[0]] == _item_slot(kind) else ():
                slots[slot] = None
        for each in type.__subclasses__(kind):
            empty(each)

    def init_subclass(kind: Any, **keywords: Any) -> None:
        super(base, kind).__init_subclass__(**keywords)
        empty(kind)

    empty(base)
    base.__init_subclass__ = classmethod(init_subclass)  # type: ignore[arg-type]

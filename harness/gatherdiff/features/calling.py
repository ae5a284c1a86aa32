"""Features of how a mode calls a program."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from gatherdiff.features.facts import Facts
from gatherdiff.features.feature import Detector, Family, Feature, ProgramEdit
from gatherdiff.features.roles import called, forms_by_role, plainly_passed, shared_roles
from gatherdiff.language.program import Program
from gatherdiff.language.tree import FORMS, LAYOUTS, SWITCHES


def _but(program: Program, **changes: Any) -> Program:
    return replace(program, calling=replace(program.calling, **changes))


def _shared(role: str) -> tuple[Detector, ProgramEdit]:
    def mapped(program: Program) -> Program:
        others = shared_roles(program) - {role}
        return _but(program, shared=called(program, None, others, False).calling.shared)

    return lambda call: role in shared_roles(call.program), ProgramEdit(mapped)


_ROLES = {"x": "array", "index": "index", "mask": "mask", "value": "value"}


def _passed_name(role: str, form: str) -> str:
    return f"{_ROLES[role]} passed as {form}"


def _ways(call: Facts) -> Iterator[str]:
    yield from (_passed_name(*each) for each in forms_by_role(call.program).items())
    yield from (f"switch {each}" for each in call.program.calling.switches)


def _passed(role: str, form: str) -> Feature:
    name, key = _passed_name(role, form), f"{role[0]}.passed.{form}"
    view = (f"{_ROLES[role]} is a view",) * (form in LAYOUTS)
    return Feature(name, key, Family(_ways), ProgramEdit(partial(plainly_passed, role=role)), view)


def _switch(word: str) -> Feature:
    def off(program: Program) -> Program:
        return _but(program, switches=tuple(it for it in program.calling.switches if it != word))

    return Feature(f"switch {word}", f"switch.{word}", Family(_ways), ProgramEdit(off))


FEATURES = (
    *(_passed(role, form) for role in _ROLES for form in FORMS),
    *map(_switch, SWITCHES),
    Feature(
        "second call",
        "call.second",
        lambda call: call.program.calling.warm_up,
        ProgramEdit(lambda program: _but(program, warm_up=None)),
    ),
    Feature(
        "second call at other sizes",
        "call.resized",
        lambda call: call.program.calling.warm_up == "sizes",
        ProgramEdit(lambda program: _but(program, warm_up="data")),
        implies=("second call",),
    ),
    Feature(
        "write to an argument",
        "call.inplace",
        lambda call: call.program.calling.in_place,
        ProgramEdit(lambda program: _but(program, in_place=())),
    ),
    Feature("shared array", "x.shared", *_shared("x")),
    Feature("shared index", "i.shared", *_shared("index")),
    Feature("shared mask", "m.shared", *_shared("mask")),
    Feature("shared value", "v.shared", *_shared("value")),
)

"""What a job makes of a program's `passed` and `switch` lines."""

import textwrap
from dataclasses import replace

from gatherdiff.adapters.lowering import Lowered
from gatherdiff.adapters.mode import Mode
from gatherdiff.adapters.spellings import SUBSCRIPTS
from gatherdiff.generate.forms import OF_PYTHON, suits
from gatherdiff.language.program import Program
from gatherdiff.language.tree import Calling
from gatherdiff.oracle.interpreter import Expected


def honoured(
    calling: Calling, program: Program, expected: Expected, lowered: Lowered, mode: Mode
) -> Calling:
    """Without the forms that do not suit their input. Only brackets take what is no tensor."""
    if not calling.passed:
        return calling
    keyed = (it for it in lowered.spellings if it and it.op in ("getitem", "setitem"))
    brackets = all(each.via in (*SUBSCRIPTS, "get", "set") for each in keyed)
    # Few backward functions take a sparse gradient, so it must go straight to the input.
    sparse = any(it and "sparse" in it.variant for it in lowered.spellings)
    passed = tuple(
        (name, form)
        for name, form in calling.passed
        if name in expected.inputs and suits(form, name, program, expected)
        if mode.passing.takes(expected.inputs[name])
        if (brackets or form not in OF_PYTHON) and not (sparse and expected.inputs[name].floating)
    )
    return replace(calling, passed=passed)


def switched(source: str, calling: Calling, mode: Mode) -> str:
    """A switch holds for the whole process, so it is put back."""
    for name in dict.fromkeys((*calling.switches, *mode.switches.forced)):
        if lines := mode.switches.offered.get(name):
            on, off = lines
            source = f"{on}\ntry:\n{textwrap.indent(source, '    ')}\nfinally:\n    {off}"
    return source

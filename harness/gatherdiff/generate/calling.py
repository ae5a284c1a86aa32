"""Drawing a way to call a program."""

from gatherdiff.drawing.choices import Choices
from gatherdiff.features.roles import called, passing, roles
from gatherdiff.generate.forms import suits
from gatherdiff.generate.repertoire import Repertoire
from gatherdiff.language.program import Program
from gatherdiff.language.tree import SWITCHES
from gatherdiff.oracle.interpreter import Expected

# How often an input of each role is shared. Most modes refuse a mask that is mapped.
_SHARED_PERCENT = {"x": 15, "index": 40, "mask": 75, "value": 30}


_FORM_PERCENT, _SWITCH_PERCENT = 60, 30
# Any array can take the others, and few programs have an index or a mask that can take these.
_FAVOURED = {"broadcast": 8, "channels_last": 4, "range": 6, "tuple": 2, "numpy": 2}
_FAVOURED |= {"split": 3, "split_last": 3}


def draw_passing(
    draw: Choices, program: Program, expected: Expected, repertoire: Repertoire
) -> Program:
    """With forms that suit its inputs, and with some switches on."""
    served, forms = roles(program), dict[str, str]()
    for role in _SHARED_PERCENT:
        names = [name for name in expected.inputs if served.get(name, "x") == role]
        if names and draw.chance(_FORM_PERCENT):
            fit = [
                it for it in repertoire.forms if any(suits(it, n, program, expected) for n in names)
            ]
            # Arguments that share memory come in pairs.
            fit = ["packed"] if "packed" in forms.values() and draw.chance(70) else fit
            forms |= {role: draw.weighted({it: _FAVOURED.get(it, 1) for it in fit})} if fit else {}
    on = {it for it in repertoire.switches if it != "threads" and draw.chance(_SWITCH_PERCENT)}
    return passing(program, forms, tuple(it for it in SWITCHES if it in on))


def draw_calling(draw: Choices, program: Program) -> Program:
    # Sizes that stay symbols cost a compiler three times as much.
    warm_up = draw.weighted({None: 35, "data": 47, "sizes": 18})
    shared = [role for role, percent in _SHARED_PERCENT.items() if draw.chance(percent)]
    return called(program, warm_up, shared, in_place=draw.chance(75))

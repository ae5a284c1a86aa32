"""Drawing a way to call a program."""

from gatherdiff.drawing.choices import Choices
from gatherdiff.features.roles import called
from gatherdiff.language.program import Program

# How often an input of each role is shared. Most modes refuse a mask that is mapped.
_SHARED_PERCENT = {"x": 15, "index": 40, "mask": 75, "value": 30}


def draw_calling(draw: Choices, program: Program) -> Program:
    # Sizes that stay symbols cost a compiler three times as much.
    warm_up = draw.weighted({None: 35, "data": 47, "sizes": 18})
    shared = [role for role, percent in _SHARED_PERCENT.items() if draw.chance(percent)]
    return called(program, warm_up, shared, in_place=draw.chance(75))

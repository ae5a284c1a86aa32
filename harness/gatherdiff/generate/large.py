"""Programs past the sizes at which kernels split their work among threads.

No index of that length can be written out, so each is computed.
"""

import re
from dataclasses import replace

from gatherdiff.drawing.choices import Choices
from gatherdiff.generate.repertoire import Repertoire
from gatherdiff.language.parser import parse
from gatherdiff.language.program import Program

# PyTorch's grain is 32,768 elements, and each thread gets at least one.
_ELEMENTS = (33_000, 40_001, 70_000)
# Each has `x` with rows, their index `i`, the index `j` of x's rank, values `v` and a mask `m`.
_READS = ("x[i]", "take(x, i, 0)", "gather(x, 0, j)", "x[i, 1:]", "x[m]", "masked_select(x, m)")
_WRITES = (
    "x.at[i].METHOD(v)",
    "put(x, i, v, 0, reduce=REDUCE)",
    "scatter(x, 0, j, v, reduce=REDUCE)",
    "scatter_nd(x, reshape(i, (-1, 1)), v, reduce=REDUCE)",
)
_OF_MASKS = ("masked_fill(x, m, 7)", "masked_scatter(x, m, x + 1)", "nonzero(m)")
_OF_INDICES = (
    *("sort(j, 0)", "argsort(j, 0, stable=True)", "topk(j, 5, 0)", "cumsum(j, 0)", "argmax(j)"),
    *("unique_counts(j)", "unique_inverse(j)", "bincount(i)", "repeat(x, 2, 0)"),
)


def draw_large(draw: Choices, repertoire: Repertoire) -> Program:
    width = draw.pick((1, 1, 3, 16, 17))
    count = draw.pick(_ELEMENTS) // width
    reduce = draw.pick((None, "add", "add", "min", "max"))
    call = draw.pick(draw.weighted({_READS: 3, _WRITES: 5, _OF_MASKS: 1, _OF_INDICES: 2}))
    used = set(re.findall(r"\b[xijvm]\b", call))
    used |= {"i"} if "j" in used else set()
    # Threads race for a few rows. A write that replaces has one answer only if none repeats.
    crowded = draw.chance(60) and reduce is not None and "m" not in used
    rows = draw.pick((1, 7, 300)) if crowded else count
    dtype = draw.pick(("float32", "float64", "float64", "int64"))
    call = call.replace("METHOD", reduce or "set").replace("REDUCE", repr(reduce))
    lines = {
        "x": f'arange(({rows}, {width}), "{dtype}")',
        # The factor is a prime that divides no count.
        "i": f"iota({count}) * 7919 % {rows}",
        "j": f"broadcast_to(reshape(i, (-1, 1)), ({count}, {width}))",
        "v": f'arange(({count}, {width}), "{dtype}", 1)',
        "m": f"reshape(iota({rows * width}) % 3 > 0, ({rows}, {width}))",
    }
    program = parse(
        "".join(f"{n} = {it}\n" for n, it in lines.items() if n in used) + f"out = {call}"
    )
    switches = ("threads", "deterministic")[: 1 + draw.chance(25)]
    offered = tuple(each for each in switches if each in repertoire.switches)
    return replace(program, calling=replace(program.calling, switches=offered))

"""How fast gatherdiff is, beside a Hypothesis test and each framework's bare loop.

It takes about half an hour on a quiet machine. docs/measurements.md has the method.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial

from timing import meter, rivals
from timing.stages import stages, whole_run

from gatherdiff.report.phrases import tally
from gatherdiff.store.results import Stage
from gatherdiff.targets.target import Target

CURRENT = "torch==2.13.0", "paddle==3.3.1", "tensorflow==2.22.0", "jax==0.10.2"
TORCH, PADDLE, TENSORFLOW, JAX = CURRENT
# The lengths of the two runs whose difference is measured.
TORCH_MIX = (2_000, 10_000)
_TRIES = 5
_CHECKED = 'x = arange((2, 3), "float32")\ny = x[:, [2, 0]]'
# A worker never pays for the interpreter's shutdown, so its rival does not either.
_IMPORT = "import os, torch; os._exit(0)"

# Gets the scale, and gives lines to print.
Measure = Callable[[float], Iterator[str]]


def numbers(lengths: tuple[int, int], scale: float) -> range:
    short, long = (round(length * scale) for length in lengths)
    return range(max(short, 1), max(long, 2))


def against_hypothesis(scale: float) -> Iterator[str]:
    ours = meter.stretch(TORCH, numbers((2_000, 12_000), scale), "--only", "getitem")
    rate, further = ours.programs / ours.cost.cpu, ours.draws / max(ours.programs, 1)
    theirs = rivals.hypothesis_rate(TORCH, max(round(3_000 * scale), 1), further)
    yield f"{rate:,.0f} programs a CPU second, against {theirs:,.0f} for the Hypothesis test"
    yield f"both check {1 + further:.2f} input sets a program; ratio {rate / theirs:.2f}"


def against_bare_loop(spec: str, programs: int, scale: float) -> Iterator[str]:
    stretch = range(max(round(programs * scale), 1))
    count, further, seconds = rivals.bare(spec, stretch)
    theirs = (count + further) / seconds
    yield f"bare loop: {count / seconds:,.0f} programs and {theirs:,.0f} input sets a CPU second"
    result, seconds = whole_run(spec, len(stretch))
    ran = result.stages[Stage.RAN]
    rate = (ran + result.draws) / seconds
    yield f"whole run: {ran / seconds:,.0f} and {rate:,.0f}; ratio {rate / theirs:.2f}"


def against_compiling_alone(spec: str, programs: int, alone: int, scale: float) -> Iterator[str]:
    theirs = rivals.alone(spec, max(round(alone * scale), 1))
    yield f"alone: {theirs:.2f} simple subscripts a CPU second"
    result, seconds = whole_run(spec, max(round(programs * scale), 1))
    yield f"{result.programs:,} programs in {seconds:.0f} CPU s: {tally(result)}"
    for stage in Stage.COMPARED, Stage.RAN_AND_COMPARED:
        rate = result.stages.get(stage, 0) / seconds
        yield f"{stage}: {rate:.2f} a CPU second; ratio {rate / theirs:.2f}"


def spelt(scale: float) -> Iterator[str]:
    for release in CURRENT:
        for mode in Target(release).adapter.modes:
            if "cuda" not in mode:
                target = rivals.built(f"{release}:{mode}")
                runs = list(rivals.runs(target, range(max(round(1_000 * scale), 1))))
                invalid = sum(
                    all(it.promised.expected.error for it in each) for each in runs if each
                )
                unspelt, raising = runs.count([]) / len(runs), invalid / len(runs)
                yield f"{target.label}: {unspelt:.1%} unsupported, {raising:.1%} must raise"


def where_time_goes(scale: float) -> Iterator[str]:
    stretch = numbers(TORCH_MIX, scale)
    spent = stages(TORCH, stretch)
    whole = meter.stretch(TORCH, stretch).cost.cpu
    for name, seconds in (spent | {"the rest": whole - sum(spent.values())}).items():
        yield f"{name:<10} {1000 * seconds / len(stretch):6.3f} ms a program {seconds / whole:5.0%}"


def two_jobs(scale: float) -> Iterator[str]:
    one, two = (meter.stretch(TORCH, numbers(TORCH_MIX, scale), jobs=jobs).cost for jobs in (1, 2))
    yield f"{one.wall:.1f} s on one job and {two.wall:.1f} s on two, by the clock"
    yield f"ratio {one.wall / two.wall:.2f}"


def growth(scale: float) -> Iterator[str]:
    start = meter.run(TORCH, 0, jobs=2).cost
    stretch = numbers((10_000, 100_000), scale)
    for length in (stretch.start, stretch.stop):
        cost = meter.run(TORCH, length, jobs=2).cost
        yield (
            f"{length:,} programs: {cost.wall - start.wall:,.1f} s by the clock, "
            f"{1000 * (cost.cpu - start.cpu) / length:.2f} CPU ms each, "
            f"main process at most {cost.peak:.0f} MB"
        )


def start_up(scale: float) -> Iterator[str]:
    commands = {
        "--help": (*meter.GATHERDIFF, "--help"),
        "import torch": (rivals.built(TORCH).interpreter, "-I", "-c", _IMPORT),
        "check": (*meter.GATHERDIFF, "check", "-c", _CHECKED, "--target", TORCH),
    }
    # In turn, so that a machine whose speed drifts is the same for all.
    tries = range(max(round(_TRIES * min(scale, 1)), 1))
    rounds = [[meter.measured(*command) for command in commands.values()] for _ in tries]
    wall = {}
    for name, *costs in zip(commands, *rounds, strict=True):
        wall[name] = min(cost.wall for cost in costs)
        yield f"{name}: {wall[name]:.2f} s by the clock, {min(c.cpu for c in costs):.2f} CPU s"
    yield f"check adds {wall['check'] - wall['import torch']:.2f} s"


def _eager(spec: str, programs: int) -> tuple[str, Measure]:
    return spec, partial(against_bare_loop, spec, programs)


def _compiled(spec: str, programs: int, alone: int) -> tuple[str, Measure]:
    return spec, partial(against_compiling_alone, spec, programs, alone)


MEASURES: dict[str, tuple[str, Measure]] = {
    "hypothesis": (TORCH, against_hypothesis),
    "torch": _eager(TORCH, 8_000),
    "stages": (TORCH, where_time_goes),
    "paddle": _eager(PADDLE, 4_000),
    "tensorflow": _eager(TENSORFLOW, 4_000),
    "jax": _compiled(JAX, 1_000, 40),
    "jit": _compiled(f"{JAX}:jit", 1_000, 60),
    "vmap": _compiled(f"{JAX}:vmap", 1_000, 40),
    "inductor": _compiled(f"{TORCH}:compile", 600, 8),
    "xla": _compiled(f"{TENSORFLOW}:xla", 1_000, 60),
    "to_static": _compiled(f"{PADDLE}:to_static", 1_000, 60),
    "spelt": (TORCH, spelt),
    "jobs": (TORCH, two_jobs),
    "growth": (TORCH, growth),
    "start": (TORCH, start_up),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = ", ".join(MEASURES)
    parser.add_argument("names", nargs="*", metavar="MEASURE", help=f"{known} (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies each length")
    arguments = parser.parse_args()
    for name in sorted(set(arguments.names) - set(MEASURES)):
        parser.error(f"there is no measure {name}; choose from {known}")
    if not 0 < arguments.scale < float("inf"):
        parser.error("--scale must be a number above 0")
    if sys.platform != "linux":
        parser.error("only Linux can count the time of workers that are killed")
    for name in arguments.names or MEASURES:
        spec, measure = MEASURES[name]
        # An environment is built before any clock runs.
        rivals.built(spec)
        print(f"{name} ({spec})", flush=True)
        for line in measure(arguments.scale):
            print(f"    {line}", flush=True)


if __name__ == "__main__":
    main()

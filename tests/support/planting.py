"""Campaigns on real torch with bugs planted in it."""

import itertools
import multiprocessing
import shlex
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from gatherdiff.adapters import registry
from gatherdiff.campaign.running import Plan, run
from gatherdiff.generate.stream import Stream
from gatherdiff.language.parser import parse
from gatherdiff.oracle.interpreter import evaluate
from gatherdiff.targets.environments import interpreter_for
from gatherdiff.targets.spec import parse_spec
from planted.torch_bugs import BUGS

TORCH = "torch==2.13.0"


def interpreter(spec):
    parsed = parse_spec(spec)
    return interpreter_for(parsed, registry.load(parsed.name).releases, print)


def planted_python(folder, names):
    """An interpreter whose torch has those bugs."""
    script = Path(folder, f"python-{len(list(Path(folder).glob('python-*[0-9]')))}")
    words = [
        "env",
        f"GATHERDIFF_PLANTED={','.join(names)}",
        f"GATHERDIFF_PLANTED_MARKER={script}.marker",
        f"PYTHONPATH={Path(__file__).with_name('planted')}",
        str(interpreter(TORCH)),
    ]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    script.chmod(0o755)
    return script


def rounds():
    """Sets of bugs to plant together, with at most one in each function."""
    by_spelling = {}
    for name, (spelling, _, _) in BUGS.items():
        by_spelling.setdefault(spelling, []).append(name)
    return [list(filter(None, names)) for names in itertools.zip_longest(*by_spelling.values())]


class Found(NamedTuple):
    python: Path
    findings: list


def planted_findings(folder, programs, seed):
    """For each bug, the findings in its function, less those that the real torch gives too."""
    pythons = {planted_python(folder, names): names for names in rounds()}
    plans = {
        python: Plan(targets=[spec], programs=programs, stream=Stream(seed))
        for python, spec in [(None, TORCH), *((each, f"torch@{each}") for each in pythons)]
    }
    # In one run they would be compared with each other, and would share one main process.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        runs = dict(zip(plans, pool.map(run, plans.values()), strict=True))
    assert [each.targets[0].error for each in runs.values()] == [None] * len(runs)
    real = {each.id for finding in runs[None].findings for each in (finding, *finding.variants)}
    return {
        name: Found(
            python,
            [
                f
                for f in runs[python].findings
                if _function(f) == BUGS[name][0] and f.id not in real
            ],
        )
        for python, names in pythons.items()
        for name in names
    }


def _function(finding):
    return f"{finding.operation}/{finding.spelling}"


def once_per_operation(findings):
    return 0 < len(findings) == len({finding.operation for finding in findings})


def is_small(finding):
    """At most 4 statements, and 24 elements in all its inputs."""
    program = parse(finding.program)
    elements = sum(array.size for array in evaluate(program).inputs.values())
    return len(program.statements) <= 4 and elements <= 24

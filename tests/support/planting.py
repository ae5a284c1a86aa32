"""Campaigns on real torch with bugs planted in it."""

import itertools
import multiprocessing
import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from gatherdiff.adapters import registry
from gatherdiff.campaign.checking import check
from gatherdiff.campaign.running import Plan, run
from gatherdiff.generate.stream import Stream
from gatherdiff.judge.trials import Subject
from gatherdiff.language.parser import parse
from gatherdiff.oracle.interpreter import evaluate
from gatherdiff.targets.environments import interpreter_for
from gatherdiff.targets.spec import parse_spec
from gatherdiff.targets.target import Target
from planted.torch_bugs import BUGS

TORCH = "torch==2.13.0"


def interpreter(spec):
    parsed = parse_spec(spec)
    return interpreter_for(parsed, registry.load(parsed.name).releases, print)


def planted_python(folder, names, script=None):
    """An interpreter whose torch has those bugs."""
    script = script or Path(folder, f"python-{len(list(Path(folder).glob('python-*[0-9]')))}")
    words = [
        "env",
        f"GATHERDIFF_PLANTED={','.join(names)}",
        f"GATHERDIFF_PLANTED_MARKER={script}.marker",
        f"PYTHONPATH={Path(__file__).with_name('planted')}",
        str(interpreter(TORCH)),
    ]
    return _executable(script, words)


def planted_numpy(folder, *names, python=sys.executable):
    """A target whose NumPy has those bugs, in the place of any before. It starts far quicker."""
    planted = Path(__file__).with_name("planted")
    words = ["env", f"GATHERDIFF_PLANTED_NUMPY={','.join(names)}", f"PYTHONPATH={planted}"]
    return f"numpy@{_executable(Path(folder, 'python'), [*words, str(python)])}"


def _executable(script, words):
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
    """For each bug, the findings in its function, less those that fail on the real torch too."""
    pythons = {planted_python(folder, names): names for names in rounds()}
    plans = [
        Plan(targets=[f"torch@{it}"], programs=programs, stream=Stream(seed)) for it in pythons
    ]
    # In one run they would be compared with each other, and would share one main process.
    with ProcessPoolExecutor(len(plans), multiprocessing.get_context("spawn")) as pool:
        runs = list(pool.map(run, plans))
    assert [each.targets[0].error for each in runs] == [None] * len(runs)
    found = {}
    with Target(TORCH) as real:
        real.start()
        for (python, names), results in zip(pythons.items(), runs, strict=True):
            planted = [each for each in results.findings if not _fails_on(real, each)]
            for name in names:
                found[name] = Found(python, [f for f in planted if _function(f) == BUGS[name][0]])
    return found


def _fails_on(target, finding):
    runs = check(Subject.of(parse(finding.program)), target).runs
    return any(it.is_finding and _function(finding) in trial.spellings for it, trial in runs)


def _function(finding):
    return f"{finding.operation}/{finding.spelling}"


def once_per_operation(findings):
    return 0 < len(findings) == len({finding.operation for finding in findings})


def is_small(finding):
    """At most 4 statements, and 24 elements in all its inputs."""
    program = parse(finding.program)
    elements = sum(array.size for array in evaluate(program).inputs.values())
    return len(program.statements) <= 4 and elements <= 24

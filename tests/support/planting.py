"""Campaigns on real torch with bugs planted in it."""

import itertools
import shlex
from pathlib import Path

from gatherdiff.adapters import registry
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
    script = Path(folder, f"python-{len(list(Path(folder).glob('python-*')))}")
    words = [
        "env",
        f"GATHERDIFF_PLANTED={','.join(names)}",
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


def findings_of(name, run, label, clean):
    """The findings in the function that holds a bug, less those of the real torch, `clean`."""
    real = {
        each.id
        for finding in run.findings
        if finding.target == clean
        for each in (finding, *finding.variants)
    }
    return [
        finding
        for finding in run.findings
        if finding.target == label
        and _function(finding) == BUGS[name][0]
        and finding.id not in real
    ]


def _function(finding):
    """`y[key] += v` reads before it writes, and no bug planted in a write is about `+=`."""
    if "augmented assignment" in finding.trigger:
        return "getitem/__getitem__"
    return f"{finding.operation}/{finding.spelling}"


def once_per_operation(findings):
    return 0 < len(findings) == len({finding.operation for finding in findings})


def is_small(finding):
    """At most 4 statements, and 24 elements in all its inputs."""
    program = parse(finding.program)
    elements = sum(array.size for array in evaluate(program).inputs.values())
    return len(program.statements) <= 4 and elements <= 24

"""Campaigns on real torch with bugs planted in it."""

import contextlib
import functools
import itertools
import shlex
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gatherdiff.adapters import registry
from gatherdiff.campaign.block import Block, run_block, stream_for
from gatherdiff.campaign.executors import threads
from gatherdiff.campaign.planning import plan
from gatherdiff.campaign.running import Campaign, Hooks
from gatherdiff.campaign.selecting import would_repeat
from gatherdiff.campaign.settings import Settings
from gatherdiff.campaign.single.checking import check
from gatherdiff.campaign.starting import start
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.generate.stream import Stream
from gatherdiff.language.parser import parse
from gatherdiff.oracle.interpreter import evaluate
from gatherdiff.store.concluding import concluded
from gatherdiff.store.merging import Part, merge
from gatherdiff.targets.environments import interpreter_for
from gatherdiff.targets.pool import Address, Pool
from gatherdiff.targets.spec import parse_spec
from gatherdiff.targets.target import Target
from planted.torch_bugs import BUGS, FURTHER, MODES

TORCH = "torch==2.13.0"
_STEP = 500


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


def planted_build(script, spec, names, log):
    """A target that is that release with some of `night_bugs`, which write to `log`."""
    framework = parse_spec(spec).name
    words = [
        "env",
        f"GATHERDIFF_NIGHT_BUGS={framework}:{','.join(names)}:{log}",
        f"PYTHONPATH={Path(__file__).with_name('planted')}",
        str(interpreter(spec)),
    ]
    return f"{framework}@{_executable(script, words)}"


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
    # How far along the stream its function was tried.
    programs: int = 0


def planted_findings(folder, programs, seed, at_least=None):
    """For each bug, the findings in its function, less those that fail on the real torch too.

    After `at_least` programs, a function is left alone once its bug is found. Each step is a block
    of the programs that use a function still wanted, and starts from what the first one learnt.
    """
    hunts, found, parts = {}, {}, defaultdict(Part)
    with contextlib.closing(Pool()) as pool, threads(1, pool) as executor:
        real = pool.started(Address(TORCH))
        stream = stream_for(Stream(seed), real.adapter, real.mode)
        for names in rounds():
            python = planted_python(folder, names)
            hunts[python] = start(executor.host, Address(f"torch@{python}"), [], False), names
            found |= dict.fromkeys(names, Found(python, []))

        @functools.cache
        def is_real(program, function):
            runs = check(Subject.of(parse(program)), real).runs
            return any(it.is_finding and function in trial.spellings for it, trial in runs)

        for first in range(0, programs, _STEP):
            end, early = min(first + _STEP, programs), first < (at_least or programs)
            if not (left := {name for name in found if early or not found[name].findings}):
                break
            drawn = (stream.drawn(number) for number in range(first, end))
            jobs = [
                j for it in drawn for j in jobs_for(Subject(it.program, it.expected), real.build)
            ]
            for python, (state, names) in hunts.items():
                wanted = {BUGS[name][0] for name in left.intersection(names)}
                hangs = [it for it in state.findings.groups.values() if it.cause.symptom == "hang"]
                cases = [
                    job.pinned()
                    for job in jobs
                    if any(each and each.plain_name in wanted for each in job.lowered.spellings)
                    if not any(would_repeat(each, job) for each in hangs)
                ]
                block = Block(targets=[state], stream=stream, cases=cases, teaches=not first)
                report = run_block(executor.host, 0, block)
                hunts[python] = (*report.targets, state)[0], names
                parts[python] = merge([parts[python], report.part])
                assert parts[python].targets[0].error is None, parts[python].targets[0].error
                listed = concluded(parts[python], {}).findings
                planted = [f for f in listed if not is_real(f.program, _function(f))]
                for name in left.intersection(names):
                    own = [each for each in planted if _function(each) == BUGS[name][0]]
                    found[name] = Found(python, own, end)
    return found


def found_unaided(folder, name, seed):
    """The first finding in the function of one of `FURTHER` that real torch does not have.

    It comes with the seconds that a default run took, which is stopped after two minutes.
    """
    mode, found = MODES.get(name, "eager"), []
    spec = f"torch@{planted_python(folder, [name])}:{mode}"
    planned = plan(Settings(targets=[spec], minutes=2, jobs=1, seed=seed))

    def look(run):
        for each in run.findings:
            own = each.status == "new" and _function(each) == FURTHER[name][0]
            if own and not check(Subject.of(parse(each.program)), real).verdict.is_finding:
                found.append((each, time.monotonic() - began))
                raise KeyboardInterrupt

    with Target(f"{TORCH}:{mode}").start() as real:
        began = time.monotonic()
        Campaign(replace(planned, cases=(), known=planned.cases)).run(Hooks(save=look))
    return next(iter(found), None)


def _function(finding):
    return f"{finding.operation}/{finding.spelling}"


def once_per_operation(findings):
    """Leaving out any that the report marks as related to one with a smaller trigger."""
    sizes = {each.id: len(each.trigger) for each in findings}
    own = [f for f in findings if all(sizes.get(id_, 99) >= sizes[f.id] for id_ in f.related)]
    return 0 < len(own) == len({finding.operation for finding in own})


def is_small(finding):
    """At most 4 statements, and 24 elements in all its inputs."""
    program = parse(finding.program)
    elements = sum(array.size for array in evaluate(program).inputs.values())
    return len(program.statements) <= 4 and elements <= 24

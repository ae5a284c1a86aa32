"""How much of the stream the conditions of the shipped known issues take in.

    python benchmarks/conditions.py [--programs N] [--each [PATTERN]] TARGET ...

It prints the share of a target's generated programs that meet any condition. With `--each`, it
also runs some programs that meet each condition, in the cases whose names match. One that most of
them pass is wider than its bug.
"""

import argparse
from collections import Counter, defaultdict
from fnmatch import fnmatch
from pathlib import Path

from gatherdiff.campaign.block import stream_for
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.findings import headers
from gatherdiff.findings.known import issues_for
from gatherdiff.generate.stream import Stream
from gatherdiff.language.files import read_cases, shipped_cases
from gatherdiff.reduce import editing
from gatherdiff.reduce.probes import FindingProbe, run
from gatherdiff.targets.target import Target
from gatherdiff.triage.explaining import bears_on, meets
from gatherdiff.triage.grouping import Grouper
from gatherdiff.triage.triaging import Triage


def met(subject, job, conditions):
    """Where an issue has a model, that must have something to say of the call too."""
    found = []
    for number in editing.working_calls(subject):
        for issue, condition in conditions:
            if condition.names(job.lowered.spellings[number]) and meets(subject, number, condition):
                model = headers.model(issue.case, job.build.adapter.name)
                if model is None or bears_on(model, subject.expected.steps[number]):
                    found.append((issue, condition))
    return list(dict.fromkeys(found))


def measure(target, programs, pattern):
    issues, stream = (
        issues_for(read_cases([shipped_cases()]), target.build),
        stream_for(Stream(0), target.adapter, target.mode),
    )
    triage = Triage(Grouper(issues))
    with target.worker() as worker:
        probe = FindingProbe(worker)
        conditions = [
            (issue, condition)
            for issue in issues
            if fnmatch(Path(issue.case.origin).name, pattern or "*")
            and triage.grouper.known.shows(probe, issue)
            for condition in issue.conditions
        ]
        counts, samples = Counter(), defaultdict(list)
        for number in range(programs):
            drawn = stream.drawn(number)
            program = drawn.program
            subject = Subject(program, drawn.expected)
            found = [
                (job, met(subject, job, conditions)) for job in jobs_for(subject, target.build)
            ]
            issues_met = {issue for _, each in found for issue, _ in each}
            modelless = any(not issue.case.header("model") for issue in issues_met)
            counts.update(run=bool(found), any=bool(issues_met), modelless=modelless)
            for job, each in found if pattern else ():
                for key in each:
                    samples[key].append(job)
        shares = (counts[name] / counts["run"] for name in ("any", "modelless"))
        print(f"{target.label}: of {counts['run']:,} programs that it can run,", end=" ")
        print("{:.1%} meet a condition, and {:.1%} one with no model".format(*shares))
        for issue, condition in conditions if pattern else ():
            print(f"  {described(issue, condition)}")
            print(f"    {tried(triage, worker, issue, samples[issue, condition])}", flush=True)


def described(issue, condition):
    line = issue.case.header("when")[issue.conditions.index(condition)]
    return f"{Path(issue.case.origin).name}: {line}"


def tried(triage, worker, issue, jobs):
    fates = Counter()
    for job in jobs[: 8 if worker.build.mode.cost.slow else 30]:
        _, groups = triage.trial(worker, run(worker, Subject(job.program, job.expected), job))
        fates.update(
            "it explains"
            if group.issue is issue
            else "another explains"
            if group.issue
            else f"NEW {group.cause.symptom} {group.cause.spelling} {sorted(group.cause.trigger)}"
            for group in groups
        )
        fates["pass"] += not groups
    return f"{len(jobs)} runs meet it; " + ", ".join(f"{n} {fate}" for fate, n in fates.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="+", metavar="TARGET")
    parser.add_argument("--programs", type=int, default=10_000)
    parser.add_argument("--each", nargs="?", const="*", metavar="PATTERN")
    options = parser.parse_args()
    for spec in options.targets:
        with Target(spec) as target:
            measure(target.start(), options.programs, options.each)


if __name__ == "__main__":
    main()

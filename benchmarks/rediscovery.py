"""How many publicly reported bugs generation finds unaided, and how soon.

Each bug is hunted on a release and mode where it fails, with one job, generated programs only, and
no known issue to excuse or to mutate. A hit is any finding with the bug's verdict whose program has
the function and the features that the bug's own case reduces to, and that passes on a clean release
if the case names one.
"""

import argparse
import contextlib
import itertools
import re
import time
from collections import defaultdict
from pathlib import Path

from gatherdiff.adapters.drivers import Map
from gatherdiff.campaign.block import stream_for
from gatherdiff.campaign.planning import Plan
from gatherdiff.campaign.running import Campaign, Hooks
from gatherdiff.campaign.single.checking import check
from gatherdiff.execute.trials import Subject, attempt, jobs_for
from gatherdiff.features import NOT_REDUCED, telling
from gatherdiff.features.roles import called
from gatherdiff.generate.stream import Stream
from gatherdiff.language.files import read_cases, shipped_cases
from gatherdiff.language.parser import parse
from gatherdiff.reduce import context
from gatherdiff.store.results import Stage, members
from gatherdiff.targets.target import Target
from gatherdiff.triage.grouping import Grouper
from gatherdiff.triage.triaging import Triage

EAGER_MINUTES, COMPILED_MINUTES = 5, 15
# A miss is looked for in this many programs of the stream, which are not run.
_SEARCHED = 10_000


def name_of(case):
    return Path(case.origin).stem


def failures(case):
    """The verdict on each release that it names."""
    pairs = (line.rsplit(maxsplit=1) for line in case.header("fails"))
    return {spec: verdict for spec, verdict in pairs if "==" in spec and "," not in spec}


def few_targets(cases):
    """Each case once. It goes to a quick target if it fails on one."""
    options = {}
    for case in filter(failures, cases):
        best = min(map(_preference, failures(case)))
        options[name_of(case)] = [it for it in failures(case) if _preference(it) == best]
    hunts = {}
    while options:
        takers = defaultdict(list)
        for name, specs in options.items():
            for spec in specs:
                takers[spec].append(name)
        # Some case has few targets to choose from, so those will be hunted on in any case.
        needed = min(options.values(), key=len)
        spec = max(reversed(needed), key=lambda it: len(takers[it]))
        hunts[spec] = [case for case in cases if name_of(case) in takers[spec]]
        options = {name: specs for name, specs in options.items() if spec not in specs}
    return hunts


def _preference(spec):
    """An eager mode that compiles, as JAX's does, is the dearest of all."""
    target = Target(spec)
    if target.mode != "eager":
        return 1
    return 2 * target.adapter.modes["eager"][0].cost.slow


def signatures(target, case):
    """The function and the features of what the case reduces to, under its recorded verdict."""
    plain = {each.name: each.plain_name for each in target.adapter.spellings}
    triage, verdict = Triage(Grouper()), failures(case)[target.label]
    # A case may leave it to its script to say which inputs are not mapped.
    roles = ["mask"], ["index"], ["x"], ["value"]
    others = [called(case, None, each, False) for each in roles if target.build.mode.find(Map)]
    with target.worker() as worker:
        for trials in attempt(worker, list(map(Subject.of, [case, *others]))):
            if any(each.verdict == verdict for each in trials):
                triage.case(worker, trials)
                break
    return {
        (plain.get(it.spelling, it.spelling), frozenset(telling(it.trigger - {NOT_REDUCED})))
        for it in triage.grouper.groups
        if it.symptom == verdict
    }


def has(subject, build, wanted):
    return any(
        spelling
        and spelling.plain_name == function
        and all(context.has(subject, number, name) for name in features)
        for job in jobs_for(subject, build)
        for number, spelling in enumerate(job.lowered.spellings)
        for function, features in wanted
    )


def clean_release(target, case, hunted):
    """In the same mode, and for choice one that is hunted on too."""
    listed = [each for line in case.header("clean") for each in line.split(", ")]
    clean = [each for each in listed if "==" in each and Target(each).mode == target.mode]
    releases = {each.partition(":")[0] for each in hunted}
    return max(reversed(clean), key=lambda it: it.partition(":")[0] in releases, default=None)


def hunt(spec, cases, options, hunted):
    """Prints a line for each case, and gives the number found."""
    with Target(spec) as target:
        target.start()
        wanted = {name_of(case): signatures(target, case) for case in cases}
    hits, seen, others = {}, set(), {}

    def passes_when_clean(case, subject):
        if (clean := clean_release(target, case, hunted)) is None:
            return True
        if clean not in others:
            others[clean] = stack.enter_context(Target(clean)).start()
        return not check(subject, others[clean]).verdict.is_finding

    def look(run):
        for each in (it for finding in run.findings for it in members(finding)):
            if (each.symptom, each.program) in seen:
                continue
            seen.add((each.symptom, each.program))
            subject, when = Subject.of(parse(each.program)), time.monotonic() - start
            for case in (it for it in cases if name_of(it) not in hits):
                alike = each.symptom == failures(case)[spec]
                alike = alike and has(subject, target.build, wanted[name_of(case)])
                if alike and passes_when_clean(case, subject):
                    hits[name_of(case)] = f"after {when:.0f} s and {run.programs:,} programs"

    def stop_once_all_are_hit(run):
        look(run)
        if all(name in hits for name in wanted if wanted[name]):
            raise KeyboardInterrupt

    minutes = options.scale * (EAGER_MINUTES if target.mode == "eager" else COMPILED_MINUTES)
    plan = Plan(targets=[spec], stream=Stream(options.seed), minutes=minutes)
    with contextlib.ExitStack() as stack:
        start = time.monotonic()
        look(run := Campaign(plan).run(Hooks(save=stop_once_all_are_hit)))
    (result,) = run.targets
    ran = result.stages.get(Stage.RAN, 0)
    print(
        f"{spec}: {run.programs:,} programs, {ran:,} in the mode itself, "
        f"and {len(run.findings)} findings in {run.seconds:.0f} s {result.error or ''}"
    )
    for name in wanted:
        if name in hits:
            print(f"  {name}: found {hits[name]}", flush=True)
        else:
            print(f"  {name}: missed; {why_missed(target, wanted[name], options.seed)}", flush=True)
    return len(hits)


def why_missed(target, wanted, seed):
    """Whether the generator cannot make it, or the run did not get to it."""
    if not wanted:
        return "its own case does not fail with that verdict here"
    stream = stream_for(Stream(seed), target.adapter, target.mode)
    subjects = (Subject(it.program, it.expected) for it in map(stream.drawn, range(_SEARCHED)))
    alike = (k for k, it in enumerate(subjects) if has(it, target.build, wanted))
    numbers = ", ".join(map(str, itertools.islice(alike, 3))) or f"none before {_SEARCHED:,}"
    needs = "; ".join(f"{call} [{', '.join(sorted(names))}]" for call, names in wanted)
    return f"it reduces to {needs}; the first programs that have this: {numbers}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="*", metavar="TARGET")
    parser.add_argument("--cases", type=Path, metavar="DIR", help="default: the shipped reports")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1, help="a share of the time allowed")
    options = parser.parse_args()
    cases = read_cases([options.cases or shipped_cases()])
    # Of the shipped ones, those that others reported are named after the report's number.
    cases = [it for it in cases if options.cases or re.fullmatch(r"[a-z]+-\d+", name_of(it))]
    cases = [it for it in cases if not it.header("beyond")]
    few = few_targets(cases)
    hunts = {spec: [it for it in cases if spec in failures(it)] for spec in options.targets} or few
    for spec in (spec for spec in hunts if not hunts[spec]):
        parser.error(f"no case has a `fails` line for {spec}")
    found = sum(hunt(spec, hunts[spec], options, few) for spec in hunts)
    print(f"{found} of {sum(map(len, hunts.values()))} found")


if __name__ == "__main__":
    main()

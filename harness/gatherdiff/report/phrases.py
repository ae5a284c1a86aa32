"""What every report says in the same words."""

import re
from collections import Counter

from gatherdiff.findings.status import Reason
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.store.results import Change, Finding, Run, Stage, TargetResult

Item = Finding | Change

# In the order in which they are shown, each with its heading and what it means.
SECTIONS = {
    "new": ("New", ""),
    "first-seen": (
        "First seen",
        "The baseline did not meet these, and each is shown to be old.",
    ),
    "fixed": ("Fixed", "Their programs ran again and passed, or a missing feature has come."),
    "persisting": ("Persisting", "The baseline had these too."),
    "known": ("Known", "A case file records each of these."),
}


_WHY = {
    Reason.REGRESSION: "passed on the baseline's build",
    Reason.BASELINE_FAILS: "the baseline's build has it too",
    Reason.SAME_BUILD: "the build is the same as the baseline's",
    Reason.EARLIER_RELEASE: "an earlier release has it too",
}


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def section(item: Item) -> str:
    return "fixed" if item.symptom == "fix" else item.status


def sections(run: Run) -> dict[str, list[Item]]:
    """Those that are not empty."""
    found = {name: [each for each in run.items if section(each) == name] for name in SECTIONS}
    return {name: items for name, items in found.items() if items}


def red_lines(run: Run) -> int:
    """The user's lines that fail the run with no finding or change to their name."""
    return len({site for line in run.lines if line.red for site in line.sites})


def headline(run: Run) -> str:
    by_status = sections(run)
    new, unsure = by_status.get("new", []), len(by_status.get("first-seen", []))
    findings = sum(isinstance(each, Finding) for each in new)
    counts = {"changed line": red_lines(run), "new finding": findings}
    counts["new change"] = len(new) - findings
    parts = [many(count, noun) for noun, count in counts.items() if count]
    parts = ["The run did not finish"] * (run.exit_status == 3) + parts or ["Nothing new"]
    return ", ".join(parts + [f"{unsure:,} first seen"] * bool(unsure))


def no_baseline(run: Run) -> str:
    """The first line of a run that was given a baseline, and found none."""
    if run.no_baseline is None:
        return ""
    folder, targets = run.no_baseline
    return (
        f"No baseline was found in {folder} for {', '.join(targets)}: judged as without --baseline."
    )


def where(item: Item) -> str:
    if isinstance(item, Finding):
        return item.target
    return f"{item.old}{f' of the baseline ({item.baseline})' * bool(item.baseline)} -> {item.new}"


def since(run: Run, item: Item) -> str:
    """As much as is known of when it began."""
    red = (
        f"red since {item.red_since[:10]}"
        if item.red_since and item.red_since < run.started
        else ""
    )
    red = red or (f"red since {run.started[:10]}" if item.reason is Reason.STILL_RED else "")
    return "; ".join(filter(None, [red, _began(run, item)]))


def _began(run: Run, item: Item) -> str:
    if isinstance(item, Finding) and (found := item.bisection):
        skipped = f"; skipped {', '.join(found.skipped)}" * bool(found.skipped)
        if found.last_old is None:
            return f"as far back as {found.first_new}{skipped}"
        return f"since {found.first_new}, and not in {found.last_old}{skipped}"
    if item.reason in _WHY and isinstance(item, Finding):
        earlier = [each.version for each in item.releases if each.source == "baseline"]
        return _WHY[item.reason] + "".join(f" ({version})" for version in earlier)
    if item.first_seen and item.first_seen < run.started:
        return f"first seen on {item.first_seen[:10]}"
    if isinstance(item, Finding) and item.status != "fixed":
        passing = [each for each in item.releases if passes(each.verdict)]
        if passing:
            return f"passes on {', '.join(each.version for each in passing)}"
    return ""


def upstream_link(item: Item) -> str | None:
    """A known issue that nobody has reported has a file's name in its place."""
    return item.known if item.known and re.fullmatch(r"https?://[^\s<>]+", item.known) else None


def passes(verdict: str) -> bool:
    return not Verdict(verdict).is_finding and verdict != Verdict.UNSUPPORTED


def named(target: TargetResult) -> str:
    """Its spec, and its version unless the spec has that."""
    plain = target.version is None or target.version in target.target
    return target.target if plain else f"{target.target} ({target.version})"


def tally(target: TargetResult) -> str:
    """Its programs by verdict."""
    if target.version is None:
        return "did not start"
    ordered = sorted(target.counts.items(), key=lambda pair: Verdict(pair[0]).is_finding)
    counts = [f"{count:,} {verdict}" for verdict, count in ordered]
    counts += [f"{target.skipped:,} skipped"] * bool(target.skipped)
    counts += [f"{target.replayed:,} from the baseline"] * bool(target.replayed)
    stages = f"; {funnel(target)}" if target.stages.get(Stage.SCREENED) else ""
    return (", ".join(counts) or "no program ran") + stages


def funnel(target: TargetResult) -> str:
    """How many generated programs reached each stage."""
    count = Counter(target.stages)
    return (
        f"{count[Stage.SCREENED]:,} ran on {target.screen} and {count[Stage.RAN]:,} in the mode "
        f"itself, which confirmed {count[Stage.CONFIRMED]:,} of {many(count[Stage.LEADS], 'lead')}"
    )


def caveats(run: Run) -> list[str]:
    return [f"{each.target}: {each.caveat}" for each in run.targets if each.caveat]


def sides(item: Item) -> list[tuple[str, str]]:
    if isinstance(item, Change):
        both = [("before", item.before), ("after", item.after)]
        return [*both, ("expected", item.expected)] if item.expected else both
    return [("expected", item.expected), ("actual", item.actual)]

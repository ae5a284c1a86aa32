"""A finding or a change as Markdown for a framework's tracker, with no path of the user's."""

from gatherdiff.report import phrases
from gatherdiff.report.phrases import Item
from gatherdiff.report.text import fenced, inline, with_code, without_paths
from gatherdiff.report.titles import title
from gatherdiff.store.results import Change, Finding, Run

_SUMMARIES = {
    "wrong-shape": "The result has the wrong shape.",
    "wrong-dtype": "The result has the wrong dtype.",
    "wrong-value": "The result holds wrong values.",
    "wrong-gradient": "The result is right, and its gradient is wrong.",
    "mutates-input": "The call changes one of its inputs.",
    "rejects": "A valid call raises an error.",
    "accepts": "An invalid call returns a result, where it should raise an error.",
    "crash": "The process dies.",
    "hang": "The call does not return.",
    "flaky": "The outcome differs from run to run, so the script may need several tries.",
}


def upstream_report(run: Run, item: Item) -> str:
    target = next(each for each in run.targets if each.target == item.target)
    mode = "" if target.mode == "eager" else f" ({target.mode})"
    versions = (
        f"{target.name} {target.version}{mode}",
        *[f"Source framework {target.source_version}"] * bool(target.source_version),
        f"Python {target.python}, NumPy {target.numpy}",
        f"{run.platform}, {'GPU' if target.gpu else 'CPU'}",
    )
    link = phrases.upstream_link(item)
    blocks = [
        f"# {with_code(without_paths(title(item, native=True)) + mode)}",
        *[f"Existing report: <{link}>"] * bool(link),
        *(_finding(item) if isinstance(item, Finding) else _change(run, item)),
        *[inline(target.caveat)] * bool(target.caveat),
        "## Versions",
        "\n".join(f"- {inline(line)}" for line in versions),
        *(_releases(item) if isinstance(item, Finding) else ()),
    ]
    return "\n\n".join(blocks) + "\n"


def _finding(finding: Finding) -> list[str]:
    basis = [f"- {with_code(rule)} <{link}>" for rule, link in finding.rules]
    return [
        f"{_SUMMARIES[finding.verdict]} The script exits with 0 once that is fixed.",
        fenced(finding.script or "", "python"),
        "## Expected",
        fenced(finding.expected),
        *(["This takes the documented behaviour into account:", "\n".join(basis)] if basis else []),
        "## Actual",
        fenced(without_paths(finding.actual)),
    ]


def _releases(finding: Finding) -> list[str]:
    seen = [f"{each.version}: {each.verdict}" for each in finding.releases]
    return [f"By release: {inline('; '.join(seen))}."] * (len(seen) > 1)


def _change(run: Run, change: Change) -> list[str]:
    versions = {each.target: each.version for each in run.targets}
    old, new = change.baseline or versions[change.old], versions[change.new]
    blocks = [
        inline(f"The script does one thing on {old}, and another on {new}."),
        fenced(change.script or "", "python"),
    ]
    for label, text in phrases.sides(change):
        blocks += [f"## {label.capitalize()}", fenced(without_paths(text))]
    return blocks

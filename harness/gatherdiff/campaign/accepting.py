"""Turning the findings and changes of a run into case files that make them known."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from gatherdiff.campaign.results import Change, Finding, Run, members
from gatherdiff.errors import UsageError
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.files import read_case
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.language.source import nearest
from gatherdiff.targets.target import release_spec
from gatherdiff.triage.probes import DamageProbe


def chosen(run: Run, ids: Sequence[str]) -> list[Finding | Change]:
    """With no ids, everything that failed the run."""
    if not ids:
        return [*run.new_findings, *run.new_changes]
    present = [each for each in run.items if each.status != "fixed"]
    wanted = {each.strip().lower() for each in ids}
    for missing in sorted(wanted - {each.id for each in present}):
        hint = nearest(missing, [each.id for each in present], "its summary lists the ids")
        raise UsageError(f"this run has no finding or change {missing}; {hint}")
    return [each for each in present if each.id in wanted]


def accept(run: Run, item: Finding | Change, folder: Path, source: str | None) -> Iterator[Path]:
    """One file for the item and one for each variant. A file that exists gains the new lines."""
    targets = {each.target: each for each in run.targets}

    def release(label: str, version: str | None = None) -> str:
        target = targets[label]
        number = Version(version or target.version or "0").base_version
        return release_spec(target.name, number, target.mode)

    if isinstance(item, Finding):
        label, key, where = item.target, "fails", release(item.target)
    else:
        label, key = item.new, "changed"
        where = f"{release(label if item.baseline else item.old, item.baseline)} {release(label)}"
    for example in members(item):
        shown = example.symptom
        path = folder / f"{targets[label].name}-{example.operation}-{example.id}.case"
        # Variants share a source, which is what keeps them one finding.
        origin = " ".join((source or item.known or f"finding {item.id}").split())
        lines = [
            ("title", " ".join(item.title.split())),
            ("source", origin),
            (key, f"{where} {shown}"),
        ]
        if shown == Verdict.FLAKY or DamageProbe.marks <= set(example.trigger):
            lines.append(("finding", example.id))
        elif example.trigger and example.reduced:
            lines.append(("trigger", ", ".join(example.trigger)))
        case = parse(example.program)
        # Another release may have needed another program, and this one may pass with that.
        while path.exists() and replace(read_case(path), metadata=()) != case:
            path = path.with_stem(f"{path.stem}-{targets[label].version}")
        case = read_case(path) if path.exists() else case
        kept = [line for line in case.metadata if line[0] != "source" or source is None]
        single = {name for name, _ in kept} & {"title", "source", "trigger"}
        added = [line for line in lines if line not in kept and line[0] not in single]
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(show(replace(case, metadata=(*kept, *added))), encoding="utf-8")
        yield path

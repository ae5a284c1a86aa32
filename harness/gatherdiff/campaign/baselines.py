"""Finding, in earlier runs, the record that each of a run's targets is compared with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gatherdiff.campaign import records, results
from gatherdiff.campaign.records import Record
from gatherdiff.campaign.results import Run
from gatherdiff.campaign.storage import NewerFormatError
from gatherdiff.errors import UsageError
from gatherdiff.targets.target import Target


@dataclass(frozen=True)
class Baseline:
    folder: Path
    # By the spec of the later run's target. One that the baseline lacks has no entry.
    records: Mapping[str, Record]
    # The folders that they come from, and `folder` itself. Each may hold a history.
    sources: Sequence[Path] = ()


def load(folder: Path, specs: Sequence[str], out: Path | None = None) -> Baseline:
    """`folder` is a run's, or holds those of several runs, of which the newest come first.

    If the run goes into it as `out`, it may hold none yet: every job has a first night.
    """
    folder = folder.parent if folder.name == results.FILE else folder
    runs = _runs(folder)
    if not runs and not (out and folder.resolve() in (out.resolve(), out.resolve().parent)):
        problem = "holds no run" if folder.exists() else "does not exist"
        raise UsageError(f"the baseline {folder} {problem}; give the folder of an earlier run")
    left = [Target(spec) for spec in specs]
    found: dict[str, Record] = {}
    sources = [folder]
    for path, run in runs:
        wanted = {(target.adapter.name, target.mode) for target in left}
        if not wanted.isdisjoint((each.name, each.mode) for each in run.targets):
            sources += [path] * (path != folder)
            found |= _matched(left, _records(path, run))
            left = [target for target in left if target.label not in found]
    return Baseline(folder, found, sources)


def _runs(folder: Path) -> list[tuple[Path, Run]]:
    if (folder / results.FILE).exists():
        return [(folder, results.read(folder))]
    runs = []
    for path in folder.glob(f"*/{results.FILE}"):
        try:
            run = results.read(path)
        except NewerFormatError:
            raise
        except UsageError:
            continue
        # A run that was killed, or is still going, has no programs to offer.
        if not run.interrupted or path.with_name(records.FILE).exists():
            runs.append((run.started, path.stat().st_mtime, path.parent, run))
    return [(path, run) for _, _, path, run in sorted(runs, key=lambda it: it[:2], reverse=True)]


def _records(folder: Path, run: Run) -> list[Record]:
    if (folder / records.FILE).exists():
        return records.read(folder)
    return [records.of_results(run, each) for each in run.targets if each.version is not None]


def _matched(targets: Sequence[Target], offered: list[Record]) -> dict[str, Record]:
    """By the same spec, and the rest by name and mode, last with last."""
    labels = {target.label for target in targets}
    found = {record.target: record for record in offered if record.target in labels}
    spare = [record for record in offered if record.target not in labels]
    for target in reversed([each for each in targets if each.label not in found]):
        alike = [r for r in spare if (r.name, r.mode) == (target.adapter.name, target.mode)]
        if alike:
            found[target.label] = alike[-1]
            spare.remove(alike[-1])
    return found

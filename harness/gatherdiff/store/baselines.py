"""Finding, in earlier runs, the record that each of a run's targets is compared with."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from gatherdiff.errors import RunError, UsageError
from gatherdiff.store import records, results
from gatherdiff.store.records import Record
from gatherdiff.store.results import Run
from gatherdiff.store.storage import UNFINISHED, DamagedError
from gatherdiff.targets.target import Target


@dataclass(frozen=True)
class Baseline:
    folder: Path
    # By the spec of the later run's target. One that the baseline lacks has no entry.
    records: Mapping[str, Record]
    # The folders that they come from, and `folder` itself. Each may hold a history.
    sources: Sequence[Path] = ()

    def has(self, spec: str) -> bool:
        return spec in self.records and self.records[spec].complete


def load(folder: Path, specs: Sequence[str]) -> Baseline:
    """`folder` is a run's, or holds those of several runs. It may hold none."""
    folder = folder.parent if folder.name == results.FILE else folder
    if folder.is_file():
        raise UsageError(f"the baseline {folder} is a file; give the folder of an earlier run")
    left, sources = [Target(spec) for spec in specs], [folder]
    found: dict[str, Record] = {}
    try:
        for path in _newest_first(folder):
            run, wanted = results.read(path), {(it.adapter.name, it.mode) for it in left}
            if wanted.isdisjoint((each.name, each.mode) for each in run.targets):
                continue
            sources += [path] * (path != folder)
            for label, record in _matched(left, stored_in(path, run)).items():
                found[label] = record.taking_over(found[label]) if label in found else record
            left = [it for it in left if not (it.label in found and found[it.label].complete)]
            if not left:
                break
    except DamagedError as error:
        hint = "restore it, or delete it to go on without one"
        raise RunError(f"the baseline is damaged: {error}; {hint}") from None
    return Baseline(folder, found, sources)


def stored_in(folder: Path, run: Run) -> list[Record]:
    """What the run in a folder leaves: with the red findings that it had, if it did not finish."""
    own = [records.of_results(run, each) for each in run.targets if each.version is not None]
    if not (run.has_records or (folder / records.FILE).exists()):
        return _dated(own, run)
    kept = {each.target: each for each in records.read(folder, run)}
    for red in (each for each in own if not each.complete):
        kept[red.target] = kept[red.target].taking_over(red) if red.target in kept else red
    return _dated(kept.values(), run)


def _dated(kept: Iterable[Record], run: Run) -> list[Record]:
    """One that the run only handed on has its date already."""
    return [replace(each, started=each.started or run.started) for each in kept]


def holds_run(folder: Path) -> bool:
    """Whole or not."""
    return (folder / results.FILE).exists() or (folder / records.FILE).exists()


def _newest_first(folder: Path) -> Iterator[Path]:
    def age(path: Path) -> tuple[float, float]:
        written = max(each.stat().st_mtime for each in path.iterdir())
        try:
            return datetime.fromisoformat(results.read(path).started).timestamp(), written
        except DamagedError:
            return written, written

    below = [each for each in folder.glob("*/") if _is_ours(each)]
    for path in [folder] if holds_run(folder) else sorted(below, key=age, reverse=True):
        yield from filter(holds_run, [path / UNFINISHED, path])


def _is_ours(folder: Path) -> bool:
    """Another tool may write a `results.json` too."""
    try:
        return (folder / records.FILE).exists() or bool(holds_run(folder) and results.read(folder))
    except DamagedError:
        return False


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

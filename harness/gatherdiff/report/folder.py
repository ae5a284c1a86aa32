"""The folder that a run writes."""

import contextlib
import itertools
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from gatherdiff.campaign import results
from gatherdiff.campaign.results import Finding, Run, Variant
from gatherdiff.errors import RunError, UsageError
from gatherdiff.report.html import page
from gatherdiff.report.upstream import upstream_report


@contextlib.contextmanager
def reserved(out: Path | None) -> Iterator[Path]:
    """The folder for a run, made beforehand so that a bad path loses no work."""
    try:
        folder = _new_folder() if out is None else _usable(out)
    except OSError as error:
        raise UsageError(f"cannot write to {error.filename}: {error.strerror}; use --out") from None
    try:
        yield folder
    finally:
        if not any(folder.iterdir()):
            folder.rmdir()


def _new_folder() -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    Path("reports").mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = Path("reports", stamp if number == 1 else f"{stamp}-{number}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _usable(out: Path) -> Path:
    out.mkdir(parents=True, exist_ok=True)
    if any(out.iterdir()):
        try:
            results.read(out)
        except UsageError:
            raise UsageError(
                f"{out} holds files that are not a run's; give another --out"
            ) from None
    return out


def write(run: Run, folder: Path) -> None:
    """Takes the place of an earlier run in the folder, and leaves any other file alone."""
    earlier = _reproducers(results.read(folder)) if (folder / results.FILE).exists() else {}
    files = {results.FILE: results.encode(run), "index.html": page(run).encode()}
    files |= {f"repro/{name}": text.encode() for name, text in _reproducers(run).items()}
    try:
        (folder / "repro").mkdir(exist_ok=True)
        for name in earlier:
            (folder / "repro" / name).unlink(missing_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise RunError(f"cannot write the report to {folder}: {error.strerror}") from None


def _reproducers(run: Run) -> dict[str, str]:
    """The files of `repro/`, by name."""
    files: dict[str, str] = {}
    for finding in run.findings:
        examples: list[Finding | Variant] = [finding, *finding.variants]
        files |= {Path(each.repro).name: each.script or "" for each in examples if each.repro}
        if finding.repro:
            files[f"{Path(finding.repro).stem}.md"] = upstream_report(run, finding)
    return files

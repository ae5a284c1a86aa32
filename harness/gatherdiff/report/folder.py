"""The folder that a run writes."""

import contextlib
import fcntl
import itertools
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from gatherdiff.campaign import history, records, results, storage
from gatherdiff.campaign.records import Record
from gatherdiff.campaign.results import Finding, Run, Variant
from gatherdiff.errors import RunError, UsageError
from gatherdiff.report import junit, markdown
from gatherdiff.report.html import page
from gatherdiff.report.upstream import upstream_report

# Where runs go that are given no folder.
PARENT = Path("reports")

_PAGES = ("index.html", "junit.xml", "summary.md", "support.md")
# What a run that ended before its first results can have left.
_LEFTOVERS = {storage.PARTIAL, history.FILE, f"{history.FILE}-journal"}


@contextlib.contextmanager
def reserved(out: Path | None) -> Iterator[Path]:
    """The folder for a run, made beforehand so that a bad path loses no work."""
    try:
        folder = _new_folder() if out is None else _usable(out)
        held = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise UsageError(f"cannot write to {error.filename}: {error.strerror}; use --out") from None
    try:
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another run is writing to {folder}; give another --out") from None
        try:
            yield folder
        finally:
            if not any(folder.iterdir()):
                folder.rmdir()
    finally:
        os.close(held)


def _new_folder() -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    PARENT.mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = PARENT / (stamp if number == 1 else f"{stamp}-{number}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _usable(out: Path) -> Path:
    out.mkdir(parents=True, exist_ok=True)
    if {each.name for each in out.iterdir()} - _LEFTOVERS:
        try:
            results.read(out)
        except storage.NewerFormatError:
            raise
        except UsageError:
            raise UsageError(
                f"{out} holds files that are not a run's; give another --out"
            ) from None
    return out


def clear(folder: Path) -> None:
    """Remove the reports of an earlier run, and no other file. Its records still hold."""
    if (folder / results.FILE).exists():
        with _explained(folder):
            scripts = [f"repro/{name}" for name in _reproducers(results.read(folder))]
            for name in (*_PAGES, *scripts):
                (folder / name).unlink(missing_ok=True)


def save(run: Run, folder: Path, kept: list[Record] | None = None) -> None:
    with _explained(folder):
        storage.write(folder / results.FILE, results.encode(run))
        if kept is not None:
            storage.write(folder / records.FILE, records.encode(kept))


def render(run: Run, folder: Path) -> None:
    """Write all that follows from the results."""
    texts = markdown.summary(run), markdown.support_table(run)
    pages = page(run).encode(), junit.document(run), *map(str.encode, texts)
    files = dict(zip(_PAGES, pages, strict=True))
    files |= {f"repro/{name}": text.encode() for name, text in _reproducers(run).items()}
    with _explained(folder):
        (folder / "repro").mkdir(exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)


def write(run: Run, folder: Path) -> None:
    """Takes the place of an earlier run in the folder."""
    clear(folder)
    save(run, folder)
    render(run, folder)


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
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

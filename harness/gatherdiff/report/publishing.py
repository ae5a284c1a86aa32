"""A run that writes its folder and its history as it goes."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path

from gatherdiff.campaign import history, planning, results
from gatherdiff.campaign.gathering import gathered
from gatherdiff.campaign.history import History
from gatherdiff.campaign.results import Run
from gatherdiff.campaign.running import Campaign, Progress
from gatherdiff.campaign.settings import Settings
from gatherdiff.errors import RunError, UsageError
from gatherdiff.report import folder


def conduct(
    settings: Settings,
    on_message: Callable[[str], None] = lambda message: None,
    on_progress: Callable[[list[Progress]], None] = lambda progress: None,
    on_end: Callable[[Run, Path], None] = lambda run, path: None,
) -> Run:
    """`on_end` is called even if the results cannot be written, and they are even if it fails."""
    with folder.reserved(Path(settings.out) if settings.out else None) as path:
        plan = planning.plan(settings, path)
        campaign = Campaign(plan)
        home = path if settings.out else folder.PARENT
        past = History(Path(settings.history or home / history.FILE))
        for earlier in plan.baseline.sources if plan.baseline else ():
            past.absorb(earlier / history.FILE)
        writer = _Writer(path, past)
        run = campaign.run(on_message, on_progress, writer.checkpoint)
        with contextlib.ExitStack() as last:
            last.callback(lambda: writer.finish(run, campaign))
            last.callback(lambda: on_end(run, path))
            past.record(run)
            run = past.told(run)
    return run


def merge(folders: Sequence[Path], out: Path | None) -> tuple[Run, Path]:
    """The merged run's history is that of its parts' baselines, with the run itself added."""
    run, kept = gathered(folders)
    parts = {results.read(each).id for each in folders}
    with folder.reserved(out) as path:
        if any(path.samefile(each if each.is_dir() else each.parent) for each in folders):
            raise UsageError(f"{path} is one of the runs to merge; give another --out")
        past = History((path if out else folder.PARENT) / history.FILE)
        for each in folders:
            past.absorb(each / history.FILE, but=parts)
        past.record(run)
        run = past.told(run)
        folder.clear(path)
        folder.save(run, path, kept)
        folder.render(run, path)
    return run, path


class _Writer:
    def __init__(self, path: Path, past: History) -> None:
        self._path, self._past = path, past
        self._cleared = False
        self._recorded: set[str] | None = None

    def checkpoint(self, run: Run) -> None:
        """A full disk does not stop the run: it may have room again by the end."""
        with contextlib.suppress(RunError):
            self._clear()
            folder.save(run, self._path)
            if (ids := {each.id for each in run.items if each.reduced}) != self._recorded:
                self._past.record(run)
                self._recorded = ids

    def finish(self, run: Run, campaign: Campaign) -> None:
        self._clear()
        folder.save(run, self._path, campaign.records(run))
        folder.render(run, self._path)

    def _clear(self) -> None:
        if not self._cleared:
            folder.clear(self._path)
            self._cleared = True

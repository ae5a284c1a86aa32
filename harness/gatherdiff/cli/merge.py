"""The `merge` command."""

from pathlib import Path
from typing import Annotated

import typer


def merge(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="The folders of runs with one seed.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: a new folder in reports/]")
    ] = None,
) -> None:
    """Make one report of several shards, or of runs on different targets. Exits as `run` would."""
    from gatherdiff.report import publishing
    from gatherdiff.report.terminal import run_summary
    from gatherdiff.report.text import printable

    run, path = publishing.merge(folders, out)
    typer.echo(run_summary(run, path))
    for error in filter(None, (target.error for target in run.targets)):
        typer.echo(f"error: {printable(error)}", err=True)
    raise typer.Exit(run.exit_status)

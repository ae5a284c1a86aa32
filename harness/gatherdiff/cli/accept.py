"""The `accept` command."""

from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.errors import UsageError


def accept(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run.")],
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="[default: all that failed the run]"),
    ] = None,
    into: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("cases"),
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="The address of the upstream report.")
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why it is accepted, for the case file.")
    ] = None,
) -> None:
    """Write a run's findings or changes as case files, so that later runs call them known."""
    from gatherdiff.store import accepting, results

    places = dict.fromkeys([folder, results.latest(folder)])
    items = accepting.chosen(list(map(results.read, places)), ids or [])
    try:
        paths = [path for each in items for path in accepting.accept(*each, into, source, reason)]
    except OSError as error:
        raise UsageError(f"cannot write to {into}: {error.strerror}; use --into") from None
    for path in dict.fromkeys(paths):
        typer.echo(path)
    hint = f"Run with --cases {into}, or list that folder under `cases` in [tool.gatherdiff]."
    typer.echo(hint if paths else "No finding or change failed that run.", err=True)

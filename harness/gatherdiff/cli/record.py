"""The `record` command."""

from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.cli import options


def record(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets the cases.")] = Path("recorded"),
) -> None:
    """Run a command, and write its indexing calls as cases. Exits as the command does."""
    from gatherdiff.record import cases
    from gatherdiff.record.command import record
    from gatherdiff.report.recordings import recording_summary

    cases.prepare(out)
    status, seen = record(command)
    made = cases.recording(seen)
    options.say(recording_summary(made, out, cases.write(made, out)))
    # As a shell reports a signal.
    raise typer.Exit(status if status >= 0 else 128 - status)

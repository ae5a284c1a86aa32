"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.errors import UsageError

Targets = Annotated[
    list[str] | None,
    typer.Option(
        "--target",
        "-t",
        metavar="SPEC",
        help="NAME[==VERSION | @PYTHON][:MODE], such as torch==1.5.1. Repeatable.",
    ),
]
Seed = Annotated[
    str | None,
    typer.Option(metavar="S", help="A number, or `date`. Chooses the programs. [default: 0]"),
]
Only = Annotated[
    list[str] | None,
    typer.Option(
        metavar="OPERATION",
        help="Generate single indexing statements of this operation, such as gather. Repeatable.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Text = Annotated[str | None, typer.Option("-c", metavar="TEXT", help="A program.")]
Python = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Run this code of a framework, or - for stdin, and take the calls that it makes.",
    ),
]


def seed(text: str | None) -> int | str | None:
    try:
        return None if text is None else ("date" if text.lower() == "date" else int(text))
    except ValueError:
        raise UsageError(f"--seed {text}: give a whole number, or date") from None


def say(message: str) -> None:
    typer.echo(message, err=True)

"""Options that several commands take."""

from typing import Annotated

import typer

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
    int | None, typer.Option(metavar="S", help="Chooses the stream of programs. [default: 0]")
]
Only = Annotated[
    list[str] | None,
    typer.Option(
        metavar="OPERATION",
        help="Generate single indexing statements of this operation, such as gather. Repeatable.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

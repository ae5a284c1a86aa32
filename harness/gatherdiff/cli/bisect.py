"""The `bisect` command."""

from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.cli import options
from gatherdiff.errors import UsageError


def bisect(
    spec: Annotated[str, typer.Option("--target", "-t", metavar="NAME[:MODE]")],
    old: Annotated[str, typer.Option(metavar="VERSION", help="A release before the change.")],
    new: Annotated[str, typer.Option(metavar="VERSION", help="A release after it.")],
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A case file.")] = None,
    text: options.Text = None,
    python: options.Python = None,
    as_json: options.Json = False,
) -> None:
    """Find the release in which a program's outcome changed, for better or worse."""
    import msgspec

    from gatherdiff.campaign.single import bisecting
    from gatherdiff.language.files import read_case
    from gatherdiff.language.parser import parse
    from gatherdiff.record import pasted
    from gatherdiff.report.checks import bisection_summary

    if [file, text, python].count(None) != 2:
        raise UsageError("give a case file or -c TEXT or --python FILE, and only one of them")
    given = pasted.read(python) if python else read_case(file) if file else parse(text or "")
    found, before, after = bisecting.bisect(given, spec, old, new, options.say)
    typer.echo(msgspec.json.encode(found) if as_json else bisection_summary(found, before, after))

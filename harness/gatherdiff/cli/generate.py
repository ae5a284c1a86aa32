"""The `generate` command."""

from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.cli import options


def generate(
    programs: Annotated[int, typer.Option(min=0, metavar="N", help="How many to print.")] = 10,
    seed: options.Seed = None,
    only: options.Only = None,
    as_json: options.Json = False,
) -> None:
    """Print the programs that a run with the same seed would get."""
    import json

    from gatherdiff.campaign.settings import load
    from gatherdiff.generate.programs import operations
    from gatherdiff.generate.stream import Stream
    from gatherdiff.language.printer import show

    settings = load(Path.cwd()).overridden(seed=options.seed(seed), only=only)
    stream = Stream(settings.seed_number, operations(settings.only))
    for number in range(programs):
        text = show(stream[number])
        typer.echo(json.dumps({"program": text}) if as_json else text)

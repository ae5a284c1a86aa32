"""The `generate` command."""

from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.cli import options


def generate(
    programs: Annotated[int, typer.Option(min=0, metavar="N", help="How many to print.")] = 10,
    target: Annotated[
        str | None,
        typer.Option("--target", "-t", metavar="SPEC", help="Write them for this target."),
    ] = None,
    seed: options.Seed = None,
    only: options.Only = None,
    as_json: options.Json = False,
) -> None:
    """Print the programs that a run with the same seed would get."""
    import json

    from gatherdiff.campaign.block import stream_for
    from gatherdiff.campaign.planning import cases_of, stream_of
    from gatherdiff.campaign.settings import load
    from gatherdiff.language.printer import show
    from gatherdiff.targets.target import Target

    settings = load(Path.cwd()).overridden(seed=options.seed(seed), only=only)
    if spec := target or next(iter(settings.targets), None):
        chosen = Target(spec)
        stream = stream_for(stream_of(settings, cases_of(settings)), chosen.adapter, chosen.mode)
    else:
        stream = stream_of(settings, ())
    for number in range(programs):
        text = show(stream[number])
        typer.echo(json.dumps({"program": text}) if as_json else text)

"""The `run` command."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.cli import options
from gatherdiff.errors import UsageError


def run(
    specs: options.Targets = None,
    programs: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Generate this many programs.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="M", help="Run for this long. [default: 1]")
    ] = None,
    seed: options.Seed = None,
    cases: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A case file of your own, or a folder. Repeatable."),
    ] = None,
    no_cases: Annotated[
        bool, typer.Option("--no-cases", help="Leave out the shipped cases and known issues.")
    ] = False,
    only: options.Only = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Workers at once. [default: the cores]")
    ] = None,
    memory: Annotated[
        float | None, typer.Option(metavar="GIB", help="Cap for a worker. [default: 4]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: a new folder in reports/]")
    ] = None,
) -> None:
    """Run the cases and then generated programs, and write a report.

    Exits with 1 on a new finding or change. With no --target it uses the frameworks that are
    installed, or else the newest of all four.
    """
    from gatherdiff.campaign import running
    from gatherdiff.campaign.settings import load
    from gatherdiff.cli.progress import Bars
    from gatherdiff.generate.programs import operations
    from gatherdiff.generate.stream import Stream
    from gatherdiff.language.files import read_cases, shipped_cases
    from gatherdiff.report import folder
    from gatherdiff.report.terminal import run_summary
    from gatherdiff.report.text import printable
    from gatherdiff.targets.target import DEFAULT_MEMORY, default_specs

    settings = load(Path.cwd())
    if programs is None and minutes is None:
        programs, minutes = settings.programs, settings.minutes
    if programs is not None and minutes is not None:
        raise UsageError("give either programs or minutes, and not both")
    if minutes is not None and not 0 < minutes < float("inf"):
        raise UsageError("--minutes must be a number above 0")
    paths = cases or [Path(each) for each in settings.cases if not no_cases]
    if not (no_cases or settings.no_cases):
        paths = [shipped_cases(), *paths]
    gibibytes = settings.memory if memory is None else memory
    if gibibytes is not None and not 0.1 <= gibibytes <= 2**20:
        raise UsageError(f"the memory cap is in GiB, and cannot be {gibibytes}; try 4")
    plan = running.Plan(
        targets=specs or settings.targets or default_specs(),
        cases=read_cases(paths),
        stream=Stream(settings.seed if seed is None else seed, operations(only or settings.only)),
        programs=programs,
        minutes=1 if programs is None and minutes is None else minutes,
        jobs=jobs or settings.jobs or min(os.cpu_count() or 1, 8),
        memory=int(gibibytes * 2**30) if gibibytes else DEFAULT_MEMORY,
    )
    with folder.reserved(out or (Path(settings.out) if settings.out else None)) as path:
        with Bars() as bars:
            results = running.run(plan, bars.message, bars.update)
        typer.echo(run_summary(results, path))
        folder.write(results, path)
    for target in results.targets:
        if target.error:
            typer.echo(f"error: {printable(target.error)}", err=True)
    raise typer.Exit(results.exit_status)

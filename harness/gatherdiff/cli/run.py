"""The `run` command."""

from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.cli import options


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
    near: Annotated[
        bool, typer.Option("--near", help="Generate only programs near the recorded cases.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Workers at once. [default: the cores, up to 8]"),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Spread the run over this Dask cluster.")
    ] = None,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Run part I of N, for a later `merge`.")
    ] = None,
    memory: Annotated[
        float | None, typer.Option(metavar="GIB", help="Cap for a worker. [default: 4]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: a new folder in reports/]")
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="An earlier run, or a folder of them, to compare with."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on first-seen findings too.")
    ] = False,
    bisect: Annotated[
        bool, typer.Option("--bisect", help="Find the release that brought each new finding.")
    ] = False,
    history: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="[default: history.sqlite in --out, or in reports/]"),
    ] = None,
) -> None:
    """Run the cases and then generated programs, and write a report.

    Exits with 1 on a new finding or change. With no --target it uses the frameworks that are
    installed, or else the newest of all four.
    """
    from gatherdiff.campaign.executors import collect_seldom
    from gatherdiff.campaign.settings import load
    from gatherdiff.cli.progress import Bars
    from gatherdiff.report.publishing import conduct
    from gatherdiff.report.terminal import run_summary
    from gatherdiff.report.text import printable
    from gatherdiff.store.results import Run

    collect_seldom()
    settings = load(Path.cwd()).overridden(
        targets=specs,
        programs=programs,
        minutes=minutes,
        seed=options.seed(seed),
        cases=cases,
        no_cases=no_cases,
        only=only,
        near=near,
        jobs=jobs,
        memory=memory,
        out=out,
        baseline=baseline,
        strict=strict,
        bisect=bisect,
        history=history,
        shard=shard,
        scheduler=scheduler,
    )
    with Bars() as bars:

        def summarise(results: Run, path: Path) -> None:
            bars.stop()
            typer.echo(run_summary(results, path))

        results = conduct(settings, bars.message, bars.update, summarise)
    for target in results.targets:
        if target.error:
            typer.echo(f"error: {printable(target.error)}", err=True)
    raise typer.Exit(results.exit_status)

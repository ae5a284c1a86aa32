"""The `targets` command."""

from collections.abc import Sequence
from typing import Annotated

import typer

from gatherdiff.cli import options


def targets(
    remove: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SPEC",
            help="Delete the managed environment of a release, such as torch==1.5.1. Repeatable.",
        ),
    ] = None,
) -> None:
    """List the installed frameworks and the managed environments, or remove an environment."""
    if remove:
        _remove(remove)
    else:
        _list_installed()
        typer.echo()
        _list_managed()


def _remove(texts: list[str]) -> None:
    from gatherdiff.targets import environments
    from gatherdiff.targets.spec import parse_spec

    for spec in [parse_spec(text) for text in texts]:
        for environment in environments.remove(spec, options.say):
            typer.echo(f"Removed {environment}")


def _list_installed() -> None:
    import sys

    from gatherdiff.adapters import registry
    from gatherdiff.errors import UsageError
    from gatherdiff.targets.environments import installed_version, is_installed

    rows = []
    for name in registry.names():
        try:
            releases = registry.load(name).releases
        except UsageError as error:
            options.say(str(error))
            rows.append((name, "its adapter does not load"))
            continue
        if is_installed(releases):
            rows.append((name, installed_version(releases) or "unknown"))
        else:
            rows.append((name, "not installed"))
    typer.echo(f"In this interpreter, {sys.executable}")
    _print_table(("target", "version"), rows)
    typer.echo(f"Any module that follows the Array API standard: {registry.ARRAY_API}MODULE")


def _list_managed() -> None:
    from rich.filesize import decimal

    from gatherdiff.targets.cache import cache_folder, cached

    rows = []
    for environment in cached():
        record = environment.record()
        python = record.python_version if record else "unfinished"
        rows.append((str(environment), python, decimal(environment.size())))
    typer.echo(f"Managed environments, in {cache_folder()}")
    if rows:
        _print_table(("target", "Python", "size"), rows)
    else:
        typer.echo("  none yet; one is built on the first use of a target such as torch==1.5.1")


def _print_table(headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(name, justify="right" if name == "size" else "left") for name in headings)
    table = Table(*columns, box=None, padding=(0, 0, 0, 2))
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False).print(table)

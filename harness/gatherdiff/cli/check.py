"""The `check` command."""

from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.cli import options
from gatherdiff.errors import UsageError


def check(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Case files, or folders of them."),
    ] = None,
    text: Annotated[str | None, typer.Option("-c", metavar="TEXT", help="A program.")] = None,
    specs: options.Targets = None,
    as_json: options.Json = False,
) -> None:
    """Show what the oracle and each target give for some programs. Exits with 1 on any finding."""
    import contextlib

    from gatherdiff.campaign import checking
    from gatherdiff.judge.trials import Subject
    from gatherdiff.language.files import read_cases
    from gatherdiff.language.parser import parse
    from gatherdiff.report.checks import check_json, check_summary
    from gatherdiff.targets.target import Target

    if bool(files) == (text is not None):
        raise UsageError("give case files or -c TEXT, and not both")
    programs = read_cases(files or []) if text is None else [parse(text)]
    subjects = [Subject.of(program) for program in programs]
    targets, failed = [Target(spec) for spec in specs or []], False
    with contextlib.ExitStack() as stack:
        for target in targets:
            stack.enter_context(target).start(lambda message: typer.echo(message, err=True))
        for subject in subjects:
            results = [checking.check(subject, target) for target in targets]
            typer.echo((check_json if as_json else check_summary)(subject, results))
            failed |= any(result.verdict.is_finding for result in results)
    raise typer.Exit(int(failed))

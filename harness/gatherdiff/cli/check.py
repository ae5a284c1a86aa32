"""The `check` command."""

import os
import subprocess
from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.cli import options
from gatherdiff.errors import GatherdiffError, UsageError

# To `git bisect run`, any other status from 1 to 127 marks the commit as bad.
_SKIP, _ABORT = 125, 128


def check(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Case files, or folders of them."),
    ] = None,
    text: options.Text = None,
    specs: options.Targets = None,
    as_json: options.Json = False,
    expect: Annotated[
        str | None,
        typer.Option(metavar="VERDICT", help="Exit with 1 on any verdict but this one."),
    ] = None,
    git_bisect: Annotated[
        bool | None,
        typer.Option(
            help="Exit with 125 if a build cannot be tested. [default: under git bisect run]",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Show what the oracle and each target give for some programs. Exits with 1 on any finding."""
    import contextlib

    from gatherdiff.campaign import checking, porting
    from gatherdiff.judge.trials import Subject
    from gatherdiff.judge.verdicts import Verdict
    from gatherdiff.language.files import read_cases
    from gatherdiff.language.parser import parse
    from gatherdiff.language.source import nearest
    from gatherdiff.report.checks import check_json, check_summary, port_summary
    from gatherdiff.targets.target import Target

    bisecting, status = _under_git_bisect() if git_bisect is None else git_bisect, _ABORT
    verdicts: set[Verdict] = set()
    try:
        if bool(files) == (text is not None):
            raise UsageError("give case files or -c TEXT, and not both")
        if expect is not None and expect.lower() not in list(Verdict):
            raise UsageError(
                f"--expect {expect}: there is no such verdict; {nearest(expect, Verdict)}"
            )
        programs = read_cases(files or []) if text is None else [parse(text)]
        subjects = [Subject.of(program) for program in programs]
        targets, status = [Target(spec) for spec in specs or []], _SKIP
        with contextlib.ExitStack() as stack:
            for target in targets:
                stack.enter_context(target).start(options.say)
            for subject in subjects:
                results = [checking.check(subject, target) for target in targets]
                typer.echo((check_json if as_json else check_summary)(subject, results))
                if len(subjects) == 1 and not as_json:
                    for port in porting.ports(subject, results):
                        typer.echo(port_summary(port))
                verdicts |= {result.verdict for result in results}
    except GatherdiffError as error:
        error.status = status if bisecting else error.status
        raise
    if expect is not None and verdicts == {expect.lower()}:
        raise typer.Exit(0)
    if bisecting and verdicts == {Verdict.UNSUPPORTED}:
        raise typer.Exit(_SKIP)
    raise typer.Exit(int(expect is not None or any(verdict.is_finding for verdict in verdicts)))


def _under_git_bisect() -> bool:
    """Git sets that variable for each command that it runs. It has a log only while it bisects."""
    if "GIT_EXEC_PATH" not in os.environ:
        return False
    return subprocess.run(["git", "bisect", "log"], capture_output=True).returncode == 0

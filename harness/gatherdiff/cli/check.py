"""The `check` command."""

from pathlib import Path
from typing import Annotated

import typer

from gatherdiff.cli import options
from gatherdiff.cli.git_bisect import SKIP, is_running
from gatherdiff.errors import RunError, UsageError


def check(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Case files, or folders of them."),
    ] = None,
    text: options.Text = None,
    python: options.Python = None,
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
    import itertools

    from gatherdiff.campaign.single import checking, pasting, porting
    from gatherdiff.execute.trials import Subject
    from gatherdiff.judge.verdicts import Verdict
    from gatherdiff.language.files import read_cases
    from gatherdiff.language.parser import parse
    from gatherdiff.language.source import nearest
    from gatherdiff.record import pasted
    from gatherdiff.report.checks import check_json, check_summary, port_summary
    from gatherdiff.targets.target import Target

    bisecting = is_running(git_bisect)
    if bool(files) + (text is not None) + (python is not None) != 1:
        raise UsageError("give case files or -c TEXT or --python FILE, and only one of them")
    if expect is not None and expect.lower() not in list(Verdict):
        raise UsageError(f"--expect {expect}: there is no such verdict; {nearest(expect, Verdict)}")
    if bisecting and not specs:
        raise UsageError("without a --target, every commit would be good")
    programs = read_cases(files or []) if text is None else [parse(text)]
    subjects, snippet = list(map(Subject.of, programs)), pasted.read(python) if python else None
    # A commit that lacks the function is skipped, unless that refusal is what is expected.
    as_it_is = bisecting and (expect or "").lower() != Verdict.REJECTS
    targets = [Target(spec, as_it_is=as_it_is) for spec in specs or []]
    verdicts: set[Verdict] = set()
    with contextlib.ExitStack() as stack:
        for target in targets:
            try:
                stack.enter_context(target).start(options.say)
            except RunError as error:
                # A release that will not start is no commit's doing.
                if bisecting and not (target.spec.version or target.spec.channel):
                    error.status = SKIP
                raise
        checked = ((it, [checking.check(it, target) for target in targets]) for it in subjects)
        chains = pasting.chains(snippet, targets, options.say) if snippet else []
        for subject, results in itertools.chain(checked, pasting.checked(chains, targets)):
            typer.echo((check_json if as_json else check_summary)(subject, results))
            if len(subjects) <= 1 and not as_json:
                for port in porting.ports(subject, results):
                    typer.echo(port_summary(port))
            verdicts |= {result.verdict for result in results}
    if expect is not None and verdicts == {expect.lower()}:
        raise typer.Exit(0)
    if bisecting and verdicts == {Verdict.UNSUPPORTED}:
        raise typer.Exit(SKIP)
    raise typer.Exit(int(expect is not None or any(verdict.is_finding for verdict in verdicts)))

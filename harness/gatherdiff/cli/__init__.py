"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import errno
import re
import signal
import sys

import typer

from gatherdiff.cli import git_bisect
from gatherdiff.cli.accept import accept
from gatherdiff.cli.bisect import bisect
from gatherdiff.cli.check import check
from gatherdiff.cli.generate import generate
from gatherdiff.cli.merge import merge
from gatherdiff.cli.record import record
from gatherdiff.cli.report import history, report
from gatherdiff.cli.run import run
from gatherdiff.cli.targets import targets
from gatherdiff.errors import GatherdiffError

app = typer.Typer(
    help="Differential tests of tensor indexing in PyTorch, Paddle, TensorFlow and JAX.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (run, record, check, bisect, generate, report, merge, history, accept, targets):
    # What follows the first word of a recorded command is that command's.
    app.command(context_settings={"allow_interspersed_args": command is not record})(command)


def _message(error: GatherdiffError) -> str:
    """Someone who is porting code types the names of their framework."""
    if unknown := getattr(error, "unknown", None):
        from gatherdiff.adapters.natives import hint_for

        if hint := hint_for(unknown):
            return re.sub(r"(?m)^hint: .*", lambda _: f"hint: {hint}", str(error))
    return str(error)


def main() -> None:
    # A CI server cancels a job with SIGTERM, and should get a report as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _run()
    except SystemExit as stop:
        # Bad usage and errors of the run say nothing of a commit.
        if stop.code in (2, 3) and git_bisect.is_running(git_bisect.flag_in(sys.argv[1:])):
            sys.exit(git_bisect.ABORT)
        raise


def _run() -> None:
    try:
        app(prog_name="gatherdiff")
    except GatherdiffError as error:
        typer.echo(f"error: {_message(error)}", err=True)
        sys.exit(error.status)
    except SystemExit as stop:
        # Typer answers a closed pipe with 1, which here means a new finding.
        if isinstance(stop.__context__, BrokenPipeError):
            sys.exit(128 + signal.SIGPIPE)
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            where = error.filename or "the output"
            typer.echo(f"error: cannot write {where}: {error.strerror}; make room", err=True)
        else:
            sys.excepthook(*sys.exc_info())
            typer.echo("error: gatherdiff is at fault. Please report the lines above.", err=True)
        # Python's own status would be 1, which means a new finding.
        sys.exit(3)

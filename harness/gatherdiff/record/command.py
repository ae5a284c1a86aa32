"""Running the user's command under the recorder, as a shell would run it."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from gatherdiff.errors import UsageError
from gatherdiff.record.session import Seen, session


def record(command: Sequence[str]) -> tuple[int, Seen]:
    """Its status, which is negative for a signal, and what it did."""
    with session(Path.cwd()) as recording:
        variables = {**os.environ, **recording.variables(os.environ)}
        try:
            process = subprocess.Popen(command, env=variables, close_fds=False)
        except OSError as error:
            hint = "give a command, such as: gatherdiff record -- python train.py"
            raise UsageError(f"cannot run {command[0]}: {error.strerror}; {hint}") from None

        def pass_on(number: int, frame: object) -> None:
            """A terminal sends its Ctrl-C to the command as well."""
            if number != signal.SIGINT or not any(map(os.isatty, range(3))):
                process.send_signal(number)

        with contextlib.ExitStack() as stack:
            for number in signal.SIGINT, signal.SIGTERM:
                stack.callback(signal.signal, number, signal.signal(number, pass_on))
            return process.wait(), recording.seen()

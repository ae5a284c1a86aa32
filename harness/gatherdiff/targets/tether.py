"""Run a command that cannot outlive this process, even if this process is killed.

A killed process cleans nothing up, so the command runs under a second one: this file, as a script.
It holds a pipe from its parent, and kills the command when that pipe closes.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence


def run_tethered(
    command: Sequence[str],
    *,
    stdin: str = "",
    on_line: Callable[[str], None] | None = None,
    environment: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[str]:
    """Run `command` to its end. `on_line` gets each line of its stderr as it is written."""
    lines = []
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stdout:
        with subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, stdin, *command],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=environment,
            encoding="utf-8",
            errors="replace",
        ) as process:
            assert process.stdin is not None
            assert process.stderr is not None
            try:
                for line in process.stderr:
                    lines.append(line)
                    if on_line is not None:
                        on_line(line.strip())
            finally:
                process.stdin.close()
                process.wait()
        stdout.seek(0)
        return subprocess.CompletedProcess(
            command, process.returncode, stdout.read(), "".join(lines)
        )


def _supervise(stdin: str, command: Sequence[str]) -> int:
    # Ctrl-C reaches the command directly; stay to collect it. Unlike SIG_IGN, a handler is not
    # inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    process = subprocess.Popen(command, stdin=subprocess.PIPE)

    def kill_when_orphaned() -> None:
        os.read(sys.stdin.fileno(), 1)
        process.kill()

    threading.Thread(target=kill_when_orphaned, daemon=True).start()
    process.communicate(stdin.encode())
    # As in a shell, death by a signal is 128 plus its number.
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


if __name__ == "__main__":
    sys.exit(_supervise(sys.argv[1], sys.argv[2:]))

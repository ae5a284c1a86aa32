"""A further process on this machine that generates and judges programs for one target.

Most of a run's time goes there and not to the framework, and threads would share one core.
"""

import contextlib
import os
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from gatherdiff.campaign.orders import Clerk, Order, Post, Report
from gatherdiff.campaign.sifting import BATCH_SECONDS, collect_seldom
from gatherdiff.errors import GatherdiffError, RunError
from gatherdiff.targets.target import Target

_MAIN = "from gatherdiff.campaign.outposts import serve; serve()"


class Outpost(Post):
    seconds = BATCH_SECONDS

    def __init__(self, target: Target, memory: int) -> None:
        self._target, self._memory = target, memory
        self._process: subprocess.Popen[bytes] | None = None

    def open(self, wanted: Callable[[], bool]) -> bool:
        if self._process is None:
            self._channel, far = Pipe()
            with far:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _MAIN, str(far.fileno())],
                    pass_fds=[far.fileno()],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    start_new_session=True,
                )
            self._channel.send((self._target.label, self._target.interpreter, self._memory))
        while not self._channel.poll(0.1):
            if not wanted():
                return False
        self._exchange(None)
        return True

    def send(self, order: Order) -> Report:
        return self._exchange(order)

    def close(self) -> None:
        if (process := self._process) and process.stdin:
            process.stdin.close()
            process.wait()

    def _exchange(self, order: Order | None) -> Report:
        try:
            if order is not None:
                self._channel.send(order)
            reply: Report | str = self._channel.recv()
        except (EOFError, OSError):
            raise RunError(f"{self._target.label}: one of the run's jobs was killed") from None
        if isinstance(reply, str):
            raise RunError(reply)
        return reply


def serve() -> None:
    collect_seldom()
    channel = Connection(int(sys.argv[1]))
    label: str
    interpreter: Path
    label, interpreter, memory = channel.recv()
    target = Target(label, memory)
    target.interpreter = interpreter

    def work() -> None:
        with contextlib.suppress(EOFError, OSError):
            try:
                with target.worker():
                    channel.send(Report(range(0)))
                clerk = Clerk(target)
                while True:
                    channel.send(clerk.carry_out(channel.recv()))
            except GatherdiffError as error:
                channel.send(str(error))
            except Exception:
                channel.send(
                    f"gatherdiff is at fault. Please report this:\n{traceback.format_exc()}"
                )

    with target:
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        # The pipe closes when the run ends, however it ends.
        os.read(sys.stdin.fileno(), 1)
        target.abort()
        thread.join(0.2)
    os._exit(0)

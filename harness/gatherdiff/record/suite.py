"""Recording a pytest session, which has already begun in this process."""

import contextlib
import os
from pathlib import Path

from gatherdiff.record import cases
from gatherdiff.record.cases import Recording
from gatherdiff.record.inside.starting import start
from gatherdiff.record.session import session


class Suite:
    def __init__(self, folder: Path, root: Path) -> None:
        """Child processes, xdist's among them, start the recorder from their environment."""
        cases.prepare(folder)
        self.folder, self._stack = folder.absolute(), contextlib.ExitStack()
        self._session = self._stack.enter_context(session(root))
        for name, value in self._session.variables(os.environ).items():
            before = os.environ.get(name)
            restore = (
                (os.environ.pop, name, None)
                if before is None
                else (os.environ.update, {name: before})
            )
            self._stack.callback(*restore)
            os.environ[name] = value
        self._flush = start(self._session.settings)

    def finish(self) -> tuple[Recording, int]:
        """Also gives the number of other cases in the folder."""
        with self._stack:
            self._flush()
            made = cases.recording(self._session.seen())
        return made, cases.write(made, self.folder)

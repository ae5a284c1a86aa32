"""What a process leaves for gatherdiff: pickles of built-in types, in a file of its own."""

from __future__ import annotations

import contextlib
import os
import pickle
from typing import Any


class Log:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def write(self, what: str, **fields: Any) -> None:
        """It is saved on return. No file stays open, so a fork or an exit needs no care."""
        entry = pickle.dumps({"what": what, **fields}, 4)
        path = os.path.join(self._folder, f"{os.getpid()}.log")
        # A process may outlive the recording, and its folder.
        with contextlib.suppress(OSError), open(path, "ab") as file:
            file.write(entry)

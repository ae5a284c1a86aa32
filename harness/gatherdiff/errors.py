"""The errors that end a command with a message and a status, never a traceback."""


class GatherdiffError(Exception):
    """Its text says what went wrong and what to do about it."""

    status: int


class UsageError(GatherdiffError):
    """Bad usage or input."""

    status = 2


class RunError(GatherdiffError):
    """The run itself failed: a target would not start, or gatherdiff is at fault."""

    status = 3

"""The driver that runs a compiled mode's own front end, with a cheap stand-in for its compiler."""

from dataclasses import dataclass

from gatherdiff.adapters.batch import Batch
from gatherdiff.adapters.invocation import Source


@dataclass(frozen=True, kw_only=True)
class Screen:
    """A screen can only pass a program. What fails there is run in the mode itself, and judged so.

    Its source adds the *lowered forms* of a program to the set `forms_`. A form is a short name for
    an operation that the compiler would get, or for two that it may fuse, with the options that
    choose its code and with no sizes. Adding none says that the front end refused the program, so
    that the compiler would never see it.

    Raising `Unscreened_` says that the stand-in cannot run the program. It is then compiled.
    """

    name: str
    """What a report says that the programs ran on."""

    setup: str
    """Defines what the other source calls. It runs once in a process, after the mode's `setup`.

    If it raises, the release has no such stage, and just compiles.
    """

    forward: Source
    backward: Source | None
    """As in `Mode`. `cotangent_(dtype, shape)` gives the data of `w` to a forward pass."""

    batch: Batch | None = None
    """Each member has `forms`, a set that takes the place of `forms_`."""

    one_in: int = 10
    """About one program in this many that pass goes on to the compiler."""

    reachable: tuple[str, ...] = ()
    """Forms that indexing can lower to. A report names those that no program had."""

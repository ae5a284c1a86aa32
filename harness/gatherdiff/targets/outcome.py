"""What a target did with one program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from gatherdiff.numerics.arrays import Data


@dataclass(frozen=True)
class Outcome:
    """With both `values` and `error`, it was the backward pass that raised."""

    dtype: str | None = None
    values: Data | None = None
    grads: Mapping[str, Data] | None = None
    error: str | None = None
    # The line of the lowered source that raised, where the mode can tell.
    line: int | None = None
    mutated: tuple[str, ...] = ()
    death: Literal["crash", "hang"] | None = None
    # The process had run the jobs `history[:position]` before. The list is shared, and only grows.
    history: Sequence[Any] = field(default_factory=list, repr=False)
    position: int = 0
    # For a converter, what its source framework did. If that raised, nothing was converted.
    # For a mode that must agree with eager mode on this program, what that did.
    direct: "Outcome | None" = None
    # On a screen, the lowered forms of the program. None if it could not run there.
    forms: frozenset[str] | None = None

    @property
    def tainted(self) -> bool:
        """Whether a program that is known to be hazardous ran before it in that process."""
        return any(job.hazardous for job in self.history[: self.position])

"""The programs of a run, by position: first the cases, then the generated stream."""

from collections.abc import Sequence

from gatherdiff.adapters.adapter import Mode
from gatherdiff.generate.stream import Stream
from gatherdiff.judge.trials import Subject
from gatherdiff.language.program import Program
from gatherdiff.triage.known import check_header


class Feed:
    def __init__(self, cases: Sequence[Program], stream: Stream) -> None:
        for case in cases:
            check_header(case)
        self._cases = [Subject.of(case) for case in cases]
        self.stream = stream
        self.cases = len(cases)
        # How far lanes may go for now. None if only time stops them.
        self.end: int | None = self.cases

    def subject(self, position: int, mode: Mode) -> Subject:
        if position < self.cases:
            return self._cases[position]
        drawn = self.stream.drawn(position - self.cases)
        return Subject(drawn.called if mode.has_callings else drawn.program, drawn.expected)

    def traits(self, position: int) -> dict[int, frozenset[str]] | None:
        """None for a case."""
        return None if position < self.cases else self.stream.drawn(position - self.cases).traits

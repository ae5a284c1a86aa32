"""The programs of a run, by position: first the cases, then the generated stream."""

from collections.abc import Sequence
from functools import lru_cache

from gatherdiff.generate.programs import Stream
from gatherdiff.judge.trials import Subject
from gatherdiff.language.program import Program
from gatherdiff.triage.known import check_header

# Targets that run at about the same speed share one evaluation of each program.
_CACHED = 2048


class Feed:
    def __init__(self, cases: Sequence[Program], stream: Stream) -> None:
        for case in cases:
            check_header(case)
        self._cases = [Subject.of(case) for case in cases]
        self._generated = lru_cache(_CACHED)(lambda number: Subject.of(stream.called(number)))
        self.cases = len(cases)
        # How far lanes may go for now. None if only time stops them.
        self.end: int | None = self.cases

    def __getitem__(self, position: int) -> Subject:
        number = position - self.cases
        return self._cases[position] if number < 0 else self._generated(number)

"""What to write on one target to get what another gives."""

import contextlib
import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gatherdiff.campaign.single.checking import Checked
from gatherdiff.execute.trials import Subject, Trial, attempt
from gatherdiff.generate.rewordings import rewordings
from gatherdiff.judge.verdicts import mismatch
from gatherdiff.language.program import ProgramError
from gatherdiff.oracle.interpreter import Expected

# Each can cost a compilation.
_MOST_TRIED = 24


@dataclass(frozen=True)
class Port:
    source: Checked
    destination: Checked
    # A run on the destination that gave the source's result, if one was found.
    trial: Trial | None


def ports(subject: Subject, results: Sequence[Checked]) -> list[Port]:
    """From the first target, unless it has a finding, to each one that does not give its result."""
    if not results or (wanted := result_of(results[0])) is None:
        return []
    source, *others = results
    return [
        Port(source, other, search(subject, other, wanted))
        for other in others
        if not any(gives(trial, wanted) for _, trial in other.runs)
    ]


def result_of(source: Checked) -> Expected | None:
    """None if it has a finding, raises, or promises nothing."""
    answers = (it.judgment.expected for _, it in source.runs if it.outcome.error is None)
    sound = not source.verdict.is_finding
    return next((it for it in answers if sound and it.output is not None), None)


def gives(trial: Trial, wanted: Expected) -> bool:
    return not trial.outcome.death and mismatch(wanted, trial.outcome) is None


def search(subject: Subject, destination: Checked, wanted: Expected) -> Trial | None:
    with destination.target.worker() as worker:
        for candidate in itertools.islice(_nearest_first(subject), _MOST_TRIED):
            for trial in attempt(worker, [candidate])[0]:
                if gives(trial, wanted) and not trial.verdict.is_finding:
                    return trial
    return None


def _nearest_first(subject: Subject) -> Iterator[Subject]:
    seen, waiting = {subject.program}, deque([subject])
    while waiting:
        near = waiting.popleft()
        for program in rewordings(near.program, near.expected):
            if program not in seen:
                seen.add(program)
                with contextlib.suppress(ProgramError):
                    waiting.append(Subject.of(program))
                    yield waiting[-1]

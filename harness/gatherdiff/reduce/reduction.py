"""Making a program small and plain while its symptom stays, and naming what it cannot lose."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial

from gatherdiff import features
from gatherdiff.adapters.batch import Batch
from gatherdiff.execute.batches import joins
from gatherdiff.execute.trials import Subject
from gatherdiff.features.feature import Cut, StepEdit
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.printer import show
from gatherdiff.language.program import Program, ProgramError
from gatherdiff.language.tree import LAYOUTS
from gatherdiff.numerics.arrays import Array
from gatherdiff.reduce import context, editing
from gatherdiff.reduce.probes import FindingProbe, Probe, Sighting, sift
from gatherdiff.reduce.shrinks import OF_ANY_CALL, SHRINKS
from gatherdiff.reduce.tidying import tidy

# Most candidates for a hang do hang. The one that is kept is confirmed with full patience.
_HANG_PATIENCE = 0.1
_RUNS_ON_A_SCREEN = 120
# The candidates in one graph, and how many of those cost as much as a run alone.
_SHARED, _SHARED_PER_RUN = 8, 3

_Candidate = tuple[Subject, frozenset[str]]
_Pass = Callable[[Subject], Iterator[Program | None]]


class Reduction:
    def __init__(
        self, probe: Probe, start: Sighting, out_of_time: Callable[[], bool], fresh: bool = False
    ) -> None:
        """With `fresh`, each candidate runs in a process of its own, and none on a screen."""
        self.best = start.pinned()
        self._probe, self._out_of_time, self._fresh = probe, out_of_time, fresh
        hangs = any(trial.verdict is Verdict.HANG for trial in start.trials)
        self._patience = _HANG_PATIENCE if hangs else 1
        self._seen: dict[tuple[Program, str | None], list[Sighting]] = {}
        self._features = _features(self.best.subject)
        self._start = self.best
        # The candidates that passed in a shared graph.
        self._sifted: set[Program] = set()
        # Whether a candidate's failure is another matter, though it looks the same.
        self.shuns: Callable[[Sighting], bool] = lambda sighting: False

    @cached_property
    def _screened(self) -> bool:
        """Whether the failure shows on the target's screen too, where candidates are cheap."""
        seen = None if self._fresh else self._probe.on_screen(self._start)
        return seen is not None and self.same(seen)

    @cached_property
    def _shows_in_a_graph(self) -> bool:
        """A program that raises would only have the graph built again."""
        start, job = self._start, self._start.trials[0].job
        batch = job.build.mode.find(Batch)
        if self._fresh or self._screened or start.trials[0].outcome.error is not None:
            return False
        fits = batch is not None and type(self._probe) is FindingProbe and joins(job, batch)
        return fits and not sift(self._probe.workers[0], [start.subject], start.spelling, job)[0]

    def strip(self) -> None:
        """Take out the statements and the features that the symptom does not need."""
        self._repeat([_fewer_calls, *_FEATURE_PASSES, _AS_VIEWS])

    def shrink(self) -> None:
        self._repeat(
            [
                _fewer_calls,
                _PLAIN_ORIGINS,
                _AS_RESULTS,
                *_SHRINK_PASSES,
                *_FEATURE_PASSES,
                _AS_VIEWS,
                _tidied,
            ]
        )

    def trigger(self) -> frozenset[str]:
        """The features without which the program passes, and the way in which it is invalid."""
        flaws = features.FLAWS.keys() & self._features
        flaws |= features.implied_by(flaws)
        return self._probe.marks | flaws | set(filter(self.needs, sorted(self._features - flaws)))

    def has(self, trigger: frozenset[str]) -> bool:
        return set(features.telling(trigger)) <= self._features | self._probe.marks

    def needs(self, name: str) -> bool:
        """Whether the program passes once this feature is out, and never keeps its symptom."""
        assert self.best.number is not None
        others = self.without(name, self.best.number)
        # Another bug at a later stage, such as a wrong gradient, must not hide that this one went.
        passes = any(other.stage > self.best.stage for other in others)
        return passes and not any(map(self.same, others))

    def same(self, other: Sighting) -> bool:
        best = self.best
        # A process can die before it gets to the invalid call.
        valid = other.valid == best.valid or (other.valid and other.symptom == Verdict.CRASH)
        alike = (other.symptom, other.errors) == (best.symptom, best.errors)
        return alike and valid and not self.shuns(other)

    def without(self, name: str, number: int) -> list[Sighting]:
        """The nearest programs in which that call lacks the feature."""
        subject, found = self.best.subject, []
        for program in context.without(subject, number, name, self._pinned(number)):
            candidate = _subject(program)
            if candidate is None:
                continue
            # An edit that breaks or mends a program by the way passes for a reason of its own.
            mended = candidate.expected.error is None and features.VOCABULARY[name].mends
            if mended or (candidate.expected.error is None) == (subject.expected.error is None):
                found += self._look_at(candidate, number)
        return found

    def without_call(self, number: int) -> list[Sighting]:
        """The nearest program that lacks one call of a chain."""
        subject = self.best.subject
        rest = editing.without_call(subject, number, editing.working_calls(subject))
        return self._look(candidate, None) if (candidate := _subject(rest)) else []

    def _look_at(self, candidate: Subject, number: int) -> list[Sighting]:
        """The runs of an edited program that still spell the call as it was."""
        if number == self.best.number:
            return self._look(candidate, self.best.spelling)
        spelling = self.best.spelling_at(number)
        return [each for each in self._look(candidate, None) if each.uses(spelling)]

    def _pinned(self, number: int) -> list[str]:
        """The operands that must come from their own chain. An edit of one would prove nothing."""
        subject = self.best.subject
        if len(editing.working_calls(subject)) < 2:
            return []
        return [
            name
            for name, program in context.renewals(subject, number).items()
            if program != subject.program
            and (renewed := _subject(program))
            and not any(map(self.same, self._look_at(renewed, number)))
        ]

    def _repeat(self, passes: list[_Pass]) -> None:
        progress = True
        while progress:
            progress = False
            for each in passes:
                while self._improve(each):
                    progress = True

    def _improve(self, candidates: _Pass) -> bool:
        # Bounded in runs and not in time, so that the result does not depend on the machine.
        most_runs = max(self._probe.most_runs, _RUNS_ON_A_SCREEN * self._screened)
        if (
            len(self._seen) + len(self._sifted) // _SHARED_PER_RUN >= most_runs
            or self._out_of_time()
        ):
            return False
        spelling = None if candidates in (_fewer_calls, _tidied) else self.best.spelling
        for subject, found in self._hopeful(self._plainer(candidates), spelling):
            for sighting in self._look(subject, spelling):
                if self.same(sighting):
                    self.best, self._features = sighting, found
                    return True
        return False

    def _plainer(self, candidates: _Pass) -> Iterator[_Candidate]:
        current, anyhow = (
            self.best.subject,
            candidates in (_fewer_calls, _tidied, _AS_RESULTS, _AS_VIEWS),
        )
        cost = None
        for program in candidates(current):
            subject = (
                None if program and editing.bloats(program, current.program) else _subject(program)
            )
            if subject is None or _flaws(subject) > _flaws(current):
                continue
            found, cost = _features(subject), cost or _cost(current, self._features)
            # A new feature could bring in another bug with the same symptom.
            plainer = anyhow or found <= self._features or _flaws(subject) < _flaws(current)
            if plainer and _cost(subject, found) < cost:
                yield subject, found

    def _hopeful(self, offers: Iterator[_Candidate], spelling: str | None) -> Iterator[_Candidate]:
        """The first often keeps the symptom. The others share graphs, and are kept if they fail."""
        offers = (each for each in offers if each[0].program not in self._sifted)
        yield from itertools.islice(offers, 1 if self._shows_in_a_graph else None)
        while some := list(itertools.islice(offers, _SHARED)):
            subjects, like = [subject for subject, _ in some], self.best.trials[0].job
            passed = (
                sift(self._probe.workers[0], subjects, spelling, like) if len(some) > 1 else [False]
            )
            self._sifted.update(it.program for it in itertools.compress(subjects, passed))
            yield from (each for each in some if each[0].program not in self._sifted)

    def _look(self, subject: Subject, spelling: str | None) -> list[Sighting]:
        key = subject.program, spelling
        if key not in self._seen:
            like = replace(self.best.trials[0].job, screened=self._screened)
            self._seen[key] = self._probe.look(subject, spelling, self._fresh, self._patience, like)
        return self._seen[key]


def _subject(program: Program | None) -> Subject | None:
    try:
        return Subject.of(program) if program else None
    except ProgramError:
        return None


def _flaws(subject: Subject) -> tuple[bool, bool]:
    return subject.expected.undefined is not None, subject.expected.error is not None


def _features(subject: Subject) -> frozenset[str]:
    number = editing.suspect(subject)
    return frozenset() if number is None else context.features_at(subject, number)


def _cost(subject: Subject, found: frozenset[str]) -> tuple[int, bool, int, int, int, str]:
    expected, text = subject.expected, show(subject.program)
    arrays = [result for result in expected.results if isinstance(result, Array)]
    size = sum(array.size + array.ndim for array in arrays)
    calls, invalid = len(editing.working_calls(subject)), expected.error is not None
    # A view that is passed counts for more than the call that would make it.
    calls += 2 * sum(form in LAYOUTS for _, form in subject.program.calling.passed)
    return calls, invalid, len(found), size, len(text), text


def _tidied(subject: Subject) -> Iterator[Program]:
    yield tidy(subject.program, subject.program)


def _fewer_calls(subject: Subject) -> Iterator[Program | None]:
    numbers = editing.working_calls(subject)
    if len(numbers) > 1:
        yield from (editing.ending_at(subject, number) for number in numbers)
        yield from (editing.cut(subject, number) for number in reversed(numbers[:-1]))
        yield from (editing.bypassed(subject, number) for number in numbers)


def _at_suspect(candidates: Callable[[Subject, int], Iterator[Program]]) -> _Pass:
    def run(subject: Subject) -> Iterator[Program]:
        if (number := editing.suspect(subject)) is not None:
            yield from candidates(subject, number)

    return run


def _edits(edit: StepEdit, needs_x: bool, subject: Subject) -> Iterator[Program]:
    for number in reversed(editing.working_calls(subject)):
        for new in editing.edited(subject.expected.steps[number], edit, needs_x):
            yield editing.with_step(subject, number, new)


_PLAIN_ORIGINS, _AS_RESULTS = _at_suspect(context.plain_origins), _at_suspect(context.as_results)
_AS_VIEWS = _at_suspect(context.as_views)
# Chains are cut by `_fewer_calls` and `_PLAIN_ORIGINS`.
_FEATURE_PASSES = [
    _at_suspect(partial(context.without, name=name))
    for name, feature in features.VOCABULARY.items()
    if feature.removal and not isinstance(feature.removal, Cut)
]
_SHRINK_PASSES = [
    *(partial(_edits, edit, True) for edit in SHRINKS),
    *(partial(_edits, edit, False) for edit in OF_ANY_CALL),
]

"""Sorting failing programs into groups, with as few further runs as will do."""

from collections.abc import Callable

from gatherdiff.judge.trials import Subject
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.operations import OPERATIONS
from gatherdiff.language.program import Program
from gatherdiff.triage import context, editing, features
from gatherdiff.triage.groups import Cause, Group
from gatherdiff.triage.probes import Probe, Sighting
from gatherdiff.triage.reduction import Reduction

_REPEATS = 4


class Sorter:
    """For one target, or one pair of them. The groups depend on the order of the programs."""

    def __init__(self, framework: str, mode: str, out_of_time: Callable[[], bool]) -> None:
        self.groups: dict[Cause, Group] = {}
        self._framework, self._mode, self._out_of_time = framework, mode, out_of_time

    def sort(self, probe: Probe, sighting: Sighting) -> list[Group]:
        """The groups that the program belongs to. Empty if its symptom does not repeat."""
        found: list[Group] = []
        rest: Sighting | None = sighting
        while rest is not None:
            whole, (single, rest) = rest, self._split(probe, rest)
            placed = [self._place(probe, single)] if single else []
            if not any(placed):
                placed, rest = [self._place(probe, whole)], None
            elif rest is None and _hides_more(whole, single):
                placed.append(self._place(probe, whole))
            for group in filter(None, placed):
                if not any(group is each for each in found):
                    found.append(group)
                    group.count += 1
        return found

    def flaky(self, sighting: Sighting) -> Group:
        cause = Cause(self._framework, self._mode, Verdict.FLAKY, sighting.spelling, frozenset())
        group = self.groups.setdefault(cause, Group(cause, sighting.pinned(), reduced=False))
        group.count += 1
        return group

    def _split(self, probe: Probe, sighting: Sighting) -> tuple[Sighting | None, Sighting | None]:
        """A call of a chain that fails alone, and the chain without it if that still fails."""
        if len(editing.working_calls(sighting.subject)) < 2:
            return None, None
        subject = sighting.pinned().subject
        steps = subject.expected.steps
        numbers = _indexing_calls(subject)
        for number in numbers:
            single = _failing(probe, editing.alone(steps[number]), sighting.spelling_at(number))
            if single is not None:
                rest = editing.cut(subject, number)
                if number == numbers[-1]:
                    rest = editing.ending_at(subject, numbers[-2]) if numbers[:-1] else None
                return single, _failing(probe, rest) if rest else None
        return None, None

    def _place(self, probe: Probe, sighting: Sighting) -> Group | None:
        reduction = Reduction(probe, sighting, self._out_of_time)
        if group := self._explaining(probe, reduction):
            return group
        if probe.again(sighting).symptom != sighting.symptom:
            return None
        # Stands until the reduction is done, so that a run that is stopped still reports it.
        pending = Group(self._cause(sighting, frozenset({"not reduced"})), reduction.best, 1, False)
        self.groups[pending.cause] = pending
        group = self._reduced(probe, reduction)
        if group is None:
            # Candidates may have damaged the process for the ones after them.
            group = self._reduced(probe, Reduction(probe, sighting, self._out_of_time, fresh=True))
        if group is None:
            found = context.features_at(sighting.subject, sighting.number or 0)
            flaws = frozenset(name for name in found if name.startswith(features.INVALID))
            group = Group(self._cause(sighting, flaws | probe.marks), pending.example, 0, False)
        steady = group.cause in self.groups or _steady(probe, group.example)
        del self.groups[pending.cause]
        return self.groups.setdefault(group.cause, group) if steady else None

    def _reduced(self, probe: Probe, reduction: Reduction) -> Group | None:
        reduction.strip()
        if group := self.groups.get(self._cause(reduction.best, reduction.trigger())):
            return group
        reduction.shrink()
        finished, trigger = not self._out_of_time(), reduction.trigger()
        example = probe.again(reduction.best)
        if example.symptom != reduction.best.symptom:
            return None
        return Group(self._cause(example, trigger), example, 0, finished)

    def _explaining(self, probe: Probe, reduction: Reduction) -> Group | None:
        """A group whose every feature the program has, and passes without."""
        sighting = reduction.best
        if sighting.number is None:
            return None
        for cause, group in self.groups.items():
            if (cause.symptom, cause.spelling) != (sighting.symptom, sighting.spelling):
                continue
            names = cause.trigger - probe.marks
            removable = [name for name in names if not name.startswith(features.INVALID)]
            if (
                removable
                and probe.marks <= cause.trigger
                and all(context.has(sighting.subject, sighting.number, name) for name in names)
                and all(map(reduction.needs, sorted(removable)))
            ):
                return group
        return None

    def _cause(self, sighting: Sighting, trigger: frozenset[str]) -> Cause:
        assert sighting.symptom is not None
        return Cause(self._framework, self._mode, sighting.symptom, sighting.spelling, trigger)


def _failing(probe: Probe, program: Program, spelling: str | None = None) -> Sighting | None:
    return next((s for s in probe.look(Subject.of(program), spelling) if s.symptom), None)


def _steady(probe: Probe, example: Sighting) -> bool:
    """A failure that comes by chance can get through a reduction, with a trigger of noise."""
    hangs = any(trial.verdict is Verdict.HANG for trial in example.trials)
    return hangs or all(probe.again(example).symptom for _ in range(_REPEATS))


def _hides_more(whole: Sighting, single: Sighting | None) -> bool:
    """A wrong result can upset the calls after it, but the last call has no such excuse."""
    if single is None or single.symptom == whole.symptom:
        return False
    last = whole.number == len(whole.subject.expected.steps) - 1
    return last and single.spelling == whole.spelling


def _indexing_calls(subject: Subject) -> list[int]:
    steps = subject.expected.steps
    return [n for n in editing.working_calls(subject) if OPERATIONS[steps[n].op].indexes]

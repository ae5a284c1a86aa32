"""Sorting failing programs into groups, with as few further runs as will do."""

from collections.abc import Callable

from gatherdiff.judge.verdicts import Verdict
from gatherdiff.triage import context, features, splitting
from gatherdiff.triage.groups import Cause, Group
from gatherdiff.triage.probes import Probe, Sighting
from gatherdiff.triage.reach import Reach
from gatherdiff.triage.reduction import Reduction

_REPEATS = 4


class Sorter:
    """For one target, or one pair of them. The groups depend on the order of the programs."""

    def __init__(self, framework: str, mode: str, out_of_time: Callable[[], bool]) -> None:
        self.groups: dict[Cause, Group] = {}
        # Of the known issues that still show on the target.
        self.reaches: list[Reach] = []
        # Called as soon as there is a new group, reduced or not.
        self.on_confirmed: Callable[[], None] = lambda: None
        self._framework, self._mode, self._out_of_time = framework, mode, out_of_time

    def sort(self, probe: Probe, sighting: Sighting) -> list[Group]:
        """The groups that the program belongs to. Empty if its symptom does not repeat."""
        found: list[Group] = []
        rest: Sighting | None = sighting
        while rest is not None:
            whole, split = rest, splitting.split(probe, rest)
            placed = [self._place(probe, split.single)] if split else []
            rest = split.rest if split and any(placed) else None
            if split is None or split.hides_more or not any(placed):
                placed.append(self._place(probe, whole))
            for group in filter(None, placed):
                if not any(group is each for each in found):
                    found.append(group)
                    group.count += 1
        return found

    def flaky(self, sighting: Sighting) -> Group:
        cause = self._unreduced(Verdict.FLAKY, sighting, frozenset())
        example = sighting.pinned().alone()
        group = self.groups.setdefault(cause, Group(cause, example, reduced=False))
        group.count += 1
        return group

    def _place(self, probe: Probe, sighting: Sighting) -> Group | None:
        reduction = Reduction(probe, sighting, self._out_of_time)
        if group := self._explaining(probe, reduction):
            return group
        if probe.again(sighting).symptom != sighting.symptom:
            return None
        # Stands until the reduction is done, so that a run that is stopped still reports it.
        pending = Group(self._cause(sighting, frozenset({"not reduced"})), reduction.best, 1, False)
        alike = [(cause.symptom, cause.spelling) for cause in self.groups]
        self.groups[pending.cause] = pending
        # Otherwise it is most often the same again, which only its reduction can tell.
        if (sighting.symptom, sighting.spelling) not in alike:
            self.on_confirmed()
        group = self._reduced(probe, reduction)
        if group is None:
            # Candidates may have damaged the process for the ones after them.
            group = self._reduced(probe, Reduction(probe, sighting, self._out_of_time, fresh=True))
        if group is None:
            found = context.features_at(sighting.subject, sighting.number or 0)
            flaws = frozenset(name for name in found if name.startswith(features.INVALID))
            cause = self._unreduced(pending.cause.symptom, sighting, flaws, probe.marks)
            group = Group(cause, pending.example, 0, False)
        steady = group.cause in self.groups or _steady(probe, group.example)
        group.example = group.example.alone()
        # In this order, since another thread may be saving the groups.
        placed = self.groups.setdefault(group.cause, group) if steady else None
        del self.groups[pending.cause]
        if placed is group and not group.count:
            self.on_confirmed()
        return placed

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

    def _unreduced(
        self,
        symptom: str,
        sighting: Sighting,
        flaws: frozenset[str],
        marks: frozenset[str] = frozenset(),
    ) -> Cause:
        """What a known issue can account for is kept apart, so that it hides nothing else."""
        for reach in self.reaches:
            if spelling := reach.call_in(symptom, sighting):
                return Cause(self._framework, self._mode, symptom, spelling, reach.features | marks)
        return Cause(self._framework, self._mode, symptom, sighting.spelling, flaws | marks)

    def _cause(self, sighting: Sighting, trigger: frozenset[str]) -> Cause:
        assert sighting.symptom is not None
        return Cause(self._framework, self._mode, sighting.symptom, sighting.spelling, trigger)


def _steady(probe: Probe, example: Sighting) -> bool:
    """A failure that comes by chance can get through a reduction, with a trigger of noise."""
    hangs = any(trial.verdict is Verdict.HANG for trial in example.trials)
    return hangs or all(probe.again(example).symptom for _ in range(_REPEATS))

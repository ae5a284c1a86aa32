"""Putting failing programs into groups, with as few further runs as will do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from gatherdiff import features
from gatherdiff.features import DAMAGES, NOT_REDUCED, UNLIKE
from gatherdiff.findings.identity import Cause
from gatherdiff.findings.known import Issue
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.program import Program
from gatherdiff.numerics.arrays import Array
from gatherdiff.reduce import context, splitting
from gatherdiff.reduce.probes import Probe, Sighting
from gatherdiff.reduce.reduction import Reduction
from gatherdiff.store.results import Change, Finding
from gatherdiff.triage.explaining import Answer, Known, Match

# In fresh processes, and then in the last of them, where a run costs no fork.
_REPEATS, _SLOW_REPEATS, _CHEAP_REPEATS = 4, 2, 16
# A red group that has taken in this many programs takes in more on less proof.
_WELL_SEEN = 5
# How often one failure may lead to the nearest program without a known condition.
_MOST_STEPS = 4


@dataclass(eq=False)
class Group:
    """The programs that fail for one cause."""

    cause: Cause
    count: int = 0
    # False if time ran out, if it could not be repeated, or if a known issue spared the work.
    reduced: bool = True
    # The known issue that explains it.
    issue: Issue | None = None
    # Whether that issue comes and goes here, so that one pass is no evidence against it.
    erratic: bool = False
    # As it was last reported, and how much of `count` earlier tasks have reported.
    reported: Finding | Change | None = None
    inherited: int = 0
    # The programs with its trigger that have run since it was found.
    tried: int = 0
    # For a reduced crash or hang, the axes and elements of the array in its example.
    least: tuple[int, int] | None = None
    # The `site` and `near` lines of the programs that have shown it.
    places: frozenset[tuple[str, str]] = frozenset()

    def shown_by(self, program: Program) -> None:
        self.places |= set(program.places)


def _never() -> bool:
    return False


class Grouper:
    """For one target, or one pair of them. The groups depend on the order of the programs."""

    def __init__(self, issues: Sequence[Issue] = ()) -> None:
        self.groups: dict[Cause, Group] = {}
        # The smallest program of each group, unless an earlier task had that group.
        self.examples: dict[Cause, Sighting] = {}
        self.known = Known(issues, _causes)
        # The groups that are sure to fail the run, and so hide nothing. None for all unknown ones.
        self.red: frozenset[Cause] | None = None
        self.out_of_time: Callable[[], bool] = _never
        # Called as soon as there is a new group that no issue explains, reduced or not.
        self.on_confirmed: Callable[[], object] = _never

    def memory(self) -> "Grouper":
        """A copy for a later task, in any process, to go on from."""
        new = Grouper()
        new.known, new.red = self.known.copy(), self.red
        new.groups = {cause: replace(it, inherited=it.count) for cause, it in self.groups.items()}
        return new

    def group(self, probe: Probe, sighting: Sighting) -> list[Group]:
        """The groups that the program belongs to. Empty if its symptom does not repeat."""
        # Each call that passes takes many fresh processes to clear, so a chain is not split.
        for cause, group in self.groups.items() if probe.by_chance else ():
            plain = cause.symptom == sighting.symptom and not cause.trigger
            if plain and sighting.uses(cause.spelling) and self._is_sure(group):
                return self._counted([group])
        found: list[Group] = []
        rest: Sighting | None = sighting
        while rest is not None:
            whole, split = rest, splitting.split(probe, rest)
            placed = self._place(probe, split.single) if split else []
            rest = split.rest if split and placed else None
            if split is None or split.hides_more or not placed:
                placed += self._place(probe, whole)
            found += placed
        return self._counted(found)

    def unrepeated(self, probe: Probe, sighting: Sighting) -> Group:
        """For a failure that was seen once, and so can be neither reduced nor tested."""
        example = Sighting(Verdict.FLAKY, sighting.trials).pinned().alone()
        if match := next(self.known.matches(probe, example), None):
            return self._counted([self._known(probe, example, match)])[0]
        flaws = frozenset(it for it in _features(example) if it.startswith(features.INVALID))
        cause = _cause(example, flaws)
        return self._counted([self._added(probe, Group(cause, reduced=False), example)])[0]

    def adopt(self, probe: Probe, cause: Cause, example: Sighting, reduced: bool) -> list[Group]:
        """Take over a group of an earlier run, whose example still fails."""
        reduction = Reduction(probe, example, self.out_of_time)
        answer = self.known.explain(probe, reduction, plainest=reduced)
        found = self._explained(probe, reduction, answer, _MOST_STEPS, pursue=False)
        return self._counted(found or [self._added(probe, Group(cause, reduced=reduced), example)])

    def exemplify(self, group: Group, example: Sighting) -> None:
        self.examples[group.cause] = example.alone()
        dies = group.cause.symptom in (Verdict.CRASH, Verdict.HANG)
        if dies and group.reduced and example.number is not None:
            x = example.subject.expected.steps[example.number].get("x")
            group.least = (x.ndim, x.size) if isinstance(x, Array) else (0, 0)

    def _place(self, probe: Probe, sighting: Sighting, steps: int = 0) -> list[Group]:
        reduction = Reduction(probe, sighting, self.out_of_time)
        answer = self.known.explain(probe, reduction, plainest=False)
        if explained := self._explained(probe, reduction, answer, steps):
            return explained
        if group := self._alike(reduction, answer):
            return [group]
        if probe.again(sighting).symptom != sighting.symptom:
            return []
        # Stands until the reduction is done, so that a run that is stopped still reports it.
        pending, start = _cause(sighting, frozenset([NOT_REDUCED])), reduction.best
        alike = [(cause.symptom, cause.spelling) for cause in self.groups]
        if stands := pending not in self.groups:
            self.groups[pending], self.examples[pending] = Group(pending, 1, False), start
        # Otherwise it is most often the same again, which only its reduction can tell.
        if (sighting.symptom, sighting.spelling) not in alike:
            self.on_confirmed()
        found = self._reduced(probe, reduction, answer, steps)
        if found is None:
            # Candidates may have damaged the process, or a screen may have led astray.
            apart = Reduction(probe, sighting, self.out_of_time, fresh=True)
            found = self._reduced(probe, apart, answer, steps)
        if stands:
            del self.groups[pending], self.examples[pending]
        if found is None:
            cause = _cause(sighting, _features(sighting) | probe.marks | {NOT_REDUCED})
            found = self._steady(probe, Group(cause, reduced=False), start)
        if any(not group.count and not group.issue for group in found):
            self.on_confirmed()
        return found

    def _reduced(
        self, probe: Probe, reduction: Reduction, first: Answer, steps: int
    ) -> list[Group] | None:
        """None if the reduced program does not fail in a fresh process."""
        if first.unlike:
            reduction.shuns = partial(self.known.modelled, probe)
        for stage in (reduction.strip, reduction.shrink):
            stage()
            answer = self.known.explain(probe, reduction, plainest=True)
            if found := self._explained(probe, reduction, answer, steps, pursue=False):
                return found
            if group := self._alike(reduction, answer):
                return [group]
        finished, cause = not self.out_of_time(), _cause_of(reduction, answer)
        example = probe.again(reduction.best)
        if example.symptom != reduction.best.symptom:
            return None
        return self._steady(probe, Group(cause, reduced=finished), example)

    def _explained(
        self, probe: Probe, reduction: Reduction, answer: Answer, steps: int, pursue: bool = True
    ) -> list[Group]:
        """What fails once a known condition is out has a cause of its own, and is grouped too."""
        deeper = steps < _MOST_STEPS
        if answer.match is None:
            remains = answer.remains if pursue and deeper else None
            return self._place(probe, remains, steps + 1) if remains else []
        example = reduction.best
        if (
            example.screened
            and (example := probe.again(example, False)).symptom != reduction.best.symptom
        ):
            return []
        others = [
            it for each in answer.others * deeper for it in self._place(probe, each, steps + 1)
        ]
        return [self._known(probe, example, answer.match), *others]

    def _known(self, probe: Probe, sighting: Sighting, match: Match) -> Group:
        issue, trigger = match.issue, match.condition.features | probe.marks
        cause = _cause(sighting, trigger, sighting.spelling_at(match.number))
        group = self.groups.get(cause)
        if group is not None and (group.issue is None or group.issue.source != issue.source):
            # Only a model tells the two apart.
            cause = replace(cause, stand_in=issue.source)
        if cause not in self.groups:
            self.groups[cause] = Group(cause, 0, False, issue, match.erratic)
            self.examples[cause] = sighting.alone()
        group, example = self.groups[cause], self.examples.get(cause)
        if example and not group.reduced and sighting.length < example.length:
            self.examples[cause] = sighting.alone()
        return group

    def _alike(self, reduction: Reduction, answer: Answer) -> Group | None:
        """The group of the failures that need the same features of the same call."""
        best = reduction.best
        near = [
            group
            for cause, group in self.groups.items()
            if (cause.symptom, cause.spelling) == (best.symptom, best.spelling)
            and reduction.has(cause.trigger - {UNLIKE})
        ]
        for group in near:
            if self._is_sure(group) and all(map(reduction.needs, _removable(group.cause.trigger))):
                return group
        return self.groups.get(_cause_of(reduction, answer)) if near else None

    def _is_sure(self, group: Group) -> bool:
        red = self.red is None or group.cause in self.red
        return red and group.count >= _WELL_SEEN and not group.issue

    def _steady(self, probe: Probe, group: Group, example: Sighting) -> list[Group]:
        """A failure that comes by chance can get through a reduction, with a trigger of noise."""
        hangs = any(trial.verdict is Verdict.HANG for trial in example.trials)
        repeats = 0 if hangs or group.cause in self.groups or probe.by_chance else _REPEATS
        job = example.trials[0].job
        # A compiler that refuses a program does not do so by chance, and each repeat compiles.
        if job.build.mode.cost.slow and repeats:
            repeats = _SLOW_REPEATS * (example.trials[0].verdict is not Verdict.REJECTS)
        cheap = repeats and not (job.hazardous or job.build.mode.cost.slow or probe.marks)
        runs = [True] * repeats + [False] * (_CHEAP_REPEATS if cheap else 0)
        if any(probe.again(example, fresh).stage > example.stage for fresh in runs):
            return []
        return [self._added(probe, group, example)]

    def _added(self, probe: Probe, group: Group, example: Sighting) -> Group:
        if (cause := group.cause) not in self.groups:
            group.issue = self.known.named(probe, cause)
            group.erratic = group.issue is not None and not cause.repeatable
            self.groups[cause] = group
            self.exemplify(group, example)
        return self.groups[cause]

    def _counted(self, groups: Sequence[Group]) -> list[Group]:
        distinct = list(dict.fromkeys(groups))
        for group in distinct:
            group.count += 1
        return distinct


def _causes(probe: Probe, sighting: Sighting) -> list[Cause]:
    return [each.cause for each in Grouper().group(probe, sighting)]


def _cause_of(reduction: Reduction, answer: Answer) -> Cause:
    return _cause(reduction.best, reduction.trigger().union([UNLIKE] * answer.unlike))


def _cause(sighting: Sighting, trigger: frozenset[str], spelling: str = "") -> Cause:
    assert sighting.symptom is not None
    build = sighting.trials[0].job.build
    names = build.adapter.name, build.mode_name, sighting.symptom
    return Cause(*names, spelling or sighting.spelling, trigger)


def _removable(trigger: frozenset[str]) -> list[str]:
    return [
        name for name in features.telling(trigger - {UNLIKE, DAMAGES}) if name not in features.FLAWS
    ]


def _features(sighting: Sighting) -> frozenset[str]:
    return context.features_at(sighting.subject, sighting.number or 0)

"""How a run stands against its baseline, if it has one, and what it hands on to the next."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from gatherdiff.campaign import collecting, records
from gatherdiff.campaign.baselines import Baseline
from gatherdiff.campaign.comparing import ChangeLane
from gatherdiff.campaign.lanes import TargetLane
from gatherdiff.campaign.records import Found, Record
from gatherdiff.campaign.replaying import Replay
from gatherdiff.campaign.results import Change, Finding, Run, Status, members
from gatherdiff.campaign.scheduling import Errands
from gatherdiff.errors import GatherdiffError
from gatherdiff.judge.trials import Subject
from gatherdiff.language.parser import parse
from gatherdiff.triage.groups import Group


class Standing:
    def __init__(
        self, baseline: Baseline | None, lanes: Sequence[TargetLane], pairs: Sequence[ChangeLane]
    ) -> None:
        self._records = baseline.records if baseline else {}
        # Against a baseline, nothing is new without evidence.
        self._unseen: Status = "first-seen" if baseline else "new"
        self._lanes, self._pairs = lanes, pairs
        self.replays = {
            lane.target: Replay(lane, self._records[lane.target.label])
            for lane in lanes
            if lane.target.label in self._records
        }

    @property
    def errands(self) -> list[Errands]:
        """Running the baseline's programs again."""

        def again(pair: ChangeLane, found: Found) -> None:
            pair.sort(Subject.of(parse(found.program)))

        between = [
            Errands([pair.old, pair.new], [partial(again, pair, it) for it in self._earlier(pair)])
            for pair in self._pairs
        ]
        return [*self.replays.values(), *between]

    def question(self, say: Callable[[str], None]) -> None:
        for replay in self.replays.values():
            try:
                replay.question(say)
            except GatherdiffError as error:
                say(f"{replay.lane.target.label}: the baseline's release cannot be tried: {error}")

    def findings(self, lane: TargetLane, position: int) -> list[Finding]:
        return collecting.findings(lane, position, self.replays.get(lane.target), self._unseen)

    def changes(self, findings: Sequence[Finding]) -> list[Change]:
        new = [each for each in findings if each.status == "new"]

        def status(pair: ChangeLane, groups: Sequence[Group]) -> Status:
            if {each.cause.id for each in groups} & {each.id for each in self._earlier(pair)}:
                return "persisting"
            causes = {(each.cause.spelling, each.cause.trigger) for each in groups}
            found = [it for each in new if each.target == pair.new.label for it in members(each)]
            keys = {(f"{it.operation}/{it.spelling}", frozenset(it.trigger)) for it in found}
            return "new" if causes & keys else self._unseen

        return [
            *(it for each in self.replays.values() for it in collecting.baseline_changes(each)),
            *(it for pair in self._pairs for it in collecting.changes(pair, partial(status, pair))),
        ]

    def records(self, run: Run, timed: bool) -> list[Record]:
        """A target that did not get through its baseline hands that on, as if it had not run."""
        found = dict(self._records)
        results = {each.target: each for each in run.targets}
        for lane in self._lanes:
            target, replay = lane.target, self.replays.get(lane.target)
            if replay is None or replay.done:
                record = records.of_results(run, results[target.label])
                found[target.label] = replace(
                    record,
                    managed=target.managed,
                    natives=sorted(target.build.present),
                    passed=lane.keeper.kept(timed),
                    findings=record.findings
                    + (_unsettled(replay.record, record) if replay else []),
                )
        return [replace(record, target=label) for label, record in found.items()]

    def _earlier(self, pair: ChangeLane) -> list[Found]:
        record = self._records.get(pair.new.label)
        return record.changes if record else []


def _unsettled(earlier: Record, later: Record) -> list[Found]:
    """Findings that come and go are never shown to be fixed, so their ids are remembered."""
    listed = {each.id for each in later.findings}
    return [f for f in earlier.findings if f.id not in listed and not earlier.cause(f).repeatable]

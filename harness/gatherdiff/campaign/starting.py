"""The first task on a target: to start it, and learn what every block needs to know of it."""

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from msgspec.structs import replace
from packaging.version import Version

from gatherdiff.campaign.executors import Host
from gatherdiff.campaign.novelty import Novelty
from gatherdiff.features import STEERED
from gatherdiff.findings import known
from gatherdiff.generate.coverage import Pair
from gatherdiff.language.program import Program
from gatherdiff.operations.registry import PRINCIPAL
from gatherdiff.store.corpus import MOST_PROGRAMS, Worth
from gatherdiff.store.records import Record
from gatherdiff.store.results import Coverage, TargetResult
from gatherdiff.targets.pool import Address
from gatherdiff.targets.spec import parse_spec
from gatherdiff.targets.target import Target, release_spec
from gatherdiff.triage.grouping import Grouper

_MOST_MUTATED = 500


@dataclass(frozen=True, kw_only=True)
class State:
    """A target as a block finds it. The block gives it back, with what it has learnt."""

    address: Address
    # Both say what the build is, and hold nothing else.
    result: TargetResult
    record: Record
    # The known issues and the groups so far. Its changes are against the `previous` target.
    findings: Grouper
    changes: Grouper
    previous: str | None = None
    baseline: Record | None = None
    # Whether all says that it is the very build of the baseline.
    unchanged: bool = False
    # The baseline's programs that reached something new, as text, to be mutated.
    corpus: Sequence[str] = ()
    covered: Collection[Pair] = ()
    forms: Collection[str] = ()
    # What its dearest stage has had.
    novelty: Novelty = dataclasses.field(default_factory=Novelty)

    @property
    def label(self) -> str:
        return self.result.target

    def against(self, baseline: Record | None) -> "State":
        if baseline is None or not baseline.complete:
            return dataclasses.replace(self, baseline=baseline)
        same = baseline.fingerprint is not None and baseline.fingerprint == self.record.fingerprint
        result = replace(self.result, baseline=baseline.version, baseline_started=baseline.started)
        novel = [it.program for it in baseline.passed if it.worth is Worth.ADDS_COVERAGE]
        # The last were found when most was covered already, and so are the rarest.
        corpus = novel[-_MOST_MUTATED:]
        return dataclasses.replace(
            self, baseline=baseline, unchanged=same, result=result, corpus=corpus
        )

    def portable(self) -> Address:
        """For another machine, which builds its own environment and must get the same release."""
        spec, record = self.label, self.record
        if record.managed and parse_spec(spec).version is None:
            spec = release_spec(record.name, Version(record.version).public, record.mode)
        return Address(spec, self.address.memory)


def unstarted(target: Target) -> TargetResult:
    name, mode = target.adapter.name, target.mode
    return TargetResult(target=target.label, version=None, counts={}, name=name, mode=mode)


def start(host: Host, address: Address, cases: Sequence[Program], identifies: bool) -> State:
    """If it `identifies` the build, it does so now: one from source may be rebuilt meanwhile."""
    target = host.started(address)
    build, mode = target.build, target.build.mode
    source = str(build.source_version) if build.source_version else None
    offered = {it.name for op in PRINCIPAL for it in build.spellings.get(op, ())}
    issues = known.issues_for(cases, build)
    result = replace(
        unstarted(target),
        version=target.version,
        python=target.python,
        numpy=target.numpy,
        source_version=source,
        caveat=mode.caveat,
        gpu=mode.gpu,
        screen=build.screen.name if build.screen else None,
        coverage=Coverage(
            traits=dict.fromkeys(STEERED, 0),
            unused=sorted(offered),
            forms=dict.fromkeys(build.screen.reachable if build.screen else (), 0),
        ),
    )
    record = Record(
        target=target.label,
        name=result.name,
        mode=result.mode,
        version=target.version,
        source_version=source,
        natives=sorted(build.present),
        managed=target.managed,
        fingerprint=target.fingerprint() if identifies else None,
        room=MOST_PROGRAMS // (3 * mode.cost.one_in if mode.cost.slow else 1),
        accepted=sorted({each.digest for each in issues if each.users}),
    )
    changes = Grouper(known.accepted_changes(cases, build))
    return State(
        address=address,
        result=result,
        record=record,
        findings=Grouper(issues),
        changes=changes,
    )

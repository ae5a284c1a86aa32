"""The unit of work: a block of programs on the releases of one framework, in one mode.

A block depends on nothing but its fields, so it does not matter where or when it runs.
"""

import itertools
import math
import time
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gatherdiff.adapters import registry
from gatherdiff.adapters.adapter import Adapter
from gatherdiff.campaign.executors import Host
from gatherdiff.campaign.queueing import Entry
from gatherdiff.campaign.starting import State
from gatherdiff.campaign.target_run import TargetRun
from gatherdiff.execute.repertoires import repertoire
from gatherdiff.execute.trials import Subject
from gatherdiff.findings.headers import listings
from gatherdiff.generate import stream
from gatherdiff.generate.stream import BLOCK, Stream
from gatherdiff.language.program import Program
from gatherdiff.store.corpus import Worth
from gatherdiff.store.merging import Part, merge

# It also posts its counts this often, or seldom enough to spend a twentieth of its time on that.
_POST_SECONDS = 2


@dataclass(frozen=True, kw_only=True)
class Block:
    targets: Sequence[State]
    stream: Stream
    # Within one block of the stream. If empty, it runs the baseline's programs and then `cases`.
    numbers: range = range(0)
    cases: Sequence[Program] = ()
    # It starts no batch after this long, once each target has checked a program.
    seconds: float = math.inf
    # An eager target has stalled if one batch takes this long.
    stall: float = math.inf
    # For each target, what a program must be worth to get into its corpus.
    wanted: Mapping[str, Collection[Worth]] = field(default_factory=dict)
    # Whether later blocks start from what it learns.
    teaches: bool = False


@dataclass(frozen=True)
class Report:
    """Of one attempt at a task. Only its last has the corpus, and any states to go on from."""

    task: int
    attempt: str
    part: Part
    targets: Sequence[State] = ()


def run_block(host: Host, task: int, block: Block) -> Report:
    """It posts what it has as soon as it confirms a finding, so that no end can lose that."""
    attempt, runs = uuid.uuid4().hex, dict[str | None, TargetRun]()
    due, novel = time.monotonic() + _POST_SECONDS, list[Program]()

    def post(urgent: bool) -> None:
        nonlocal due
        if (start := time.monotonic()) > due or urgent:
            host.post(Report(task, attempt, merge([run.part() for run in runs.values()])))
            due = start + max(_POST_SECONDS, 20 * (time.monotonic() - start))

    for state in block.targets:
        wanted = block.wanted.get(state.label, ())
        runs[state.label] = TargetRun(state, wanted, runs.get(state.previous), post, novel)
        # With `--only`, it is many programs of one kind that are wanted.
        runs[state.label].start(host, thins=not block.stream.only)
    end = time.monotonic() + block.seconds
    for run in runs.values():
        run.end, run.stall = end, block.stall
        if not block.numbers:
            run.replay()
    for entry in itertools.chain(_cases(block), _generated(block, novel)):
        for run in runs.values():
            run.select(entry)
        if any(run.is_full for run in runs.values()):
            for run in runs.values():
                run.test()
        if all(run.is_over for run in runs.values()):
            break
    for run in runs.values():
        run.test()
    part = merge([run.part(last=True) for run in runs.values()])
    return Report(task, attempt, part, [run.learnt() for run in runs.values() if block.teaches])


def _cases(block: Block) -> Iterator[Entry]:
    for number, case in enumerate(block.cases, -len(block.cases)):
        yield Entry(number, Subject.of(case), {})


def _generated(block: Block, novel: Sequence[Program]) -> Iterator[Entry]:
    result, numbers = block.targets[0].result, block.numbers
    if not numbers:
        return
    own = stream_for(block.stream, registry.load(result.name), result.mode)
    own = replace(own, corpus=tuple(it for state in block.targets for it in state.corpus))
    # Steering makes each program depend on those before it in its block.
    first, skipped = divmod(numbers.start, BLOCK)
    drawn = itertools.islice(stream.block(own, first, novel), skipped, None)
    for number, it in zip(numbers, drawn, strict=False):
        yield Entry(number, Subject(it.program, it.expected), it.features, it.aims)


def stream_for(common: Stream, adapter: Adapter, mode: str) -> Stream:
    """The stream of one framework and mode. Its own bugs are mutated, fixed or not."""
    names = {adapter.name.lower(), *([adapter.source.name] if adapter.source else [])}
    bugs = (it for it in common.bugs if names & {each.framework for each in listings(it)})
    own = repertoire(adapter, mode)
    only = tuple(op for op in common.only if op in own.operations)
    if common.only and not only:
        # It can run none of them, which the run reports.
        return common
    return replace(common, only=only, repertoire=own, bugs=tuple(bugs))

"""Running jobs in batches: several programs in one graph, and many input sets through it."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gatherdiff.adapters.batch import Batch
from gatherdiff.execute.jobs import Job
from gatherdiff.execute.members import Member
from gatherdiff.execute.trials import Subject, Trial, infers, judged
from gatherdiff.judge.verdicts import Verdict, mismatch
from gatherdiff.targets.outcome import Outcome
from gatherdiff.targets.process import Worker
from gatherdiff.targets.protocol import Message


@dataclass
class _Seen:
    """What a batch showed of one job."""

    # None unless its own inputs passed.
    trial: Trial | None = None
    passed_sets: int = 0
    suspect_set: Job | None = None


def run_batched(worker: Worker, jobs: Sequence[Job], singly: bool = False) -> list[Trial]:
    """One for each job, in order. A trial that is a finding ran alone, in the ordinary way."""
    screen = worker.build.screen if jobs and jobs[0].screened else None
    if singly or (batch := screen.batch if screen else worker.build.mode.find(Batch)) is None:
        return _alone(worker, jobs)
    seen: dict[int, _Seen] = {}
    for positions in _batches(jobs, batch):
        seen |= _run(worker, {k: Member.of(jobs[k], batch.input_sets) for k in positions})
    passed = {k: it.trial for k, it in seen.items() if it.trial}
    alone = iter(_alone(worker, [job for k, job in enumerate(jobs) if k not in passed]))
    return [
        _with_input_sets(worker, passed.get(k) or next(alone), seen.get(k, _Seen()))
        for k in range(len(jobs))
    ]


def passing(worker: Worker, jobs: Sequence[Job]) -> list[bool]:
    """Whether each passes in a shared graph. None runs alone, or on further input sets."""
    seen: dict[int, _Seen] = {}
    batch = worker.build.mode.find(Batch)
    for positions in _batches(jobs, batch) if batch else ():
        seen |= _run(worker, {k: Member(jobs[k], ()) for k in positions})
    return [k in seen and seen[k].trial is not None for k in range(len(jobs))]


def _alone(worker: Worker, jobs: Sequence[Job]) -> list[Trial]:
    return [_judged(job, outcome) for job, outcome in zip(jobs, worker.run(jobs), strict=True)]


def _judged(job: Job, outcome: Outcome) -> Trial:
    return judged(Subject(job.program, job.expected), job, outcome, job.build)


def _batches(jobs: Sequence[Job], batch: Batch) -> list[list[int]]:
    """The positions of each one's members. Neighbours part, as they often spell one program."""
    joining = [k for k, job in enumerate(jobs) if joins(job, batch)]
    batches, kinds = [], defaultdict(list)
    for k in joining:
        if batch.solitary(jobs[k].promised):
            batches.append([k])
        else:
            kinds[_for_inference(jobs[k])].append(k)
    for sharing in kinds.values():
        count = math.ceil(len(sharing) / batch.members)
        batches += [sharing[first::count] for first in range(count)]
    return batches


def fills(jobs: Sequence[Job], batch: Batch) -> bool:
    """Whether they make a graph as large as it may be."""
    kinds = Counter(_for_inference(job) for job in jobs if joins(job, batch))
    return max(kinds.values(), default=0) >= batch.members


def _for_inference(job: Job) -> bool:
    """Beside a gradient, such a mode would not build its code for inference."""
    return infers(job.build) and not job.floating


def joins(job: Job, batch: Batch) -> bool:
    """One that should raise would spoil the graph, and a write in place its input sets."""
    if job.hazardous or job.calling.in_place or job.calling.passed or job.calling.switches:
        return False
    if job.promised.is_open and job.eager:
        return False
    if not batch.takes_dynamic and any(each.dynamic for each in job.invocation.arguments):
        return False
    return job.promised.expected.output is not None and batch.admits(job.promised)


def _run(worker: Worker, members: Mapping[int, Member]) -> dict[int, _Seen]:
    """A batch that fails is split until its culprit stands alone."""
    keys, listed = list(members), list(members.values())
    reply = worker.run_batch([it.job for it in listed], [it.message() for it in listed])
    if reply and "members" in reply:
        return dict(zip(keys, map(_seen, listed, reply["members"], reply["forms"]), strict=True))
    # The position of the member that the error names, and the number of the call that raised.
    suspect, call = (reply["suspect"], reply["call"]) if reply else (None, None)
    if suspect is None and len(keys) > 1:
        found, parts = {}, [keys[: len(keys) // 2], keys[len(keys) // 2 :]]
    else:
        culprit = keys.pop(suspect or 0)
        left = members[culprit].input_sets[call:] if call is not None else ()
        found, parts = {culprit: _Seen(suspect_set=next(iter(left), None))}, [keys]
    for part in filter(None, parts):
        found |= _run(worker, {k: members[k] for k in part})
    return found


def _seen(member: Member, replies: Sequence[Message], forms: set[str]) -> _Seen:
    """There is a reply for each of its calls, or none if it was left out of the graph."""
    if not replies:
        return _Seen()
    pairs = zip(member.calls, replies, strict=True)
    *others, own = (_judged(job, job.outcome(reply | {"forms": forms})) for job, reply in pairs)
    failed = [trial.job for trial in others if trial.verdict.is_finding]
    passing = None if _is_suspect(own) else own
    return _Seen(passing, len(others) - len(failed), next(iter(failed), None))


def _is_suspect(trial: Trial) -> bool:
    """NumPy's answer in place of the contract's passes only if eager mode gives it too."""
    job = trial.job
    if trial.verdict is Verdict.AGREES and job.eager:
        return mismatch(job.promised.expected, trial.outcome) is not None
    return trial.verdict.is_finding


def _with_input_sets(worker: Worker, trial: Trial, seen: _Seen) -> Trial:
    """Those of a program that fails by itself would only show its bug again."""
    job = seen.suspect_set
    if job is None or trial.verdict.is_finding or trial.outcome.error is not None:
        return replace(trial, input_sets=seen.passed_sets)
    (again,) = _alone(worker, [job])
    failed = again if again.verdict.is_finding else None
    return replace(trial, input_sets=seen.passed_sets + 1, failed_input_set=failed)

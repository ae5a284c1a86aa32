"""Several jobs in one graph: what is sent to a worker, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gatherdiff.language.program import Calling
from gatherdiff.oracle.arrays import Array
from gatherdiff.targets.jobs import Job
from gatherdiff.targets.protocol import Message, Outcome, input_message, outcome_of


@dataclass(frozen=True)
class Member:
    job: Job
    # Jobs of the same source and shapes, on other inputs.
    draws: Sequence[Job]

    @property
    def calls(self) -> list[Job]:
        """Its own inputs come last, so that the draws are its warm-up."""
        return [*self.draws, self.job]


@dataclass(frozen=True)
class Failure:
    """The graph raised, crashed or hung."""

    # The position of the member that the error names.
    suspect: int | None = None
    # The number of the call that raised.
    call: int | None = None


def member_message(member: Member) -> Message:
    job = member.job
    if not (resized := job.calling.warm_up == "sizes"):
        # This saves the search for a companion.
        job = replace(job, program=replace(job.program, calling=Calling()))
    arguments, output = job.invocation.arguments, member.job.promised.expected.output
    assert output is not None

    def inputs(arrays: Mapping[str, Array]) -> list[object]:
        pairs = zip(arguments, arrays.values(), strict=True)
        return [input_message(each.name, array, each.floating) for each, array in pairs]

    calls = [inputs(each.expected.inputs) for each in member.calls]
    others = {each.name: job.variables[each.other].array for each in arguments}
    return {
        "source": job.lowered.source,
        "direct": job.build.adapter.source and f"out = program({job.invocation.inputs})",
        "calls": calls,
        "examples": inputs(others) if resized else calls[0],
        "dynamic": [each.dynamic for each in arguments],
        "w": (output.dtype, output.shape) if job.floating and output.floating else None,
    }


def outcomes_of(members: Sequence[Member], reply: Message) -> list[list[Outcome]] | Failure:
    """For each member, the outcome of each of its calls, or none if it was left out."""
    if "members" not in reply:
        return Failure(reply["suspect"], reply["call"])
    return [
        [outcome_of(member.job, each) for each in replies]
        for member, replies in zip(members, reply["members"], strict=True)
    ]

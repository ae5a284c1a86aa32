"""One member of a batch: a job, and the further input sets that it is called on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gatherdiff.execute.input_sets import sampled
from gatherdiff.execute.jobs import Job
from gatherdiff.language.tree import Calling
from gatherdiff.numerics.arrays import Array
from gatherdiff.targets.protocol import Message, input_message


@dataclass(frozen=True)
class Member:
    job: Job
    # Jobs of the same source and shapes, on other inputs.
    input_sets: Sequence[Job]

    @classmethod
    def of(cls, job: Job, most: int) -> "Member":
        found = sampled(job.program, job.expected, most, job.alike)
        return cls(job, [replace(job, program=it.program, expected=it.expected) for it in found])

    @property
    def calls(self) -> list[Job]:
        """Its own inputs come last, so that the others are its warm-up."""
        return [*self.input_sets, self.job]

    def message(self) -> Message:
        job = self.job
        if not (resized := job.calling.warm_up == "sizes"):
            # This saves the search for a nearby input set.
            calling = Calling(switches=job.program.calling.switches)
            job = replace(job, program=replace(job.program, calling=calling))
        arguments, output = job.invocation.arguments, self.job.promised.expected.output
        assert output is not None

        def inputs(arrays: Mapping[str, Array]) -> list[object]:
            pairs = zip(arguments, arrays.values(), strict=True)
            return [input_message(each.name, array, each.floating) for each, array in pairs]

        calls = [inputs(each.expected.inputs) for each in self.calls]
        others = {each.name: job.variables[each.other].array for each in arguments}
        return {
            "source": job.lowered.source,
            "screened": job.screened,
            "direct": job.build.adapter.source and f"out = program({job.invocation.inputs})",
            "calls": calls,
            "examples": inputs(others) if resized else calls[0],
            "dynamic": [each.dynamic for each in arguments],
            "w": (output.dtype, output.shape) if job.floating and output.floating else None,
        }

"""A job: one program in one choice of spellings, with all that a worker needs to call it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from gatherdiff.adapters.adapter import Build
from gatherdiff.adapters.contract import Promise, Rule, promise
from gatherdiff.adapters.drivers import Convert, Map
from gatherdiff.adapters.invocation import CALL, Argument, Invocation, Source, written
from gatherdiff.adapters.lowering import Lowered, Unsupported, copied, lower, weights
from gatherdiff.execute.input_sets import free_axes, nearby
from gatherdiff.execute.passing import honoured, switched
from gatherdiff.generate.forms import repeating
from gatherdiff.language.program import Program
from gatherdiff.language.tree import Calling
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.derivatives import TANGENT_SHIFT, Derivative
from gatherdiff.oracle.interpreter import Expected
from gatherdiff.oracle.steps import Step
from gatherdiff.targets.outcome import Outcome
from gatherdiff.targets.protocol import Message, input_message, unpack


@dataclass(frozen=True)
class Variable:
    """A tensor that is made before the call."""

    step: Step
    array: Array
    floating: bool


@dataclass(frozen=True)
class Job:
    program: Program
    expected: Expected
    lowered: Lowered
    build: Build
    # Whether it may damage the process, whatever its outcome.
    hazardous: bool = False
    # Whether it is the further run in which no gradient is wanted.
    inference: bool = False
    # Whether it runs on the build's screen, and not in the mode itself.
    screened: bool = False

    @property
    def spellings(self) -> tuple[str, ...]:
        """Of its calls that can have a `via`, and of others that are not in their plain form."""
        pairs = zip(self.expected.steps, self.lowered.spellings, strict=True)
        return tuple(s.name for step, s in pairs if s and (s.variant or "via" in step.arguments))

    @property
    def label(self) -> tuple[str, ...]:
        """What sets it apart from the program's other runs."""
        return self.spellings + ("no gradients",) * self.inference

    @cached_property
    def calling(self) -> Calling:
        calling = self.build.mode.honoured(self.program.calling)
        everything = len(calling.shared) == len(self.expected.inputs)
        calling = replace(calling, shared=()) if everything else calling
        return honoured(calling, self.program, self.expected, self.lowered, self.build.mode)

    @cached_property
    def floating(self) -> list[str]:
        """The inputs whose gradients are wanted."""
        wanted = self.build.mode.backward is not None and self.lowered.differentiable
        # A write to one part of a buffer counts as a write to all that were kept of it.
        packed = {name for name, form in self.calling.passed if form == "packed"}
        wanted &= "no_gradients" not in self.program.calling.switches
        wanted &= not self.inference and packed.isdisjoint(self.calling.in_place)
        return [name for name, array in self.expected.inputs.items() if wanted and array.floating]

    @cached_property
    def variables(self) -> Mapping[str, Variable]:
        """The inputs, then those of a nearby input set that differ, by their name in the source."""
        parameters = self.lowered.parameters
        found = {parameters[n]: v for n, v in self._inputs(self.program, self.expected).items()}
        if not (self.calling.warm_up or self.build.mode.find(Map)):
            return found
        resized = self.calling.warm_up == "sizes"
        other, answer = nearby(self.program, self.expected, resized, self.alike)
        changed = {
            name
            for position, name in other.input_names().items()
            if other.statements[position] != self.program.statements[position]
        }
        for name, variable in self._inputs(other, answer).items():
            if name in changed and name not in self.calling.shared:
                found[f"{parameters[name]}_other_"] = variable
        return found

    @cached_property
    def promised(self) -> Promise:
        return promise(
            self.program, self.lowered.spellings, self.build.rules, self.build.mode.derivative
        )

    @cached_property
    def invocation(self) -> Invocation:
        arguments = tuple(map(self._argument, self.expected.inputs))
        variants = frozenset(each.variant for each in self.lowered.spellings if each)
        output, switches = self.expected.output, self.calling.switches
        derives = bool(self.floating) and output is not None and output.floating
        return Invocation(
            arguments, bool(self.calling.warm_up), variants, switches=switches, derives=derives
        )

    @cached_property
    def passes(self) -> tuple[str, str | None]:
        """The source of the forward and the backward pass."""
        mode = self.build.screen if self.screened and self.build.screen else self.build.mode
        return self._passing(mode.forward), self._backward(mode.backward)

    @property
    def direct(self) -> str | None:
        """For a converter, the source that calls the function without converting it."""
        if self.build.adapter.source is None:
            return None
        converter = self.build.mode.find(Convert)
        return self._passing(converter.direct if converter else CALL)

    @property
    def eager_rules(self) -> tuple[Rule, ...]:
        return _default_rules(self.build)

    @cached_property
    def eager(self) -> tuple[str, str | None] | None:
        """The source of both passes in eager mode, if this run must agree with what they give."""
        mode = self.build.mode
        adapter = self.build.adapter
        if self.screened and adapter.modes[adapter.default_mode][0].cost.slow:
            return None
        # The heap decides what a stray access reads, and on a GPU an assert ends the process.
        if mode.eager is None or mode.gpu or self.hazardous or self.expected.undefined is not None:
            return None
        rules, applied = self.eager_rules, set(self.promised.applied)
        # A rule that holds in only one of the two modes says that they may differ.
        if not applied or not applied <= set(rules):
            return None
        if set(promise(self.program, self.lowered.spellings, rules).applied) != applied:
            return None
        (forward, backward), call = mode.eager, self.invocation
        lines = [self._passing(forward)]
        if any(name.endswith("_other_") for name in self.variables):
            # The mode may raise for these, in a warm-up or in the rest of a stack.
            others = tuple(replace(each, passed=each.other) for each in call.arguments)
            lines.insert(0, written(forward, replace(call, arguments=others)))
        return "\n".join(lines), self._backward(backward)

    def unscreened(self) -> "Job":
        return replace(self, screened=False) if self.screened else self

    def pinned(self) -> Program:
        """The program that runs as this job alone."""
        return replace(self.lowered.pinned(self.program), calling=self.calling)

    def message(self) -> Message:
        forward, backward = self.passes
        inputs = self.variables.items()
        return {
            "source": self.lowered.source,
            "inputs": [input_message(name, each.array, each.floating) for name, each in inputs],
            "forward": forward,
            "backward": backward,
            "direct": self.direct,
            "eager": self.eager,
            "screened": self.screened,
            "tangents": self.build.mode.derivative is Derivative.TANGENT,
        }

    def outcome(self, reply: Message) -> Outcome:
        if "fault" in reply:
            return Outcome(error=reply["fault"])
        inputs, grads = self.expected.inputs, None
        if "grads" in reply:
            tangents = self.build.mode.derivative is Derivative.TANGENT
            shapes = {
                name: reply["output"][1] if tangents else inputs[name].shape for name in inputs
            }
            grads = {
                name: np.zeros(shapes[name]) if packed is None else unpack(packed)
                for name, packed in zip(self.floating, reply["grads"], strict=True)
            }
        mutated, parameters = reply.get("mutated", ()), self.lowered.parameters
        return Outcome(
            dtype=reply.get("dtype"),
            values=unpack(reply["output"]) if "dtype" in reply else None,
            grads=grads,
            error=reply.get("error"),
            line=reply.get("line"),
            mutated=tuple(name for name, each in parameters.items() if each in mutated),
            direct=self.outcome(reply["direct"]) if "direct" in reply else None,
            forms=frozenset(reply["forms"]) if "forms" in reply else None,
        )

    def _passing(self, forward: Source) -> str:
        arguments, holder = self.invocation.arguments, self.lowered.holder
        # A leaf that wants a gradient cannot be written to, so the caller passes a copy.
        own = [each for each in arguments if each.passed != each.name and not each.form]
        lines = [f"{each.passed} = {copied(each.name, self.build)}" for each in own]
        for name, form in self.build.mode.passing.forms.items() if self.calling.passed else ():
            lines += form.lines([each for each in arguments if each.form == name])
        lines.append(written(forward, self.invocation))
        if holder is not None:
            lines.append(f"out = {self._argument(holder).passed}")
        return switched("\n".join(lines), self.calling, self.build.mode)

    def _backward(self, backward: Source | None) -> str | None:
        if not (backward and self.floating):
            return None
        mode, call = self.build.mode, self.invocation
        forms = ((mode.passing.forms[it.form], it.passed) for it in call.arguments if it.form)
        lines = [form.later.format(x=passed) for form, passed in forms if form.later]
        return "\n".join([*lines, switched(written(backward, call), self.calling, mode)])

    def _tangent(self, name: str) -> str:
        mode = self.build.mode
        if mode.derivative is Derivative.GRADIENT or name not in self.floating:
            return ""
        array, start = self.expected.inputs[name], TANGENT_SHIFT * self.floating.index(name)
        return mode.tensor(array.dtype, False).format(data=weights(array, start))

    def _inputs(self, program: Program, expected: Expected) -> dict[str, Variable]:
        return {
            name: Variable(expected.steps[number], expected.inputs[name], name in self.floating)
            for name, number in program.input_numbers().items()
        }

    def _argument(self, name: str) -> Argument:
        parameter, array = self.lowered.parameters[name], self.expected.inputs[name]
        passed = parameter
        other = f"{parameter}_other_" if f"{parameter}_other_" in self.variables else parameter
        dynamic = set()
        if self.build.mode.warm_up == "sizes":
            sizes = zip(array.shape, self.variables[other].array.shape, strict=True)
            dynamic = {axis for axis, (one, two) in enumerate(sizes) if one != two}
            read = [s.axis for s in self.expected.steps if s.op == "size" and s.x is array]
            dynamic |= {axis for axis in range(array.ndim) if {axis, axis - array.ndim} & {*read}}
        if name in self.calling.in_place:
            passed, other = f"{parameter}_own_", copied(other, self.build)
        if form := dict(self.calling.passed).get(name, ""):
            passed = (
                parameter if self.build.mode.passing.forms[form].rebinds else f"{parameter}_own_"
            )
        floating, shared = name in self.floating, name in self.calling.shared
        declares = (converter := self.build.mode.find(Convert)) and converter.declares_axes
        return Argument(
            parameter,
            array.dtype,
            array.shape,
            floating,
            passed,
            other,
            (*sorted(dynamic),),
            shared,
            free_axes(self.program, name, array, self.alike) if declares else (),
            form,
            self._tangent(name),
            tuple(repeating(array)) if form == "broadcast" else (),
        )

    def prints(self, other: Program, expected: Expected) -> bool:
        """Whether its source is that of another program too."""
        try:
            return self.lowered.source in [it.source for it in lower(other, expected, self.build)]
        except Unsupported:
            return False

    def alike(self, other: Program, expected: Expected) -> bool:
        """Whether the same source runs another program, under the same rules of the contract."""
        if not self.prints(other, expected):
            return False
        promised = promise(other, self.lowered.spellings, self.build.rules)
        return _rulings(promised) == _rulings(self.promised)


@lru_cache(64)
def _default_rules(build: Build) -> tuple[Rule, ...]:
    return build.adapter.rules(build.adapter.default_mode, build.version)


def _rulings(promised: Promise) -> tuple[object, ...]:
    valid = promised.expected.output is not None
    return valid, promised.changed, promised.may_raise, promised.backward_may_raise

"""Looking for a feature at one call of a program, and taking it out."""

from collections.abc import Collection, Iterator

from gatherdiff import features
from gatherdiff.execute.trials import Subject
from gatherdiff.features import origins
from gatherdiff.features.facts import OPERANDS, Facts
from gatherdiff.features.feature import Cut, ProgramEdit
from gatherdiff.features.roles import plainly_passed, roles
from gatherdiff.language.program import Program
from gatherdiff.oracle.interpreter import holds_missing
from gatherdiff.oracle.steps import Step
from gatherdiff.reduce import editing

_COPY = Step("copy", {})


def features_at(subject: Subject, number: int) -> frozenset[str]:
    """Those that can stand in a trigger."""
    return features.found(_facts(subject, number), features.IN_TRIGGERS)


def has(subject: Subject, number: int, name: str) -> bool:
    """False for a name that today's vocabulary lacks, and for a call that follows an error."""
    operands = tuple(subject.expected.steps[number].arguments.values())
    if name not in features.VOCABULARY or (
        subject.expected.output is None and holds_missing(operands)
    ):
        return False
    return bool(features.found(_facts(subject, number), frozenset([name])))


def without(
    subject: Subject, number: int, name: str, pinned: Collection[str] = ()
) -> Iterator[Program]:
    """Programs that lack one feature of the call. There is none for being invalid.

    The arrays in the `pinned` arguments stay where they come from.
    """
    step, removal = subject.expected.steps[number], features.VOCABULARY[name].removal
    if removal is None or not has(subject, number, name):
        return
    match removal:
        case Cut.BEFORE:
            parameter = origins.parameters(call := _facts(subject, number))[name]
            if passed := origins.laid_out(call).get(parameter):
                yield plainly_passed(subject.program, roles(subject.program).get(passed, "x"))
            else:
                yield editing.renewed(subject, number, parameter, keep_origin=False)
        case Cut.AFTER:
            yield editing.ending_at(subject, number)
        case ProgramEdit():
            yield removal.apply(subject.program)
        case _:
            for new in editing.edited(step, removal):
                if not any(editing.replaces(step, new, each) for each in pinned):
                    yield editing.with_step(subject, number, new)
                if len(editing.working_calls(subject)) > 1:
                    yield from filter(None, [editing.retyped(subject, number, new)])


def plain_origins(subject: Subject, number: int) -> Iterator[Program]:
    """Programs in which an operand is an input, or else is made in the plainest way of its kind."""
    for name in origins.parameters(_facts(subject, number)):
        yield from without(subject, number, name)
    yield from renewals(subject, number).values()


def as_results(subject: Subject, number: int) -> Iterator[Program]:
    """Programs in which a view or a selection is a plain result, which may be all that it takes."""
    for name, parameter in origins.parameters(_facts(subject, number)).items():
        if name.endswith(("view", "selection")):
            yield editing.renewed(subject, number, parameter, keep_origin=False, through=_COPY)


def as_views(subject: Subject, number: int) -> Iterator[Program]:
    """Programs that make a view themselves, where they were passed one. The bug may be the same."""
    for parameter, name in origins.laid_out(_facts(subject, number)).items():
        plain = Subject(
            plainly_passed(subject.program, roles(subject.program).get(name, "x")), subject.expected
        )
        for maker in (Step("transpose", {}), Step("getitem", {})):
            yield editing.renewed(plain, number, parameter, keep_origin=False, through=maker)


def renewals(subject: Subject, number: int) -> dict[str, Program]:
    """For each operand, the program with the same values arriving there afresh."""
    given = subject.expected.steps[number].arguments
    return {name: editing.renewed(subject, number, name) for name in OPERANDS if name in given}


def _facts(subject: Subject, number: int) -> Facts:
    return Facts(subject.program, subject.expected, number)

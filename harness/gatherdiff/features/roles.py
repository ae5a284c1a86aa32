"""What each input of a program serves as, and ways of calling it that are given by those roles."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from gatherdiff.language.program import Program
from gatherdiff.language.tree import Call, Calling, Expression, Literal, Name, children

# The role of a parameter's arrays, where it is not "value".
ROLES = {"x": "x", "key": "index", "index": "index", "mask": "mask", "arrays": "x"}


def roles(program: Program) -> dict[str, str]:
    """For each name that is read, whether it first serves as `x`, `index`, `mask` or `value`."""
    found: dict[str, str] = {}

    def visit(node: Expression, role: str) -> None:
        if isinstance(node, Name):
            found.setdefault(node.id, role)
        elif isinstance(node, Call) and node.operation.indexes:
            for name in node.operation.names:
                visit(node[name], role if name == "x" else ROLES.get(name, "value"))
        else:
            for child in children(node):
                visit(child, role)

    for statement in program.statements:
        visit(statement.value, "x")
    for statement in program.statements:
        if found.get(statement.name) == "index" and Literal("bool") in children(statement.value):
            found[statement.name] = "mask"
    return found


def shared_roles(program: Program) -> set[str]:
    found = roles(program) if program.calling.shared else {}
    return {found.get(name, "x") for name in program.calling.shared}


def forms_by_role(program: Program) -> dict[str, str]:
    found = roles(program) if program.calling.passed else {}
    return {found.get(name, "x"): form for name, form in program.calling.passed}


def passing(program: Program, forms: Mapping[str, str], switches: tuple[str, ...]) -> Program:
    """The program with the inputs of some roles passed in these forms."""
    found = roles(program) if forms else {}
    served = ((name, found.get(name, "x")) for name in program.input_names().values())
    passed = tuple((name, forms[role]) for name, role in served if role in forms)
    return replace(program, calling=replace(program.calling, passed=passed, switches=switches))


def plainly_passed(program: Program, role: str) -> Program:
    others = {each: form for each, form in forms_by_role(program).items() if each != role}
    return passing(program, others, program.calling.switches)


def called(
    program: Program, warm_up: str | None, shared: Collection[str], in_place: bool
) -> Program:
    """The program with the inputs of some roles shared, and perhaps all of its writes in place."""
    inputs, found = list(program.input_names().values()), roles(program) if shared else {}
    unmapped = tuple(name for name in inputs if found.get(name, "x") in shared)
    written = {
        statement.name
        for statement in program.statements
        if in_place and isinstance(statement.value, Call) and statement.value.op == "setitem"
    }
    calling = Calling(
        warm_up,
        unmapped if len(unmapped) < len(inputs) else (),
        tuple(name for name in inputs if name in written),
    )
    return replace(program, calling=calling)


def called_like(program: Program, model: Program) -> Program:
    """By role and not by name, since an edit replaces inputs."""
    if model.calling == Calling():
        return program
    calling = model.calling
    program = called(program, calling.warm_up, shared_roles(model), bool(calling.in_place))
    return passing(program, forms_by_role(model), calling.switches)

"""Text to Program. The text is parsed with `ast` and never executed."""

import ast
import keyword
import re
from dataclasses import replace

from gatherdiff.language import directives, literals
from gatherdiff.language.limits import MAX_CALLS, MAX_ITEMS, MAX_NESTING
from gatherdiff.language.program import Program, ProgramError
from gatherdiff.language.source import Source, nearest
from gatherdiff.language.tree import Call, Expression, Items, Literal, Name, Slice, Statement, call
from gatherdiff.operations.operators import ARITHMETIC, BITWISE, COMPARISONS
from gatherdiff.operations.parameters import SCALAR, Kind, Parameter
from gatherdiff.operations.registry import OPERATIONS

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
}
_FUNCTIONS = [name for name, operation in OPERATIONS.items() if operation.callable]
_SOME_FUNCTIONS = f"use one of {', '.join(_FUNCTIONS[:14])}, or another from docs/language.md"
_AT_METHODS = ("get", "set", "add", "mul", "min", "max")
_SCALAR_KINDS = {bool: Kind.BOOL, int: Kind.INT, float: Kind.NUMBER, complex: Kind.NUMBER}
_WORDS = {
    Kind.ARRAY: "an array",
    Kind.INT: "an int",
    Kind.BOOL: "a bool",
    Kind.NUMBER: "a float",
    Kind.LIST: "a list",
    Kind.NONE: "None",
    Kind.STRING: "a string",
    Kind.INTS: "a tuple of ints",
    Kind.ARRAYS: "a list of arrays",
}
# A keyword gets past Python's parser if it is written in full-width letters.
_RESERVED = {*literals.NAMED_NUMBERS, *keyword.kwlist, "__debug__"}
_SPELLING = re.compile(r"\w{1,80}(:\w{1,80})?", re.ASCII)
# A prompt, a fence or an import; a framework's module; or a method.
_NATIVE = re.compile(
    r"\s*(>>>|In \[|```|import |from )|[^#]*(\b(torch|np|jnp|jax|tf|paddle)\.|[\w)]\.[a-z_]+\()"
)
_RUN_IT = "for code as a framework has it, use gatherdiff check --python FILE, which runs it"

Typed = tuple[Expression, Kind]


def parse(text: str, origin: str = "<program>") -> Program:
    """Raises ProgramError, naming `origin`, the line and the column."""
    source = Source(text, origin)
    try:
        return _parsed(source)
    except ProgramError as error:
        if any(map(_NATIVE.match, source.lines)):
            error.args = (f"{error}\n{_RUN_IT}",)
        raise


def _parsed(source: Source) -> Program:
    parser = _Parser(source)
    lines = source.tree().body
    body = [node for node in lines if not directives.as_directive(node)]
    if not body:
        hint = 'start with an input, such as x = arange((2, 3), "float32")'
        raise source.error(None, "the program has no statement", hint)
    statements = tuple(parser.statement(node) for node in body)
    if parser.kinds[statements[-1].name] is not Kind.ARRAY:
        hint = "the last statement gives the output, so end with one that assigns an array"
        raise source.error(body[-1], "the output is not an array", hint)
    program = Program(statements, source.metadata(), source.origin)
    return replace(program, calling=directives.read(lines, program.input_names().values(), source))


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.error = source.error
        self.kinds: dict[str, Kind] = {}
        self.depth = 0
        self.calls = 0

    def statement(self, node: ast.stmt) -> Statement:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]):
                if name in _RESERVED:
                    raise self.error(node, f"{name} cannot be assigned", "choose another name")
                value, kind = self.typed(node.value, Kind.ARRAY | SCALAR | Kind.LIST, name[:80])
                self.count(node.value)
                self.kinds[name] = kind
                return Statement(name, value, node.lineno)
            case ast.Assign(targets=[ast.Subscript() as target]):
                return self.write(target, node.value, None)
            case ast.AugAssign(target=ast.Subscript() as target) if (
                _OPERATORS.get(type(node.op)) in ARITHMETIC
            ):
                return self.write(target, node.value, _OPERATORS[type(node.op)])
            case ast.Import() | ast.ImportFrom():
                hint = "remove it; arange, gather and the rest are built in"
                raise self.error(node, "a program cannot import", hint)
            case ast.Expr():
                raise self.error(node, "this value is not assigned", "write out = ...")
        hint = "write name = value, or name[key] = value (also +=, -= and *=)"
        raise self.error(node, "this statement is not in the language", hint)

    def write(self, target: ast.Subscript, value: ast.expr, operator: str | None) -> Statement:
        if not isinstance(target.value, ast.Name):
            hint = "give the array a name, then write name[key] = value"
            raise self.error(target, "only a name can be written to", hint)
        given = {"x": target.value, "key": target.slice, "v": value}
        written = self.build("setitem", target, given).but(operator=operator)
        return Statement(target.value.id, written, target.lineno)

    def count(self, node: ast.expr) -> None:
        self.calls += 1
        if self.calls > MAX_CALLS:
            problem = f"the program is past the limit of {MAX_CALLS:,} statements and operations"
            raise self.error(node, problem, "split it into several programs")

    def typed(self, node: ast.expr, wanted: Kind, role: str) -> Typed:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.source.too_deep(node)
        value, kind = self.expression(node)
        self.depth -= 1
        if not kind & wanted:
            choices = " or ".join(_WORDS[each] for each in wanted)
            raise self.error(node, f"{role} cannot be {_WORDS[kind]}", f"give {choices}")
        return value, kind

    def expression(self, node: ast.expr) -> Typed:
        if (number := literals.scalar(node, self.source)) is not None:
            return Literal(number), _SCALAR_KINDS[type(number)]
        match node:
            case ast.Constant(value=None):
                return Literal(None), Kind.NONE
            case ast.Constant(value=str(text)):
                return Literal(text), Kind.STRING
            case ast.Name(id=name):
                if name not in self.kinds:
                    known = [*self.kinds, *literals.NAMED_NUMBERS, "True", "False", "None"]
                    hint = nearest(name, known, "assign it in an earlier statement")
                    raise self.error(node, f"{name[:80]} is not defined", hint)
                return Name(name), self.kinds[name]
            case ast.List():
                return Literal(literals.nested(node, self.source)[0]), Kind.LIST
            case ast.Tuple():
                raise self.error(node, "a tuple cannot stand here", "write a list: [0, 1]")
            case ast.UnaryOp(op=ast.USub()):
                minus_one = ast.copy_location(ast.Constant(-1), node)
                return self.operator("multiply", node, minus_one, node.operand)
            case ast.UnaryOp(op=ast.Invert()):
                return self.build("invert", node, {"x": node.operand}), Kind.ARRAY
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return self.operator(_OPERATORS[type(node.op)], node, node.left, node.right)
            case ast.Compare(ops=[op], comparators=[right]) if type(op) in _OPERATORS:
                return self.operator(_OPERATORS[type(op)], node, node.left, right)
            case ast.Subscript(value=ast.Attribute(attr="shape", value=x)):
                return self.build("size", node, {"x": x, "axis": node.slice}), Kind.INT
            case ast.Subscript():
                return self.build("getitem", node, {"x": node.value, "key": node.slice}), Kind.ARRAY
            case ast.Call():
                return self.function(node), Kind.ARRAY
            case ast.Attribute():
                raise self.attribute(node)
        hint = "use names, literals, subscripts, calls, + - * // % & | ^ ~ and single comparisons"
        raise self.error(node, "this expression is not in the language", hint)

    def attribute(self, node: ast.Attribute) -> Exception:
        hint = "the only attributes are x.shape[k] and x.at[key].set(v) with its siblings"
        if node.attr in _FUNCTIONS:
            hint = f"call it as a plain function: {node.attr}(...)"
        error = self.error(node, f"the attribute .{node.attr[:80]} is not in the language", hint)
        error.unknown = node.attr
        return error

    def operator(self, op: str, node: ast.expr, left: ast.expr, right: ast.expr) -> Typed:
        self.count(node)
        a, first = self.typed(left, Kind.ARRAY | SCALAR, "an operand")
        b, second = self.typed(right, Kind.ARRAY | SCALAR, "an operand")
        match op, a, b:
            case "add" | "subtract", Literal(value=real), Literal(value=complex() as imaginary):
                # Printed, `1 + (0+1j)` would read as the one literal `1 + 1j`.
                signed = imaginary if op == "add" else -imaginary
                return Literal(literals.joined(real, signed, node, self.source)), Kind.NUMBER
        if Kind.ARRAY in first | second:
            kind = Kind.ARRAY
        elif op in COMPARISONS or (op in BITWISE and first | second == Kind.BOOL):
            kind = Kind.BOOL
        else:
            kind = Kind.NUMBER if Kind.NUMBER in first | second else Kind.INT
        return call(op, a=a, b=b), kind

    def function(self, node: ast.Call) -> Call:
        match node.func:
            case ast.Name(id=name) if name in _FUNCTIONS:
                return self.build(name, node, self.bind(name, node, OPERATIONS[name].positional))
            case ast.Name(id=name):
                hint = nearest(name, _FUNCTIONS, _SOME_FUNCTIONS)
                error = self.error(node, f"there is no function {name[:80]}", hint)
                error.unknown = name
                raise error
            case ast.Attribute(value=ast.Subscript(value=ast.Attribute(attr="at") as at) as item):
                method = node.func.attr
                if method not in _AT_METHODS:
                    hint = nearest(method, _AT_METHODS)
                    raise self.error(node, f".at has no {method[:80]}", hint)
                place = {"x": at.value, "key": item.slice}
                if method == "get":
                    return self.build("getitem", node, place | self.bind("getitem", node, ()))
                value = self.bind("at", node, OPERATIONS["at"].positional[2:3])
                written = self.build("at", node, place | value)
                return written.but(reduce=None if method == "set" else method)
            case ast.Attribute():
                raise self.attribute(node.func)
        raise self.error(node, "this cannot be called", _SOME_FUNCTIONS)

    def bind(self, op: str, node: ast.Call, wanted: tuple[Parameter, ...]) -> dict[str, ast.expr]:
        names = [parameter.name for parameter in wanted]
        usage = f"the arguments are ({', '.join(names)})"
        if len(node.args) > len(names):
            raise self.error(node.args[len(names)], "there are too many arguments", usage)
        given = dict(zip(names, node.args, strict=False))
        names += [option.name for option in OPERATIONS[op].options]
        for named in node.keywords:
            name = named.arg or "**"
            if name not in names:
                hint = nearest(name, names, usage)
                raise self.error(named.value, f"there is no argument {name[:80]}", hint)
            if name in given:
                raise self.error(named.value, f"{name} is given twice", usage)
            given[name] = named.value
        for parameter in wanted:
            if parameter.required and parameter.name not in given:
                raise self.error(node, f"the argument {parameter.name} is missing", usage)
        return given

    def build(self, op: str, node: ast.expr, given: dict[str, ast.expr]) -> Call:
        self.count(node)
        parameters = [p for p in OPERATIONS[op].parameters if p.name in given]
        return call(op, **{p.name: self.argument(p, given[p.name]) for p in parameters})

    def argument(self, parameter: Parameter, node: ast.expr) -> Expression:
        kinds, name = parameter.kinds, parameter.name
        if kinds is Kind.KEY:
            if isinstance(node, ast.Tuple):
                return Items(tuple(self.part(part) for part in self.items(node)))
            return self.part(node)
        if isinstance(node, ast.Tuple | ast.List) and kinds & (Kind.INTS | Kind.ARRAYS):
            each = Kind.ARRAY if kinds is Kind.ARRAYS else Kind.INT
            role = f"an item of {name}"
            return Items(tuple(self.typed(item, each, role)[0] for item in self.items(node)))
        if kinds is Kind.INTS:
            return Items((self.typed(node, Kind.INT | Kind.INTS, name)[0],))
        if isinstance(node, ast.Tuple) and name == "values":
            return Literal(literals.nested(node, self.source)[0])
        if parameter.choices and isinstance(node, ast.Name) and node.id in parameter.choices:
            raise self.error(node, f"{name} is a string", f'write "{node.id}"')
        value, kind = self.typed(node, kinds, name)
        return self.word(parameter, value, node) if kind is Kind.STRING else value

    def items(self, node: ast.Tuple | ast.List) -> list[ast.expr]:
        if len(node.elts) > MAX_ITEMS:
            problem = f"{len(node.elts):,} items are past the limit of {MAX_ITEMS}"
            raise self.error(node, problem, "write many indices as a list; join arrays in stages")
        return node.elts

    def word(self, parameter: Parameter, value: Expression, node: ast.expr) -> Literal:
        assert isinstance(value, Literal)
        word = value.value.strip()
        if parameter.choices:
            if word.lower() in parameter.choices:
                return Literal(word.lower())
            hint = nearest(word, parameter.choices)
        elif _SPELLING.fullmatch(word):
            return Literal(word)
        else:
            hint = 'give the last part of a native function\'s name, such as "index_select"'
        raise self.error(node, f"{word[:80]!r} is not a {parameter.name}", hint)

    def part(self, node: ast.expr) -> Expression:
        if isinstance(node, ast.Constant) and node.value is ...:
            return Literal(...)
        if not isinstance(node, ast.Slice):
            return self.typed(node, Kind.ARRAY | SCALAR | Kind.LIST | Kind.NONE, "an index")[0]
        wanted = Kind.INT | Kind.ARRAY | Kind.NONE
        start, stop, step = (
            Literal(None) if bound is None else self.typed(bound, wanted, "a slice bound")[0]
            for bound in (node.lower, node.upper, node.step)
        )
        return Slice(start, stop, step)

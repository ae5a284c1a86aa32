"""Python as it stands in a bug report, at a prompt or in a notebook. Lines keep their numbers."""

import ast
import json
import re
import sys
import textwrap
import warnings
from dataclasses import dataclass
from pathlib import Path

from gatherdiff.adapters.registry import FRAMEWORKS
from gatherdiff.errors import UsageError
from gatherdiff.language.limits import MAX_CHARACTERS
from gatherdiff.language.source import TYPOGRAPHY

STDIN = "-"
_FENCE = re.compile(r"\s*(?:```|~~~)+\s*(\w*)\s*")
_PROMPT = re.compile(r"\s*(?:>>>|In \[[\d ]*\]:)(?: |$)(.*)")
_CONTINUED = re.compile(r"\s*\.\.\.:?(?: |$)(.*)")
_MAGIC = re.compile(r"\s*(%+[a-z]|!\w)")
_IMPORT = re.compile(rf"(?:^|[;\n])\s*(?:import|from)\s+({'|'.join(FRAMEWORKS)})\b")
# What people leave unimported.
_CUSTOMARY = {"np": "numpy", "numpy": "numpy", "tf": "tensorflow", "jnp": "jax.numpy"}
_CUSTOMARY |= {"lax": "jax.lax", **{name: name for name in FRAMEWORKS}}


@dataclass(frozen=True)
class Snippet:
    name: str
    code: str
    # Whether it was typed at a prompt, where an error does not end it.
    prompts: bool
    # Names that it uses and never sets, each with its module.
    imports: list[tuple[str, str]]
    # Empty for NumPy alone.
    frameworks: list[str]


def read(path: Path) -> Snippet:
    name = "<stdin>" if str(path) == STDIN else str(path)
    try:
        source = sys.stdin.fileno() if str(path) == STDIN else path
        with open(source, encoding="utf-8-sig", closefd=source is path) as file:
            text = file.read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise UsageError(f"{name}: it is past the limit of {MAX_CHARACTERS:,} characters")
        if path.suffix.lower() == ".ipynb":
            cells = (it for it in json.loads(text)["cells"] if it["cell_type"] == "code")
            text = "\n".join("".join(cell["source"]) for cell in cells)
    except OSError as error:
        raise UsageError(f"{name}: {error.strerror}; give a Python file, or - for stdin") from None
    except UnicodeDecodeError:
        raise UsageError(f"{name}: this is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, LookupError, TypeError):
        raise UsageError(f"{name}: this is no notebook; give its code in a .py file") from None
    return snippet(text, name)


def snippet(text: str, name: str) -> Snippet:
    lines, prompts = text.split("\n"), False
    # What is Python already is left as it is: a string may hold anything.
    if isinstance(tree := _tree(text), SyntaxError):
        lines = _fenced([line.translate(TYPOGRAPHY) for line in lines])
        prompts = any(map(_PROMPT.fullmatch, lines))
        lines = ["" if _MAGIC.match(it) else it for it in (_typed(lines) if prompts else lines)]
        tree = _tree(text := textwrap.dedent("\n".join(lines)))
    if isinstance(tree, SyntaxError):
        hint = "give Python code, without its output unless that follows a >>> prompt"
        raise UsageError(f"{name}:{tree.lineno or 1}: {tree.msg}\nhint: {hint}")
    imports = [(each, _CUSTOMARY[each]) for each in sorted(_unset(tree) & _CUSTOMARY.keys())]
    modules = {it.partition(".")[0] for it in (*_imported(tree), *dict(imports).values())}
    frameworks = [each for each in FRAMEWORKS if each in modules]
    if frameworks == ["torch"]:
        layers = {"nn": "torch.nn", "F": "torch.nn.functional"}
        imports += [each for each in layers.items() if each[0] in _unset(tree)]
    return Snippet(name, text, prompts, imports, frameworks)


def _tree(code: str) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError):
        return SyntaxError("it nests too deeply, or is not text")


def _fenced(lines: list[str]) -> list[str]:
    """Of Markdown, the blocks of Python. One that names no language may be output, or a trace."""
    fences = [(k, found[1]) for k, line in enumerate(lines) if (found := _FENCE.fullmatch(line))]
    if not fences:
        return lines
    kept, fences = [""] * len(lines), [*fences, (len(lines), "")]
    for (start, language), (stop, _) in zip(fences[::2], fences[1::2], strict=False):
        block = textwrap.dedent("\n".join(lines[start + 1 : stop]))
        tree = _tree(block)
        is_code = isinstance(tree, ast.Module) and any(type(it) is not ast.Expr for it in tree.body)
        typed = any(map(_PROMPT.fullmatch, block.split("\n")))
        if language.lower().startswith(("py", "ipy")) or typed or (is_code and not language):
            kept[start + 1 : stop] = block.split("\n")[: stop - start - 1]
    return kept


def _typed(lines: list[str]) -> list[str]:
    """What follows the prompts. A `...` in the output continues nothing."""
    kept, typing = [], False
    for line in lines:
        found = _PROMPT.fullmatch(line) or (_CONTINUED.fullmatch(line) if typing else None)
        typing = found is not None
        kept.append(found[1] if found else "")
    return kept


def _unset(tree: ast.Module) -> set[str]:
    names = [each for each in ast.walk(tree) if isinstance(each, ast.Name)]
    bound = {each.id for each in names if not isinstance(each.ctx, ast.Load)}
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
    return {each.id for each in names} - bound


def _imported(tree: ast.Module) -> list[str]:
    """A string may be the source of a child process."""
    found = []
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                found += [each.name for each in node.names]
            case ast.ImportFrom(module=str(module)):
                found.append(module)
            case ast.Constant(value=str(text)):
                found += _IMPORT.findall(text)
    return found

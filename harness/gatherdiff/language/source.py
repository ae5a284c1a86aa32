"""Program text as people save it: its header, its Python syntax tree, and places in it."""

import ast
import difflib
import re
import warnings
from collections.abc import Iterable

from gatherdiff.language.limits import MAX_CHARACTERS, MAX_NESTING
from gatherdiff.language.program import ProgramError

_HEADER = re.compile(r"#\s*([A-Za-z][\w-]*)\s*:(?!//)(.*)")
# What word processors and chat programs put in place of quotes, spaces and the minus sign.
TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u00a0\u2212", "\"\"'' -")
# NUL, and what undecodable bytes in a command's argument turn into.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Source:
    def __init__(self, text: str, origin: str) -> None:
        self.origin = origin
        if len(text) > MAX_CHARACTERS:
            raise ProgramError(
                f"{origin}:1:1: the text is longer than the limit of {MAX_CHARACTERS:,} characters"
                "\nhint: write large inputs with arange or zeros"
            )
        self.lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
        # The language has no blocks, so indentation means nothing.
        self._code = [line.translate(TYPOGRAPHY).strip() for line in self.lines]
        for number, line in enumerate(self._code, 1):
            if found := _NOT_TEXT.search(line):
                hint = "save the program as UTF-8 text"
                raise self._error(number, found.start() + 1, "this character is not text", hint)

    def metadata(self) -> tuple[tuple[str, str], ...]:
        pairs = []
        for line in map(str.strip, self.lines):
            if line and not line.startswith("#"):
                break
            if match := _HEADER.fullmatch(line):
                pairs.append((match[1].lower(), " ".join(match[2].split())))
        return tuple(pairs)

    def tree(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(self._code))
        except SyntaxError as error:
            line = min(error.lineno or 1, len(self.lines))
            hint = "a program is a few lines of Python assignments"
            raise self._error(line, max(error.offset or 1, 1), error.msg, hint) from None
        except (RecursionError, MemoryError):
            raise self.too_deep(None) from None

    def too_deep(self, node: ast.expr | None) -> ProgramError:
        problem = f"an expression nests deeper than the limit of {MAX_NESTING}"
        hint = "give its parts names of their own"
        if node is None:
            # Python's parser gave up without saying where, and it takes a long line to do that.
            return self._error(1 + self._code.index(max(self._code, key=len)), 1, problem, hint)
        return self.error(node, problem, hint)

    def error(self, node: ast.expr | ast.stmt | None, problem: str, hint: str) -> ProgramError:
        if node is None:
            return self._error(1, 1, problem, hint)
        before = self._code[node.lineno - 1].encode()[: node.col_offset].decode()
        return self._error(node.lineno, len(before) + 1, problem, hint)

    def _error(self, line: int, column: int, problem: str, hint: str) -> ProgramError:
        text = self.lines[line - 1]
        column += len(text) - len(text.lstrip())
        return ProgramError(f"{self.origin}:{line}:{column}: {problem}\nhint: {hint}")


def nearest(word: str, known: Iterable[str], otherwise: str | None = None) -> str:
    """A hint for a word that is not one of `known`."""
    by_lower = {name.lower(): name for name in known}
    if close := difflib.get_close_matches(word[:80].lower(), by_lower, n=1):
        return f"did you mean {by_lower[close[0]]}?"
    return otherwise or f"use one of {', '.join(by_lower.values())}"

"""Keeping text from users and frameworks as text."""

import re
from collections.abc import Iterator

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

# A line of a C++ stack, as PyTorch and Paddle put it into an error.
_FRAME = re.compile(
    r"frame #\d|Exception raised from |<omitting python|\d+ +paddle::|C\+\+ Traceback"
)
_CODE = re.compile(r"(?<!`)`([^`|\s](?:[^`|\n]*[^`|\s])?)`(?!`)")
# In quotes a path may hold spaces.
_PATH = re.compile(
    r"""(?<=["'])/[^"'\n/]+/[^"'\n]+(?=["'])|(?<![\w/.<~)\]])/(?:[\w.@+~=-]+/)+[\w.@+~=-]+"""
)
_INSTALLED = re.compile(r".*/(?:site-packages|dist-packages|lib/python[\d.]+)/")
_HOME = re.compile(r"/(?:home|Users)/[^/]+/?")


def printable(text: str) -> str:
    """With control characters, and others that XML or UTF-8 cannot hold, written out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def without_paths(text: str) -> str:
    """Of an absolute path it keeps the part inside a package, or else the file's name."""

    def shortened(match: re.Match[str]) -> str:
        if _HOME.fullmatch(path := match[0]):
            return "~"
        installed = _INSTALLED.match(path)
        return ".../" + (path[installed.end() :] if installed else path.rpartition("/")[2])

    return _PATH.sub(shortened, text)


def fenced(text: str, language: str = "text") -> str:
    """A Markdown code block that its content cannot end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def inline(text: str) -> str:
    """One line of Markdown that renders as exactly this text."""
    return _escaped(printable(" ".join(text.split())))


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """The parts of a title, each with whether backticks mark it as code."""
    for number, part in enumerate(_CODE.split(text)):
        yield part, number % 2 == 1


def with_code(text: str) -> str:
    """As `inline`, but what is in backticks stays code."""
    parts = spans(printable(" ".join(text.split())))
    return "".join(f"`{part}`" if code else _escaped(part) for part, code in parts)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&~@$])", r"\\\1", text)


def labelled(label: str, text: str, most: int = 6) -> str:
    """For a terminal: `text` in a column beside a label, without its middle if it is long."""
    lines = [line for line in text.splitlines() if line.strip() and not _FRAME.match(line)]
    lines = [line[:300] + "..." * (len(line) > 300) for line in lines]
    if len(lines) > most:
        lines[most // 2 : -most // 2] = ["..."]
    return f"  {label + ':':<10}" + f"\n{'':12}".join(lines)

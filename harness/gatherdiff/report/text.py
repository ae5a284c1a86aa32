"""Keeping text from users and frameworks as text."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With control characters, and others that XML or UTF-8 cannot hold, written out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def fenced(text: str, language: str = "text") -> str:
    """A Markdown code block that its content cannot end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def inline(text: str) -> str:
    """One line of Markdown that renders as exactly this text."""
    return re.sub(r"([\\`*_\[\]<>|#&~@$])", r"\\\1", printable(" ".join(text.split())))


def labelled(label: str, text: str, most: int = 6) -> str:
    """For a terminal: `text` in a column beside a label, without its middle if it is long."""
    lines = [line[:300] + "..." * (len(line) > 300) for line in text.splitlines() if line.strip()]
    if len(lines) > most:
        lines[most // 2 : -most // 2] = ["..."]
    return f"  {label + ':':<10}" + f"\n{'':12}".join(lines)

"""Text as editors and chat programs leave it, and its header."""

import pytest

from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show

TEXT = '# title: Last row\nx = arange((2, 2), "float32")\ny = take(x, -1, mode="wrap")\n'


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        TEXT.rstrip(),
        "\n\n" + TEXT.replace("\n", " \n\t\n"),
        TEXT.replace("\nx", "\n    x").replace("\ny", "\n\ty"),
        TEXT.replace(")\ny", "); y"),
        TEXT.replace(", mode", ",  # why\n    mode"),
        TEXT.replace('"float32"', "\u201cfloat32\u201d").replace('"wrap"', "\u2018wrap\u2019"),
        TEXT.replace(" = ", "\u00a0=\u00a0").replace("-", "\u2212"),
        TEXT.replace("float32", "Float32").replace("wrap", "WRAP").replace("# title", "#Title "),
    ],
)
def test_the_same_program(text):
    assert show(parse(text)) == TEXT


def test_the_header_keeps_every_key_and_ends_at_the_first_statement():
    program = parse(
        "# title: a: \u201cb\u201d\n# Just a remark.\n# https://example.org\n\n"
        "# see-also: 1\n# see-also: 2\n# empty:\nx = iota(1)\n# late: no"
    )
    assert program.metadata == (
        ("title", "a: \u201cb\u201d"),
        ("see-also", "1"),
        ("see-also", "2"),
        ("empty", ""),
    )
    assert program.header("see-also") == ["1", "2"]
    assert parse(show(program)) == program

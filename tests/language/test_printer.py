"""Printing a program and parsing it again gives the same program."""

import pytest

from gatherdiff.generate.stream import Stream
from gatherdiff.language.files import read_cases, shipped_cases
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from wild_programs import wild_program

X = 'x = arange((2, 2), "float32")\n'


def printed(program):
    text = show(program)
    assert parse(text) == program, text
    return text


def test_generated_programs():
    assert len({printed(Stream(3)[n]) for n in range(400)}) > 350


def test_wild_programs():
    assert len({printed(parse(wild_program(seed))) for seed in range(600)}) > 550


def test_shipped_cases():
    assert all("# title: " in printed(case) for case in read_cases([shipped_cases()]))


@pytest.mark.parametrize(
    "line",
    [
        'y = array([nan, inf, -inf, -0.0, 1e-320, 1e+308, True, -1], "float64")',
        'y = array([1j, -1j, (1-2j), (nan+1j), (-inf-1j), 0j], "complex64")',
        "y = x[-18446744073709551616]",
        "y = x - (x - x) - x * (x + -1) * (x * x)",
        "y = ((x < 1) == (x > 1)) + (x != x)",
        "y = (x + 1)[0].shape[(x * 2).shape[0] - 2] * (x - 1).at[0].min(1)",
        "y = x[()]",
        "y = x[0,]",
        "y = x[[]]",
        "y = x[..., None, True, :, ::-1, 1:, :x.shape[0], [[0], [1]]]",
        'y = x.at[0].get(mode="fill", fill_value=0, via="take:out")',
        'y = put(x, 0, 1, reduce="mean", include_self=False)',
        "y = take(x, [0], 1, batch_dims=1)",
        "y = concat([x], 0)",
        "y = sum(x, ())",
        'y = arange((), "bool", False)',
        "x[0] *= [1, 2]",
    ],
)
def test_text_that_prints_as_it_is(line):
    assert printed(parse(X + line)) == f"{X}{line}\n"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("-x", "-1 * x"),
        ("x.at[0].get()", "x[0]"),
        ("reshape(shape=4, x=x)", "reshape(x, (4,))"),
        ("reshape(x, [4])", "reshape(x, (4,))"),
        ("array(((1, 2),), ' Int8 ')", 'array([[1, 2]], "int8")'),
        ("x[+True, 0x10, 1_0]", "x[1, 16, 10]"),
        ("x * 1e999 * -nan", "x * inf * nan"),
        ("x * (-0.0 - 1j)", "x * -1j"),
        ("x * (1 + (0 + 1j))", "x * (1+1j)"),
        ("x * ((0 + 1j) - 2j)", "x * -1j"),
    ],
)
def test_other_ways_to_write_it(typed, shown):
    assert printed(parse(f"{X}y = {typed}")) == f"{X}y = {shown}\n"


def test_literals_that_python_calls_equal_are_different_programs():
    assert (
        len({parse(f"{X}y = x[{key}]") for key in ("1", "True", "1.0", "[1]", "[True]", "1,")}) == 6
    )

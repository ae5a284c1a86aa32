"""Text outside the language is refused with its place and a hint."""

import random
import re
import warnings

import pytest

from gatherdiff.language.parser import parse
from gatherdiff.language.program import ProgramError
from wild_programs import wild_program

X = 'x = arange((2, 2), "float32")\n'


@pytest.mark.parametrize(
    ("line", "column", "problem", "hint"),
    [
        ("import numpy", 1, "cannot import", "remove it"),
        ("x[0]", 1, "not assigned", "out = "),
        ("x += 1", 1, "not in the language", "name[key] = value"),
        ("x[0] /= 2", 1, "not in the language", "*="),
        ("a = b = x", 1, "not in the language", "name = value"),
        ("x[0][1] = 2", 1, "only a name", "give the array a name"),
        ("nan = x", 1, "nan cannot be assigned", "another name"),
        ("\uff49\uff46 = x", 1, "if cannot be assigned", "another name"),
        ("n = x.shape[0]", 1, "output is not an array", "last statement"),
        ("y = X", 5, "X is not defined", "did you mean x?"),
        ("y = x + NaN", 9, "NaN is not defined", "did you mean nan?"),
        ("y = x[true]", 7, "true is not defined", "did you mean True?"),
        ("y = gahter(x, 0, [0])", 5, "no function gahter", "did you mean gather?"),
        ("y = Take(x, 0)", 5, "no function Take", "did you mean take?"),
        ("y = np.take(x, 0)", 5, "attribute .take", "take(...)"),
        ("y = x.T", 5, "attribute .T", "x.shape[k]"),
        ("y = x.at[0].multiply(2)", 5, ".at has no multiply", "mul"),
        ("y = x[0](1)", 5, "cannot be called", "gather"),
        ("y = x / 2", 5, "not in the language", "+ - *"),
        ("y = 0 < x < 2", 5, "not in the language", "single comparisons"),
        ("y = gather(x, 0)", 5, "index is missing", "(x, axis, index)"),
        ("y = copy(x, 1)", 13, "too many arguments", "(x)"),
        ("y = take(x, 0, axes=1)", 21, "no argument axes", "did you mean axis?"),
        ("y = take(x, 0, index=1)", 22, "given twice", "(x, index, axis, batch_dims)"),
        ("y = take(x, 0, 1.5)", 16, "axis cannot be a float", "an int or None"),
        ('y = take(x, 0, mode="clamp")', 21, "not a mode", "clip"),
        ('y = take(x, 0, via="a b")', 20, "not a via", "index_select"),
        ("y = astype(x, int8)", 15, "dtype is a string", '"int8"'),
        ('y = astype(x, "flaot32")', 15, "not a dtype", "did you mean float32?"),
        ("y = x[[[0], [0, 1]]]", 7, "differ in length", "rectangular"),
        ("y = x[[x]]", 8, "literals only", "concat"),
        ("y = x[(0, 1), 0]", 7, "tuple cannot stand here", "write a list"),
        ("y = x[1.5:]", 7, "slice bound cannot be a float", "an int"),
        ("y = x[0", 6, "never closed", "Python assignments"),
        ("\u00e9\u00e9 = x + z", 10, "z is not defined", "earlier statement"),
        ("\u00e9\u00e9 = x $ 1", 8, "invalid syntax", "Python assignments"),
        ("    y = z", 9, "z is not defined", "earlier statement"),
        ("y = x\0", 6, "not text", "UTF-8"),
        ("y = x # \udcff", 9, "not text", "UTF-8"),
    ],
)
def test_errors(line, column, problem, hint):
    with pytest.raises(ProgramError) as caught:
        parse(f"# title: t\n{X}\n{line}\n", "a.case")
    first, second = str(caught.value).split("\nhint: ")
    assert first.startswith(f"a.case:4:{column}: ")
    assert problem in first
    assert hint in second
    assert caught.value.status == 2


@pytest.mark.parametrize("text", ["", "\n \n", "# title: t"])
def test_a_program_needs_a_statement(text):
    with pytest.raises(ProgramError, match="<program>:1:1: the program has no statement"):
        parse(text)


@pytest.mark.parametrize(
    "line", ["y = {}", "y = {}(x)", "y = x.{}", "y = x.at[0].{}(1)", "y = copy({}=x)", "{} = None"]
)
def test_a_long_word_is_not_repeated_in_full(line):
    with pytest.raises(ProgramError) as caught:
        parse(X + line.format("q" * 10_000))
    assert len(str(caught.value)) < 600


def test_damaged_text_is_parsed_or_refused_and_never_warns():
    pieces = [*"()[]{},:.=*-+'\"\\#\n\r\t\f;_1j\0\u00e9\u2028", "**", "if ", "not ", "f'{", "1if"]
    draw, refused = random.Random(0), []
    with warnings.catch_warnings(action="error"):
        for seed in range(1200):
            text = wild_program(seed)
            at = draw.randrange(len(text))
            try:
                parse(text[:at] + draw.choice(pieces) + text[at + draw.randrange(3) :])
            except ProgramError as error:
                refused.append(str(error))
    assert len(refused) > 600
    form = r"<program>:\d+:\d+: .+\nhint: .+(\n.+ check --python .+)?"
    assert [m for m in refused if not re.fullmatch(form, m)] == []

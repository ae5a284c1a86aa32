"""The table of forms of indexing by target."""

import pytest

import gatherdiff
from gatherdiff.report import html, markdown, support
from planted.numpy_bugs import NASTY
from planting import planted_numpy

VECTOR = 'x = arange((3,), "float32")\n'
TAKE = 'out = take(x, array([{}], "int64"), 0, via="take")'
CASES = {
    "fine": f"# form: positive\n{VECTOR}{TAKE.format(1)}",
    "negative-long": f"# form: negative\n{VECTOR}{TAKE.format('0, 1, -1')}",
    "negative-short": f"# form: negative\n{VECTOR}{TAKE.format(-1)}",
    "negative-by-luck": f"# form: negative\n{VECTOR}{TAKE.format(-3)}",
    "masked": f'# form: <b>|mask\n{VECTOR}out = masked_select(x, x > 0, via="extract")',
    "half": '# form: bfloat16\nx = arange((3,), "bfloat16")\nout = x[1:]',
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    for name, text in CASES.items():
        (folder / f"{name}.case").write_text(text)
    planted = planted_numpy(folder, "take__clips_negative_indices", "extract__raises_markup")
    return gatherdiff.run([planted, "numpy"], programs=0, no_cases=True, cases=[folder])


def test_a_cell_has_the_worst_state_of_its_form_and_the_smallest_example(run):
    rows = {row.form: row for row in support.rows(run)}
    assert {form: [cell.state for cell in row.cells] for form, row in rows.items()} == {
        "positive": ["works", "works"],
        "negative": ["wrong", "works"],
        "<b>|mask": ["refused", "works"],
        "bfloat16": ["not run", "not run"],
    }
    assert "[-1]" in rows["negative"].cells[0].program


def test_both_renderings_keep_text_as_text(run):
    table, page = markdown.support_table(run), html.page(run)
    (line,) = (each for each in table.splitlines() if each.startswith(r"| \<b\>\|mask"))
    assert line.endswith("| refused | works |")
    assert "&lt;b&gt;|mask" in page
    assert NASTY[:20] not in page

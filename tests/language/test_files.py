"""Finding and reading case files."""

import pytest

from gatherdiff.errors import UsageError
from gatherdiff.language.files import read_case, read_cases
from gatherdiff.language.limits import MAX_CHARACTERS


def test_folders_are_searched_in_order_and_each_file_is_read_once(tmp_path):
    (tmp_path / "folder.case").mkdir()
    for name in ("b.case", "a.CASE", "folder.case/c.case", "notes.txt"):
        (tmp_path / name).write_bytes(f"\ufeff# title: {name}\r\nx = iota(1)\r\n".encode())
    titles = [case.header("title") for case in read_cases([tmp_path, tmp_path / "b.case"])]
    assert titles == [["a.CASE"], ["b.case"], ["folder.case/c.case"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "a.case: No such file"),
        ("x = iota(1)".encode("utf-16"), "a.case: this is not UTF-8"),
        (b"x = iota(1)\ny = z", "a.case:2:5: z is not defined"),
        pytest.param(b"#" * 2 * MAX_CHARACTERS, "a.case:1:1: the text is longer", id="long"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    if content is not None:
        (tmp_path / "a.case").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read_case(tmp_path / "a.case")


def test_a_folder_without_cases_is_an_error(tmp_path):
    with pytest.raises(UsageError, match=r"no \*\.case file"):
        read_cases([tmp_path])

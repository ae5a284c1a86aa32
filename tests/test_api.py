import re
import subprocess
import sys
from pathlib import Path

import pytest

import gatherdiff
from gatherdiff.errors import UsageError
from gatherdiff.language.files import shipped_cases

TEXT = 'x = arange((3,), "float32"); out = x[[2, 2]]'


def test_check_takes_a_program_its_text_or_its_file():
    for given in (TEXT, gatherdiff.parse(TEXT)):
        result = gatherdiff.check(given, "numpy")
        assert (result.verdicts, result.ok) == ({"numpy": "agrees"}, True)
        assert (result.oracle["values"], result.oracle["grads"]) == ([2, 2], {"x": [0, 0, 3]})
    result = gatherdiff.check(shipped_cases() / "numpy-ufunc-at-broadcast-value.case", ["numpy"])
    assert (bool(result), result.results[0]["verdict"]) == (False, "wrong-value")
    assert "numpy: wrong-value" in str(result)


def test_the_example_in_the_docs_runs():
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text()
    (example,) = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    assert subprocess.run([sys.executable, "-c", example]).returncode == 0


def test_run_writes_nothing_unless_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = gatherdiff.run("numpy", programs=10)
    assert (run.programs, run.exit_status, list(tmp_path.iterdir())) == (10, 0, [])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gatherdiff.check(7), "program=7"),
        (lambda: gatherdiff.check(TEXT, "nupmy"), "did you mean numpy"),
        (lambda: gatherdiff.run("numpy", programs=-1), "programs"),
        (lambda: gatherdiff.run("numpy", programs=1, minutes=1), "not both"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(UsageError, match=message):
        call()

"""The plugin, from projects outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from commands import results
from gatherdiff.language.files import shipped_cases
from planting import planted_numpy

README = (Path(__file__).parents[1] / "README.md").read_text()
MASKED = 'x = arange((2,), "int64")\nout = masked_select(x, array([True, True], "bool"))\n'
LOSES = "extract__loses_an_element"


@pytest.fixture
def project(tmp_path):
    def run(*words, **files):
        for name, text in files.items():
            (tmp_path / ".".join(name.rsplit("_", 1))).write_text(text)
        command = sys.executable, "-m", "pytest", "-rA", "-p", "no:cacheprovider", *words
        plain = {name: it for name, it in os.environ.items() if not name.startswith("PYTEST")}
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=plain)
        assert "INTERNALERROR" not in done.stdout, done.stdout
        done.outcomes = {
            name.replace(f"@{tmp_path}/python", "@"): outcome
            for outcome, name in re.findall(
                r"^(PASSED|FAILED|XFAIL|ERROR) (\S+)", done.stdout, re.M
            )
        }
        return done

    return run


def test_each_case_is_a_test_for_each_target_under_xdist(project, tmp_path):
    done = project(
        *("--gatherdiff-target", "numpy", "--gatherdiff-target", planted_numpy(tmp_path, LOSES)),
        *("--gatherdiff-programs", "60", "--gatherdiff-report", "report", "-n", "2"),
        *("-k", "not left"),
        plain_case=MASKED,
        left_case=MASKED,
        known_case=f"# fails: numpy>=1 wrong-shape\n# source: a report\n{MASKED}",
        pyproject_toml='[tool.gatherdiff]\nonly = ["masked_select"]',
    )
    assert done.outcomes == {
        "plain.case::numpy": "PASSED",
        # It shows the bug that the other file records.
        "plain.case::numpy@": "XFAIL",
        "known.case::numpy": "FAILED",
        "known.case::numpy@": "XFAIL",
        "gatherdiff::generated[numpy]": "PASSED",
        "gatherdiff::generated[numpy@]": "PASSED",
    }
    assert "[XPASS(strict)] known issue: a report" in done.stdout
    stored = results(tmp_path / "report")
    assert [each["programs"] for each in stored["targets"]] == [60, 60]
    assert {each["status"] for each in stored["findings"]} == {"known", "fixed"}
    assert (tmp_path / "report" / "index.html").exists()


def test_a_failure_shows_the_difference(project, tmp_path):
    done = project(
        *("--gatherdiff-target", planted_numpy(tmp_path, LOSES), "--gatherdiff-programs", "20"),
        "--continue-on-collection-errors",
        plain_case=MASKED,
        bad_case="x = arange((2,)\n",
        test_mine_py=f"def test_it(gatherdiff):\n    gatherdiff.check({MASKED!r})",
        pyproject_toml='[tool.gatherdiff]\nonly = ["masked_select"]',
    )
    assert sorted(done.outcomes.values()) == ["ERROR", "FAILED", "FAILED", "FAILED"]
    assert len(re.findall(r"oracle: +int64 \(2,\): \[0, 1\]", done.stdout)) >= 2
    assert re.search(r"actual: +int64 \(1,\): \[1\]", done.stdout)
    assert "1 new in 20 programs of seed 0" in done.stdout
    assert "bad.case:1:" in done.stdout


def test_a_bad_target_is_a_usage_error(project):
    done = project("--gatherdiff-target", "troch")
    assert (done.returncode, "did you mean torch" in done.stderr) == (4, True)


def test_unused_it_imports_nothing_and_collects_nothing(project):
    test = """import sys
def test_it():
    ours = sorted(name for name in sys.modules if name.startswith("gatherdiff"))
    assert (ours, "numpy" in sys.modules) == (["gatherdiff", "gatherdiff.pytest_plugin"], False)
"""
    assert project(test_mine_py=test).outcomes == {"test_mine.py::test_it": "PASSED"}
    done = project("other.case", other_case="another tool's")
    assert (done.outcomes, "give --gatherdiff-target" in done.stdout) == ({}, True)


@pytest.mark.framework
def test_the_readmes_command(project, tmp_path):
    (command,) = re.findall(r"^pytest (cases/ .*)", README, re.M)
    (tmp_path / "cases").mkdir()
    for name in ("slice-and-list-write", "torch-141563"):
        shutil.copy(shipped_cases() / f"{name}.case", tmp_path / "cases")
    outcomes = project(*shlex.split(command, comments=True)).outcomes
    assert sorted(outcomes.values()) == ["PASSED", "PASSED", "PASSED", "XFAIL"]


@pytest.mark.framework
def test_the_readmes_hypothesis_examples(project):
    (example,) = re.findall(r"^```python\n(.*?)^```", README, re.M | re.S)
    words = "--gatherdiff-target", "torch==2.13.0", "--hypothesis-seed", "0"
    done = project(*words, test_mine_py=example, mylib_py="from numpy import asarray")
    assert list(done.outcomes.values()) == ["PASSED", "PASSED"], done.stdout

    library = """import numpy as np
class asarray:
    def __init__(self, x):
        self.x = x
    def __getitem__(self, key):
        return self.x[tuple(p for p in key if p is not None) if isinstance(key, tuple) else key]
"""
    done = project(*words, "-k", "subscripts", mylib_py=library)
    assert list(done.outcomes.values()) == ["FAILED"]
    assert re.search(r"key=\(.*None", done.stdout, re.S)

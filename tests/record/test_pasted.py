"""`check --python`, from the text as it is pasted to the verdict."""

import subprocess
import sys

import pytest

from commands import gatherdiff, json_lines
from gatherdiff.errors import UsageError
from gatherdiff.record import pasted

CODE = "x = np.arange(4)\nprint(x[[1, 1]])"
PROMPTS = """\
Python 3.11
>>> x = np.arange(4)
>>> x[9]
Traceback (most recent call last):
  ...
IndexError: index 9 is out of bounds
>>> for k in [1]:
...     x[k:].take([0, 0])
...
array([1, 1])
"""


@pytest.mark.parametrize(
    "text",
    [
        CODE,
        "\ufeff" + CODE.replace("\n", "\r\n"),
        "    " + CODE.replace("\n", "\n    "),
        f"It fails:\n```python\n{CODE}\n```\ngives\n```\n[1 1]\n```\nWhy?",
        f"%load_ext autoreload\n!pip install numpy\n{CODE}",
        "In [1]: x = np.arange(4)\n\nIn [2]: print(x[[1, 1]])\nOut[2]: [1 1]",
        ">>> x = np.arange(4)\n>>> print(x[[1, 1]])\n[1 1]",
    ],
)
def test_code_is_found_in_what_is_pasted(text, tmp_path):
    (tmp_path / "a.py").write_bytes(text.encode())
    snippet = pasted.read(tmp_path / "a.py")
    assert [line for line in snippet.code.split("\n") if line] == CODE.split("\n")
    assert (snippet.imports, snippet.frameworks) == ([("np", "numpy")], [])


def test_text_that_is_no_code_names_its_line():
    with pytest.raises(UsageError, match=r"a\.py:2: .*\nhint"):
        pasted.snippet("x = 1\nand then it fails", "a.py")


def test_a_session_goes_on_after_an_error():
    words = "-m", "gatherdiff", "check", "--python", "-", "--target", "numpy", "--json"
    done = subprocess.run([sys.executable, *words], input=PROMPTS, capture_output=True, text=True)
    first, second = json_lines(done)
    assert (done.returncode, "interpreter of numpy" in done.stderr) == (0, True)
    assert first["program"].startswith("# site: <stdin>:3\n")
    assert "error" in first["oracle"]
    assert second["program"].endswith('y = x[1:]\ny2 = take(y, [0, 0], via="take")\n')
    assert second["results"][0]["values"] == [1, 1]


@pytest.mark.parametrize("ending", ["os._exit(5)", "os.abort()"])
def test_no_call_is_lost_to_an_exit_or_a_crash(ending, tmp_path):
    (tmp_path / "a.py").write_text(f"import os\n{CODE}\n{ending}")
    done = gatherdiff("check", "--python", tmp_path / "a.py", "--json")
    assert [each["oracle"]["values"] for each in json_lines(done)] == [[1, 1]]


@pytest.mark.parametrize(
    ("code", "message"),
    [("print(1)", "made no indexing call"), ("import paddle", "add --target paddle")],
)
def test_code_that_cannot_be_checked_is_no_pass(code, message, tmp_path):
    (tmp_path / "a.py").write_text(code)
    done = gatherdiff("check", "--python", tmp_path / "a.py", "--target", "numpy")
    assert (done.returncode, message in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "text", ["import os; os.mkdir('ran')", ">>> x = 1", "x = torch.ones(2)", "y = x.gather(0, i)"]
)
def test_a_program_is_still_never_run(text, tmp_path):
    done = gatherdiff("check", "-c", text, cwd=tmp_path)
    assert (done.returncode, "check --python" in done.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.framework
def test_tracing_is_bypassed_and_the_target_says_the_mode(tmp_path):
    (tmp_path / "a.py").write_text(
        "@torch.jit.script\n"
        "def fill(x, m):\n"
        "    x[m] = 5\n"
        "    return x\n"
        "fill(torch.arange(2.0), torch.tensor([True, False]))"
    )
    targets = "-t", "torch==1.5.1", "-t", "torch==1.5.1:script"
    done = gatherdiff("check", "--python", tmp_path / "a.py", *targets, "--json")
    (checked,) = json_lines(done)
    assert [each["verdict"] for each in checked["results"]] == ["agrees", "rejects"]
    assert checked["program"].endswith("x[m] = 5\nin_place(x)\n")


@pytest.mark.framework
def test_a_fault_that_a_later_call_hides_is_shown(tmp_path):
    (tmp_path / "a.py").write_text("torch.zeros(2, 1, 1)[:, [0], ..., [0]].sum()")
    done = gatherdiff("check", "--python", tmp_path / "a.py", "-t", "torch==1.6.0", "--json")
    assert [each["results"][0]["verdict"] for each in json_lines(done)][-1] == "wrong-shape"
    assert done.returncode == 1


@pytest.mark.framework
def test_the_recorder_runs_on_the_oldest_python_and_paddle(tmp_path):
    (tmp_path / "a.py").write_text(
        "paddle.fluid.enable_dygraph()\n"
        "paddle.fluid.dygraph.to_variable(np.float32([0, 1, 2]))[2:0:-2]"
    )
    done = gatherdiff("check", "--python", tmp_path / "a.py", "-t", "paddle==1.8.5", "--json")
    assert [each["results"][0]["verdict"] for each in json_lines(done)] == ["wrong-value"]


@pytest.mark.framework
@pytest.mark.slow
def test_bisect_takes_a_snippet(tmp_path):
    code = "x = torch.ones(2, 2); x[0]; x.gather(0, torch.tensor([[0]]))"
    (tmp_path / "a.py").write_text(code)
    releases = "-t", "torch", "--old", "1.5.1", "--new", "1.6.0"
    done = gatherdiff("bisect", "--python", tmp_path / "a.py", *releases, "--json")
    assert json_lines(done) == [{"last_old": "1.5.1", "first_new": "1.6.0", "skipped": []}]

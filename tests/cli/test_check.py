import subprocess
import sys
from pathlib import Path

import pytest

from commands import gatherdiff, json_lines
from gatherdiff.adapters import registry
from gatherdiff.language.files import read_cases, shipped_cases

CASES = shipped_cases()
FOUNDING = [
    case.origin
    for case in read_cases([CASES])
    if not Path(case.origin).name.startswith("form-")
    and not any(Path(case.origin).name.startswith(f"{name}-") for name in registry.names())
]


def test_the_oracle_alone():
    (record,) = json_lines(gatherdiff("check", CASES / "slice-and-list-write.case", "--json"))
    assert record["results"] == []
    assert record["oracle"] == {
        "shape": [2, 2],
        "dtype": "float32",
        "values": [[10, 2], [10, 4]],
        "grads": {"x": [[0, 2], [0, 4]]},
    }


def test_numbers_that_json_lacks_are_strings():
    done = gatherdiff("check", "-c", 'x = array([nan, inf, -inf], "float16")', "--json")
    assert json_lines(done)[0]["oracle"]["values"] == ["nan", "inf", "-inf"]


def test_an_invalid_program_is_an_outcome():
    done = gatherdiff("check", CASES / "scatter-index-rank.case", "--json")
    assert (done.returncode, list(json_lines(done)[0]["oracle"])) == (0, ["error"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-c", 'x = arange((2,), "int8")\ny = gahter(x, 0, x)'], ":2:5: there is no function"),
        (["-c", 'x = zeros((9999, 9999), "int8")'], "past the limit"),
        (["-c", "x = iota(1); y = index_select(x, 0, x)"], "hint: write take(x, index, axis"),
        (["-c", "x = iota(1); y = x.index_put_(x, x)"], "hint: write x.at[key].set(v) for"),
        (["nowhere.case"], "nowhere.case: No such file"),
        ([], "give case files or -c"),
        (["-c", "x = iota(1)", "--target", "troch"], "did you mean torch"),
        (["-c", "x = iota(1)", "--target", "mylib"], "of your own, array-api.mylib"),
        (["-c", "x = iota(1)", "--target", "torch:fast"], "has no mode fast"),
    ],
)
def test_bad_input_has_status_2(words, message):
    done = gatherdiff("check", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.framework
def test_old_paddle_fails_two_founding_cases():
    files = CASES / "strided-slice-between-ints.case", CASES / "slice-and-list-read.case"
    done = gatherdiff("check", *files, "--target", "paddle==1.8.5", "--target", "numpy", "--json")
    shape, refusal = (record["results"] for record in json_lines(done))
    assert (shape[0]["verdict"], shape[0]["shape"]) == ("wrong-shape", [1, 2, 1])
    assert (refusal[0]["verdict"], "shape" in refusal[0]) == ("rejects", False)
    assert [result["target"] for result in shape] == ["paddle==1.8.5", "numpy"]
    assert done.returncode == 1


@pytest.mark.framework
def test_current_releases_pass_the_founding_cases():
    specs = "torch==2.13.0", "paddle==3.3.1", "jax==0.10.2", "tensorflow==2.22.0"
    done = gatherdiff("check", *FOUNDING, *(f"--target={spec}" for spec in specs), "--json")
    verdicts = [[each["verdict"] for each in record["results"]] for record in json_lines(done)]
    torch, paddle, jax, tensorflow = map(list, zip(*verdicts, strict=True))
    assert torch == paddle == ["agrees"] * 12
    # JAX has neither `gather` nor `scatter`.
    lacking = [Path(case).name.startswith(("gather", "scatter")) for case in FOUNDING]
    assert jax == ["unsupported" if each else "agrees" for each in lacking]
    # TensorFlow documents that its subscripts take no index arrays.
    assert set(tensorflow) == {"agrees", "unsupported", "documented"}
    assert done.returncode == 0


@pytest.mark.framework
def test_a_port_shows_each_source_and_what_to_write():
    text = 'x = arange((3, 3), "float32"); i = array([[0], [2]], "int64"); out = gather(x, 1, i)'
    done = gatherdiff("check", "-c", text, "-t", "torch==2.13.0", "-t", "jax==0.10.2")
    assert (done.returncode, "out = torch.gather(x, 1, i)" in done.stdout) == (0, True)
    assert "jax==0.10.2: unsupported\n  reason:   nothing spells this gather" in done.stdout
    assert "out = jnp.take_along_axis(x[:2], i, 1)" in done.stdout


def test_generated_programs_can_be_checked():
    records = json_lines(gatherdiff("generate", "--programs", 3, "--seed", 5, "--json"))
    assert len(records) == 3
    (checked,) = json_lines(gatherdiff("check", "-c", records[2]["program"], "--json"))
    assert checked["program"] == records[2]["program"]


def test_a_closed_pipe_is_not_a_finding():
    command = [sys.executable, "-m", "gatherdiff", "generate", "--programs", "100000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, b"")


def test_help_imports_no_numpy():
    source = "import sys, gatherdiff.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", source]).returncode == 0

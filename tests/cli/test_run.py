import subprocess
import sys
from pathlib import Path

import pytest

from commands import gatherdiff, results
from gatherdiff.campaign.planning import plan
from gatherdiff.campaign.settings import load
from gatherdiff.language.files import shipped_cases
from planting import TORCH, interpreter, planted_numpy

OLD, NEW = "torch==1.5.1", "torch==1.6.0"


def test_a_run_takes_the_shipped_cases_and_writes_a_new_folder(tmp_path):
    done = gatherdiff("run", "--target", "numpy", "--programs", 200, cwd=tmp_path)
    (folder,) = (tmp_path / "reports").glob("*/")
    stored = results(folder)
    assert (done.returncode, stored["format"], stored["programs"]) == (0, 2, 200)
    (target,) = stored["targets"]
    assert sum(target["counts"].values()) + target["skipped"] == 200 + stored["cases"] > 211
    assert "Nothing new" in (folder / "index.html").read_text()
    assert "0 new findings" in done.stdout


def test_settings_are_defaults_and_flags_win(tmp_path):
    settings = (
        '[tool.gatherdiff]\nTarget = "numpy"\nprograms = "7"\nseed = 3\nno-cases = true\nout = "o"'
    )
    (tmp_path / "pyproject.toml").write_text("\ufeff" + settings.replace("\n", "\r\n"))
    (tmp_path / "below").mkdir()
    gatherdiff("run", "--seed", 4, cwd=tmp_path / "below")
    stored = results(tmp_path / "o")
    assert (stored["programs"], stored["seed"], stored["cases"]) == (7, 4, 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [("minuets = 1", "did you mean minutes"), ("jobs = 0", "jobs"), ("seed = ", "line 2")],
)
def test_bad_settings_are_named(tmp_path, settings, message):
    (tmp_path / "pyproject.toml").write_text(f"[tool.gatherdiff]\n{settings}\n")
    done = gatherdiff("run", "--target", "numpy", cwd=tmp_path)
    assert done.returncode == 2
    assert "pyproject.toml" in done.stderr
    assert message in done.stderr


def test_the_nightly_settings_make_a_plan():
    settings = load(Path(__file__).parents[2] / ".ci" / "nightly")
    planned = plan(settings)
    assert (len(planned.targets), planned.bisect, planned.stream.seed > 20000000) == (
        12,
        True,
        True,
    )


def test_a_summary_that_cannot_be_printed_does_not_cost_the_report(tmp_path):
    words = "run", "-t", "numpy", "--no-cases", "--programs", "20", "--out", tmp_path
    with Path("/dev/full").open("w") as full:
        command = sys.executable, "-m", "gatherdiff", *words
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (3, False)
    assert "cannot write the output: No space left on device" in done.stderr
    assert (results(tmp_path)["programs"], (tmp_path / "index.html").is_file()) == (20, True)


def test_a_folder_that_is_not_a_run_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    done = gatherdiff("run", "--target", "numpy", "--programs", 1, "--out", tmp_path)
    assert (done.returncode, (tmp_path / "index.html").read_text()) == (2, "mine")


def test_a_target_that_will_not_start_does_not_stop_the_others(tmp_path):
    targets = "--target", f"paddle@{sys.executable}", "--target", "numpy"
    done = gatherdiff("run", *targets, "--programs", 20, "--no-cases", "--out", tmp_path)
    broken, working = results(tmp_path)["targets"]
    assert (done.returncode, broken["version"], working["programs"]) == (3, None, 20)
    assert "No module named 'paddle'" in done.stderr


def test_each_target_gets_as_far_as_it_can(tmp_path):
    words = "--target", planted_numpy(tmp_path, "take__is_slow"), "--target", "array-api.numpy"
    words += "--only", "take", "--minutes", 0.15, "--no-cases", "--jobs", 1
    gatherdiff("run", *words, "--out", tmp_path / "out")
    stored = results(tmp_path / "out")
    slow, fast = (each["programs"] for each in stored["targets"])
    assert 0 < slow < fast == stored["programs"]


@pytest.mark.framework
@pytest.mark.slow
def test_a_regression_from_a_rightful_refusal_says_what_was_expected(tmp_path):
    (tmp_path / "int32.case").write_text(
        'x = arange((2, 2), "float32")\n'
        'i = arange((2, 1), "int32")\n'
        'out = gather(x, 0, broadcast_to(i, (2, 2)), via="gather")\n'
    )
    words = "--target", OLD, "--target", TORCH, "--no-cases", "--cases", "int32.case"
    done = gatherdiff("run", *words, "--programs", 0, "--out", "out", cwd=tmp_path)
    change = results(tmp_path / "out")["changes"][0]
    right = "float32 (2, 2): [[0.0, 1.0], [2.0, 3.0]]"
    assert (change["kind"], change["expected"].splitlines()[0]) == ("regression", right)
    assert f"expected: {right}" in done.stdout
    for name in "summary.md", "index.html":
        assert change["expected"] in (tmp_path / "out" / name).read_text()


@pytest.mark.framework
@pytest.mark.slow
def test_an_upgrade_is_reported_and_can_be_accepted(tmp_path):
    words = "run", "--no-cases", "--target", OLD, "--target", NEW, "--only", "gather"
    words += "--programs", 100
    assert gatherdiff(*words, "--out", "first", cwd=tmp_path).returncode == 1
    (change,) = [
        each
        for each in results(tmp_path / "first")["changes"]
        if each["title"] == "gather: index smaller off the axis"
    ]
    assert (change["old"], change["new"], change["kind"]) == (OLD, NEW, "now-accepts")

    assert gatherdiff("accept", "first", cwd=tmp_path).returncode == 0
    again = gatherdiff(*words, "--cases", "cases", "--out", "first", cwd=tmp_path)
    assert again.returncode == 0, again.stdout
    stored = results(tmp_path / "first")
    assert {each["status"] for each in stored["changes"] if each["id"] == change["id"]} == {"known"}
    scripts = {f"repro/{path.name}" for path in (tmp_path / "first" / "repro").glob("*.py")}
    examples = [each for finding in stored["findings"] for each in (finding, *finding["variants"])]
    assert scripts == {each["repro"] for each in examples if each["repro"]} != set()


@pytest.mark.framework
@pytest.mark.slow
@pytest.mark.nightly
def test_one_release_does_not_differ_from_itself(tmp_path):
    targets = "--target", TORCH, "--target", f"torch@{interpreter(TORCH)}"
    gatherdiff("run", *targets, "--programs", 300, "--no-cases", "--out", tmp_path)
    stored = results(tmp_path)
    assert stored["changes"] == []
    assert stored["targets"][0]["counts"] == stored["targets"][1]["counts"]


@pytest.mark.framework
@pytest.mark.slow
def test_a_run_goes_on_through_real_crashes_and_its_reproducers_fail(tmp_path):
    paddle = "paddle==3.3.1"
    case = tmp_path / "aborts.case"
    case.write_text(
        'x = arange((3,), "float32"); i = array([0, 1], "int64")\n'
        'v = arange((1, 2), "float32"); x[i] = v'
    )
    tmp_path /= "run"
    words = "--no-cases", "--cases", case, "--programs", 40, "--out", tmp_path
    assert gatherdiff("run", "--target", paddle, *words).returncode == 1
    stored = results(tmp_path)
    assert stored["programs"] == 40
    # The case's own. A generated one may be a stray access, which depends on the heap.
    crash = next(each for each in stored["findings"] if "value with extra axes" in each["trigger"])
    assert crash["verdict"] == "crash"
    assert subprocess.run([interpreter(paddle), tmp_path / crash["repro"]]).returncode < 0
    report = (tmp_path / crash["repro"]).with_suffix(".md").read_text()
    assert crash["script"] in report
    assert "paddle 3.3.1" in report


@pytest.mark.framework
@pytest.mark.slow
def test_a_reproducer_looks_at_the_data_of_a_tensor_that_claims_the_right_shape(tmp_path):
    paddle, case = "paddle==3.3.1", shipped_cases() / "paddle-index-add-empty-narrow-index.case"
    gatherdiff(
        "run", "-t", paddle, "--no-cases", "--cases", case, "--programs", 0, "--out", tmp_path
    )
    (finding,) = results(tmp_path)["findings"]
    done = subprocess.run([interpreter(paddle), tmp_path / finding["repro"]], capture_output=True)
    assert (done.returncode, b"actual: (2, 0)" in done.stdout) == (1, True)

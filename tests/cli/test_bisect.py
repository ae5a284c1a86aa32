import functools
import re
import subprocess
import sys

import pytest

import gatherdiff as api
from commands import gatherdiff, json_lines
from doctoring import doctored
from gatherdiff.language.files import shipped_cases
from planting import interpreter, planted_numpy

pytestmark = pytest.mark.slow

CASES = shipped_cases()
MASKED = 'x = arange((2,), "int64"); out = masked_select(x, array([True, True], "bool"))'


@pytest.mark.framework
@pytest.mark.parametrize(
    ("case", "name", "old", "last_old", "first_new", "new"),
    [
        ("gather-smaller-index", "torch", "1.5.1", "1.5.1", "1.6.0", "1.13.1"),
        pytest.param(
            "paddle-66756", "paddle", "2.6.2", "2.6.2", "3.0.0", "3.3.1", marks=pytest.mark.nightly
        ),
    ],
)
def test_the_release_is_named(case, name, old, last_old, first_new, new):
    # Releases at hand are tried first, which spares the test a download of the others.
    interpreter(f"{name}=={first_new}")
    words = CASES / f"{case}.case", "--target", name, "--old", old, "--new", new, "--json"
    done = gatherdiff("bisect", *words)
    assert json_lines(done) == [{"last_old": last_old, "first_new": first_new, "skipped": []}]
    assert done.returncode == 0


@pytest.mark.framework
@pytest.mark.nightly
def test_a_release_that_cannot_be_installed_is_skipped_and_named(tmp_path, monkeypatch):
    monkeypatch.setenv("GATHERDIFF_CACHE", str(tmp_path))
    (tmp_path / "locks" / "numpy-2.2.6.lock").mkdir(parents=True)
    program = 'x = zeros((2, 0), "float32"); out = x[array([2], "int64")]'
    done = gatherdiff("bisect", "-c", program, "-t", "numpy", "--old", "2.2.5", "--new", "2.3.1")
    assert done.stdout.startswith("numpy 2.3.0 is the first release with the new outcome.")
    assert "So the change may also have come in 2.2.6." in done.stdout
    assert "skipping 2.2.6" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("numpy==2.4.6", "--old", "1", "--new", "2"), "give NAME[:MODE]"),
        (("numpy", "--old", "2.4.6", "--new", "1.26.4"), "must come before"),
        (("numpy", "--old", "yesterday", "--new", "2"), "give a version"),
        pytest.param(
            ("numpy", "--old", "1.26.4", "--new", "2.4.6"),
            "nothing changed",
            marks=pytest.mark.framework,
        ),
    ],
)
def test_bad_bounds_have_status_2(words, message):
    done = gatherdiff("bisect", "-c", MASKED, "--target", *words)
    assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True)


@pytest.mark.framework
def test_a_run_bisects_its_new_findings(tmp_path):
    target = planted_numpy(
        tmp_path, "extract__loses_an_element", python=interpreter("numpy==2.4.6")
    )
    (finding,) = api.run(
        target, programs=5, only="masked_select", no_cases=True, bisect=True
    ).findings
    assert (finding.bisection.last_old, finding.bisection.first_new) == ("2.4.6", target)
    assert [each.verdict for each in finding.releases] == ["agrees", "wrong-shape"]


def git_in(folder, *words, succeeds=True):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    done = subprocess.run(["git", *identity, *words], cwd=folder, text=True, capture_output=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_recipe_for_git_bisect_skips_a_build_that_will_not_start(tmp_path):
    git = functools.partial(git_in, tmp_path)
    git("init")
    (tmp_path / "bug.case").write_text(MASKED)
    for number, state in enumerate(["good", "broken", "broken", "good", "bad", "bad"]):
        planted_numpy(tmp_path, *["extract__loses_an_element"] * (state == "bad"))
        if state == "broken":
            (tmp_path / "python").write_text("#!/bin/sh\nexit 1\n")
        git("add", "python")
        git("commit", "--allow-empty", "-m", f"{state} {number}")
    git("bisect", "start", "HEAD", "HEAD~5")
    check = sys.executable, "-m", "gatherdiff", "check", "bug.case", "--target", "numpy@./python"
    git("bisect", "run", *check)
    log = git("bisect", "log")
    assert re.search(r"# skip: \S+ broken", log)
    assert re.search(r"# first bad commit: \S+ bad 4", log)


def test_the_statuses_of_check(tmp_path):
    def status(*words):
        return gatherdiff("check", "-c", MASKED, *words).returncode

    broken = "--target", f"torch@{sys.executable}"
    assert [status(*broken), status(*broken, "--git-bisect")] == [3, 125]
    assert status("--target", "troch", "--git-bisect") == 128
    assert [status("-t", "numpy", "--expect", it) for it in ("agrees", "crash", "no")] == [0, 1, 2]
    lacking = "check", "-c", 'x = arange((2,), "bfloat16")', "-t", "numpy", "--git-bisect"
    verdicts = "agrees", "unsupported"
    assert [gatherdiff(*lacking, "--expect", it).returncode for it in verdicts] == [125, 0]


@pytest.mark.parametrize(
    "words",
    [
        ("check", "-c", MASKED, "--traget", "numpy"),
        ("check", "-c", MASKED, "--target"),
        ("check", "-c", MASKED),
        ("check", "-c", MASKED, "--target", "numpy@./pyhton"),
        ("check", "bgu.case", "--target", "numpy"),
        ("chekc", "-c", MASKED, "--target", "numpy"),
    ],
)
def test_bad_usage_ends_git_bisect_and_blames_no_commit(tmp_path, words):
    git = functools.partial(git_in, tmp_path)
    git("init")
    for number in "1234":
        git("commit", "--allow-empty", "-m", number)
    git("bisect", "start", "HEAD", "HEAD~3")
    before = git("bisect", "log")
    said = git("bisect", "run", sys.executable, "-m", "gatherdiff", *words, succeeds=False)
    assert ("128" in said, git("bisect", "log")) == (True, before)


@pytest.mark.framework
def test_our_own_fault_ends_git_bisect(tmp_path):
    # Making the inputs is our work, so a failure there says nothing of the program.
    spec = doctored(tmp_path, "numpy==2.4.6", "del numpy.frombuffer")
    words = [sys.executable, "-m", "gatherdiff", "check", "-c", MASKED, "--target", spec]
    done = [
        subprocess.run([*words, flag], capture_output=True, text=True)
        for flag in ("--no-git-bisect", "--git-bisect")
    ]
    assert [each.returncode for each in done] == [3, 128]
    assert "gatherdiff is at fault" in done[1].stderr

"""A run that did not look is not green, and costs the next one nothing."""

import gzip
import json
import signal

import pytest

from commands import gatherdiff, results
from nightly import CLIPS, LOSES, Job

pytestmark = pytest.mark.slow

RECORDS = "records.json.gz"


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def files(folder):
    paths = (each for each in folder.rglob("*") if "unfinished" not in each.parts[-3:])
    # A kill can also leave the journal from which SQLite restores the history.
    kept = (it for it in paths if it.is_file() and not it.name.startswith("history.sqlite"))
    return {it: it.read_bytes() for it in kept}


def stored(folder):
    return json.loads(gzip.decompress((folder / RECORDS).read_bytes()))


def test_a_lost_cache_is_no_first_night(job):
    assert job.night(LOSES) == (1, {"masked_select": "new"})
    assert job.done.stdout.startswith("No baseline was found in night for numpy@./python")
    assert "No baseline was found" in (job.out / "index.html").read_text()
    job.night(LOSES)
    assert "No baseline" not in job.done.stdout


@pytest.mark.parametrize("name", [RECORDS, "results.json"])
@pytest.mark.parametrize("cut", [True, False])
@pytest.mark.parametrize("out", ["night", "other"])
def test_a_damaged_baseline_is_an_error_and_is_left_alone(job, name, cut, out):
    job.night()
    path = job.out / name
    path.write_bytes(path.read_bytes()[:99]) if cut else path.unlink()
    before = files(job.out)
    done = gatherdiff(*job.words([], "--out", out), cwd=job.folder)
    assert (done.returncode, "damaged" in done.stderr, name in done.stderr) == (3, True, True)
    assert files(job.out) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--only", "gather", "--programs", 30), "checked no generated program"),
        (("--only", "gather", "--minutes", 0.01), "checked no generated program"),
        (("--programs", 0), "no program ran"),
    ],
)
def test_a_run_in_which_nothing_ran_is_an_error_and_keeps_the_records(job, words, message):
    job.night()
    before = files(job.out)
    done = gatherdiff(
        "run", "-t", "numpy@./python", "--no-cases", *words, "--out", "night", cwd=job.folder
    )
    assert (done.returncode, message in done.stderr) == (3, True)
    assert files(job.out) == before
    assert job.night(LOSES, more=("--programs", 0)) == (1, {"masked_select": "new"})
    assert not (job.out / "unfinished").exists()


@pytest.mark.nightly
def test_a_library_that_stalls_is_an_error(job):
    assert job.night("take__stalls_after_22_calls", more=("--minutes", 0.05))[0] == 3
    assert "stalled" in job.done.stderr


def test_a_night_on_which_the_target_is_broken_loses_no_evidence(job):
    job.night()
    words = job.words([], "--out", "broken")
    (job.folder / "python").write_text("#!/bin/sh\nexit 1\n")
    assert gatherdiff(*words, cwd=job.folder).returncode == 3
    assert job.night(LOSES, more=("--programs", 0, "--baseline", "broken"))[0] == 1
    assert [each["reason"] for each in job.red()] == ["regression"]


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 3), (signal.SIGKILL, -9)])
def test_an_unfinished_run_stays_beside_the_last_and_hands_on_what_is_red(job, how, status):
    job.night(CLIPS)
    job.accept()
    job.night(CLIPS)
    before = files(job.out)
    assert job.stopped(how, CLIPS, LOSES) == status
    started = results(job.out / "unfinished")["started"]
    shown = gatherdiff("report", job.out)
    assert ("Interrupted. " in shown.stdout, "masked_select" in shown.stdout) == (True, True)
    assert (job.out / "unfinished" / "index.html").is_file()
    assert gatherdiff("merge", job.out, "--out", job.folder / "merged").returncode == 3
    assert files(job.out) == before
    assert job.night(CLIPS, LOSES) == (1, {"take": "known", "masked_select": "new"})
    assert [each["red_since"] for each in job.red()] == [started]
    assert not (job.out / "unfinished").exists()


def test_a_stored_program_runs_again_whatever_its_source_is_now(job):
    job.night()
    content = stored(job.out)
    for passed in content["records"][0]["passed"]:
        passed["outcomes"] = {f"other {key}": each for key, each in passed["outcomes"].items()}
    (job.out / RECORDS).write_bytes(gzip.compress(json.dumps(content).encode()))
    assert job.night(LOSES, more=("--programs", 0)) == (1, {"masked_select": "new"})
    assert [each["reason"] for each in job.red()] == ["regression"]


def test_a_timed_run_keeps_half_of_what_it_ran_and_never_fewer_than_it_was_given(job):
    job.night(more=("--minutes", 0.02))
    kept = len(stored(job.out)["records"][0]["passed"])
    assert 0 < kept <= results(job.out)["programs"] // 2
    assert job.night(more=("--minutes", 1e-6)) == (0, {})
    assert results(job.out)["programs"] > 0
    assert len(stored(job.out)["records"][0]["passed"]) >= kept


def test_the_records_of_a_newer_gatherdiff_are_refused(job):
    job.night()
    (job.out / RECORDS).write_bytes(gzip.compress(b'{"format": 3}'))
    assert (job.night()[0], "needs a newer gatherdiff" in job.done.stderr) == (2, True)

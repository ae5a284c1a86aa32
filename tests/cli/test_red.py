"""Each way in which something can get worse from one night to the next makes a run red."""

import subprocess

import pytest

from commands import gatherdiff, json_lines, results
from nightly import CLIPS, LOSES, Job
from planting import interpreter, planted_build

pytestmark = pytest.mark.slow

AT_77 = 'x = array([77, 78], "int64")\nout = take(x, [1], 0)'
BELOW = "take__clips_indices_below_minus_one"
FLAKY = "extract__loses_an_element_at_times"
NO_PROGRAMS = "--programs", 0


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


@pytest.mark.framework
@pytest.mark.parametrize(
    "release", ["torch==1.6.0", pytest.param("torch==2.13.0", marks=pytest.mark.nightly)]
)
def test_no_known_issue_swallows_a_wider_bug_with_its_features(tmp_path, release):
    def run(bugs, *words):
        target = planted_build(tmp_path / "python", release, bugs, tmp_path / "log")
        common = "run", "-t", target, "--only", "getitem", "--programs", 1000, "--seed", 1
        status = gatherdiff(*common, "--jobs", 1, *words, "--out", tmp_path / "out").returncode
        found = results(tmp_path / "out")["findings"]
        return status, [it for it in found if it["status"] == "new"]

    run([])
    for words, reason in ((("--baseline", tmp_path / "out"), "regression"), ((), "unexplained")):
        status, red = run(["wide_mask"], *words)
        own = [it["reason"] for it in red if "mask of several axes" in it["trigger"]]
        assert (status, reason in own) == (1, True)


def test_a_regression_is_red_until_it_is_fixed_and_again_if_it_comes_back(job):
    assert job.night() == (0, {})
    assert job.night(LOSES) == (1, {"masked_select": "new"})
    (first,) = job.red()
    assert (first["reason"], first["red_since"]) == ("regression", results(job.out)["started"])
    assert job.night(LOSES) == (1, {"masked_select": "new"})
    (second,) = job.red()
    assert (second["reason"], second["red_since"]) == ("still-red", first["red_since"])
    assert f"red since {first['red_since'][:10]}" in job.done.stdout
    assert job.night() == (0, {"masked_select": "fixed"})
    assert job.night(LOSES, more=NO_PROGRAMS) == (1, {"masked_select": "new"})
    assert [each["exit_status"] for each in results(job.out)["trend"]] == [0, 1, 1, 0, 1]
    (seen,) = json_lines(gatherdiff("history", job.out, "--json"))
    assert (seen["id"], seen["runs"]) == (first["id"], 3)


@pytest.mark.nightly
def test_an_accepted_bug_that_gets_wider_is_red_until_that_is_accepted_too(job):
    assert job.night(BELOW, more=("--programs", 200)) == (1, {"take": "new"})
    job.accept("--reason", "we never\ncount from the end")
    (case,) = (job.folder / "cases").iterdir()
    assert "# when: wrong-value in take/take with negative index\n" in case.read_text()
    assert "# reason: we never count from the end\n" in case.read_text()
    assert job.night(BELOW) == (0, {"take": "known"})
    for _ in range(2):
        assert job.night(CLIPS) == (1, {"take": "new"})
    (red,) = job.red()
    assert (red["known"] is not None, red["program"] in red["passed_before"]) == (True, True)
    assert job.night(BELOW) == (0, {"take": "known"})
    assert job.night(CLIPS)[0] == 1
    job.accept()
    for _ in range(2):
        assert job.night(CLIPS) == (0, {"take": "known"})


def test_a_persisting_bug_that_gets_wider_is_red_while_it_is(job):
    job.night(BELOW, more=("--programs", 200))
    job.accept()
    job.night(BELOW)
    for case in (job.folder / "cases").iterdir():
        case.unlink()
    (job.folder / "cases").rmdir()
    assert job.night(BELOW) == (0, {"take": "persisting"})
    for _ in range(2):
        assert job.night(CLIPS) == (1, {"take": "new"})
    # A new program could show the old bug under another trigger, with no evidence that it is old.
    assert job.night(BELOW, more=("--programs", 0)) == (0, {"take": "persisting"})


def test_what_only_a_new_program_shows_is_red_unless_the_build_is_the_same(job, tmp_path):
    (tmp_path / "luck.case").write_text(AT_77)
    lucky = "--cases", "luck.case"
    job.night()
    assert job.night("take__is_wrong_at_77", more=lucky) == (1, {"take": "new"})
    assert job.night("take__is_wrong_at_77") == (1, {"take": "new"})

    same = Job(tmp_path / "same")
    same.folder.mkdir()
    (same.folder / "luck.case").write_text(AT_77)
    assert same.night("take__is_wrong_at_77") == (0, {})
    strict = same.words(["take__is_wrong_at_77"], *lucky, "--strict", "--out", "strict")
    assert gatherdiff(*strict, cwd=same.folder).returncode == 1
    assert same.night("take__is_wrong_at_77", more=lucky) == (0, {"take": "first-seen"})
    assert same.findings()[0]["reason"] == "same-build"
    assert same.night("take__is_wrong_at_77") == (0, {"take": "persisting"})


def test_a_new_crash_is_not_folded_under_an_accepted_wrong_value(job):
    job.night(CLIPS)
    job.accept()
    job.night(CLIPS)
    assert job.night("take__crashes_on_negative_indices")[0] == 1
    assert [(it["verdict"], it["trigger"]) for it in job.red()] == [("crash", ["negative index"])]


@pytest.mark.nightly
def test_a_fixed_bug_is_not_kept_red_by_a_known_one_that_it_hid(job):
    job.night(CLIPS)
    job.accept()
    job.night(CLIPS)
    assert job.night(CLIPS, "take__adds_an_axis_on_negative_indices")[0] == 1
    assert job.night(CLIPS) == (0, {"take": "fixed known"})


@pytest.mark.parametrize(
    ("bug", "verdict"),
    [
        (FLAKY, "flaky"),
        pytest.param("take__makes_a_later_call_crash", "crash", marks=pytest.mark.nightly),
    ],
)
def test_what_comes_and_goes_is_red_each_night_until_it_is_fixed_or_accepted(job, bug, verdict):
    job.night()
    for more in ((), NO_PROGRAMS):
        assert job.night(bug, more=more)[0] == 1
        assert verdict in [each["verdict"] for each in job.red()]
    status, found = job.night()
    assert (status, set(found.values())) == (0, {"fixed"})
    assert job.night(bug)[0] == 1
    job.accept()
    for _ in range(2):
        assert job.night(bug)[0] == 0, job.done.stdout


@pytest.mark.framework
def test_a_lost_check_stays_red_against_a_build_that_is_gone(tmp_path):
    def night(release, *words):
        common = "--no-cases", "--only", "gather", "--baseline", "night", "--out", "night"
        done = gatherdiff("run", "-t", release, *common, *words, cwd=tmp_path)
        changes = results(tmp_path / "night")["changes"]
        return done.returncode, [it for it in changes if it["kind"] == "now-accepts"]

    night("torch==1.5.1", "--programs", 100)
    for reason in ("regression", "still-red"):
        status, changes = night("torch==1.6.0", *NO_PROGRAMS)
        assert status == 1
        assert {(it["baseline"], it["operation"], it["reason"]) for it in changes} == {
            ("1.5.1", "gather", reason)
        }
    runs = [[interpreter(f"torch=={it}"), "-c", changes[0]["script"]] for it in ("1.5.1", "1.6.0")]
    assert [subprocess.run(each, capture_output=True).returncode for each in runs] == [1, 0]
    night("torch==1.5.1", *NO_PROGRAMS, "--out", "reverted")
    back = [it for it in results(tmp_path / "reverted")["changes"] if "Off its axis" in it["title"]]
    assert [(each["kind"], each["status"]) for each in back] == [("now-rejects", "fixed")]
    assert gatherdiff("accept", "night", cwd=tmp_path).returncode == 0
    status, changes = night("torch==1.6.0", *NO_PROGRAMS, "--cases", "cases")
    assert (status, {each["status"] for each in changes}) == (0, {"known"})


@pytest.mark.framework
def test_a_change_between_two_targets_stays_red_until_it_is_accepted(tmp_path):
    def night(seed, *words):
        targets = "-t", "torch==1.5.1", "-t", "torch==1.6.0", "--only", "gather", "--no-cases"
        common = "--programs", 40, "--seed", seed, "--baseline", "night", "--out", "night"
        done = gatherdiff("run", *targets, *common, *words, cwd=tmp_path)
        changes = results(tmp_path / "night")["changes"]
        smaller = [it for it in changes if "index smaller off the axis" in it["trigger"]]
        return done.returncode, smaller[0]["reason"]

    assert [night(0), night(1)] == [(1, "unexplained"), (1, "still-red")]
    gatherdiff("accept", "night", cwd=tmp_path)
    assert night(2, "--cases", "cases") == (0, "accepted")


@pytest.mark.framework
@pytest.mark.nightly
def test_a_feature_that_has_come_is_an_improvement(tmp_path):
    (tmp_path / "int32.case").write_text(
        'x = arange((3,), "float32")\nout = gather(x, 0, array([2], "int32"), via="gather")'
    )
    words = "run", "--no-cases", "--cases", "int32.case", *NO_PROGRAMS, "--out", "night"
    old, new = ("-t", "torch==1.13.1"), ("-t", "torch==2.13.0")
    for targets in ((*old, *new), old, (*new, "--baseline", "night")):
        assert gatherdiff(*words, *targets, cwd=tmp_path).returncode == 0
        changes = [(it["kind"], it["status"]) for it in results(tmp_path / "night")["changes"]]
        assert changes == [("improvement", "fixed")] * (targets != old)


@pytest.mark.framework
@pytest.mark.nightly
def test_other_builds_at_hand_show_a_finding_to_be_old_or_a_regression(tmp_path):
    (tmp_path / "wraps.case").write_text(
        'x = arange((2,), "float32")\nout = take_along_axis(x, array([2], "int64"), 0)'
    )
    own = planted_build(tmp_path / "python", "torch==2.13.0", [], tmp_path / "log")

    def reason(earlier, target):
        first = "--only", "masked_select", "--programs", 5, "--out", "first"
        gatherdiff("run", "--no-cases", "-t", earlier, *first, cwd=tmp_path)
        planted_build(tmp_path / "python", "torch==2.13.0", ["take_negative"], tmp_path / "log")
        second = "--cases", "wraps.case", *NO_PROGRAMS, "--baseline", "first", "--out", "second"
        gatherdiff("run", "--no-cases", "-t", target, *second, cwd=tmp_path)
        (finding,) = results(tmp_path / "second")["findings"]
        return finding["reason"]

    assert reason(own, own) == "earlier-release"
    assert reason("torch==2.13.0", own) == "baseline-fails"
    assert reason("torch==1.13.1", "torch==2.13.0") == "regression"

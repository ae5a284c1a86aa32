"""One night after another."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

import gatherdiff as api
from commands import gatherdiff, json_lines, results
from gatherdiff.errors import UsageError
from planting import planted_numpy, planted_python

LOSES, CLIPS = "extract__loses_an_element", "take__clips_negative_indices"
AT_77 = 'x = array([77, 78], "int64")\nout = take(x, [1], 0)'


def statuses(run):
    return {each.operation: each.status for each in run.findings}


@pytest.fixture
def night(tmp_path):
    """Each takes the one before as its baseline, with a new seed."""
    seeds = iter(range(99))

    def run(*bugs, **options):
        target, folder = planted_numpy(tmp_path, *bugs), tmp_path / "runs"
        seed = next(seeds)
        options = {"programs": 40, "only": ["take", "masked_select"], "seed": seed} | options
        return api.run(target, no_cases=True, baseline=folder, out=folder / str(seed), **options)

    return run


@pytest.mark.framework
def test_four_nights_of_one_torch_build(tmp_path):
    python, old_bug = tmp_path / "python", "gather_skips_its_bounds_check"

    def night(seed, *bugs):
        planted_python(tmp_path, [old_bug, *bugs], python)
        words = "--target", f"torch@{python}", "--no-cases", "--programs", 250, "--seed", seed
        words += ("--baseline", tmp_path / str(seed - 1)) * (seed > 1)
        done = gatherdiff("run", *words, "--jobs", 1, "--out", tmp_path / str(seed))
        stored = results(tmp_path / str(seed))
        assert stored["changes"] == []
        return done.returncode, {each["id"]: each for each in stored["findings"]}

    _, first = night(1)
    status, second = night(2)
    assert status == 0
    assert {second[id_]["status"] for id_ in first} == {"persisting"}
    assert {each["status"] for each in second.values()} <= {"persisting", "first-seen"}

    status, third = night(3, "write_through_a_mask_does_nothing")
    (new,) = [each for each in third.values() if each["status"] == "new"]
    assert (status, new["operation"], "mask" in new["trigger"]) == (1, "setitem", True)
    assert [(each["verdict"], each["source"]) for each in new["releases"]] == [
        ("agrees", "baseline"),
        (new["verdict"], "this run"),
    ]

    status, fourth = night(4)
    assert status == 0
    assert [id_ for id_, each in fourth.items() if each["status"] == "fixed"] == [new["id"]]
    seen = {
        each["id"]: each for each in json_lines(gatherdiff("history", tmp_path / "4", "--json"))
    }
    assert (seen[new["id"]]["status"], seen[new["id"]]["runs"]) == ("fixed", 1)
    assert {seen[id_]["runs"] for id_ in first} == {4}


def test_a_bug_is_new_once_and_again_if_it_comes_back(night):
    assert (statuses(first := night(CLIPS)), first.exit_status) == ({"take": "first-seen"}, 0)
    for bugs, status, exit_status in (
        ((CLIPS, LOSES), "new", 1),
        ((CLIPS, LOSES), "persisting", 0),
        ((CLIPS,), "fixed", 0),
        ((CLIPS, LOSES), "new", 1),
    ):
        # With no new programs, all that is said comes from the stored ones.
        run = night(*bugs, programs=0)
        assert statuses(run) == {"take": "persisting", "masked_select": status}
        assert run.exit_status == exit_status
    assert [each.exit_status for each in run.trend] == [0, 1, 0, 0, 1]


@pytest.mark.parametrize("strict", [False, True])
def test_an_old_bug_that_is_met_by_luck_is_first_seen(night, tmp_path, strict):
    (tmp_path / "luck.case").write_text(AT_77)
    assert night("take__is_wrong_at_77").findings == []
    run = night("take__is_wrong_at_77", cases=tmp_path / "luck.case", strict=strict)
    assert (statuses(run), run.exit_status) == ({"take": "first-seen"}, int(strict))
    # No seed would meet it again, and that does not make it fixed.
    assert statuses(night("take__is_wrong_at_77")) == {"take": "persisting"}


def test_a_night_on_which_the_target_is_broken_loses_no_evidence(night, tmp_path):
    night()
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\nexit 1\n")
    folder = tmp_path / "runs"
    assert api.run(f"numpy@{python}", baseline=folder, out=folder / "broken").exit_status == 3
    target = planted_numpy(tmp_path, LOSES)
    run = api.run(target, programs=0, no_cases=True, baseline=folder / "broken")
    assert statuses(run) == {"masked_select": "new"}


@pytest.mark.framework
def test_the_baselines_release_is_evidence_while_it_is_there(tmp_path):
    (tmp_path / "luck.case").write_text(AT_77)
    options = {"programs": 0, "no_cases": True}
    api.run("numpy==2.4.6", **options, out=tmp_path / "managed")
    api.run(planted_numpy(tmp_path), **options, out=tmp_path / "own")
    target = planted_numpy(tmp_path, "take__is_wrong_at_77")
    for baseline, status in (("managed", "new"), ("own", "first-seen")):
        run = api.run(target, **options, cases=tmp_path / "luck.case", baseline=tmp_path / baseline)
        assert statuses(run) == {"take": status}


@pytest.mark.framework
def test_a_change_of_behaviour_is_reported_against_a_build_that_is_gone(tmp_path):
    options = {"no_cases": True, "only": "gather", "baseline": tmp_path, "out": tmp_path}
    api.run("torch==1.5.1", programs=100, **options)
    run = api.run("torch==1.6.0", programs=0, **options)
    change = next(each for each in run.new_changes if each.kind == "now-accepts")
    assert (change.old, change.baseline, change.new) == ("torch==1.5.1", "1.5.1", "torch==1.6.0")
    assert (change.operation, run.exit_status) == ("gather", 1)
    assert gatherdiff("accept", tmp_path, "--into", tmp_path / "cases").returncode == 0
    assert api.run("torch==1.6.0", programs=0, **options).exit_status == 0


def test_a_timed_run_leaves_half_of_the_next_to_new_programs(night, tmp_path):
    ran = night(programs=None, minutes=0.01).programs
    (record,) = json.loads(gzip.decompress((tmp_path / "runs/0/records.json.gz").read_bytes()))[
        "records"
    ]
    assert 0 < len(record["passed"]) <= ran // 2


def test_a_baseline_that_is_not_one_is_refused(night, tmp_path):
    with pytest.raises(UsageError, match="does not exist; give the folder of an earlier run"):
        api.run("numpy", baseline=tmp_path / "typo")
    night()
    stored = tmp_path / "runs/0/records.json.gz"
    for content, message in (
        (gzip.compress(b'{"format": 2}'), "needs a newer gatherdiff"),
        (stored.read_bytes()[:99], "cannot be read"),
    ):
        stored.write_bytes(content)
        with pytest.raises(UsageError, match=message):
            api.run("numpy", baseline=stored.parent)


def test_a_folder_from_the_first_release_opens_and_serves_as_a_baseline(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "support" / "first-run", tmp_path / "old")
    assert gatherdiff("report", tmp_path / "old").returncode == 0
    assert "1 new finding" in (tmp_path / "old" / "summary.md").read_text()
    run = api.run("numpy", programs=0, no_cases=True, baseline=tmp_path / "old")
    assert [each.id for each in run.findings if each.status == "persisting"] == [
        each["id"] for each in results(tmp_path / "old")["findings"]
    ]

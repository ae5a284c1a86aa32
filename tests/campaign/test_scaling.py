"""One stream on several processes, on a Dask cluster, and in shards."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from commands import gatherdiff, results
from gatherdiff.errors import UsageError
from gatherdiff.store.shards import Shard
from planting import planted_numpy

pytestmark = pytest.mark.slow

PROGRAMS = 3000


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    target = planted_numpy(tmp_path_factory.mktemp("planted"), "take__clips_negative_indices")
    return "run", "--target", target, "--only", "take", "--no-cases", "--programs", PROGRAMS


@pytest.fixture(scope="module")
def alone(words, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    assert gatherdiff(*words, "--jobs", 1, "--out", folder).returncode == 1
    return results(folder)


def essence(stored):
    (target,) = stored["targets"]
    found = [(f["id"], f["program"], f["count"], f["script"]) for f in stored["findings"]]
    return found, *(target[name] for name in ("programs", "counts", "spellings", "coverage"))


def started(*words):
    command = [sys.executable, "-m", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def until(condition, process):
    while not (found := condition()):
        assert process.poll() is None
        time.sleep(0.05)
    return found


def busy_descendants(process):
    """Its workers, once one has a child that runs programs."""
    family = psutil.Process(process.pid).children(recursive=True)
    return family if len(family) > 2 else []


def assert_gone(family):
    _, alive = psutil.wait_procs(family, timeout=20)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_two_jobs_find_and_count_what_one_does(words, alone, tmp_path):
    gatherdiff(*words, "--jobs", 2, "--out", tmp_path)
    assert essence(results(tmp_path)) == essence(alone)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_no_further_job_outlives_its_run(how, tmp_path):
    words = "run", "-t", "numpy", "--no-cases", "--minutes", 5, "--jobs", 2, "--out", tmp_path
    with started("gatherdiff", *words) as run:
        # Two jobs, each with a worker of three processes.
        until(lambda: len(busy_descendants(run)) >= 8, run)
        family = busy_descendants(run)
        run.send_signal(how)
    assert run.returncode == (3 if how == signal.SIGINT else -how)
    assert_gone(family)


def test_a_job_that_is_killed_loses_no_finding_that_it_had_confirmed(tmp_path):
    target = planted_numpy(tmp_path, "take__clips_negative_indices", "take__is_slow")
    words = "run", "-t", target, "--only", "take", "--no-cases", "--minutes", 5, "--jobs", 2
    out = tmp_path / "out"
    with started("gatherdiff", *words, "--out", out) as run:
        until(lambda: (out / "results.json").exists() and results(out)["findings"], run)
        for job in psutil.Process(run.pid).children():
            if job.children():
                job.kill()
    stored = results(out)
    assert (run.returncode, stored["programs"] < 1000) == (3, True)
    assert "jobs was killed" in stored["targets"][0]["error"]
    assert [(each["operation"], each["status"]) for each in stored["findings"]] != []


def test_a_script_with_no_main_guard_can_use_several_jobs(tmp_path):
    script = tmp_path / "script.py"
    call = 'gatherdiff.run("numpy", programs=1001, only="take", no_cases=True, jobs=2)'
    script.write_text(f"import gatherdiff\nprint({call}.programs)")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1001\n", "")


@pytest.mark.nightly
def test_a_cluster_that_loses_a_worker_finds_the_same(words, alone, tmp_path):
    file = tmp_path / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with contextlib.ExitStack() as stack:

        def dask(*words):
            process = stack.enter_context(started("dask", *words, *local))
            stack.callback(process.kill)
            return process

        scheduler = dask("scheduler", "--port", 0, "--scheduler-file", file)
        address = json.loads(until(lambda: file.exists() and file.read_text(), scheduler))[
            "address"
        ]
        options = "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
        workers = [dask("worker", address, *options) for _ in range(2)]
        with started("gatherdiff", *words, "--scheduler", address, "--out", tmp_path / "o") as run:
            victim = until(lambda: next(filter(busy_descendants, workers), None), run)
            orphans = busy_descendants(victim)
            os.kill(victim.pid, signal.SIGKILL)
        assert run.returncode == 1
        (survivor,) = (each for each in workers if each is not victim)
        assert_gone(orphans + psutil.Process(survivor.pid).children(recursive=True))
    assert essence(results(tmp_path / "o")) == essence(alone)


def test_a_bad_scheduler_is_named(tmp_path):
    done = gatherdiff("run", "-t", "numpy", "--scheduler", "tcp://127.0.0.1", "--out", tmp_path)
    assert done.returncode == 2
    assert "tcp://HOST:PORT" in done.stderr


@pytest.mark.nightly
def test_merged_shards_cover_the_stream_once_and_serve_as_a_baseline(words, tmp_path):
    *common, _ = words
    whole = tmp_path / "whole"
    gatherdiff(*common, 300, "--out", whole)
    for number in (1, 2):
        gatherdiff(*common, 300, "--shard", f"{number}/2", "--out", tmp_path / str(number))
    done = gatherdiff("merge", "1", "2", "--out", "merged", cwd=tmp_path)
    merged, unsharded = results(tmp_path / "merged"), results(whole)
    assert (done.returncode, merged["programs"], len(merged["trend"])) == (1, 300, 1)
    # Each shard learns for itself which triggers to skip.
    assert sum(merged["targets"][0]["counts"].values()) + merged["targets"][0]["skipped"] == 300
    found = [{each["id"] for each in it["findings"]} for it in (merged, unsharded)]
    assert found[0] == found[1] != set()
    assert all((tmp_path / "merged" / each["repro"]).is_file() for each in merged["findings"])

    later = gatherdiff(*common, 0, "--baseline", "merged", "--out", "later", cwd=tmp_path)
    stored = results(tmp_path / "later")
    assert (later.returncode, stored["targets"][0]["replayed"] > 100) == (1, True)
    assert {each["reason"] for each in stored["findings"]} == {"still-red"}

    for folders, status, message in [
        (["1"], 3, "lacks 1 of its 2 shards"),
        (["1", "1"], 2, "each once"),
        (["1", "whole"], 2, "different shards"),
    ]:
        done = gatherdiff("merge", *folders, "--out", "bad", cwd=tmp_path)
        assert (done.returncode, message in done.stderr) == (status, True)


@pytest.mark.parametrize("programs", [0, 1, 7, 2500])
def test_shards_divide_the_programs(programs):
    blocks = [block for number in (1, 2, 3) for block in Shard(number, 3).blocks(programs)]
    assert [number for block in blocks for number in block] == list(range(programs))
    assert all(block[0] // 1000 == block[-1] // 1000 for block in blocks)


def test_timed_shards_take_blocks_in_turn():
    blocks = Shard(2, 3).blocks(None)
    assert (next(blocks), next(blocks)) == (range(1000, 2000), range(4000, 5000))


@pytest.mark.parametrize("text", ["0/2", "3/2", "2", "a/b", "1/2/3"])
def test_a_bad_shard_is_named(text):
    with pytest.raises(UsageError, match="such as 2/4"):
        Shard.parse(text)

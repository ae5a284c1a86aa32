"""Failing to read a result is our fault. Failing to compute a lazy one is the library's."""

import subprocess
import sys
from dataclasses import replace

import pytest

from commands import gatherdiff, json_lines, results
from doctoring import doctored

READ = 'x = arange((3,), "float32")\nout = take(x, array([1], "int64"), 0)'
LIBRARY = """\
from numpy import *
import numpy

__version__ = "1.0"

class Result:
    def {method}(self, *args, **options):
        raise ValueError("it went wrong")

def take(x, indices, axis=None):
    numpy.take(x, indices, axis)
    return Result()
"""


@pytest.fixture
def library(tmp_path, monkeypatch):
    def write(method):
        (tmp_path / "mylib.py").write_text(LIBRARY.format(method=method))
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        return "array-api.mylib"

    return write


def gatherdiff_with_traceback(*words):
    """The message quotes the worker's traceback, which `commands.gatherdiff` would refuse."""
    command = [sys.executable, "-m", "gatherdiff", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("method", ["__array__", "__dlpack__"])
def test_a_result_that_cannot_be_converted_is_an_error_of_the_check(library, method):
    done = gatherdiff_with_traceback("check", "-c", READ, "--target", library(method))
    assert done.returncode == 3
    assert "gatherdiff is at fault" in done.stderr
    assert "it went wrong" in done.stderr


def test_a_result_that_cannot_be_converted_is_no_finding(library, tmp_path):
    words = "--only", "take", "--programs", 100, "--no-cases", "--out", tmp_path / "out"
    done = gatherdiff_with_traceback("run", "--target", library("__array__"), *words)
    assert done.returncode == 3
    assert results(tmp_path / "out")["findings"] == []


def test_a_result_that_claims_to_be_huge_is_an_outcome(library, tmp_path):
    spec, source = library("__array__"), tmp_path / "mylib.py"
    huge = "return numpy.empty((2**30, 2**30), 'int16')"
    source.write_text(source.read_text().replace('raise ValueError("it went wrong")', huge))
    done = gatherdiff("check", "-c", READ, "--target", spec, "--json")
    assert (done.returncode, json_lines(done)[0]["results"][0]["verdict"]) == (1, "rejects")


def test_an_error_in_computing_a_lazy_result_is_an_outcome(library):
    done = gatherdiff("check", "-c", READ, "--target", library("compute"), "--json")
    (result,) = json_lines(done)[0]["results"]
    assert (done.returncode, result["verdict"]) == (1, "rejects")


@pytest.mark.framework
def test_dask_raises_when_it_computes(trials):
    text = 'x = arange((3,), "float32")\nout = x[array([7], "int64")]'
    (trial,) = trials("dask==2026.11.0", text)
    assert (trial.verdict, trial.outcome.line) == ("agrees", None)


@pytest.mark.framework
def test_a_sparse_gradient_raises_when_it_is_made_dense(trials, target):
    with_bad_rows = "grads = [tf.IndexedSlices(w, tf.constant([7]), tf.constant([3]))]"
    trial = trials("tensorflow==2.22.0", READ)[0]
    job = replace(trial.job)
    vars(job)["passes"] = trial.job.passes[0], with_bad_rows
    with target("tensorflow==2.22.0").worker() as worker:
        (outcome,) = worker.run([job])
    assert outcome.values.tolist() == [1]
    assert "InvalidArgumentError" in outcome.error


@pytest.mark.framework
@pytest.mark.parametrize(("index", "status"), [(-1, 1), (1, 3)])
def test_only_a_stray_access_can_be_blamed_for_a_result_that_cannot_be_read(
    tmp_path, index, status
):
    spec = doctored(
        tmp_path, "paddle==3.3.1", "paddle.index_select = lambda *given, **more: object()"
    )
    text = READ.replace("[1]", f"[{index}]").replace(", 0)", ', 0, via="index_select")')
    assert gatherdiff_with_traceback("check", "-c", text, "--target", spec).returncode == status

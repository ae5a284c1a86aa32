"""What `via` and `in_place` bind."""

import subprocess
import sys

import pytest

from commands import gatherdiff, json_lines
from gatherdiff.adapters import natives
from gatherdiff.language.files import read_cases, shipped_cases

pytestmark = pytest.mark.slow

TORCH = "torch==2.13.0"
X = 'x = arange((3,), "float32")\n'
TAKE = X + 'i = array([1], "int64")\nout = take(x, i, 0, via="{}")'


def checked(text, spec):
    (record,) = json_lines(gatherdiff("check", "-c", text, "--target", spec, "--json"))
    return record["results"][0]


@pytest.mark.framework
@pytest.mark.parametrize(
    ("spec", "text", "reason"),
    [
        (
            "jax==0.10.2:vmap",
            X + 'i = array(0, "int64")\nout = x.at[i[None]].get(via="dynamic_slice")',
            "dynamic_slice cannot express this getitem",
        ),
        (
            "torch==1.5.1",
            X + 'out = take_along_axis(x, iota(2), 0, via="take_along_dim")',
            "there is no take_along_dim",
        ),
    ],
)
def test_a_via_of_the_target_is_never_dropped(spec, text, reason):
    result = checked(text, spec)
    assert result["verdict"] == "unsupported"
    assert reason in result["reason"]


@pytest.mark.framework
def test_the_operation_decides_whose_a_shared_name_is(trials):
    assert len(trials(TORCH, TAKE.format("gather"))) > 1
    assert trials(TORCH, TAKE.format("index_add")) == []
    assert trials(f"{TORCH}:vmap", TAKE.format("index_select:out")) == []


def test_a_via_of_another_framework_gives_way_and_the_output_says_so():
    text, note = TAKE.format("index_select"), 'via="index_select" is not a spelling of NumPy'
    result = checked(text, "numpy")
    assert result["verdict"] == "agrees"
    assert note in result["notes"][0]
    assert note in gatherdiff("check", "-c", text, "--target", "numpy").stdout
    assert "notes" not in checked(TAKE.format("take"), "numpy")


def test_a_via_that_no_adapter_has_is_an_error(tmp_path):
    case = tmp_path / "typo.case"
    case.write_text(TAKE.format("index_selct"))
    run = "run", "--no-cases", "--programs", 1, "--out", tmp_path / "out", "--cases"
    for words in ("check", case), ("check", case, "-t", "numpy"), (*run, case, "-t", "numpy"):
        done = gatherdiff(*words)
        assert done.returncode == 2
        assert f"{case}:3:1: no adapter has a spelling named index_selct" in done.stderr
        assert "did you mean index_select?" in done.stderr


def test_a_via_of_an_outside_adapter_counts(tmp_path, monkeypatch):
    (tmp_path / "outside.py").write_text(
        "from dataclasses import replace\n"
        "from gatherdiff.adapters import numpy, spellings\n"
        'pick = spellings.Spelling("take", "np.pick", "np.pick({x}, {index})")\n'
        'ADAPTER = replace(numpy.ADAPTER, name="outside", spellings=(pick,))\n'
    )
    (info := tmp_path / "outside-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: outside\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[gatherdiff.adapters]\nbroken = nowhere:ADAPTER\noutside = outside:ADAPTER\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert checked(TAKE.format("pick"), "numpy")["verdict"] == "agrees"


def test_the_search_for_a_via_loads_no_more_adapters_than_it_must():
    script = (
        f"import gatherdiff, sys\nassert gatherdiff.check({TAKE.format('take')!r}, 'numpy')\n"
        "assert 'gatherdiff.adapters.paddle' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_via_of_a_shipped_case_exists():
    for case in read_cases([shipped_cases()]):
        natives.check_vias(case)


@pytest.mark.framework
def test_an_argument_is_written_to_after_a_call_has_read_it():
    case = shipped_cases() / "torch-198094.case"
    done = gatherdiff("check", case, "--target", f"{TORCH}:compile", "--json")
    (result,) = json_lines(done)[0]["results"]
    assert (done.returncode, result["verdict"]) == (1, "wrong-value")
    assert "clone" not in result["source"]


@pytest.mark.framework
@pytest.mark.parametrize("spec", ["numpy", TORCH, f"{TORCH}:script", "paddle==3.3.1"])
@pytest.mark.parametrize(
    ("text", "gradients"),
    [
        ("x[0] = 5", True),
        ("v = x[1:]\nx[1] = 9\nout = concat([x, v], 0)", True),
        ("v = x\nx[1] = 9\nx[2] = 8\nout = x + v", True),
        ("x[1:] = x[:-1]", True),
        ("y = x * x\nx[0] = 5\nout = x + y", False),
    ],
)
def test_an_input_of_in_place_is_never_copied(trials, spec, text, gradients):
    trial = trials(spec, f"{X}{text}\nin_place(x)")[0]
    assert trial.verdict == "agrees"
    assert "\n    x = " not in trial.job.lowered.source
    assert bool(trial.job.floating) == (gradients and spec != "numpy")


def test_an_input_of_in_place_cannot_be_its_own_key():
    text = 'i = array([1, 2, 0], "int64")\ni[i] = 7\nin_place(i)'
    assert checked(text, "numpy")["verdict"] == "unsupported"


@pytest.mark.framework
def test_the_output_says_where_in_place_has_no_effect():
    (note,) = checked(X + "x[0] = 5\nin_place(x)", f"{TORCH}:vmap")["notes"]
    assert "in_place has no effect" in note

"""Confirmation, grouping and known issues, on real torch with planted trouble."""

import subprocess
from dataclasses import replace

import pytest

from gatherdiff.campaign.planning import Plan
from gatherdiff.campaign.running import run
from gatherdiff.generate.stream import Stream
from gatherdiff.language.files import read_case, shipped_cases
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.store.results import members
from planting import TORCH, interpreter, planted_python

pytestmark = [pytest.mark.framework, pytest.mark.slow]

GATHER = 'x = arange((3,), "float32")\nout = gather(x, 0, array([2, 0], "{}"))'
WRAPS = shipped_cases() / "torch-196106.case"


@pytest.fixture
def planted(tmp_path):
    def campaign(*names, only=(), seed=0, programs=0, **options):
        python = planted_python(tmp_path, names)
        stream = Stream(seed, only)
        return run(Plan(targets=[f"torch@{python}"], stream=stream, programs=programs, **options))

    return campaign


def test_a_failure_that_does_not_repeat_is_flaky(planted):
    results = planted("gather_is_wrong_once", cases=[parse(GATHER.format("int64"))])
    assert [finding.verdict for finding in results.findings] == ["flaky"]
    assert results.targets[0].counts == {"flaky": 1}


def test_a_failure_that_comes_and_goes_gets_no_trigger_by_chance(planted):
    results = planted("gather_is_wrong_two_times_in_three", only=("gather",), programs=8)
    assert [finding.verdict for finding in results.findings] == ["flaky"]


def test_a_slow_first_run_is_no_hang(planted):
    results = planted("gather_is_slow_once", cases=[parse(GATHER.format("int64"))])
    assert (results.findings, results.targets[0].counts) == ([], {"agrees": 1})


def test_the_program_that_damages_the_process_is_blamed(planted, tmp_path):
    dtypes = ["int64", "int64", "int32", "int64"]
    cases = [parse(GATHER.format(dtype)) for dtype in dtypes]
    results = planted("int32_gather_damages_the_process", cases=cases)
    (finding,) = results.findings
    assert finding.trigger == ["damages the process", "index other than int64"]
    assert '"int32"' in finding.program
    assert results.targets[0].counts == {"agrees": 4}
    pythons = results.targets[0].target.partition("@")[2], interpreter(TORCH)
    assert [subprocess.run([each, "-c", finding.script]).returncode for each in pythons] == [1, 0]


def test_a_chain_is_blamed_for_a_shorter_victim_that_a_rule_bears_on(planted):
    chain = GATHER.format("int32").replace("(x, 0", "(x[:][:][:][:], 0")
    victim = 'x = arange((3,), "float32")\nout = gather(x, 0, array(2, "int64"))'
    cases = [parse(chain), parse(victim)]
    results = planted("int32_gather_damages_the_process", cases=cases)
    assert results.targets[0].error is None
    assert [f.trigger for f in results.findings] == [
        ["damages the process", "index other than int64"]
    ]


@pytest.mark.nightly
def test_ids_do_not_depend_on_the_seed_and_findings_not_on_the_jobs(planted):
    names = "gather_skips_its_bounds_check", "gather_crashes_on_a_smaller_index"
    one, two, other = (
        planted(*names, only=("gather",), programs=200, seed=seed, jobs=jobs)
        for seed, jobs in ((0, 1), (0, 2), (1, 2))
    )
    assert [(f.id, f.program, f.count) for f in one.findings] == [
        (f.id, f.program, f.count) for f in two.findings
    ]
    assert one.targets[0].counts == two.targets[0].counts
    # Over a third of these programs would crash, were most not avoided.
    assert 20 <= one.targets[0].counts["crash"] < 40
    verdicts = "accepts", "crash"
    common = [{f.id for f in each.findings if f.verdict in verdicts} for each in (one, other)]
    assert common[0] == common[1]
    assert len(common[0]) == 2


def test_a_known_issue_explains_its_own_bug_and_no_other(planted):
    options = {
        "only": ("take_along_axis",),
        "programs": 700,
        "cases": [read_case(WRAPS)],
        "seed": 1,
    }
    results = planted("take_along_dim_accepts_a_bad_axis", **options)
    accepted = {f.status: f for f in results.findings if f.verdict == "accepts"}
    assert accepted["known"].known == "https://github.com/pytorch/pytorch/issues/196106"
    assert accepted["known"].count > 5
    assert "axis" in accepted["new"].title.partition(":")[2]
    assert results.exit_status == 1


def test_a_known_issue_that_passes_is_fixed(planted):
    results = planted("take_along_dim_checks_its_range", cases=[read_case(WRAPS)])
    assert [(f.status, f.verdict) for f in results.findings] == [("fixed", "accepts")]
    assert results.exit_status == 0


def test_a_broader_bug_does_not_pass_for_the_known_issue_whose_case_it_fails(planted):
    case = read_case(shipped_cases() / "torch-141563.case")
    results = planted("every_list_adds_an_axis", cases=[case])
    assert [(f.status, f.title) for f in results.findings] == [
        ("new", "getitem: Python list or bool, index array")
    ]


def test_a_known_bug_at_the_end_of_a_chain_hides_nothing_before_it(planted):
    chain = """x = arange((2, 3, 2), "float32")
    y = take(transpose(x, (1, 0, 2)), array([0, 2, 1], "int64"), 0, via="index_select")
    out = y[:, [0], ..., [0]]"""
    results = planted("index_select_aborts_on_a_view", cases=[parse(chain)])
    assert [finding.verdict for finding in results.findings] == ["wrong-shape", "crash"]


def test_a_call_is_judged_alone_on_what_the_contract_gives_it(planted):
    chain = """x = arange((2, 1, 3, 2), "float32")
    out = take_along_axis(x[-1, ..., [0]], array([[[2]]], "int64"), 2, via="take_along_dim")"""
    (finding,) = planted(cases=[parse(chain)]).findings
    assert finding.trigger == ["index out of range", "invalid: an index is out of range"]


def smaller_index(when):
    return parse(
        f"""# title: A smaller index
    # fails: torch==2.13.0 crash
    # when: crash in gather/gather with index smaller off the axis
    # when: {when}
    x = arange((2, 3), "float32")
    out = gather(x, 0, array([[1, 0]], "int64"), via="gather")""",
        "smaller.case",
    )


@pytest.mark.parametrize(
    ("when", "status"),
    [
        ("accepts in gather with index out of range", "known"),
        ("Crash,Accepts  in take, gather/Gather with Index Out Of Range", "known"),
        ("rejects in gather with index out of range", "new"),
        ("accepts in gather/gather:out, take with index out of range", "new"),
        # The program has this feature, but does not need it.
        ("accepts in gather with index out of range, dtype other than float32", "new"),
    ],
)
def test_a_known_issue_explains_what_needs_its_condition(planted, when, status):
    past = parse('x = arange((3,), "int32")\nout = gather(x, 0, array([3], "int64"), via="gather")')
    names = "gather_skips_its_bounds_check", "gather_crashes_on_a_smaller_index"
    results = planted(*names, cases=[past, smaller_index(when)])
    statuses = {it.symptom: f.status for f in results.findings for it in members(f)}
    assert statuses == {"accepts": status, "crash": "known"}
    assert len(results.findings) == (1 if status == "known" else 2)


def test_a_known_issue_that_is_fixed_explains_nothing(planted):
    cases = [smaller_index("accepts in gather with index out of range")]
    results = planted("gather_skips_its_bounds_check", cases=cases, only=("gather",), programs=200)
    assert {(f.verdict, f.status) for f in results.findings} == {
        ("accepts", "new"),
        ("crash", "fixed"),
    }


def test_a_known_issue_that_comes_and_goes_is_not_fixed_by_a_pass(planted):
    case = smaller_index("accepts in gather with index out of range\n# fails: torch==2.13.0 flaky")
    results = planted("gather_skips_its_bounds_check", cases=[case], only=("gather",), programs=200)
    assert {(f.verdict, f.status) for f in results.findings} == {("accepts", "known")}


def wraps(when):
    return parse(f"""# fails: torch==2.13.0 accepts
    # when: accepts in take_along_axis with index out of range
    # when: {when}
    {show(replace(read_case(WRAPS), metadata=()))}""")


def test_a_known_flaky_failure_hides_none_that_does_not_need_its_condition(planted):
    known = wraps("flaky in gather with index other than int64")
    cases = [known, *[parse(GATHER.format(dtype)) for dtype in ("int32", "int64")] * 6]
    results = planted("gather_is_wrong_two_times_in_three", cases=cases)
    flaky = {f.status: f.trigger for f in results.findings if f.verdict == "flaky"}
    assert flaky == {"new": []}


@pytest.mark.parametrize(
    ("feature", "status"), [("index other than int64", "known"), ("axis of size 1", "new")]
)
@pytest.mark.parametrize(("verdict", "how"), [("crash", "crashes_on"), ("wrong-value", "misreads")])
def test_a_finding_is_known_by_an_earlier_call(planted, feature, status, verdict, how):
    known = wraps(f"{verdict} in gather with {feature}")
    chain = parse("""x = arange((3,), "float32")
    y = gather(x, 0, array([2, 0], "int32"), via="gather")
    out = gather(y, 0, array([1, 0], "int64"), via="gather")""")
    results = planted(f"gather_{how}_the_result_of_an_int32_gather", cases=[known, chain])
    found = [it.status for f in results.findings for it in members(f) if it.symptom == verdict]
    assert found == [status]


def test_the_cases_finish_whatever_the_budget_and_generation_still_gets_a_turn(planted):
    results = planted(
        cases=[read_case(WRAPS)] * 30, only=("masked_select",), programs=None, minutes=1e-6
    )
    (target,) = results.targets
    assert (target.counts["accepts"], target.programs > 0, results.exit_status) == (30, True, 0)

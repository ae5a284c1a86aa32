"""Where the rules of PyTorch's contract end, and what the models of its bugs give."""

import pytest

from gatherdiff.adapters import registry
from gatherdiff.execute.trials import verdict_of
from gatherdiff.language.files import read_case, shipped_cases
from gatherdiff.language.parser import parse
from gatherdiff.oracle.interpreter import evaluate

CURRENT = "torch==2.13.0"
TORCH = registry.load("torch")
MATRIX = 'x = arange((2, 3), "float32")\n'


def case(name):
    return (shipped_cases() / f"{name}.case").read_text()


def last_step(program):
    return evaluate(program).steps[-1]


@pytest.mark.framework
@pytest.mark.parametrize(
    ("spec", "name", "verdict"),
    [
        (CURRENT, "torch-take-along-dim-flat-negative", "rejects"),
        ("torch==1.13.1", "torch-take-along-dim-flat-negative", "documented"),
        (CURRENT, "torch-script-nested-list", "documented"),
        (f"{CURRENT}:script", "torch-script-nested-list", "wrong-shape"),
        (CURRENT, "torch-0d-index-write-not-cast", "agrees"),
        (f"{CURRENT}:script", "torch-0d-index-write-not-cast", "rejects"),
        (f"{CURRENT}:vmap", "torch-0d-index-write-not-cast", "rejects"),
        (CURRENT, "torch-vmap-select-scatter-not-cast", "agrees"),
        (f"{CURRENT}:vmap", "torch-vmap-select-scatter-not-cast", "rejects"),
        (f"{CURRENT}:compile", "torch-185185", "rejects"),
    ],
)
def test_what_no_source_supports_is_a_finding(spec, name, verdict, trials):
    assert verdict_of(trials(spec, case(name))) == verdict


@pytest.mark.framework
def test_where_wraps_a_negative_number_into_an_unsigned_dtype(trials):
    (trial,) = trials(CURRENT, 'x = arange((3,), "uint8")\nout = where(x > 0, x, -1)')
    assert (trial.verdict, trial.outcome.values.tolist()) == ("documented", [255, 1, 2])


@pytest.mark.parametrize(("dtype", "number"), [("int8", 300), ("uint8", 256), ("uint8", -256)])
def test_no_rule_lets_where_take_another_number_that_does_not_fit(dtype, number):
    step = last_step(parse(f'x = arange((3,), "{dtype}")\nout = where(x > 0, x, {number})'))
    rules = [rule for rule in TORCH.contract if "where" in rule.on and not rule.versions]
    assert not any(rule.decide(step) for rule in rules)


@pytest.mark.parametrize(
    ("dtype", "value", "refused"),
    [
        ("int64", '-inf, "float32"', True),
        ("int8", 'nan, "float32"', True),
        ("int8", '300, "int64"', True),
        ("float32", '1e300, "float64"', True),
        ("int8", '127.0, "float32"', False),
        ("uint8", '-1, "int64"', False),
        ("float32", 'inf, "float64"', False),
    ],
)
def test_a_tensor_to_fill_with_may_be_refused_only_if_it_does_not_fit(dtype, value, refused):
    text = f'x = arange((3,), "{dtype}")\nout = masked_fill(x, x > 0, array({value}))'
    (rule,) = (it for it in TORCH.contract if it.title.startswith("A tensor to fill with"))
    assert rule.decide(last_step(parse(text))) == refused


@pytest.mark.parametrize(
    ("start", "lacks"),
    [
        ("A slice cannot step backwards", True),
        ("`take_along_dim` refuses a negative index", True),
        ("Off its axis, the index of `gather`", False),
        ("`gather` and the `scatter` functions take no negative index", False),
    ],
)
def test_a_missing_feature_is_told_from_a_check(start, lacks):
    assert [rule.lacks for rule in TORCH.contract if rule.title.startswith(start)] == [lacks]


def test_the_model_of_a_nested_list_keeps_it_whole():
    model = TORCH.models["nested-list-as-one-index"]
    step = model(last_step(parse(MATRIX + "out = x[[[1], [0]]]")))
    assert step.key == ([[1], [0]],)
    assert step.evaluate().data.tolist() == [[[3, 4, 5]], [[0, 1, 2]]]
    assert model(last_step(parse(MATRIX + "out = x[[1, 0]]"))) is None


def test_the_model_of_tensor_bounds_needs_two_slices_with_them():
    model = TORCH.models["refuses-two-tensor-bounds"]
    assert model(evaluate(read_case(shipped_cases() / "torch-185185.case")).steps[-2])
    assert not model(last_step(parse(MATRIX + 'n = array(1, "int64")\nout = x[n:, 1:]')))

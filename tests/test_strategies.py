import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from hypothesis.vendor.pretty import pretty

from gatherdiff import parse
from gatherdiff.language.printer import show
from gatherdiff.oracle.interpreter import evaluate
from gatherdiff.strategies import keys, programs

PATIENT = settings(max_examples=2000)


def parts(key):
    return key if isinstance(key, tuple) else (key,)


@given(st.lists(st.integers(0, 4), max_size=4), st.booleans(), st.data())
def test_numpy_takes_every_key(shape, basic, data):
    key, x = data.draw(keys(shape, basic=basic)), np.zeros(shape)
    assert x[key].dtype == x.dtype
    assert not (basic and any(isinstance(part, list | np.ndarray) for part in parts(key)))


def test_a_key_shrinks_to_what_the_failure_needs():
    def counts_from_the_end(key):
        return any(isinstance(part, np.ndarray) and (part < 0).any() for part in parts(key))

    key = parts(find(keys((3, 4, 5)), counts_from_the_end, settings=PATIENT))
    entries = np.concatenate([np.ravel(part) for part in key if isinstance(part, np.ndarray)])
    assert (len(key) <= 3, (entries < 0).sum()) == (True, 1), key


def test_a_program_shrinks_to_one_small_call_and_prints_as_text():
    program = find(programs(), lambda it: "gather(" in show(it), settings=PATIENT)
    assert len(program.statements) == 3
    assert sum(array.size for array in evaluate(program).inputs.values()) <= 6
    assert pretty(program) == f"parse('''\n{show(program)}''')"


@settings(max_examples=30)
@given(programs(only="take"))
def test_programs_can_be_written_down(program):
    assert parse(show(program)) == program
    assert "take(" in show(program)


def test_arguments_are_checked_at_once():
    with pytest.raises(InvalidArgument, match=r"only=gahter.*did you mean gather"):
        programs(only="gahter")
    with pytest.raises(InvalidArgument, match="shape=3"):
        keys(3)

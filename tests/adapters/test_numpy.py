"""The NumPy adapter, which checks the oracle from outside."""

import pytest

from gatherdiff.adapters import registry
from gatherdiff.execute.trials import Subject, attempt, verdict_of
from gatherdiff.generate.stream import Stream
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.printer import show
from gatherdiff.operations.registry import INDEXING

pytestmark = pytest.mark.framework

CURRENT = "numpy==2.4.6"
OLDER = "numpy==1.26.4"
BROADCAST_AT = """
x = zeros((3,), "float32")
out = x.at[array([[0, 2], [2, 0]], "int64")].add(array([11, 12], "float32"))
"""


@pytest.mark.parametrize("spec", [CURRENT, OLDER])
def test_generated_programs_give_no_finding(spec, target):
    stream = Stream(0)
    with target(spec).worker() as worker:
        runs = attempt(worker, [Subject.of(stream[number]) for number in range(1000)])
    found = [trial for run in runs for trial in run]
    # `ufunc.at` has a bug of its own, which is tested below.
    wrong = [t for t in found if t.verdict.is_finding and "at/at" not in t.spellings]
    assert [show(trial.job.pinned()) for trial in wrong] == []
    agreed = {name for t in found if t.verdict is Verdict.AGREES for name in t.spellings}
    assert agreed >= {s.name for s in registry.load("numpy").spellings if s.op in INDEXING}


@pytest.mark.parametrize("mode", ["clip", "wrap"])
def test_put_has_modes(mode, trials):
    text = f'x = arange((2, 3), "float32")\nout = put(x, [-2, 7], [11, 12], mode="{mode}")'
    assert verdict_of(trials(CURRENT, text)) is Verdict.AGREES


def test_the_contract_excuses_no_real_bug(trials):
    """The fast path for vectors does not broadcast the value, and reads past its end."""
    assert verdict_of(trials(CURRENT, BROADCAST_AT)) is Verdict.WRONG_VALUE

"""Further input sets in eager mode."""

from dataclasses import replace

from gatherdiff.execute.repeats import input_sets, repeated
from gatherdiff.execute.trials import Subject, attempt
from gatherdiff.language.parser import parse

TAKE = 'x = arange((5,), "float32")\ni = array([0, 1, 2], "int64")\nout = take(x, i, 0)'


def ran(worker):
    return attempt(worker, [Subject.of(parse(TAKE))])[0][0]


def test_some_programs_get_other_indices_through_the_same_source(target):
    with target("numpy").worker() as worker:
        trial = ran(worker)
        again = repeated(worker, 0, trial)
        assert repeated(worker, 1, trial).input_sets == 0
    sets = input_sets(0, trial.job)
    assert (again.input_sets, again.failed_input_set) == (12, None)
    assert len({it.expected.inputs["i"].data.tobytes() for it in sets}) > 8
    assert {it.lowered.source for it in sets} == {trial.job.lowered.source}


def test_a_bug_that_needs_other_indices_shows_in_a_set(target, monkeypatch):
    with target("numpy").worker() as worker:
        trial = ran(worker)
        source = "def program(x, i):\n    return np.take(x, np.sort(i), 0)\n"
        job = replace(trial.job, lowered=replace(trial.job.lowered, source=source))
        sorting = replace(trial, job=job)
        assert repeated(worker, 0, sorting).failed_input_set is None, "it is not their source"
        monkeypatch.setattr(type(job), "prints", lambda *_: True)
        assert repeated(worker, 0, sorting).failed_input_set.verdict == "wrong-value"

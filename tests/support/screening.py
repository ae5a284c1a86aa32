"""Running programs in one graph, as a campaign does."""

from gatherdiff.judge.batches import screen
from gatherdiff.judge.trials import Subject, jobs_for
from gatherdiff.language.parser import parse


def screened(target, *texts):
    """One for each program, in its first spelling."""
    subjects = [Subject.of(parse(text)) for text in texts]
    with target.worker() as worker:
        return screen(worker, [(each, jobs_for(each, target.build)[0]) for each in subjects])

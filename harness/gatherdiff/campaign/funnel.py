"""Which of the programs that a screen has run go on to the compiler."""

import zlib
from collections.abc import Hashable
from enum import Enum, auto

from gatherdiff.adapters.batch import Batch
from gatherdiff.campaign.novelty import Novelty
from gatherdiff.campaign.tallying import Features, pairs_of
from gatherdiff.execute.batches import joins
from gatherdiff.execute.trials import Trial
from gatherdiff.features import FLAWS

# Of the compiler's programs, one in this many is picked at random, and one is compiled alone.
_RANDOM, _ALONE = 5, 12
# What a compilation of its own costs, against a place in a shared graph.
_COST_ALONE = 2


class Route(Enum):
    # The screen's verdict stands.
    STAYS = auto()
    # Only the stand-in's kernel refused it, which says nothing of the compiler's.
    UNCHECKED = auto()
    SHARED = auto()
    ALONE = auto()


def route(number: int, trial: Trial, features: Features, novelty: Novelty) -> Route:
    job, forms, screen = trial.job, trial.outcome.forms, trial.job.build.screen
    assert screen is not None
    if forms is None:
        return Route.SHARED
    if trial.verdict.is_finding:
        # It is only a lead until the mode itself fails too.
        return Route.ALONE
    if not forms:
        return Route.STAYS
    refused, spellings = trial.outcome.values is None, job.lowered.spellings
    # The first of these is always compiled.
    kinds: set[Hashable] = {*forms.intersection(screen.reachable)}
    marks: set[Hashable] = {*forms, *pairs_of(job, features)}
    if refused:
        # What the compiler makes of it depends on little but the reason.
        rules = [rule.title for rule in job.promised.applied]
        reasons = {(name, rule) for name in job.spellings[-1:] for rule in rules}
        named = ((it, features[k] & FLAWS.keys()) for k in features if (it := spellings[k]))
        flaws = {(it.plain_name, name) for it, names in named for name in names}
        kinds = marks = {*(flaws or reasons)}
    dice, batch = zlib.crc32(b"%d" % number), job.build.mode.find(Batch)
    alone = batch is not None and (not joins(job, batch) or not dice % _ALONE)
    anyway = not all(map(novelty.counts.get, kinds)) or not dice // _ALONE % (
        _RANDOM * screen.one_in
    )
    if novelty.admits(marks, _COST_ALONE if alone else 1, screen.one_in, anyway):
        return Route.ALONE if alone else Route.SHARED
    return Route.UNCHECKED if refused else Route.STAYS

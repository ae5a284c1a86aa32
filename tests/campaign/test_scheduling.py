import math

from gatherdiff.campaign.feed import Feed
from gatherdiff.campaign.lanes import TargetLane
from gatherdiff.campaign.scheduling import Clock, drive
from gatherdiff.generate.stream import Stream
from gatherdiff.targets.target import Target


def test_what_a_target_has_run_is_counted_although_its_share_of_the_time_is_spent():
    feed, clock = Feed([], Stream(0)), Clock()
    feed.end = None
    with Target("numpy") as first, Target("numpy") as second:
        spent, other = (TargetLane(it.start(), feed, clock, jobs=1) for it in (first, second))
        spent.task()()
        spent.seconds = math.inf
        drive([spent, other], 1, clock, lambda: other.settled > 4 and clock.stop())
    assert spent.settled == 4

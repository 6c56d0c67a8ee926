import os
import sys

import pytest

from clamor.streams.kafka.priority import nicely, niceness


def test_a_lane_gives_way_only_to_others_in_its_worker():
    assert niceness("documents", ["documents"]) == niceness("posts", ["audio", "posts"]) == 0
    assert 0 < niceness("audio", ["audio", "posts"]) < niceness("documents", ["documents", "posts"])


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has priorities for threads.")
def test_only_the_work_is_made_nice():
    before = os.nice(0)
    assert nicely(3, lambda: os.nice(0)) == min(19, before + 3)
    assert os.nice(0) == before
    with pytest.raises(ZeroDivisionError):
        nicely(3, lambda: 1 / 0)

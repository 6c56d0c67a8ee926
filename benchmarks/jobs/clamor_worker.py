"""The job as an ordinary Clamor processor in the real worker, with every guarantee on.

`counts` stores no posts, like the peers. `stored` also stores them, and drops duplicate ids.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from benchmarks.jobs.counting import Job
from clamor.events import AccountKey, Post
from clamor.processors import Processor
from clamor.results import Result
from clamor.settings import Settings
from clamor.storage.store import Store
from clamor.streams.kafka.worker import run_worker
from clamor.streams.pipeline import Pipeline

State = tuple[int, float]


class Count(Result):
    table = "counts"
    key = ("account_id",)

    account_id: str
    posts: int
    last_time: float


class Counter(Processor[State]):
    name = "counter"
    results = (Count,)
    state_type = State

    def process(
        self, batch: Mapping[AccountKey, Sequence[Post]], states: dict[AccountKey, State]
    ) -> Iterator[Count]:
        created_at = attrgetter("created_at")
        for key, posts in batch.items():
            count, last = states.get(key, (0, 0.0))
            count, last = count + len(posts), max(last, max(map(created_at, posts)).timestamp())
            states[key] = count, last
            yield Count(key[1], count, last)


def main(job: Job) -> None:
    settings = Settings(
        db=job.db,
        broker=job.broker,
        topic_prefix=job.topic.removesuffix(".posts"),
        publish=False,
        metrics="off",
    )

    def pipeline(store: Store) -> Pipeline:
        stored = job.variant == "stored"
        return Pipeline(store, settings, [Counter(settings)], stages=[], store_posts=stored)

    run_worker(settings, until_idle=False, pipeline=pipeline)


if __name__ == "__main__":
    main(Job(*sys.argv[1:]))  # not `given`, whose tuning a user's worker would lack

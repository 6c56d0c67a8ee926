"""Reading a large database while a worker writes to it, beside Datasette."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from threading import Event, Thread
from typing import Any

from benchmarks.engine import synthetic
from benchmarks.engine.rig import Rig, Trial
from benchmarks.query import corpus, latency, peer
from benchmarks.query.clients import Server
from clamor.api import Results
from clamor.storage.store import Store
from deploy.servers import ServerError

_TICKS = 20
_EXPORTS = {"sqlite": ("csv", "parquet"), "postgres": ("jsonl",)}


def run(
    data: Path | None,
    accounts: int = 1_000_000,
    documents: int = 100_000,
    rate: int = 1000,
    requests: int = 300,
    databases: str = "sqlite,postgres",
) -> dict[str, Any]:
    """Time pages, searches, exports and `clamor query` on synthetic results.

    A worker stores --rate posts a second meanwhile. `ratio` is Clamor's requests per CPU-second
    over those of Datasette's table API, as the geometric mean of five queries.
    """
    if "sqlite" not in (names := databases.split(",")) or not set(names) <= set(_EXPORTS):
        raise ServerError("--databases is sqlite, or sqlite,postgres.")
    report: dict[str, Any] = {}
    with Rig() as rig:
        for name in names:
            with rig.trial(rig.topic(), name) as trial, Results(Store.open(trial.db)) as results:
                figures = report[name] = _prepare(results, accounts, documents)
                with _writing(rig, trial, rate):
                    figures |= _serve(trial, results, requests, rate)
                    figures["clamor_query"] = latency.command_line(trial.db)
                figures["posts_written"] = sum(trial.offsets().values())
                for form in _EXPORTS[name]:
                    figures[f"export_{form}"] = latency.export(trial.db, form, accounts)
            print(f"{name}: {figures}", file=sys.stderr)
    return report | {"ratio": report["sqlite"]["datasette"]["ratio"]}


def _prepare(results: Results, accounts: int, documents: int) -> dict[str, Any]:
    corpus.fill(results.store, accounts, documents)
    rates = {}
    for what in ("posts", "summaries", "documents"):
        start = time.process_time()
        results.indexed([results.view(what)])
        rates[what] = round(results.query(what).count() / (time.process_time() - start))
    if not results.store.database.sqlite:
        with results.store.database.reading() as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")  # as autovacuum would within a minute
    return {"indexed_per_cpu_second": rates}


def _serve(trial: Trial, results: Results, requests: int, rate: int) -> dict[str, Any]:
    command = [sys.executable, "-m", "clamor", "serve", f"--db={trial.db}"]
    ours = Server(command, trial.folder / "clamor.log")
    trial.children.append(ours.child)
    # Posts pile up while the worker starts. What is measured is the steady state after that.
    trial.wait(lambda: results.query("posts", where="stored_at>=3s").count() < 4 * rate, pause=1)
    trial.wait(lambda: ours.json("/api/search?q=a")["complete"], pause=0.5)
    figures: dict[str, Any] = latency.over_http(ours, results, requests)
    if path := results.store.database.path:
        theirs = peer.start(path)
        trial.children.append(theirs.child)
        figures["datasette"] = peer.compare(ours, theirs, path.stem, requests)
    return figures


@contextmanager
def _writing(rig: Rig, trial: Trial, rate: int) -> Iterator[None]:
    """The worker's accounts are not the corpus's, so that every side reads the same rows."""
    samples = synthetic.posts(10**8 + n % 50_000 for n in count())
    producer, stop = rig.producer(), Event()

    def send() -> None:
        while not stop.wait(1 / _TICKS):
            for sample in islice(samples, max(rate // _TICKS, 1)):
                producer.produce(trial.topic, sample.record, sample.account)
            producer.poll(0)

    trial.start(None)
    (sender := Thread(target=send, daemon=True)).start()
    try:
        trial.wait(lambda: any(trial.offsets().values()))
        yield
        trial.check()
    finally:
        stop.set()
        sender.join()
        producer.flush()
        for child in trial.children:
            child.stop()

"""Every metric of a worker, and the server for them and the health checks."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import prometheus_client as prometheus

from clamor.errors import ClamorError
from clamor.storage.store import Store
from clamor.streams.commit import Tally
from clamor.streams.kafka.broker import Topic

log = logging.getLogger(__name__)

DEFAULT_PORT = 9464

Check = Callable[[], str | None]
"""Says what is wrong, if anything."""


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self._events = prometheus.Counter(
            "clamor_events",
            "Events read, by what became of them.",
            ["kind", "outcome"],
            registry=registry,
        )
        self._gaps = prometheus.Counter(
            "clamor_gaps",
            "Stretches of input that were gone before reading.",
            ["kind"],
            registry=registry,
        )
        self._batches = prometheus.Histogram(
            "clamor_batch_seconds",
            "Time to fetch, process and store a batch.",
            ["kind"],
            registry=registry,
        )
        self._lag = prometheus.Gauge(
            "clamor_lag", "Records not yet stored.", ["topic", "partition"], registry=registry
        )
        self._outbox = prometheus.Gauge(
            "clamor_outbox", "Messages not yet delivered.", ["destination"], registry=registry
        )

    def count(self, kind: str, tally: Tally, gaps: int, seconds: float | None = None) -> None:
        for outcome, number in asdict(tally).items():
            self._events.labels(kind, outcome).inc(number)
        self._gaps.labels(kind).inc(gaps)
        if seconds is not None:
            self._batches.labels(kind).observe(seconds)

    def observe(self, store: Store, topic: Topic, lag: Mapping[int, int]) -> None:
        for partition, records in lag.items():
            self._lag.labels(topic.name, partition).set(records)
        with store.reading() as session:
            waiting = session.outbox.waiting()
        self._outbox.clear()
        for destination, messages in waiting.items():
            self._outbox.labels(destination).set(messages)


@contextmanager
def serve(address: str | None, metrics: Metrics, checks: Mapping[str, Check]) -> Iterator[None]:
    """Answer /metrics, and each path in `checks` with 200 or 503."""
    if address == "off":
        yield
        return

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._answer(200, prometheus.generate_latest(metrics.registry))
            elif path in checks:
                problem = checks[path]()
                self._answer(503 if problem else 200, f"{problem or 'ok'}\n".encode())
            else:
                self._answer(404, f"Try /metrics, {', '.join(checks)}\n".encode())

        def _answer(self, status: int, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: object) -> None:
            pass

    with _listen(address, Handler) as server:
        log.info("Metrics are at http://%s:%d/metrics", *server.server_address)
        Thread(target=server.serve_forever, args=(0.2,), name="metrics", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _listen(address: str | None, handler: type[BaseHTTPRequestHandler]) -> ThreadingHTTPServer:
    host, _, port = (address or str(DEFAULT_PORT)).rpartition(":")
    try:
        return ThreadingHTTPServer((host or "127.0.0.1", int(port)), handler)
    except (OSError, ValueError, OverflowError) as error:
        if address is None:  # a second worker on this machine
            return _listen("0", handler)
        raise ClamorError(f"Cannot serve metrics at {address!r} ([HOST:]PORT): {error}") from None

import json
import re
import socket
import time
from base64 import b64encode
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread

import msgspec
import pytest

from clamor.errors import ClamorError, DeliveryFailed
from clamor.settings import Settings
from clamor.streams.outbox import webhooks
from tests.processors.campaigns.scenes import ring

SECRET = "whsec_" + b64encode(b"a key that only tests use").decode()
TOKEN = "token-in-the-path"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.headers, body))
        answer = self.server.answers.pop(0) if self.server.answers else 204
        if answer == "stall":
            self.server.over.wait(10)
        elif answer == "echo":
            self.wfile.write(self.path.encode() + b"\r\n")
        elif answer != "drop":
            self.send_response(answer, self.path)
            for header in self.server.headers.items():
                self.send_header(*header)
            self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver():
    """Gives its `answers` in turn, then accepts everything."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/{TOKEN}"
        server.requests, server.answers, server.headers, server.over = [], [], {}, Event()
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture(scope="module")
def verify():
    """The function that the manual gives to receivers."""
    page = (Path(__file__).parents[2] / "docs" / "alerts.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    return names["verify"]


def deliver(url, secret=SECRET):
    webhooks.deliverers(Settings(webhook=url, webhook_secret=secret))["webhook"](b'{"n":1}')


def failure(url):
    with pytest.raises(DeliveryFailed) as caught:
        deliver(url)
    assert TOKEN not in str(caught.value)
    return caught.value


@pytest.mark.parametrize("secret", [SECRET, SECRET.rstrip("="), "a plain phrase"])
def test_the_signature_covers_the_body_under_the_secret(receiver, verify, secret):
    deliver(receiver.url, secret)
    [(headers, body)] = receiver.requests
    assert verify(secret, headers, body)
    assert not verify(SECRET, headers, body + b" ")
    assert not verify("another", headers, body)


@pytest.mark.parametrize(
    ("answer", "permanent"),
    [
        *[(answer, False) for answer in ("stall", "drop", "echo", 307, 302, 401, 404, 429, 500)],
        *[(answer, True) for answer in (400, 410, 413)],
    ],
)
def test_failures_are_told_apart_and_no_redirect_is_followed(
    receiver, monkeypatch, answer, permanent
):
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 1)
    receiver.answers, receiver.headers = [answer], {"Location": receiver.url}
    assert failure(receiver.url).permanent == permanent
    assert len(receiver.requests) == 1


def test_a_closed_port_and_a_failed_handshake_are_retried(receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 1)
    assert not failure(receiver.url.replace("http:", "https:")).permanent
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "refused" in str(failure(f"http://127.0.0.1:{unused.getsockname()[1]}/{TOKEN}"))


def test_retry_after_is_passed_on_within_reason(receiver):
    soon = formatdate(time.time() + 600, usegmt=True)
    for header, pause in [
        ("7", 7),
        ("9" * 400, 3600),
        ("x", None),
        (soon, pytest.approx(600, 0.1)),
    ]:
        receiver.answers, receiver.headers = [429], {"Retry-After": header}
        assert failure(receiver.url).retry_after == pause


@pytest.mark.parametrize(
    "start",
    [
        "127.0.0.1",
        "ftp://127.0.0.1",
        "http://",
        "http://127.0.0.1:x",
        "http://u:p@127.0.0.1",
        "http://127.0.0.1/a b",
    ],
)
def test_a_bad_url_is_refused_at_the_start_without_being_shown(start):
    with pytest.raises(ClamorError, match="slack_webhook must be a URL") as caught:
        webhooks.deliverers(Settings(slack_webhook=f"{start}/{TOKEN}"))
    assert TOKEN not in str(caught.value)


@pytest.mark.parametrize("secret", [None, "whsec_", "whsec_a", "whsec_é"])
def test_a_webhook_needs_a_usable_secret(secret):
    with pytest.raises(ClamorError, match="Make one with"):
        webhooks.deliverers(Settings(webhook="http://127.0.0.1/", webhook_secret=secret))


def test_run_delivers_an_alert_through_failures_and_only_once(clamor, tmp_path, receiver, verify):
    (tmp_path / "posts.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(ring("abc")))
    receiver.answers = [503, "drop", "echo"]
    env = {"CLAMOR_WEBHOOK": receiver.url, "CLAMOR_WEBHOOK_SECRET": SECRET}
    done = clamor("run", "posts.jsonl", env=env)
    clamor("run", "--again", env=env)

    assert len(receiver.requests) == 4
    assert all(verify(SECRET, *request) for request in receiver.requests)
    [(_, body)] = {(headers["webhook-id"], body) for headers, body in receiver.requests}
    event, [alert] = json.loads(body), clamor.rows("alerts")
    assert (event["type"], event["data"]["accounts"]) == ("campaign.found", ["a", "b", "c"])
    assert event["data"]["alert_id"] == alert["alert_id"]
    kept = done.stderr.encode() + b"".join(f.read_bytes() for f in tmp_path.glob("clamor.db*"))
    assert b"HTTP 503" in kept and TOKEN.encode() not in kept and SECRET.encode() not in kept


def test_run_posts_to_slack_after_a_stall(clamor, tmp_path, receiver):
    (tmp_path / "posts.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(ring("abc")))
    receiver.answers = ["stall"]
    clamor("run", "posts.jsonl", env={"CLAMOR_SLACK_WEBHOOK": receiver.url})
    assert len(receiver.requests) == 2
    assert "3 accounts repeatedly act together" in json.loads(receiver.requests[1][1])["text"]

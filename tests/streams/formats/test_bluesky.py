import json
from datetime import UTC, datetime

import pytest

from clamor.events import Delete, Departure, Post
from clamor.streams.formats import encode
from tests.streams.formats.samples import DID, as_v2, commit, decoded, only, rejected, uri

WHEN = datetime(2024, 3, 16, 9, 30, tzinfo=UTC)


@pytest.fixture(params=["v1", "v2"])
def event(request):
    def make(*arguments, **record):
        made = commit(*arguments, time_us=1_710_581_400_000_000, **record)
        return made if request.param == "v1" else as_v2(made, seq=5)

    return make


def test_a_post(event):
    record = event(
        reply={"parent": {"uri": uri(2)}, "root": {"uri": uri(3)}},
        facets=[{"features": [{"uri": "https://a.example/"}]}, {"features": [{"tag": "birds"}]}],
        embed={"media": {"external": {"uri": "https://b.example/"}}, "record": {"uri": uri(4)}},
    )
    assert only(record) == Post(
        account_id=DID,
        post_id=uri(1),
        platform="bluesky",
        text="Heron number 1",
        created_at=WHEN,
        lang="en",
        reply_to=uri(2),
        links=("https://a.example/", "https://b.example/"),
    )


def test_a_repost_has_no_text(event):
    post = only(event(1, "repost", subject={"uri": uri(2)}))
    assert (post.post_id, post.repost_of, post.text) == (uri(1, "repost"), uri(2), None)


def test_an_update_is_an_edit(event):
    assert only(event(1, "post", "update")).edited_at == WHEN


@pytest.mark.parametrize("kind", ["post", "repost"])
def test_deletes(event, kind):
    assert only(event(1, kind, "delete")) == Delete(platform="bluesky", post_id=uri(1, kind))


@pytest.mark.parametrize("written", ["whenever", "0001-01-01T00:00:00+05:00", None])
def test_a_nonsense_time_gives_way_to_the_servers(event, written):
    assert only(event(createdAt=written)).created_at == WHEN


def test_other_events_give_nothing(event):
    batch = decoded(
        event(1, "like", subject={"uri": uri(2)}),
        event(1, "like", "delete"),
        {"did": DID, "time_us": 1, "kind": "identity", "identity": {}},
        {"$type": "message", "payload": {"name": "OutdatedCursor"}},
        {"$type": "error", "error": "ConsumerTooSlow"},
    )
    assert batch.events == batch.rejects == []


def test_a_reject_names_its_post(event):
    reject = rejected(event(text=["no", "text"]))
    assert (reject.platform, reject.post_id) == ("bluesky", uri(1))


@pytest.mark.parametrize("status", ["deleted", "deactivated", None])
def test_only_a_deleted_account_departs(status):
    about = {
        "did": DID,
        "time": WHEN.isoformat(),
        "account": {"active": not status, "did": DID, "status": status},
    }
    batch = decoded(about | {"kind": "account"}, {"$type": "message", "payload": about})
    expected = [Departure(platform="bluesky", account_id=DID, at=WHEN)] * (status == "deleted")
    assert (batch.events, batch.rejects) == (2 * expected, [])
    assert decoded(*map(json.loads, map(encode, expected))).events == expected

"""One JSON record of X, snscrape, Bluesky, Mastodon or a table, as Kafka or a file gives it."""

import json
from datetime import UTC

from clamor.events import Departure, Post
from clamor.streams.batch import Origin
from clamor.streams.formats import decode, encode, recognizes

_WHEN = "2024-03-16T09:30:00.000Z"
_URLS = {"urls": [{"expanded_url": "https://x.com/a/status/5/photo/1"}]}
_FLAT = {"id": "1", "author_id": "7", "created_at": _WHEN, "text": "RT @a: hi", "lang": "en"}
_V1 = {"id_str": "1", "created_at": "Sat Mar 16 09:30:00 +0000 2024", "text": "hi"}
_V1_USER = {"user": {"id": 7, "screen_name": "a"}}
_SCRAPED = {"id": 1, "date": _WHEN, "rawContent": "hi", "user": {"id": 7, "username": "a"}}
_STATUS = {
    "id": "1",
    "created_at": _WHEN,
    "content": '<p>hi &amp; <a href="https://a.example/">a</a><br></p>',
    "account": {"id": "7", "acct": "a@b.example"},
}
_COMMIT = {
    "operation": "update",
    "collection": "app.bsky.feed.post",
    "rkey": "k",
    "record": {"text": "hi", "createdAt": _WHEN, "embed": {"external": {"uri": "https://a.b"}}},
}
_RECORDS: list[object] = [
    _FLAT,
    _FLAT | {"entities": _URLS, "author": {"id": 7}, "edited_at": float("nan")},
    {
        "data": [_FLAT | {"referenced_tweets": [{"type": "retweeted", "id": "2"}]}],
        "includes": {"users": [{"id": "7", "username": "a"}], "tweets": [_FLAT | {"id": "2"}]},
    },
    _V1 | _V1_USER | {"retweeted_status": _V1 | {"extended_tweet": {"entities": _URLS}}},
    _V1_USER | {"archived": {"tweet": _V1}},
    {"delete": {"status": {"id_str": "1"}}},
    _SCRAPED | {"retweetedTweet": _SCRAPED, "links": [{"url": "https://a.b"}]},
    {"did": "did:plc:a", "time_us": 1710581400000000, "kind": "commit", "commit": _COMMIT},
    {"$type": "message", "payload": {"did": "did:plc:a", "time": _WHEN, **_COMMIT}},
    _STATUS | {"reblog": _STATUS},
    {"event": "status.update", "payload": json.dumps(_STATUS), "platform": "m"},
    {"csv": {"userid": "7", "tweet": "hi", "date": "16.03.2024", "urls": '["https://a.b"]'}},
    {"user": "a", "post_id": 1.0, "message": "hi", "timestamp": 1710581400, "platform": "x"},
    {"clamor": "gap", "source": "a", "start": "1", "end": "2", "reason": "", "noticed_at": _WHEN},
    {"clamor": "delete", "platform": "x", "post_id": "1"},
]


def seeds() -> list[bytes]:
    lines = [json.dumps(record).encode() for record in _RECORDS]
    return [*lines, b"\n".join(lines[:2])]


def check(data: bytes) -> None:
    """Nothing may raise, and what is read must be fit to store and survive Kafka."""
    recognizes(data)
    batch = decode([data], _locate)
    for event in batch.events:
        assert isinstance(event, Departure) or event.post_id
        assert decode([encode(event)], _locate).events == [event]
        if isinstance(event, Post):
            names = event.account_id, event.post_id, event.platform, event.username, event.lang
            texts = *names, event.text, event.repost_of, event.reply_to, *event.links
            assert b"\0" not in "".join(filter(None, texts)).encode()
            assert all(time.tzinfo is UTC for time in (event.created_at, event.edited_at) if time)
    for reject in batch.rejects:
        assert b"\0" not in f"{reject.reason}{reject.platform}{reject.post_id}".encode()


def _locate(number: int) -> Origin:
    return Origin("fuzz", str(number))

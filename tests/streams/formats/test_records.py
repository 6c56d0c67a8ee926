import json
import random
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clamor.events import Delete, Post
from clamor.results import Gap
from clamor.streams.batch import Origin
from clamor.streams.formats import MAX_RECORD, encode
from tests.streams.formats import samples
from tests.streams.formats.samples import decoded, flat, line, only, rejected

REFERENCE = {"type": "retweeted", "id": "2"}
RECORDS = [
    flat(),
    flat(author={"username": "a"}, referenced_tweets=[REFERENCE | flat(2)], links=["https://a.b"]),
    {
        "data": [flat(referenced_tweets=[REFERENCE]), flat(3)],
        "includes": {"tweets": [flat(2)], "users": [{"id": "7", "username": "a"}]},
    },
    samples.v1(retweeted_status=samples.v1(2, entities={"urls": [{"expanded_url": "https://a"}]})),
    {"user": {"id_str": "7"}, "archived": {"tweet": {"id": "1", "full_text": "Heron"}}},
    {"delete": {"status": {"id": 1}}},
    samples.commit(facets=[{"features": [{"uri": "https://a.b"}]}]),
    samples.as_v2(samples.commit(1, "repost", subject={"uri": "at://a"}), 1),
    samples.status(reblog=samples.status(2)),
    samples.message(samples.status(), "status.update") | {"platform": "mastodon"},
    {"csv": {"user": "a", "text": "b", "date": "2024-03-16", "time": "9:30", "urls": '["h"]'}},
    json.loads(encode(Origin("a", "1").reject("why", b"what", "x", "1"))),
    json.loads(encode(Gap("a", "1", "2", "why", datetime(2024, 3, 16, tzinfo=UTC)))),
]
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    10**400,
    1.5,
    1e308,
    "",
    " ",
    "\0",
    "a\ud800",
    "\\u0000",
    "é" * 400,
]
ODD_VALUES += [[], [[]], [None], {}, {"id": {}}, "0001-01-01T00:00:00+23:59", "9999-12-31T23:59-23"]


def check_promises(batch):
    assert len(batch.records) in (0, len(batch.events))
    for item in (*batch.events, *batch.rejects, *batch.gaps):
        strings = [getattr(item, name) for name in item.__struct_fields__]
        for text in (*strings, *getattr(item, "links", ())):
            assert not isinstance(text, str) or b"\0" not in text.encode()
            assert not isinstance(text, datetime) or text.tzinfo is UTC
        again = decoded(encode(item))
        assert [*again.events, *again.rejects, *again.gaps] == [item]
    assert all(0 < len(event.post_id) <= 300 for event in batch.events)


def variations(value):
    """The value with each of its parts in turn left out, or replaced by each odd value."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key, inner in value.items():
            yield {name: kept for name, kept in value.items() if name != key}
            yield from (value | {key: other} for other in variations(inner))
    elif isinstance(value, list):
        yield from ([other, *value[1:]] for other in variations(value[0]))


@pytest.mark.parametrize("record", RECORDS)
def test_any_value_in_any_field_keeps_the_promises(record):
    for variation in variations(record):
        check_promises(decoded(variation))


@pytest.mark.parametrize("record", RECORDS)
def test_damaged_bytes_keep_the_promises(record):
    chance = random.Random(1)
    for _ in range(200):
        damaged = bytearray(line(record))
        at = chance.randrange(len(damaged))
        junk = chance.choice([b"", b"\n", b'"', b"\\", b"\xff", b"\0", b"{", b"]", b"\\ud800"])
        damaged[at : at + chance.choice([0, 1, 5, 1000])] = junk
        check_promises(decoded(bytes(damaged)))


@settings(derandomize=True, deadline=None)
@given(st.binary())
def test_any_bytes_keep_the_promises(record):
    check_promises(decoded(record))


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (b"[" * 100_000, "nested too deeply"),
        (b'{"author_id":"7","text":"a","x":' + b"[" * 100_000, "nested too deeply"),
        (b'{"author_id":' + b"9" * 100_000 + b',"text":"a"}', "out of range"),
        (b'{"author_id":"7","text":"caf\xe9"}', "not UTF-8"),
        (b"hello", "not valid JSON"),
        ({"weather": "fine"}, "author_id"),
        ([0] * 1000, "author_id"),
        ({"author_id": "7"}, "no text, id or time"),
        (flat(id=1.44e18), "lost digits"),
        (flat(id="1" * 301), "longer than 300"),
        (flat(id="1\0"), "NUL"),
        (flat(author_id="\ud800"), "broken character"),
        (flat(text="a" * 100_001), "100,000 characters"),
        (flat(text="\1" * 99_000, links=[f"{n}" + "\1" * 2000 for n in range(99)]), "900,000"),
        (flat(created_at="0001-01-01T00:00:00+05:00"), "time"),
        (b" " * MAX_RECORD + b"x", "16 MiB"),
        (b"{}\n" * 200_000, "100,000 lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_rejects_say_why_and_keep_the_record(record, reason):
    reject = rejected(record)
    assert reason in reject.reason
    assert reject.payload == line(record)


def test_what_databases_refuse_is_replaced_in_text():
    assert only(flat(text="a\0b")).text == "a�b"
    assert only(flat(text="\ud83d \U0001f426 \\u0000 \udc26")).text == "� \U0001f426 \\u0000 �"


def test_whole_numbers_become_exact_ids():
    post = only(flat(id=2**63 + 1, author_id=7))
    assert (post.post_id, post.account_id) == ("9223372036854775809", "7")


@pytest.mark.parametrize(
    "record",
    [
        {"author_id": "7", "text": "Heron"},
        {"author_id": "7", "id": "1"},
        {"author_id": "7", "created_at": samples.WHEN},
        {"author": "7", "text": "Heron"},
        {"author": {"id": "7"}, "text": "Heron"},
    ],
)
def test_the_least_that_counts(record):
    assert only(record).account_id == "7"


@pytest.mark.parametrize(
    "record",
    [
        {"account_id": "7", "post_id": "1", "text": "Heron"},
        {"author_id": "7", "tweet_id": 1, "text": "Heron"},
        {"author_id": "7", "id": "1", "content": "Heron"},
        {"author_id": "7", "id": "1", "text": "He…", "full_text": "Heron"},
    ],
)
def test_other_names_for_fields(record):
    assert only(record) == Post(account_id="7", post_id="1", text="Heron")


def test_a_post_reads_the_same_wherever_it_stands_in_a_batch():
    records = [flat(1), flat(2, created_at="2024-03-16T11:30:00+02:00"), b"junk", flat(4)]
    batch = decoded(*records)
    assert batch.events == [only(flat(1)), only(flat(2)), only(flat(4))]
    assert batch.records == [0, 1, 3]


def test_ids_are_made_from_the_place_and_the_content():
    record = b'{"author_id":"7","text":"Heron"}'
    first, second = (post.post_id for post in decoded(record, record).events)
    assert first.startswith("posts.jsonl:1:")
    assert second.startswith("posts.jsonl:2:")
    assert only(record + b"\r\n").post_id == first
    others = [
        decoded(record.replace(b"Heron", b"Egret")),
        decoded(record, source="/other/posts.jsonl"),
        decoded(record, salt="recreated"),
    ]
    assert first not in [batch.events[0].post_id for batch in others]


def test_a_bad_line_of_a_packed_record_rejects_only_itself():
    packed = b"\n".join([line(flat(2)), b'{"broken', b"", line(samples.commit())]) + b"\n"
    batch = decoded(flat(1), packed)
    assert [event.post_id for event in batch.events] == ["1", "2", samples.uri(1)]
    assert batch.records == [0, 1, 1]
    assert [(r.position, r.payload) for r in batch.rejects] == [("2.2", b'{"broken')]


def test_a_pretty_printed_event_is_one_event_or_one_reject():
    pretty = json.dumps(samples.v1(), indent=2).encode()
    assert only(pretty) == only(samples.v1())
    assert rejected(pretty[:-20]).position == "1"


@pytest.mark.parametrize(
    "record", [flat(), {"data": flat()}, samples.v1(), samples.message(samples.status())]
)
def test_a_record_cut_short_still_names_its_post(record):
    whole = line(record)
    if b"payload" in whole:
        whole = line(record | {"payload": record["payload"][:-3]}) + b"   "
    assert rejected(whole[:-3]).post_id == "1"


def test_a_forwarded_reject_is_cut_to_fit_kafka():
    encoded = encode(Origin("a", "1").reject("Too long.", bytes(2_000_000)))
    assert len(encoded) < 900_000
    assert "of its 2,000,000 bytes" in rejected(encoded).reason


def test_a_delete_survives_encoding():
    delete = Delete(platform="mastodon:b.example", post_id="1")
    assert only(encode(delete)) == delete


def test_json_with_an_author_id_may_use_the_names_of_tables():
    names = {"message": "Heron", "timestamp": samples.WHEN, "status_id": 1, "retweet_id": "2"}
    post = only({"author_id": "7", "screen_name": "ardea", "urls": ["https://a.b"]} | names)
    assert (post.text, post.post_id, post.repost_of, post.username) == ("Heron", "1", "2", "ardea")
    assert (post.created_at.hour, post.links) == (9, ("https://a.b",))


def test_an_x_post_is_read_alike_wherever_it_stands_in_a_batch():
    record = flat(timestamp="soon", language="xx")
    assert decoded(b"", record).events == decoded(record).events == decoded(flat()).events


def test_an_author_may_be_a_name_and_a_platform_is_spelt_one_way():
    post = only(flat(author="ardea", platform="Twitter"))
    assert (post.username, post.platform, only(flat(platform="X")).platform) == ("ardea", "x", "x")


@pytest.mark.parametrize("nothing", ["0", "-1", "0.0", "NA", "NULL"])
def test_what_a_table_writes_for_nothing_is_no_repost_reply_or_time(nothing):
    others = dict.fromkeys(["retweeted_status_id", "in_reply_to_status_id"], nothing)
    post = only({"csv": {"user": "a", "text": "b", "created_at": "NA"} | others})
    assert (post.repost_of, post.reply_to, post.created_at) == (None, None, None)


@pytest.mark.parametrize("author", ["author_id", "user_id"])
def test_values_that_pandas_lacks_are_absent(author):
    nan = float("nan")
    record = {author: 7.0, "id": 12.0, "text": 'NaN "NaN" \\', "lang": nan, "reply_to": nan}
    post = only(record | {"created_at": nan, "ratio": -float("inf")})
    assert post == Post(account_id="7", post_id="12", text='NaN "NaN" \\')
    assert "lost digits" in rejected(record | {"id": 1.448625568998326e18}).reason


def test_a_list_past_the_limit_is_refused_whatever_it_holds():
    assert "too many posts" in rejected([{}] * 100_001).reason

from datetime import UTC, datetime

from clamor.events import Post
from tests.streams.formats.samples import decoded, only, rejected


def tweet(number=1448625568998326274, **fields):
    return {
        "_type": "snscrape.modules.twitter.Tweet",
        "date": "2024-03-16T09:30:00+00:00",
        "rawContent": "A heron https://t.co/a",
        "renderedContent": "A heron example.org/heron",
        "id": number,
        "user": {"username": "ardea", "id": 7},
        "lang": "en",
        "links": [{"url": "https://example.org/heron", "tcourl": "https://t.co/a"}],
        "retweetedTweet": None,
        "inReplyToTweetId": None,
    } | fields


def test_a_post_of_each_version():
    expected = Post(
        account_id="7",
        post_id="1448625568998326274",
        text="A heron https://t.co/a",
        created_at=datetime(2024, 3, 16, 9, 30, tzinfo=UTC),
        lang="en",
        username="ardea",
        links=("https://example.org/heron",),
    )
    older = tweet(content=expected.text, outlinks=list(expected.links))
    del older["rawContent"], older["links"]
    twscrape = tweet(id_str=expected.post_id, _type=None)
    assert only(tweet()) == only(older) == only(twscrape) == expected


def test_retweets_replies_and_quotes():
    retweet = only(tweet(2, rawContent="RT @ardea: A he…", links=None, retweetedTweet=tweet(1)))
    assert (retweet.repost_of, retweet.text) == ("1", "RT @ardea: A heron https://t.co/a")
    assert retweet.links == ("https://example.org/heron",)
    assert only(tweet(inReplyToTweetId=5)).reply_to == "5"
    link = {"url": "https://twitter.com/ardea/status/1"}
    assert only(tweet(links=[link], quotedTweet={"id": 1, "text": "Gone"})).links == ()


def test_a_placeholder_is_no_post_and_a_reject_names_its_post():
    batch = decoded({"_type": "snscrape.modules.twitter.Tombstone", "id": 1, "text": "Gone"})
    assert not batch.events + batch.rejects
    assert rejected(tweet(3, date="soon")).post_id == "3"

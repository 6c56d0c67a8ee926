"""X's posts as snscrape writes them, and twscrape after it."""

import msgspec
from msgspec import Struct

from clamor.events import Post
from clamor.streams.formats.fields import Json, as_id, optional_id
from clamor.streams.formats.times import as_time
from clamor.streams.formats.x import outside_links, retweet

PLACEHOLDERS = ("snscrape.modules.twitter.Tombstone", "snscrape.modules.twitter.TweetRef")
"""The types that stand for a post that could not be fetched."""


class _User(Struct, gc=False):
    id: object = None
    username: str | None = None


class _Link(Struct, gc=False):
    url: str | None = None


class _Tweet(Struct, rename="camel", gc=False):
    id: object = None
    user: _User | None = None
    date: object = None
    lang: str | None = None
    raw_content: str | None = None
    links: list[_Link] | None = None
    in_reply_to_tweet_id: object = None
    retweeted_tweet: "_Tweet | None" = None
    quoted_tweet: "_Tweet | None" = None
    # Older versions have these instead of `raw_content` and `links`.
    content: str | None = None
    outlinks: list[str] | None = None

    def text_and_links(self) -> tuple[str | None, tuple[str, ...]]:
        urls = [link.url for link in self.links or ()] or self.outlinks or []
        quoted = [str(self.quoted_tweet.id)] if self.quoted_tweet else []
        return self.raw_content or self.content, outside_links(urls, quoted)


def is_post(record: Json) -> bool:
    has_text = "rawContent" in record or "renderedContent" in record
    return has_text and isinstance(record.get("user"), dict)


def read(record: Json) -> Post:
    tweet = msgspec.convert(record, _Tweet)
    user, original = tweet.user or _User(), tweet.retweeted_tweet
    post = Post(
        account_id=as_id(user.id or user.username, "author's id"),
        post_id=optional_id(tweet.id) or "",
        created_at=as_time(tweet.date),
        lang=tweet.lang,
        username=user.username,
        reply_to=optional_id(tweet.in_reply_to_tweet_id, "id of the post replied to"),
    )
    post.text, post.links = tweet.text_and_links()
    if original:
        post.repost_of = optional_id(original.id, "id of the retweeted post")
        text, post.links = original.text_and_links()
        post.text = retweet(post.text, (original.user or _User()).username, text)
    return post

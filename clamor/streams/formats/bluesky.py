"""Bluesky: the events of Jetstream v1 and v2. A post's id is its at:// URI."""

from contextlib import suppress
from datetime import datetime

import msgspec
from msgspec import Struct

from clamor.events import Delete, Departure, Event, Post
from clamor.streams.formats.fields import Json, Name, as_id, dig
from clamor.streams.formats.times import as_time

COLLECTIONS = ("app.bsky.feed.post", "app.bsky.feed.repost")


class _Target(Struct, gc=False):
    uri: str | None = None


class _Reply(Struct, gc=False):
    parent: _Target


class _Facet(Struct, gc=False):
    features: list[_Target] = []


class _Embed(Struct, gc=False):
    external: _Target | None = None
    media: "_Embed | None" = None


class _Record(Struct, rename="camel", gc=False):
    text: str | None = None
    created_at: object = None
    langs: list[str] | None = None
    reply: _Reply | None = None
    subject: _Target | None = None
    facets: list[_Facet] | None = None
    embed: _Embed | None = None


def read(event: Json) -> Event | None:
    about = event if "account" in event else event.get("payload")
    if isinstance(about, dict) and dig(about, "account", "status") == "deleted":
        if not (at := _seen_at(about)):
            raise ValueError("The account's deletion has no time.")
        return Departure(platform="bluesky", account_id=as_id(about.get("did"), "DID"), at=at)
    commit = _commit(event)
    if commit.get("collection") not in COLLECTIONS:
        return None
    account_id, post_id = as_id(commit.get("did"), "author's DID"), as_id(_uri(commit), "rkey")
    if commit.get("operation") == "delete":
        return Delete(platform="bluesky", post_id=post_id)
    record = msgspec.convert(commit.get("record"), _Record)
    return Post(
        account_id=account_id,
        post_id=post_id,
        platform="bluesky",
        text=record.text,
        created_at=_written_at(record) or _seen_at(commit),
        edited_at=_seen_at(commit) if commit.get("operation") == "update" else None,
        lang=record.langs[0] if record.langs else None,
        repost_of=as_id(record.subject.uri, "reposted URI") if record.subject else None,
        reply_to=as_id(record.reply.parent.uri, "URI replied to") if record.reply else None,
        links=_links(record),
    )


def name(event: Json) -> Name:
    return "bluesky", _uri(_commit(event))


def _commit(event: Json) -> Json:
    """In v2's shape, where one object has it all."""
    if event.get("kind") == "commit":
        return event | msgspec.convert(event.get("commit"), Json)
    return event["payload"] if dig(event, "payload", "collection") else {}


def _uri(commit: Json) -> str | None:
    did, collection, rkey = (commit.get(key) for key in ("did", "collection", "rkey"))
    return f"at://{did}/{collection}/{rkey}" if did and collection and rkey else None


def _written_at(record: _Record) -> datetime | None:
    with suppress(ValueError):  # the author's own app writes it, and Jetstream does not check it
        return as_time(record.created_at)
    return None


def _seen_at(commit: Json) -> datetime | None:
    return as_time(commit.get("time_us") or commit.get("time"))


def _links(record: _Record) -> tuple[str, ...]:
    targets = [feature for facet in record.facets or () for feature in facet.features]
    embed = record.embed and (record.embed.media or record.embed)
    if embed and embed.external:
        targets.append(embed.external)
    return tuple(target.uri for target in targets if target.uri)

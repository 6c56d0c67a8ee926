"""Our own JSON for what is not a post, so that a worker stores what the sender has read."""

import msgspec
from msgspec import structs

from clamor.events import Delete, Departure, Event, Post
from clamor.results import Gap, Reject
from clamor.streams.formats.fields import MAX_ENCODED, Json, as_id
from clamor.streams.formats.times import utc

Item = Event | Reject | Gap

_KINDS: dict[str, type[Delete | Departure | Reject | Gap]] = {
    kind.__name__.lower(): kind for kind in (Delete, Departure, Reject, Gap)
}
_MAX_PAYLOAD = (MAX_ENCODED - 60_000) * 3 // 4  # as base64, with room for the other fields
_MAX_KEY = 2000  # bytes; PostgreSQL cannot index much more

_encode = msgspec.json.Encoder().encode


def encode(item: Item) -> bytes:
    """One line of JSON, without its line ending, that `decode` turns back into the item."""
    if isinstance(item, Post):
        return _encode(item)
    if isinstance(item, Reject) and len(item.payload) > _MAX_PAYLOAD:
        note = f"Only the first {_MAX_PAYLOAD:,} of its {len(item.payload):,} bytes are kept."
        payload = item.payload[:_MAX_PAYLOAD]
        item = structs.replace(item, payload=payload, reason=f"{item.reason} {note}")
    return _encode({"clamor": type(item).__name__.lower(), **structs.asdict(item)})


def read(record: Json) -> Item:
    kind = _KINDS.get(str(record["clamor"]))
    if kind is None:
        raise ValueError("A newer Clamor sent this record. Upgrade, then retry the rejects.")
    item = msgspec.convert(record, kind)
    if isinstance(item, Gap):
        if len((item.source + item.start).encode()) > _MAX_KEY:
            raise ValueError(f"The gap's source and start take more than {_MAX_KEY:,} bytes.")
        item.noticed_at = utc(item.noticed_at)
    elif isinstance(item, Departure):
        item.account_id, item.at = as_id(item.account_id), utc(item.at)
    elif item.post_id is not None:
        as_id(item.post_id)
    if isinstance(item, Reject):
        as_id(item.reject_id)
    return item

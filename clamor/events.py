"""What flows in."""

from datetime import datetime
from typing import Annotated, Literal
from zlib import crc32

from msgspec import Meta, Struct, field

Id = Annotated[str, Meta(min_length=1, max_length=300)]
Platform = Annotated[str, Meta(min_length=1, max_length=64)]


class Post(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One post. As JSON it is a flattened X API v2 post, so the commonest input needs no copying.

    The readers guarantee that `post_id` is set (from the source and position, if the post has no
    id), that times are in UTC, and that no string holds a NUL or a lone surrogate.
    """

    account_id: Id = field(name="author_id")
    post_id: Annotated[str, Meta(max_length=300)] = field(name="id", default="")
    platform: Platform = "x"
    text: str | None = None
    created_at: datetime | None = None
    edited_at: datetime | None = None
    lang: str | None = None
    username: str | None = None
    repost_of: Id | None = None
    reply_to: Id | None = None
    links: tuple[str, ...] = ()
    """Where the post's links lead, if the source says so. Short links stay in `text`."""


class Delete(Struct, kw_only=True, gc=False):
    """The author withdrew a post, which may not have arrived yet."""

    platform: Platform
    post_id: Id


class Departure(Struct, kw_only=True, gc=False):
    """The author deleted their account, and with it all its posts up to then."""

    platform: Literal["bluesky"]
    account_id: Id
    at: datetime


class Document(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A text to summarize. Its id is its own only within its source."""

    source: str
    document_id: str = field(name="id")
    title: str | None = None
    text: str
    lang: str | None = None
    """The language, if the source states it."""


Event = Post | Delete | Departure

SAMPLE_RATE = 16_000
FRAME_MS = 20
FRAME_SAMPLES = SAMPLE_RATE * FRAME_MS // 1000

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Milliseconds = Annotated[float, Meta(ge=0, le=1000)]
Name = Annotated[str, Meta(min_length=1, max_length=64, pattern=r"^[ -~]*\Z")]


class CallSetup(Struct, kw_only=True, omit_defaults=True, frozen=True, gc=False):
    """How a call is carried, and over what network. It never holds a key."""

    codec: Literal["opus", "amr-wb"] = "opus"
    bitrate: Annotated[float, Meta(ge=6, le=128)] = 23.05
    """The most kbit/s of payload, redundancy included."""
    max_delay: Annotated[int, Meta(ge=0, le=320)] = 160
    """The most milliseconds that protection may add."""
    protection: Literal["auto", "none", "interleave", "redundancy", "erasure", "opus-fec"] = "auto"
    cipher: Literal["srtp", "srtp-cm", "lorenz", "none"] = "srtp"
    packing: Literal["octet-aligned", "bandwidth-efficient"] = "octet-aligned"
    dtx: bool = False
    loss: Share = 0.0
    burst: Annotated[float, Meta(ge=1, le=1000)] = 2.0
    delay: Milliseconds = 20.0
    jitter: Milliseconds = 0.0
    reorder: Share = 0.0
    duplicate: Share = 0.0
    tamper: Share = 0.0
    seed: Count = 0

    def __post_init__(self) -> None:
        protection = self.protection
        if self.loss < 1 and self.burst < (least := self.loss / (1 - self.loss)) - 1e-9:
            raise ValueError(
                f"a loss of {self.loss:g} needs a burst of {least + 0.005:.2f} or more"
            )
        if protection == "opus-fec" and self.codec != "opus":
            raise ValueError("the protection opus-fec needs the codec opus")
        if self.max_delay < (least := _LEAST_DELAY.get(protection, 0)):
            raise ValueError(f"the protection {protection} needs a max-delay of {least} or more")
        if self.bitrate < (
            least := _LEAST_KBPS[self.codec][protection in ("redundancy", "erasure")]
        ):
            raise ValueError(f"{self.codec} with {protection} needs a bitrate of {least} or more")


_LEAST_DELAY = {"interleave": 40, "redundancy": 20, "erasure": 20, "opus-fec": 20}
_LEAST_KBPS = {"opus": (6, 13.2), "amr-wb": (6.6, 14.6)}
"""For speech alone, and with as much parity."""


class Medium(Struct, kw_only=True, frozen=True, gc=False):
    """What a recording was before it became mono at `SAMPLE_RATE`."""

    format: Name
    sample_rate: Count
    channels: Count


class CapturedStream(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What a packet capture shows of one RTP stream."""

    codec: Name
    cipher: Name = "none"
    packets: Count
    lost: Annotated[int, Meta(ge=-(2**53), le=2**53)]
    """As RFC 3550 counts it, so repeated packets can make it negative."""
    seconds: Annotated[float, Meta(ge=0)]
    payload_bits: Count
    wire_bytes: Count
    jitter_ms: float | None = None
    max_jitter_ms: float | None = None
    frames: Count = 0
    concealed: Count = 0
    mos: float | None = None
    dtmf: Annotated[str, Meta(pattern=r"^[0-9A-D*#]*\Z")] = ""


class AudioFrame(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A stretch of mono sound at `SAMPLE_RATE`: 20 ms of a call, or up to a second of a recording.

    A frame may come twice or never, so go by `start`.
    """

    source: Annotated[str, Meta(min_length=1, max_length=2000)]
    """A file, a stream in a capture, or a call's id."""
    take: Name = "1"
    """Tells one version of a source from another, such as a file that was recorded over."""
    start: Count
    """How many samples came before."""
    pcm: Annotated[bytes, Meta(max_length=2 * SAMPLE_RATE)]
    """16-bit little-endian samples."""
    last: bool = False
    started_at: datetime | None = None
    """When the source's first sample was spoken, if that is known."""
    medium: Medium | None = None
    captured: CapturedStream | None = None
    """On the last frame of a stream from a packet capture."""
    call: CallSetup | None = None
    """Carry this frame as part of a simulated call. Without it, nothing is simulated."""
    drop: bool = False
    """In a call that replays a loss trace: this frame's turn on the network is lost."""
    silence: Literal["stalled", "ended"] | None = None
    """Instead of sound, a worker's notice that none has come for a moment, or for long."""


Key = tuple[str, str]
"""Whose state an event belongs to: a scope, and an id within it."""
AccountKey = Key
"""A platform and an account id."""

KINDS = ("posts", "documents", "audio")


def text_digest(text: str | None) -> int:
    """A 31-bit name for a text, by which results point to a post without quoting it."""
    return crc32(text.encode()) >> 1 if text else 0

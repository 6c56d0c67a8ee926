"""Session descriptions."""

from clamor.events import CallSetup
from clamor.streams.audio.captures.sdp import describe, media_in


def seeds() -> list[bytes]:
    first = describe(CallSetup(codec="amr-wb"), "192.0.2.1", 5004, key="AAAA")
    second = describe(CallSetup(cipher="lorenz"), "2001:db8::1", 4000)
    return [first.encode(), (first + second).encode()]


def check(data: bytes) -> None:
    for host, _, media in media_in(data):
        assert len(host) in (0, 4, 16)
        assert all(form.clock > 0 and form.name.isascii() for form in media.formats.values())

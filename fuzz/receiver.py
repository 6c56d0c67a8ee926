"""A call's RTP packets and their parity, through the receiver.

An input is a byte that picks the setup, then packets, each after its length.
"""

from collections.abc import Iterator

from clamor.events import FRAME_MS, CallSetup
from clamor.processors.voip.ciphers import Cipher
from clamor.processors.voip.protection.plan import Estimate
from clamor.processors.voip.receiver import Receiver
from clamor.processors.voip.simulation import frames_of
from clamor.processors.voip.synthetic import voice
from clamor.processors.voip.transmitter import Agreement, Transmitter, agree

_SETUPS = (
    CallSetup(protection="erasure"),
    CallSetup(protection="redundancy", max_delay=20),
    CallSetup(protection="opus-fec"),
    CallSetup(protection="interleave"),
    CallSetup(codec="amr-wb", max_delay=320),
    CallSetup(codec="amr-wb", protection="erasure", packing="bandwidth-efficient", max_delay=60),
)


def seeds() -> list[bytes]:
    return [bytes([n]) + b"".join(_packets(setup)) for n, setup in enumerate(_SETUPS)]


def check(data: bytes) -> None:
    receiver = Receiver(_agreement(_SETUPS[sum(data[:1]) % len(_SETUPS)]), Cipher())
    at = now = 1
    while at < len(data):
        end = at + 1 + data[at]
        receiver.take(data[at + 1 : end], now)
        receiver.report()
        at, now = end, now + FRAME_MS
    for _ in range(24):
        assert len(receiver.play()[0]) == 640


def _agreement(setup: CallSetup) -> Agreement:
    return agree(setup)._replace(ssrc=1, first_sequence=0, first_timestamp=0)


def _packets(setup: CallSetup) -> Iterator[bytes]:
    lossy = Estimate(packets=100, lost=20, bursts=10)
    transmitter = Transmitter(_agreement(setup), setup, Cipher(), lossy)
    for number, pcm in enumerate(frames_of(voice(0.4))):
        if (sent := transmitter.send(number, transmitter.encode(pcm))) and number % 7 not in (2, 3):
            yield bytes([len(sent[0])]) + sent[0]

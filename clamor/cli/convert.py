from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import click

from clamor.cli.call_options import NEW_FILE, SOUND, check_apart, setup_of
from clamor.cli.options import with_settings
from clamor.errors import ClamorError
from clamor.events import FRAME_MS, FRAME_SAMPLES, SAMPLE_RATE, AudioFrame
from clamor.settings import Settings

_PAGE = 60 * SAMPLE_RATE


@click.command()
@click.argument("source", metavar="[IN]", type=SOUND, required=False)
@click.option("--out", required=True, type=NEW_FILE, help="A .wav or .awb file.")
@click.option("--stream", metavar="SSRC", help="If IN is a capture: the stream to decode.")
@click.option("--call", metavar="CALL_ID", help="Instead of IN: what --store-audio kept of a call.")
@click.option("--bitrate", type=float, default=23.05, show_default=True, help="Of a .awb file.")
@click.option("--dtx", is_flag=True, help="In a .awb file, mark silence instead of coding it.")
@with_settings("db")
def convert(
    settings: Settings,
    source: Path | None,
    out: Path,
    stream: str | None,
    call: str | None,
    bitrate: float,
    dtx: bool,
) -> None:
    """Write a recording, a captured stream or a stored call as 16 kHz WAV or as AMR-WB."""
    from clamor.streams.audio.outlets import wav_writer
    from clamor.streams.audio.speech import read_speech

    if source and not call:
        check_apart(source, out)
        pieces = read_speech(source, stream)
    elif call and not source:
        pieces = _stored(settings, call)
    else:
        raise click.UsageError("Give either IN or --call.")
    if out.suffix.lower() == ".wav":
        with wav_writer(out) as sound:
            for piece in pieces:
                sound.writeframesraw(piece)
    elif out.suffix.lower() in (".awb", ".amr"):
        setup = setup_of({"codec": "amr-wb", "bitrate": bitrate})
        _write_awb(out, pieces, round(setup.bitrate * FRAME_MS, 6), dtx)
    else:
        raise click.UsageError("End the name of --out in .wav or .awb.")


def _write_awb(out: Path, pieces: Iterable[bytes], bits: float, dtx: bool) -> None:
    from clamor.processors.voip.codecs.amrwb import MAGIC, AmrWb
    from clamor.streams.audio.outlets import replacing
    from clamor.streams.audio.track import Track

    encoder = AmrWb().encoder(dtx)
    track = Track(AudioFrame(source=str(out), start=0, pcm=b""), FRAME_SAMPLES)
    with replacing(out) as file:
        file.write(MAGIC)
        for frame in track.cut(pieces):
            file.write(encoder.encode(frame.pcm.ljust(2 * FRAME_SAMPLES, b"\0"), bits))


def _stored(settings: Settings, call_id: str) -> Iterator[bytes]:
    from clamor.processors.voip.results import StoredAudio
    from clamor.storage.store import Store

    with Store.open(settings.db, create=False) as store, store.reading() as session:
        for start in count(0, _PAGE):
            page = [(call_id, start, start + _PAGE - 1)]
            rows = session.find_between(StoredAudio, StoredAudio.key, page)
            if not rows and not start:
                raise ClamorError(f"No audio of {call_id!r} is stored. See worker --store-audio.")
            if not rows:
                return
            yield from (row.pcm for row in sorted(rows, key=lambda row: row.start))

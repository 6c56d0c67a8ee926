import sqlite3
from contextlib import closing, suppress

import soundfile

from clamor.settings import Settings
from clamor.streams.batch import Batch
from clamor.streams.kafka.sender import Sender
from tests.cli.test_call import wait_for
from tests.processors.speech.sounds import FIRST, SAID, SPEECH, frames


def test_a_worker_killed_in_mid_utterance_loses_and_repeats_nothing(clamor, kafka, prefix):
    broker = ["--broker", kafka.address, "--topic-prefix", prefix, "--partitions", 1]
    worker = ["worker", "--only", "audio", "--recognizer", "wav2vec2", "--metrics", "off", *broker]
    live = frames(SPEECH[:114_000])

    def stored():
        uri = f"file:{clamor.folder}/clamor.db?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as db:
            return [
                final for (final,) in db.execute("SELECT final FROM transcripts ORDER BY start")
            ]

    settings = Settings(broker=kafka.address, topic_prefix=prefix, partitions=1)
    with Sender(settings, kind="audio") as sender:
        sender.send(Batch(events=live[:260]))
        running = clamor.start(*worker)
        wait_for(lambda: stored() == [True, False])  # the stream has stalled in a word
        running.kill()
        sender.send(Batch(events=live[250:] + frames(SPEECH[:114_000], 16_000, "whole")))
        sender.send(Batch(events=frames(FIRST, source="stopped")[:145]))
    soundfile.write(clamor.folder / "in.wav", FIRST, 16_000)
    clamor("call", "in.wav", "--transcribe", *broker)
    clamor(*worker, "--until-idle")

    (call,) = clamor.rows("calls")
    for what in ("phonemes", "transcripts"):
        rows = {}
        for row in clamor.rows(what):
            rows.setdefault(row.pop("source"), []).append(row)
        assert rows["desk"] == rows["whole"]
    texts = {source: [row["text"] for row in own] for source, own in rows.items()}
    assert texts == {"desk": SAID, "whole": SAID, "stopped": SAID[:1], call["call_id"]: SAID[:1]}

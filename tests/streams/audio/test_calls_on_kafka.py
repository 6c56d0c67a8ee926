import base64
import json
import sqlite3
from contextlib import closing, suppress

import numpy as np
import pytest
import soundfile
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource

from clamor.settings import Settings
from clamor.streams.batch import Batch
from clamor.streams.kafka.sender import Sender
from tests.cli.test_call import wait_for
from tests.processors.voip.calls import SPEECH, call_frames


@pytest.fixture
def broker(kafka, prefix):
    return ["--broker", kafka.address, "--topic-prefix", prefix, "--partitions", 1]


def retention(kafka, topic):
    admin = AdminClient({"bootstrap.servers": kafka.address})
    (described,) = admin.describe_configs([ConfigResource("topic", topic)]).values()
    return described.result(30)["retention.ms"].value


def published(kafka, topic, count):
    with closing(Consumer({"bootstrap.servers": kafka.address, "group.id": topic})) as consumer:
        consumer.assign([TopicPartition(topic, 0, 0)])
        return [json.loads(record.value()) for record in consumer.consume(count, 30)]


def test_a_worker_stores_and_publishes_the_call_that_was_placed(clamor, kafka, prefix, broker):
    soundfile.write(clamor.folder / "in.wav", SPEECH[:32_000], 16_000)
    options = ["--realtime", "--loss", 0.1, "--out", "out.wav", "--format", "json"]
    done = clamor("call", "in.wav", *options, *broker)
    assert "unencrypted" in done.stderr
    clamor("send", "in.wav", *broker)
    extras = ["--publish-packets", "--store-audio"]
    clamor("worker", "--only", "audio", "--until-idle", *extras, *broker)
    call = json.loads(done.stdout)
    assert clamor.rows("calls") == [call]
    assert [row["seconds"] for row in clamor.rows("recordings")] == [2]

    clamor("convert", "--call", call["call_id"], "--out", "stored.wav")
    heard = [soundfile.read(clamor.folder / name)[0] for name in ("out.wav", "stored.wav")]
    assert np.array_equal(*heard)
    packets = published(kafka, topic := f"{prefix}.results.call_packets", 100)
    assert [base64.b64decode(row["packet"])[1] & 127 for row in packets] == [96] * 100
    assert retention(kafka, topic) == retention(kafka, f"{prefix}.audio") == "86400000"
    topics = AdminClient({"bootstrap.servers": kafka.address}).list_topics(timeout=30).topics
    assert f"{prefix}.results.call_audio" not in topics


def test_a_worker_killed_in_mid_call_resumes_with_exact_counts(clamor, kafka, prefix, broker):
    calls = [call_frames(f"call-{n}", 4, codec="amr-wb", loss=0.1, seed=n) for n in range(3)]
    frames = [frame for turn in zip(*calls, strict=True) for frame in turn]

    def seconds_stored():
        uri = f"file:{clamor.folder}/clamor.db?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as db:
            return db.execute("SELECT count(*) FROM call_seconds").fetchone()[0]

    settings = Settings(broker=kafka.address, topic_prefix=prefix, partitions=1)
    with Sender(settings, kind="audio") as sender:
        sender.send(Batch(events=frames[:370]))
        worker = clamor.start("worker", "--only", "audio", "--metrics", "off", *broker)
        wait_for(lambda: seconds_stored() == 6)
        worker.kill()
        sender.send(Batch(events=frames[370:]))
    clamor("worker", "--only", "audio", "--until-idle", *broker)
    rows = clamor.rows("calls")
    assert [(r["frames"], r["packets"], r["restarts"], r["ended"]) for r in rows] == [
        (200, 200, 1, True)
    ] * 3
    assert [row["frames"] for row in clamor.rows("call_seconds")] == [50] * 12

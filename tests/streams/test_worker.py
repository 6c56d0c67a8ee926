"""`send` and `worker` on real Kafka. What happens under faults is in test_faults.py."""

import json
import random
import re
import time
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from confluent_kafka import Producer
from kafka import KafkaAdminClient, KafkaConsumer

from benchmarks.faults.stream import synthetic_records
from deploy.servers.process import free_ports
from tests.posts import eventually, install_plugin, line


@pytest.fixture
def env(kafka, prefix):
    return {"CLAMOR_BROKER": kafka.address, "CLAMOR_TOPIC_PREFIX": prefix, "CLAMOR_PARTITIONS": 4}


def catch_up(clamor, env, *options, **more):
    return clamor("worker", "--until-idle", "--only", "posts", *options, env=env, **more)


def consume(kafka, topic):
    options = {"auto_offset_reset": "earliest", "consumer_timeout_ms": 3000}
    consumer = KafkaConsumer(topic, bootstrap_servers=kafka.address, **options)
    try:
        return list(consumer)
    finally:
        consumer.close()


def get(url):
    try:
        with urlopen(url) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def test_kafka_into_postgresql_equals_files_into_sqlite(clamor, env, postgres):
    """Posts without ids or times count by their place, so both paths must keep their order."""
    rng, folder = random.Random(0), clamor.folder / "in"
    folder.mkdir()
    (folder / "timed.jsonl").write_bytes(b"\n".join(r.value for r in synthetic_records(8000)))
    texts = ["RT @a: b", "@c d", "e #f", "g https://t.co/h", "i"]
    bare = [{"author_id": f"b{rng.randrange(40)}", "text": rng.choice(texts)} for _ in range(6000)]
    (folder / "bare.jsonl").write_text("\n".join(map(json.dumps, bare)))
    url = postgres.create_database()
    clamor("run", folder)
    for _ in range(2):
        clamor("send", folder, env=env)
    clamor("worker", "--until-idle", "--db", url, env=env)
    for what in ("accounts", "posts", "campaigns", "rejects"):
        assert clamor.rows(what, "--db", url) == clamor.rows(what) != []


def test_any_producer_can_feed_it_and_a_bad_line_rejects_only_itself(clamor, env, kafka, prefix):
    clamor("send", "-", input=line(1), env=env)
    producer = Producer({"bootstrap.servers": kafka.address, "compression.type": "zstd"})
    twins = '{"author_id": "ann", "text": "no id"}\n' * 2
    for value in (line(2), line(3) + "{oops\n" + twins, None, b"\xff"):
        producer.produce(f"{prefix}.posts", value, partition=3)
    assert producer.flush(30) == 0
    assert catch_up(clamor, env).stdout.startswith("Stored 5 posts, 2 rejected.")
    assert {row["payload"] for row in clamor.rows("rejects")} == {"{oops", "\\xff"}
    assert {row["source"] for row in clamor.rows("rejects")} == {f"{prefix}.posts[3]"}


def test_send_picks_the_partition_that_other_clients_do(clamor, env, kafka, prefix):
    names = [f"account-{n}" for n in range(30)]
    clamor("send", "-", input="".join(line(n, name) for n, name in enumerate(names)), env=env)
    producer = Producer({"bootstrap.servers": kafka.address, "partitioner": "murmur2_random"})
    for n, name in enumerate(names):
        producer.produce(f"{prefix}.posts", line(n, name), name)
    assert producer.flush(30) == 0
    records = consume(kafka, f"{prefix}.posts")
    places = [(json.loads(p)["id"], r.partition) for r in records for p in r.value.splitlines()]
    assert (len(places), len(set(places))) == (60, 30)


def test_send_at_a_rate_spreads_the_posts_out(clamor, env, kafka, prefix):
    clamor("send", "-", "--rate", "20", input="".join(map(line, range(21))), env=env)
    times = [record.timestamp for record in consume(kafka, f"{prefix}.posts")]
    assert len(times) == 21
    assert max(times) - min(times) >= 500


def test_send_fails_if_the_broker_refuses_or_is_away(clamor, env, kafka, prefix):
    with KafkaAdminClient(bootstrap_servers=kafka.address) as admin:
        config = {f"{prefix}.posts": {"configs": {"max.message.bytes": "200"}}}
        admin.create_topics(config, wait_for_metadata=True)
    away = {"CLAMOR_BROKER": f"127.0.0.1:{free_ports(1)[0]}"}
    for settings in (env, env | away):
        done = clamor("send", "-", input=line(1, text="long " * 100), env=settings, check=False)
        assert (done.returncode, done.stdout) == (1, "")
        assert done.stderr.startswith("Error: Kafka at 127.0.0.1")


def test_results_are_published_without_text(clamor, env, kafka, prefix):
    posts = "".join(line(n, text=f"confidential {n}") for n in range(30)) + line(99, "bob")
    clamor("send", "-", input=posts, env=env)
    catch_up(clamor, env)
    clamor("send", "-", input=json.dumps({"delete": {"status": {"id_str": "p99"}}}), env=env)
    catch_up(clamor, env)
    records = consume(kafka, f"{prefix}.results.accounts")
    latest = {record.key: json.loads(record.value) for record in records}
    assert latest[b"ann:x"]["posts"] == 30
    assert latest[b"bob:x"]["removed"] is True
    assert len({json.loads(record.value)["message_id"] for record in records}) == len(records)
    assert not any(b"confidential" in record.value for record in records)


def test_status_shows_the_lag(clamor, env):
    clamor("send", "-", input=line(1) + "{", env=env)
    catch_up(clamor, env)
    clamor("send", "-", input=line(2), env=env)
    status = json.loads(clamor("status", "--format", "json", env=env).stdout)
    assert (sum(status["lag"].values()), status["recent"]["15m"]["rejects"]) == (1, 1)
    assert "1 records in 4 partitions" in clamor("status", env=env).stdout


BROKEN = """
from clamor.processors import Processor
class Plugin(Processor):
    name, results = "broken", ()
    def process(self, batch, states):
        assert "ann" in {account for _, account in batch} and len(batch) == 1, "hunter2"
        return []
"""


def test_health_metrics_and_logs_show_a_lane_that_stopped(clamor, env):
    env |= install_plugin(clamor.folder, BROKEN) | {"CLAMOR_X_TOKEN": "hunter2"}
    worker = clamor.start("worker", "--max-failures", "5", env=env)
    url = eventually(lambda: re.search(r"http://127.0.0.1:\d+", worker.log.read_text()))[0]
    eventually(lambda: get(f"{url}/ready")[0] == 200)
    clamor("send", "-", input=line(1), env=env)
    counter = 'clamor_events_total{kind="posts",outcome="stored"} 1.0'
    eventually(lambda: counter in (text := get(f"{url}/metrics")[1]) and "clamor_lag{" in text)
    assert get(f"{url}/live") == (200, "ok\n")

    clamor("send", "-", input="".join(line(n, "bob") for n in range(2, 9)), env=env)
    eventually(lambda: get(f"{url}/live")[0] == 503)
    assert "lane for posts has stopped" in get(f"{url}/ready")[1]
    assert "hunter2" not in get(f"{url}/live")[1]
    time.sleep(0.5)
    assert worker.poll() is None  # the other lanes go on
    worker.terminate()
    assert worker.wait(60) == 1
    *logged, last = worker.log.read_text().splitlines()
    assert "5 events in a row failed" in last
    assert {json.loads(entry)["level"] for entry in logged} >= {"info", "error"}
    assert "hunter2" not in worker.log.read_text()
    assert len(clamor.rows("posts")) == 1


def test_retention_removes_old_rows(clamor, env):
    clamor("run", "-", input=line(1))
    worker = clamor.start("worker", "--only", "posts", "--retention", "1s", env=env)
    eventually(lambda: "Retention removed" in worker.log.read_text())
    assert clamor.rows("posts") == clamor.rows("accounts") == []


@pytest.mark.parametrize(
    ("protocol", "mechanism"),
    [
        ("SSL", None),
        ("SASL_SSL", "PLAIN"),
        ("SASL_SSL", "SCRAM-SHA-512"),
        ("SASL_PLAINTEXT", "SCRAM-SHA-256"),
    ],
)
def test_tls_and_sasl(clamor, env, kafka, prefix, protocol, mechanism):
    env["CLAMOR_BROKER"] = kafka.addresses[protocol]
    if protocol.endswith("SSL"):
        env["CLAMOR_KAFKA_CA"] = kafka.ca_file
    if mechanism:
        env["CLAMOR_KAFKA_SASL"] = mechanism
        env |= {"CLAMOR_KAFKA_USERNAME": kafka.username, "CLAMOR_KAFKA_PASSWORD": kafka.password}
    clamor("send", "-", input=line(1), env=env)
    done = catch_up(clamor, env)
    assert done.stdout == "Stored 1 post, 0 rejected.\n"
    assert "outbox" not in done.stderr
    assert kafka.password not in done.stderr


def test_a_wrong_password_and_an_unknown_certificate_are_refused(clamor, env, kafka):
    login = {"CLAMOR_KAFKA_SASL": "PLAIN", "CLAMOR_KAFKA_USERNAME": kafka.username}
    login |= {
        "CLAMOR_KAFKA_PASSWORD": "hunter2",
        "CLAMOR_BROKER": kafka.addresses["SASL_PLAINTEXT"],
    }
    tls = {"CLAMOR_KAFKA_TLS": "true", "CLAMOR_BROKER": kafka.addresses["SSL"]}
    for settings, cause in ((login, "password"), (tls, "certificate")):
        done = catch_up(clamor, env | settings, check=False)
        assert done.returncode == 1
        assert cause in done.stderr
        assert "hunter2" not in done.stderr


def test_a_record_that_unpacks_past_the_limits_is_one_reject(clamor, env, kafka, prefix):
    clamor("send", "-", input=line(1), env=env)
    clamor("worker", "--until-idle", env=env)  # which makes the other topics
    config = {"compression.type": "gzip", "message.max.bytes": 1 << 27, "batch.num.messages": 1}
    producer = Producer({"bootstrap.servers": kafka.address, **config})
    for kind in ("posts", "documents", "audio"):
        for value in (b"{}\n" * 200_000, b"x" * (40 << 20)):
            producer.produce(f"{prefix}.{kind}", value, partition=0)
    producer.produce(f"{prefix}.posts", line(2), partition=0)
    assert not producer.flush(60)
    clamor("worker", "--until-idle", env=env)
    sizes = "SELECT kind, length(payload) AS size FROM rejects WHERE reason LIKE '%16 MiB and%'"
    found = json.loads(clamor("sql", sizes, "--format", "json").stdout)
    assert sorted(row["size"] for row in found) == 3 * [600_000] + 3 * [(16 << 20) + 1]
    assert clamor("query", "rejects", "--count").stdout == "6\n"
    assert [row["posts"] for row in clamor.rows("accounts")] == [2]

import csv
import gzip
import io
import socket
import sys

import pytest
import soundfile

from clamor.processors.voip.synthetic import voice
from deploy.servers.process import ROOT, run
from tests.posts import eventually, install_plugin, line

TOKEN = "a-token-that-is-long-enough"


def items(client, path, **parameters):
    return client.get(path, params=parameters).raise_for_status().json()["items"]


def test_the_api_gives_the_rows_of_the_command_line(site):
    rows, page = [], {"next": ""}
    while page["next"] is not None:
        page = site.get("/api/accounts", params={"limit": 3, "after": page["next"]}).json()
        rows += page["items"]
    assert rows == site.clamor.rows("accounts") == site.get("/api/accounts.json").json()
    bots = [row for row in rows if row["verdict"] == "bot"]
    assert items(site, "/api/accounts", verdict="bot") == bots != []
    assert {"value": "bot", "count": len(bots)} in items(site, "/api/accounts/counts", by="verdict")
    assert items(site, "/api/accounts/counts") == [{"value": None, "count": len(rows)}]
    exported = site.get("/api/accounts.csv", params={"fields": "account_id", "verdict": "bot"})
    assert list(csv.reader(io.StringIO(exported.text)))[1:] == [[r["account_id"]] for r in bots]
    assert site.get("/api/accounts.parquet").content.startswith(b"PAR1")


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("acounts", 404, "There are no 'acounts'"),
        ("accounts?verdit=bot", 400, "no parameter 'verdit'"),
        ("accounts?where=score>high", 400, "a number"),
        ("accounts?verdict=bot&verdict=human", 400, "only once"),
        ("accounts?limit=0", 400, "above 0"),
        ("accounts?limit=1001", 400, "1,000"),
        ("accounts?after=abc", 400, "cursor"),
        ("accounts?account_id=%00", 400, "NUL"),
        ("accounts?search=a", 400, "cannot be searched"),
        ("accounts.csv?sort=reasons", 400, "cannot be sorted"),
        ("accounts.xls", 400, "form"),
        ("accounts/counts?by=score:day", 400, "periods"),
        ("posts?since=yesterday", 400, "a time such as"),
        ("search", 400, "q: Field required"),
    ],
)
def test_a_bad_request_is_told_its_cause(site, path, status, cause):
    answer = site.get(f"/api/{path}")
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text


def test_an_upload_is_stored_once_and_can_be_found_at_once(site):
    body = line(901, "poster", "A kingfisher") + "{broken\n" + line(902, "poster")
    first = site.post("/api/posts", content=body).json()
    assert (first["stored"], first["rejected"], first["rejects"][0]["position"]) == (2, 1, "2")
    assert [hit["key"]["post_id"] for hit in items(site, "/api/search", q="kingfishers")] == [
        "p901"
    ]
    again = site.post(
        "/api/posts", files={"file": ("../a.gz", gzip.compress(body.encode()))}
    ).json()
    assert (again["source"][23:], again["stored"], again["known"]) == ("/../a.gz", 0, 2)
    site.post("/api/posts", json={"delete": {"status": {"id_str": "p901"}}}).raise_for_status()
    assert items(site, "/api/search", q="kingfisher") == []


def test_documents_and_audio_come_in_as_files_or_records(site):
    text = "Otters hold hands. They float."
    site.post("/api/documents?name=a.md", content=f"# Otters\n\n{text}").raise_for_status()
    site.post("/api/documents?name=feed", json={"id": "d1", "text": text}).raise_for_status()
    found = items(site, "/api/summaries", search="otter", fields="document_id,source,title")
    assert [list(row.values()) for row in found] == [
        ["upload:a.md", "upload:a.md", "Otters"],
        ["d1", "upload:feed", None],
    ]
    assert items(site, "/api/documents", document_id="d1")[0]["text"] == text
    soundfile.write(sound := io.BytesIO(), voice(seconds=1) * 0, 16_000, format="flac")
    site.post("/api/audio?name=a.flac", content=sound.getvalue()).raise_for_status()
    assert items(site, "/api/recordings", source="upload:a.flac")[0]["seconds"] == 1


def test_an_upload_that_is_unfit_or_too_large_stores_nothing(site):
    before = items(site, "/api/posts/counts")
    endless = gzip.compress(line(903).encode()) + gzip.compress(b" " * (1 << 20)) * 257
    for kind, body, status, cause in [
        ("posts", b"", 400, "empty"),
        ("posts", b'{"hello": 1}', 400, "no posts"),
        ("documents", b"   ", 400, "empty"),
        ("audio", b"not sound", 400, "ffmpeg"),
        ("posts", endless, 413, "256 MiB"),
        ("posts", iter([b" " * (1 << 20)] * 65), 413, "64 MiB"),
    ]:
        answer = site.post(f"/api/{kind}", content=body)
        assert (answer.status_code, cause in answer.text) == (status, True), answer.text
    assert items(site, "/api/posts/counts") == before


def test_other_sites_are_kept_out(site):
    label = {"account_id": "nobody", "label": "bot"}
    for headers, status in [
        ({"host": "other.example"}, 400),
        ({"host": "localhost.other.example"}, 400),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 403),
        ({"origin": str(site.base_url)}, 404),
        ({"host": "localhost:1234"}, 404),
    ]:
        assert site.post("/api/account_labels", json=label, headers=headers).status_code == status
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    page = site.get("/", headers=link).raise_for_status()
    assert "default-src 'self'" in page.headers["content-security-policy"]


def test_it_does_not_start_on_another_address_without_a_good_token(clamor):
    refusal = clamor("serve", "--host", "0.0.0.0", check=False).stderr
    assert "needs a token" in refusal and "openssl rand -hex 16" in refusal
    assert "16 characters" in clamor("serve", env={"CLAMOR_TOKEN": "short"}, check=False).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = clamor("serve", "--port", taken.getsockname()[1], check=False)
    assert "Cannot listen" in done.stderr
    assert not list(clamor.folder.glob("*.db"))


def test_a_token_is_asked_of_all_and_a_plugin_is_served(serve, tmp_path):
    source = (ROOT / "examples/hashtags/clamor_hashtags.py").read_text()
    env = install_plugin(tmp_path, source, "Hashtags") | {"CLAMOR_TOKEN": TOKEN}
    env["PYTHONPATH"] = f"{env['PYTHONPATH']}:{ROOT}"
    with serve("--allow-host", "clamor.example", env=env) as client:
        for path in ("/", "/api/posts", "/openapi.json", "/static/style.css"):
            assert client.get(path).status_code == 401
            assert client.get(path, auth=("me", TOKEN[:-1])).status_code == 401
            assert client.get(path, auth=("me", TOKEN)).status_code == 200
        assert client.get("/live").text == "ok"
        client.headers.update({"authorization": f"Bearer {TOKEN}", "host": "clamor.example"})
        assert client.get("/", headers={"host": "other.example"}).status_code == 400
        assert "Nothing is stored yet" in client.get("/").text
        for what in client.get("/api/status").json()["rows"]:
            assert 'class="empty"' in client.get(f"/{what}").text
        client.post("/api/posts", content=line(1, text="#Owls")).raise_for_status()
        assert items(client, "/api/hashtags", uses=1)[0]["tag"] == "owls"
        assert "owls" in client.get("/hashtags/row?account_id=ann&platform=x&tag=owls").text
        client.process.terminate()
        assert client.process.wait(60) == 0


def test_an_upload_is_on_kafka_once_it_is_answered(serve, kafka, prefix):
    options = ["--broker", kafka.address, "--topic-prefix", prefix]
    with serve(*options) as client:
        answer = client.post("/api/posts", content=line(1) + line(2))
        assert (answer.status_code, answer.json()["sent"]) == (202, 2)
        lag = eventually(lambda: client.get("/api/status").json()["lag"])
        assert sum(lag.values()) == 1
        assert "records in 12 partitions" in client.get("/").text


def test_exports_that_are_abandoned_make_room_for_others(site):
    for _ in range(5):
        with site.stream("GET", "/api/posts.csv"):
            pass
    eventually(lambda: site.get("/api/posts.csv").status_code == 200)


def test_schemathesis_finds_no_fault(serve, postgres, tmp_path):
    """On PostgreSQL, which is the stricter. Other tables' routes are the same code."""
    with serve("--db", postgres.create_database()) as client:
        paths = "^/api/(search|posts|rejects|calls$|accounts$|account_labels$)"
        checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
        options = ["--checks", checks, "--include-path-regex", paths, "--phases", "fuzzing"]
        options += ["--max-examples", "15", "--seed", "1", "--suppress-health-check", "all"]
        url = f"{client.base_url}/openapi.json"
        report = run([sys.executable, "-m", "schemathesis.cli", "run", url, *options], cwd=tmp_path)
    assert "passed" in report


def test_a_search_is_not_complete_before_the_index_has_begun(clamor, serve):
    clamor("run", "-", input="".join(line(n, text=f"heron {n}") for n in range(9000)))
    with serve() as client:
        first = client.get("/api/search?q=heron+8999").json()
        assert first["items"] or not first["complete"]
        assert eventually(lambda: client.get("/api/search?q=heron+8999").json()["items"])

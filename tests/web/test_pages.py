import io
import json
from urllib.parse import urlencode

import pytest
import soundfile
from playwright.sync_api import expect

from clamor.processors.analysers.results import Label
from clamor.processors.speech.results import Phoneme, Transcript, Word
from clamor.processors.voip.synthetic import voice
from clamor.results import Reject
from clamor.storage.store import Store
from tests.documents import book
from tests.posts import eventually, line

MARKUP = '"><img src=x onerror="window.ran=1">&amp;/?#'

expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser, site):
    """Fails if a page logs an error, as for a blocked script, or asks another host for anything."""
    context = browser.new_context(base_url=str(site.base_url))
    context.set_default_timeout(120_000)
    page, faults = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    ours = (f"{site.base_url}/", "data:")
    page.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
    yield page
    context.close()
    assert faults == []


def first(site, what, **parameters):
    return site.get(f"/api/{what}", params=parameters).json()["items"][0]


def test_the_overview_follows_what_comes_in(page, site):
    page.goto("/")
    expect(page.locator("#alerts")).to_contain_text("bot")
    site.post("/api/posts?name=live.jsonl", content=line(801) + "{broken\n").raise_for_status()
    expect(page.locator("#rejects")).to_contain_text("upload:live.jsonl")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("status")).to_have_text("Paused")


def test_an_account_is_reviewed_by_keyboard(page, site):
    top = first(site, "accounts", label="null")
    page.goto("/accounts")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.get_by_role("link", name="To review").press("Enter")
    page.locator("tbody a").first.press("Enter")
    expect(page.locator(".strip .letter")).to_have_count(len(top["fingerprint"]))
    for text in (top["reasons"][0], top["examples"][0]):
        expect(page.locator("main")).to_contain_text(text)
    assert page.locator(".week circle.full").count()
    page.get_by_label("A note").fill("checked")
    page.keyboard.press("Enter")  # which must choose no label
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Human")).to_have_attribute("aria-pressed", "true")
    page.goto(f"/accounts?account_id={top['account_id']}")
    page.get_by_role("button", name="Bot").click()
    expect(page.get_by_role("button", name="Bot")).to_have_attribute("aria-pressed", "true")
    assert list(first(site, "account_labels").values())[2:] == ["bot", "checked"]
    assert first(site, "accounts", label="null") != top


def test_a_list_is_filtered_counted_and_paged_in_its_url(page, site):
    page.goto("/posts?limit=7&sort=created_at,account_id")
    page.get_by_role("link", name="Next page").click()
    expect(page.locator("tbody a").first).to_have_text(
        site.get("/api/posts").json()["items"][7]["post_id"]
    )
    page.get_by_text("Filter and count").click()
    page.get_by_label("Where").fill("text~e")
    page.get_by_label("Count by").select_option("account_id")
    page.get_by_role("button", name="Apply").click()
    commonest = first(site, "posts/counts", where="text~e", by="account_id")
    page.get_by_label("Counts").get_by_role("link").first.click()
    expect(page.locator(".heading")).to_contain_text(f"{commonest['count']} rows")
    assert "has no field" in site.get("/posts?where=a=1").text


def test_a_campaign_is_a_graph_with_evidence(page, site):
    campaign = first(site, "campaigns")
    page.goto("/campaigns")
    page.locator("tbody a").first.click()
    expect(page.locator(".graph rect")).to_have_count(campaign["size"])
    expect(page.locator(".graph line")).to_have_count(campaign["pairs"])
    expect(page.locator(".rows tbody tr")).to_have_count(len(campaign["evidence"]))


def test_a_call_is_simulated_and_played(page, site):
    soundfile.write(sound := io.BytesIO(), voice(seconds=3), 16_000, format="wav")
    page.goto("/calls")
    file = {"name": "voice.wav", "mimeType": "audio/wav", "buffer": sound.getvalue()}
    page.get_by_label("Speech").set_input_files(file)
    page.get_by_label("Loss").fill("0.2")
    page.get_by_role("button", name="Call").click()
    expect(page.locator("figure.chart")).to_have_count(3)
    for name in ("The original", "What was heard"):
        play = "audio => audio.play().then(() => audio.duration)"
        assert page.get_by_label(name).evaluate(play) == 3
    call = first(site, "calls")
    assert call["setup"]["loss"] == 0.2
    sides = [f"/calls/sound.wav?call_id={call['call_id']}&side={s}" for s in ("spoken", "heard")]
    spoken, heard = (site.get(side).content for side in sides)
    assert spoken == sound.getvalue() != heard
    refused = site.post("/calls", files={"file": ("a.wav", b"no sound")})
    assert (refused.status_code, "Cannot read the file" in refused.text) == (400, True)


@pytest.mark.parametrize(("language", "direction"), [("en", "ltr"), ("ar", "rtl")])
def test_a_summary_stands_beside_its_source(page, site, language, direction):
    summary = first(site, "summaries", language=language, source="upload:samples")
    page.goto("/")
    page.get_by_label("Search").fill(summary["title"])
    page.keyboard.press("Enter")
    page.get_by_role("link", name=summary["document_id"]).click()
    expect(page.locator("#source mark")).to_have_text([s["text"] for s in summary["sentences"]])
    for part in ("#summary", "#source"):
        expect(page.locator(part)).to_have_css("direction", direction)


def test_a_search_leads_to_a_document_and_on_to_its_label(page, site):
    text = f"{book(3000)}\nThe last grebe was seen\nin May."
    site.post("/api/documents?name=notes.txt", content=text).raise_for_status()
    name = "upload:notes.txt"
    with Store.open(str(site.clamor.folder / "clamor.db")) as store, store.writing() as session:
        session.put([Label(name, name, "topics", 0, "birds", 0.9, None, None, "The", "m", "d")])
    eventually(lambda: site.get("/api/search?q=grebes").json()["items"])
    page.goto("/search?q=grebes&what=documents")
    page.get_by_role("link", name=name).click()
    assert page.locator("#source").inner_text().endswith("was seen in May.")
    page.get_by_role("link", name="topics: birds").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Topics: birds")
    page.get_by_role("link", name="All with this label").click()
    page.get_by_role("link", name=name).click()
    page.get_by_role("link", name="The document").click()
    expect(page.locator("#source")).to_contain_text("grebe")


def test_a_reject_is_shown_and_retried(page, site):
    mended, other = (line(n, "retried").encode() for n in (701, 702))
    with Store.open(str(site.clamor.folder / "clamor.db")) as store, store.writing() as session:
        session.put(
            [Reject("r1", "old", "1", "A bug", mended), Reject("r2", "old", "2", "A bug", other)]
        )
    page.goto("/rejects?source=old")
    page.get_by_role("link", name="A bug").first.click()
    expect(page.locator("pre")).to_contain_text("p701")
    page.get_by_role("button", name="Retry").click()
    expect(page.get_by_role("status")).to_contain_text("1 stored")
    assert first(site, "rejects", source="old")["reject_id"] == "r2"
    assert first(site, "accounts", account_id="retried")["posts"] == 1


def test_users_text_stays_text_and_fits_a_phone_in_the_dark(page, site):
    long = MARKUP + "w" * 200
    posts = [json.dumps({"id": f"{n}{long}", "author_id": long, "text": long}) for n in range(12)]
    name = {"name": MARKUP}
    site.post("/api/posts", params=name, content="\n".join([*posts, long])).raise_for_status()
    document = {"id": long, "title": long, "text": f"{long} one. Two."}
    site.post("/api/documents", params=name, json=document).raise_for_status()
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")

    def check(path):
        assert page.goto(path).ok, path
        facts = "[window.ran, document.images.length, document.documentElement.scrollWidth]"
        assert page.evaluate(facts) == [None, 1, 360], path

    for what, wanted in {
        "accounts": {"account_id": long},
        "posts": {"account_id": long},
        "summaries": {"document_id": long},
        "documents": {"document_id": long},
        "rejects": {"source": f"upload:{MARKUP}"},
        "campaigns": {},
        "alerts": {},
    }.items():
        check(f"/{what}?{urlencode(wanted)}")
        check(page.locator("tbody a").first.get_attribute("href"))
        assert not wanted or MARKUP in page.inner_text("main")
    for path in ("/", "/calls", "/api", f"/search?{urlencode({'q': MARKUP})}"):
        check(path)
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 24)")


def test_a_transcript_is_shaded_and_shows_its_phonemes_on_demand(page, site):
    sureness = {"grey": 0.95, "egret": 0.6, "flew": 0.2}
    words = [Word(word=w, start=0.5, end=1.5, confidence=c) for w, c in sureness.items()]
    rows = [Transcript("a.wav", 0.5, 1.5, "grey egret flew", 0.58, words, True, "r", "c")]
    rows += [Phoneme("a.wav", p, at, at + 0.1, 0.9, 9, "m") for p, at in (("G", 0.5), ("Z", 2))]
    with Store.open(str(site.clamor.folder / "clamor.db")) as store, store.writing() as session:
        session.put(rows)
    eventually(lambda: site.get("/api/search?q=egrets").json()["items"])
    page.goto("/transcripts?search=egrets")
    page.get_by_role("link", name="a.wav").click()
    for word, line_style in zip(sureness, ("solid", "dotted", "wavy"), strict=True):
        shaded = page.locator(".reading").get_by_text(word)
        expect(shaded).to_have_css("text-decoration-style", line_style)
    page.get_by_role("link", name="Show the phonemes").click()
    expect(page.locator("#phonemes li span")).to_have_text(["G"])

import subprocess
import sys
from datetime import timedelta
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from clamor.events import Post, text_digest
from clamor.processors.bots import Bots
from clamor.processors.bots.fitting.synthetic import in_unknown_language
from clamor.settings import Settings
from tests.processors.bots.timelines import START, bot_texts, human_texts, judge, timeline

both_models = pytest.mark.parametrize("model", ["default", "paper"])


@both_models
def test_verdicts(model):
    bot, human = (judge(timeline(texts(60)), model) for texts in (bot_texts, human_texts))
    assert (bot.verdict, bot.posts, bot.fingerprint) == ("bot", 60, "F" * 60)
    assert human.verdict == "human"
    assert bot.model.startswith(model)


@pytest.mark.parametrize(("model", "needed"), [("default", 10), ("paper", 20)])
def test_a_score_needs_enough_posts_with_text(model, needed):
    short = judge(timeline([*bot_texts(needed - 1), None, ""]), model)
    assert (short.score, short.verdict) == (None, "unsure")
    assert f"{needed - 1} of the {needed} needed" in short.reasons[0]
    assert judge(timeline(bot_texts(needed)), model).score > 0.5


def test_posts_without_text_do_not_crowd_out_the_others():
    assert (
        judge(timeline(bot_texts(10) + [None] * 300)).score == judge(timeline(bot_texts(10))).score
    )


def test_reasons_count_the_posts_and_examples_show_them():
    templated = bot_texts(41)
    account = judge(timeline(templated + [text.removeprefix("RT ") for text in human_texts(9)]))
    assert "41 of 50 posts follow one template" in account.reasons
    assert len(account.examples) == 3
    assert set(account.examples) <= set(map(text_digest, templated))


@both_models
@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_arrival_does_not_matter(model, seed):
    random = Random(seed)
    start = START.replace(year=1970, month=1) - timedelta(seconds=10) if seed == 0 else START
    posts = [
        replace(
            post,
            created_at=start + timedelta(seconds=random.randrange(30)),
            username=random.choice([None, "old", "new"]),
        )
        for post in timeline([*human_texts(70, seed), *bot_texts(60), *[None] * 20])
    ]
    assert judge(random.sample(posts, len(posts)), model) == judge(posts, model)


@both_models
def test_the_window_is_the_latest_100_posts(model):
    posts = timeline(human_texts(200) + bot_texts(100), gaps=[60] * 300)
    assert judge(posts[::-1], model) == replace(judge(posts[200:], model), posts=300)


def test_the_username_is_the_latest():
    old, new, unnamed = timeline("abc", gaps=[1, 1, 1])
    assert judge([replace(new, username="b"), unnamed, replace(old, username="z")]).username == "b"


@both_models
def test_state_is_bounded_and_holds_no_text(model):
    states = {}
    posts = timeline([*bot_texts(999), "Flood " * 16_000])
    [account] = Bots(Settings(model=(model,))).process({("x", "a"): posts}, states)
    state = msgspec.msgpack.encode(states["x", "a"])
    assert len(state) < 4900
    assert b"lood" not in state + msgspec.json.encode(account)


def test_dates_links_and_handles_do_not_matter():
    texts = human_texts(15) + bot_texts(15)
    posts = timeline(texts, gaps=Random(0).choices(range(1, 9000), k=30))
    other = [
        replace(
            post,
            text=post.text.replace("t.co/", "long.example/a/").replace("@ann", "@a.bsky.social"),
            created_at=post.created_at + timedelta(days=999),
        )
        for post in posts
    ]
    assert judge(other).score == judge(posts).score


@pytest.mark.parametrize("seed", range(8))
def test_humans_are_not_accused_for_how_they_were_collected(seed):
    texts = human_texts(300, seed)
    for kept in (
        [text for text in texts if not text.startswith(("RT", "@"))],
        [text for text in texts if "https" in text],
        [text for text in texts if "#mood" in text],
        in_unknown_language(texts, Random(seed)),
    ):
        assert judge(timeline(kept)).verdict != "bot"


def test_posting_like_clockwork_raises_the_score():
    texts = human_texts(24) + bot_texts(24)
    bursts = [Random(n).randint(20, 900) if n % 8 else 85_000 for n in range(48)]
    steady, untimed, bursty = (
        judge(timeline(texts, gaps=gaps)).score for gaps in ([3600] * 48, None, bursts)
    )
    assert steady > untimed > bursty


@pytest.mark.parametrize("text", [" ", "@ann", "RT @ann:", "\n\n", "😀" * 100_000, "." * 100_000])
def test_odd_texts_get_a_score(text):
    assert 0 <= judge(timeline([text] * 12)).score <= 1


def test_more_accounts_than_are_worked_on_at_once():
    batch = {("x", str(n)): timeline(human_texts(8 + n % 5, n), "a") for n in range(1100)}
    rows = list(Bots(Settings()).process(batch, {}))
    for number in (0, 512, 513, 1099):
        assert replace(rows[number], account_id="a") == judge(batch["x", str(number)])


def test_a_post_needs_only_an_author():
    assert judge([Post(account_id="a")]).fingerprint == "A"


def test_numba_waits_for_a_post_and_scikit_learn_for_training():
    script = """
import sys
from clamor.events import Post
from clamor.processors.bots import Bots
from clamor.settings import Settings
bots = Bots(Settings())
assert "numba" not in sys.modules
bots.process({("x", "a"): [Post(account_id="a", text="hi")] * 10}, {})
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_lone_link_is_not_called_a_repeat():
    pictures = [f"@ann https://t.co/p{number}" for number in range(30)]
    assert "repeat" not in " ".join(judge(timeline(pictures)).reasons)
    assert "29 of 30 posts nearly repeat" in " ".join(judge(timeline(["Buy now"] * 30)).reasons)


def test_a_short_collection_says_nothing_of_the_time_of_day():
    texts = human_texts(24) + bot_texts(24)
    minutes, hours = (judge(timeline(texts, gaps=[gap] * 48)).score for gap in (60, 3600))
    assert judge(timeline(texts)).score < minutes <= hours

import json

import pytest

from clamor.processors import Changes
from clamor.processors.alerts.results import Alert
from clamor.processors.alerts.stage import Alerts
from clamor.processors.campaigns.stage import Campaigns
from clamor.results import Account
from clamor.settings import Settings
from clamor.storage.store import Store
from tests.processors.campaigns.scenes import ring, show, stored


@pytest.fixture
def store(db):
    with Store.open(db) as store:
        yield store


def judged(account_id, verdict, platform="x", username=None):
    account = Account(account_id, platform, username, 20, 0.97, verdict, [], [], "", "test")
    return Changes(results=[account])


def alerts(store):
    return sorted((alert.rule, alert.platform, alert.subject) for alert in stored(store, Alert))


def test_an_account_alerts_once_even_after_its_alert_is_pruned(store):
    stage = Alerts(Settings(webhook="http://127.0.0.1/"))
    assert stage.note(judged("a", "unsure")) is None
    first = show(
        stage, store, judged("a", "bot"), judged("a", "bot"), judged("a", "bot", "bluesky")
    )
    assert alerts(store) == [("bot", "bluesky", "a"), ("bot", "x", "a")]
    assert [message.destination for message in first.messages] == ["webhook"] * 2
    with store.writing() as session:
        session.remove(stored(store, Alert))
    assert not show(stage, store, judged("a", "human"), judged("a", "bot")).messages
    assert not alerts(store)


def test_a_round_that_was_not_committed_is_not_remembered(store):
    stage = Alerts(Settings())
    with store.reading() as session:
        stage.process([stage.note(judged("a", "bot"))], session)
    assert not show(stage, store, judged("a", "bot")).messages
    assert alerts(store) == [("bot", "x", "a")]


def test_a_campaign_alerts_once_as_it_grows_merges_and_splits(store):
    campaigns, stage = Campaigns(Settings()), Alerts(Settings())

    def raised(**changes):
        show(stage, store, show(campaigns, store, Changes(**changes)))
        return len(alerts(store))

    first, bridge = ring("ab", things="12"), ring("cx", things="78")
    assert raised(posts=first) == 1
    assert raised(posts=ring("bcd", start=-1e5, things="34")) == 1  # and its id changes
    assert raised(posts=ring("xy", things="56")) == 2
    assert raised(posts=bridge) == 2
    assert raised(retracted=bridge + first) == 2


def test_a_campaign_withdrawn_before_its_turn_is_no_news(store):
    campaigns, posts = Campaigns(Settings()), ring("ab")
    found = show(campaigns, store, posts)
    show(campaigns, store, Changes(retracted=posts))
    show(Alerts(Settings()), store, found)
    assert not alerts(store)


def test_a_rule_can_be_left_out():
    assert Alerts(Settings(alert=("campaign",))).note(judged("a", "bot")) is None


def test_names_cannot_mention_or_link_in_slack(store):
    name = "<!channel> @here <https://a.example|b> www.a.example 10.0.0.1\n&"
    stage = Alerts(Settings(slack_webhook="http://127.0.0.1/"))
    [message] = show(stage, store, judged("<@U1>", "bot", username=name)).messages
    payload = json.loads(message.payload)
    assert message.destination == "slack" and payload["mrkdwn"] is False
    assert payload["text"] == (
        "Account &lt;＠U1&gt; (&lt;!channel&gt; ＠here &lt;https[:]//a[.]example|b&gt; "
        "www[.]a[.]example 10[.]0[.]0.1 &amp;) on x looks like a bot: score 0.97 after 20 posts."
    )


def test_a_bot_that_is_known_to_be_announced_leaves_no_note(store):
    stage = Alerts(Settings())
    for _ in range(2):
        show(stage, store, judged("a", "bot"))
    assert stage.note(judged("a", "bot")) is None
    assert stage.note(judged("a", "bot", "bluesky"))

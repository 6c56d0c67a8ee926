import pytest

from clamor.cli.call_options import setup_of
from clamor.errors import ClamorError
from clamor.settings import Settings, load_settings
from clamor.streams.logs import mask


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CLAMOR_RECOGNIZER")


def test_options_win_over_variables_which_win_over_the_file(tmp_path, monkeypatch):
    toml = '\ufeffdb = "file"\r\nTopic-Prefix = "file"\r\npartitions = 3\r\nmodel = "paper"'
    (tmp_path / "clamor.toml").write_text(toml)
    monkeypatch.setenv("CLAMOR_DB", "variable")
    monkeypatch.setenv("CLAMOR_PARTITIONS", "4")
    monkeypatch.setenv("CLAMOR_PUBLISH", "false")
    assert load_settings({"db": "option"}) == Settings(
        db="option", partitions=4, topic_prefix="file", publish=False, model=("paper",)
    )


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("brokr = 'a'", "no setting `brokr`. Did you mean `broker`"),
        ("[kafka]\nbroker = 'a:1'", "under no .section"),
        ("partitions = 0", "partitions"),
        ("db", "line 1"),
        ("summarizer = 'led'", "one of auto, lead"),
        (r'db = "D:\news\tweets.db"', "single quotes"),
        ("db = " + "[" * 5000, "Cannot read"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_names_the_cause(tmp_path, toml, message):
    (tmp_path / "clamor.toml").write_text(toml + "\n")
    with pytest.raises(ClamorError, match=message):
        load_settings({})


def test_secrets_are_masked():
    settings = Settings(kafka_password="hunter2", db="postgresql://me:p%40ss@host/db")
    assert "hunter2" not in repr(settings)
    assert mask(f"hunter2 at {settings.db}?password=x&y", settings) == (
        "*** at postgresql://me:***@host/db?password=***&y"
    )


def test_a_share_needs_no_leading_zero():
    assert (load_settings({"ratio": ".3"}).ratio, setup_of({"loss": ".1"}).loss) == (0.3, 0.1)


def test_values_are_taken_as_people_write_them(tmp_path, monkeypatch):
    (tmp_path / "clamor.toml").write_text("summarizer = 'LEAD'\nmetrics = 9000\nkafka_tls = 'yes'")
    monkeypatch.setenv("CLAMOR_ALERT", "Bot, campaign")
    monkeypatch.setenv("CLAMOR_PUBLISH", "Off")
    monkeypatch.setenv("CLAMOR_TOPIC_PREFIX", "news\r")  # from a .env file saved on Windows
    assert load_settings({"db": tmp_path}) == Settings(
        db=str(tmp_path),
        summarizer="lead",
        metrics="9000",
        kafka_tls=True,
        publish=False,
        topic_prefix="news",
    )


def test_a_length_overrides_one_in_other_units(tmp_path):
    (tmp_path / "clamor.toml").write_text("sentences = 5")
    assert load_settings({"words": "80"}) == Settings(words=80)


def test_a_misspelt_variable_is_pointed_out(monkeypatch, caplog):
    monkeypatch.setenv("CLAMOR_BROKERS", "a:1")
    load_settings({})
    assert "CLAMOR_BROKERS is no setting. Did you mean CLAMOR_BROKER?" in caplog.text

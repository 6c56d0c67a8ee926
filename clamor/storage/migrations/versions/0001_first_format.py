"""The first format. A migration spells its tables out, since the declared ones move on."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
TIME = sa.DateTime(timezone=True)
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
REPOSTS = sa.text("repost_of IS NOT NULL")


def upgrade() -> None:
    _pipeline()
    _accounts()
    _documents()
    _audio()
    if op.get_bind().dialect.name == "postgresql":  # each batch would try to compress its states
        op.execute("ALTER TABLE states ALTER data SET STORAGE EXTERNAL")


def _stamp(table: str) -> tuple[sa.Column[int], sa.Index]:
    column = sa.Column("stored_at", sa.BigInteger, nullable=False)
    return column, sa.Index(f"{table}_stored_at", "stored_at")


def _pipeline() -> None:
    op.create_table(
        "posts",
        sa.Column("arrival", SERIAL, nullable=False),
        sa.Column("post_id", TEXT, nullable=False),
        sa.Column("account_id", TEXT),
        sa.Column("platform", TEXT, nullable=False),
        sa.Column("username", TEXT),
        sa.Column("created_at", TIME),
        sa.Column("edited_at", TIME),
        sa.Column("lang", TEXT),
        sa.Column("text", TEXT),
        sa.Column("repost_of", TEXT),
        sa.Column("reply_to", TEXT),
        sa.Column("links", sa.JSON),
        sa.Column("digest", sa.Integer),
        *_stamp("posts"),
        sa.PrimaryKeyConstraint("arrival"),
        sa.Index("posts_account_id_digest", "account_id", "digest"),
        sa.Index("posts_key", "post_id", "platform", unique=True),
        sa.Index("posts_repost_of", "repost_of", sqlite_where=REPOSTS, postgresql_where=REPOSTS),
    )
    op.create_table(
        "states",
        sa.Column("key", TEXT, nullable=False),
        sa.Column("scope", TEXT, nullable=False),
        sa.Column("processor", TEXT, nullable=False),
        sa.Column("version", TEXT, nullable=False),
        sa.Column("stored_at", sa.BigInteger, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("key", "scope", "processor"),
    )
    op.create_table(
        "positions",
        sa.Column("source", TEXT, nullable=False),
        sa.Column("next", sa.BigInteger, nullable=False),
        sa.Column("mark", TEXT, nullable=False),
        sa.Column("setup", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("source"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("destination", TEXT, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("stored_at", sa.BigInteger, nullable=False),
        sa.Column("payload", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.Index("outbox_destination_id", "destination", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "leases",
        sa.Column("destination", TEXT, nullable=False),
        sa.Column("holder", TEXT, nullable=False),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("destination"),
    )
    op.create_table(
        "commits",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("stored_at", sa.BigInteger, nullable=False),
        sa.Column("events", sa.BigInteger, nullable=False),
        sa.Column("rejects", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "plugin_tables",
        sa.Column("name", TEXT, nullable=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "rejects",
        sa.Column("reject_id", TEXT, nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("position", TEXT, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("payload", sa.LargeBinary, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("platform", TEXT),
        sa.Column("post_id", TEXT),
        *_stamp("rejects"),
        sa.PrimaryKeyConstraint("reject_id"),
        sa.Index("rejects_post_id", "post_id"),
    )
    op.create_table(
        "gaps",
        sa.Column("source", TEXT, nullable=False),
        sa.Column("start", TEXT, nullable=False),
        sa.Column("end", TEXT, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("noticed_at", TIME, nullable=False),
        *_stamp("gaps"),
        sa.PrimaryKeyConstraint("source", "start", "end"),
    )


def _accounts() -> None:
    op.create_table(
        "accounts",
        sa.Column("account_id", TEXT, nullable=False),
        sa.Column("platform", TEXT, nullable=False),
        sa.Column("username", TEXT),
        sa.Column("posts", sa.BigInteger, nullable=False),
        sa.Column("score", sa.Double),
        sa.Column("verdict", TEXT, nullable=False),
        sa.Column("reasons", sa.JSON, nullable=False),
        sa.Column("examples", sa.JSON, nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("model", TEXT, nullable=False),
        *_stamp("accounts"),
        sa.PrimaryKeyConstraint("account_id", "platform"),
    )
    op.create_table(
        "account_labels",
        sa.Column("account_id", TEXT, nullable=False),
        sa.Column("platform", TEXT, nullable=False),
        sa.Column("label", TEXT, nullable=False),
        sa.Column("note", TEXT),
        *_stamp("account_labels"),
        sa.PrimaryKeyConstraint("account_id", "platform"),
    )
    last = "" if op.get_bind().dialect.name == "sqlite" else "NULLS LAST"
    op.execute(
        "CREATE INDEX accounts_score_account_id_platform_verdict "
        f"ON accounts (score DESC {last}, account_id, platform, verdict)"
    )
    op.create_table(
        "campaigns",
        sa.Column("campaign_id", TEXT, nullable=False),
        sa.Column("platform", TEXT, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("accounts", sa.JSON, nullable=False),
        sa.Column("pairs", sa.BigInteger, nullable=False),
        sa.Column("acts", sa.BigInteger, nullable=False),
        sa.Column("first_at", TIME, nullable=False),
        sa.Column("last_at", TIME, nullable=False),
        sa.Column("evidence", sa.JSON, nullable=False),
        *_stamp("campaigns"),
        sa.PrimaryKeyConstraint("campaign_id"),
    )
    op.create_table(
        "campaign_periods",
        sa.Column("period", sa.BigInteger, nullable=False, autoincrement=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("split", sa.Boolean, nullable=False),
        sa.Column("pages", sa.LargeBinary, nullable=False),
        sa.Column("shares", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("period"),
    )
    op.create_table(
        "campaign_pages",
        sa.Column("page", sa.BigInteger, nullable=False, autoincrement=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("shares", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("page"),
    )
    op.create_table(
        "campaign_rolls",
        sa.Column("roll", sa.BigInteger, nullable=False, autoincrement=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("names", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("roll"),
    )
    op.create_table(
        "campaign_items",
        sa.Column("item", sa.BigInteger, nullable=False, autoincrement=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("label", TEXT),
        sa.Column("crowd", sa.BigInteger, nullable=False),
        sa.Column("spills", sa.BigInteger, nullable=False),
        sa.Column("shares", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("item"),
    )
    op.create_table(
        "campaign_spills",
        sa.Column("item", sa.BigInteger, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("shares", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("item", "number"),
    )
    op.create_table(
        "campaign_actors",
        sa.Column("account", sa.BigInteger, nullable=False, autoincrement=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("shares", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("account"),
    )
    op.create_table(
        "campaign_members",
        sa.Column("account", sa.BigInteger, nullable=False, autoincrement=False),
        sa.Column("group_id", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("account"),
    )
    op.create_table(
        "campaign_groups",
        sa.Column("group_id", sa.BigInteger, nullable=False, autoincrement=False),
        sa.Column("campaign_id", TEXT, nullable=False),
        sa.Column("platform", TEXT, nullable=False),
        sa.Column("accounts", sa.JSON, nullable=False),
        sa.Column("links", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("group_id"),
    )
    op.create_table(
        "alerts",
        sa.Column("alert_id", TEXT, nullable=False),
        sa.Column("rule", TEXT, nullable=False),
        sa.Column("platform", TEXT, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("message", TEXT, nullable=False),
        sa.Column("raised_at", TIME, nullable=False),
        *_stamp("alerts"),
        sa.PrimaryKeyConstraint("alert_id"),
    )
    op.create_table(
        "alert_accounts",
        sa.Column("account_id", TEXT, nullable=False),
        sa.Column("platform", TEXT, nullable=False),
        sa.Column("rule", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("account_id", "platform", "rule"),
    )
    op.execute("CREATE INDEX alerts_raised_at_alert_id ON alerts (raised_at DESC, alert_id)")


def _documents() -> None:
    op.create_table(
        "summaries",
        sa.Column("document_id", TEXT, nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("title", TEXT),
        sa.Column("language", TEXT, nullable=False),
        sa.Column("method", TEXT, nullable=False),
        sa.Column("summary", TEXT, nullable=False),
        sa.Column("sentences", sa.JSON, nullable=False),
        sa.Column("key_phrases", sa.JSON, nullable=False),
        sa.Column("unsupported", sa.JSON),
        sa.Column("note", TEXT),
        sa.Column("document_words", sa.BigInteger, nullable=False),
        sa.Column("model", TEXT, nullable=False),
        *_stamp("summaries"),
        sa.PrimaryKeyConstraint("document_id", "source"),
        sa.Index("summaries_source_document_id", "source", "document_id"),
    )
    op.create_table(
        "documents",
        sa.Column("document_id", TEXT, nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("text", TEXT),
        *_stamp("documents"),
        sa.PrimaryKeyConstraint("document_id", "source"),
    )
    op.create_table(
        "labels",
        sa.Column("source", TEXT, nullable=False),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("task", TEXT, nullable=False),
        sa.Column("part", sa.BigInteger, nullable=False),
        sa.Column("label", TEXT, nullable=False),
        sa.Column("score", sa.Double, nullable=False),
        sa.Column("start", sa.Double),
        sa.Column("end", sa.Double),
        sa.Column("text", TEXT),
        sa.Column("model", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        *_stamp("labels"),
        sa.PrimaryKeyConstraint("source", "origin", "task", "part"),
    )


def _audio() -> None:
    op.create_table(
        "calls",
        sa.Column("call_id", TEXT, nullable=False),
        sa.Column("started_at", TIME),
        sa.Column("ended", sa.Boolean, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("codec", TEXT, nullable=False),
        sa.Column("protection", TEXT),
        sa.Column("cipher", TEXT, nullable=False),
        sa.Column("payload_kbps", sa.Double, nullable=False),
        sa.Column("wire_kbps", sa.Double, nullable=False),
        sa.Column("added_delay_ms", sa.Double),
        sa.Column("mouth_to_ear_ms", sa.Double),
        sa.Column("network_loss", sa.Double, nullable=False),
        sa.Column("residual_loss", sa.Double),
        sa.Column("jitter_ms", sa.Double),
        sa.Column("max_jitter_ms", sa.Double),
        sa.Column("mos", sa.Double),
        sa.Column("stoi", sa.Double),
        sa.Column("frames", sa.BigInteger, nullable=False),
        sa.Column("frames_recovered", sa.BigInteger),
        sa.Column("frames_partial", sa.BigInteger),
        sa.Column("frames_concealed", sa.BigInteger, nullable=False),
        sa.Column("frames_missing", sa.BigInteger),
        sa.Column("packets", sa.BigInteger, nullable=False),
        sa.Column("packets_lost", sa.BigInteger, nullable=False),
        sa.Column("packets_late", sa.BigInteger),
        sa.Column("packets_replayed", sa.BigInteger),
        sa.Column("packets_tampered", sa.BigInteger),
        sa.Column("restarts", sa.BigInteger),
        sa.Column("dtmf", TEXT),
        sa.Column("setup", sa.JSON),
        *_stamp("calls"),
        sa.PrimaryKeyConstraint("call_id"),
    )
    op.create_table(
        "call_seconds",
        sa.Column("call_id", TEXT, nullable=False),
        sa.Column("second", sa.BigInteger, nullable=False),
        sa.Column("frames", sa.BigInteger, nullable=False),
        sa.Column("payload_kbps", sa.Double, nullable=False),
        sa.Column("wire_kbps", sa.Double, nullable=False),
        sa.Column("added_delay_ms", sa.Double, nullable=False),
        sa.Column("mouth_to_ear_ms", sa.Double, nullable=False),
        sa.Column("network_loss", sa.Double, nullable=False),
        sa.Column("residual_loss", sa.Double, nullable=False),
        sa.Column("jitter_ms", sa.Double, nullable=False),
        sa.Column("mos", sa.Double, nullable=False),
        sa.Column("stoi", sa.Double),
        *_stamp("call_seconds"),
        sa.PrimaryKeyConstraint("call_id", "second"),
    )
    op.create_table(
        "call_audio",
        sa.Column("call_id", TEXT, nullable=False),
        sa.Column("start", sa.BigInteger, nullable=False),
        sa.Column("pcm", sa.LargeBinary, nullable=False),
        sa.Column("heard_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("call_id", "start"),
    )
    op.create_table(
        "recordings",
        sa.Column("source", TEXT, nullable=False),
        sa.Column("format", TEXT),
        sa.Column("sample_rate", sa.BigInteger),
        sa.Column("channels", sa.BigInteger),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("level_dbfs", sa.Double),
        sa.Column("peak_dbfs", sa.Double),
        sa.Column("complete", sa.Boolean, nullable=False),
        *_stamp("recordings"),
        sa.PrimaryKeyConstraint("source"),
    )
    op.create_table(
        "transcripts",
        sa.Column("source", TEXT, nullable=False),
        sa.Column("start", sa.Double, nullable=False),
        sa.Column("end", sa.Double, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("confidence", sa.Double),
        sa.Column("words", sa.JSON, nullable=False),
        sa.Column("final", sa.Boolean, nullable=False),
        sa.Column("recognizer", TEXT, nullable=False),
        sa.Column("calibrator", TEXT),
        *_stamp("transcripts"),
        sa.PrimaryKeyConstraint("source", "start"),
    )
    op.create_table(
        "phonemes",
        sa.Column("source", TEXT, nullable=False),
        sa.Column("phoneme", TEXT, nullable=False),
        sa.Column("start", sa.Double, nullable=False),
        sa.Column("end", sa.Double, nullable=False),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("odds", sa.Double, nullable=False),
        sa.Column("model", TEXT, nullable=False),
        *_stamp("phonemes"),
        sa.PrimaryKeyConstraint("source", "start"),
    )
    op.create_table(
        "open_sources",
        sa.Column("source", TEXT, nullable=False),
        sa.Column("take", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("source", "take"),
    )

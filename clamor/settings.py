"""Every setting, declared once. Options, CLAMOR_* variables and clamor.toml follow from this."""

import logging
import os
import re
import tomllib
from collections.abc import Mapping
from configparser import ConfigParser
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from clamor.errors import ClamorError


def _secret(description: str) -> Meta:
    return Meta(description=description, extra={"secret": True})


class Settings(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    db: Annotated[str, Meta(min_length=1, description="A SQLite path or a SQLAlchemy URL.")] = (
        "clamor.db"
    )

    # Processing
    model: Annotated[
        tuple[str, ...],
        Meta(description="A file from `clamor train`, or `paper` for the paper's bot model."),
    ] = ()
    max_failures: Annotated[
        int, Meta(ge=1, description="Stop when this many records in a row make a processor raise.")
    ] = 100

    # Campaigns and alerts
    campaign_seconds: Annotated[
        int, Meta(ge=0, le=3600, description="Accounts act together if at most this far apart.")
    ] = 60
    campaign_repeats: Annotated[
        int, Meta(ge=1, description="Accounts are linked once they have acted together this often.")
    ] = 2
    campaign_crowd: Annotated[
        int, Meta(ge=2, description="What more accounts than this share together is no evidence.")
    ] = 400
    alert: Annotated[
        tuple[Literal["bot", "campaign"], ...], Meta(description="A rule that raises alerts.")
    ] = ("bot", "campaign")
    webhook: Annotated[str | None, _secret("Alerts are posted to this URL, signed.")] = None
    webhook_secret: Annotated[str | None, _secret("The key that signs webhooks.")] = None
    slack_webhook: Annotated[str | None, _secret("Alerts are posted to this Slack URL.")] = None

    # Summaries
    summarizer: Annotated[
        Literal["auto", "lead", "fuzzy", "sumsat", "relevance", "pointer", "abstractive"],
        Meta(description="How documents are summarized."),
    ] = "auto"
    sentences: Annotated[
        Annotated[int, Meta(ge=1)] | None, Meta(description="A summary's length in sentences.")
    ] = None
    words: Annotated[
        Annotated[int, Meta(ge=1)] | None, Meta(description="A summary's length in words.")
    ] = None
    ratio: Annotated[
        Annotated[float, Meta(gt=0, le=1)] | None,
        Meta(description="A summary's length as a share of the document's words."),
    ] = None
    point_of_view: Annotated[
        str | None, Meta(description="For sumsat: the category to summarize, such as conclusions.")
    ] = None
    abstractive_model: Annotated[
        str, Meta(description="For abstractive: a model's name on Hugging Face, or its folder.")
    ] = "facebook/bart-large-cnn"
    store_documents: Annotated[bool, Meta(description="Store documents' text too.")] = True

    # Calls
    srtp_key: Annotated[
        str | None, _secret("An SRTP master key and salt in base64, instead of a random one.")
    ] = None
    publish_packets: Annotated[bool, Meta(description="Publish calls' encrypted packets.")] = False
    publish_audio: Annotated[bool, Meta(description="Publish what calls' listeners hear.")] = False
    store_audio: Annotated[bool, Meta(description="Store what calls' listeners hear.")] = False

    # Speech
    recognizer: Annotated[
        Annotated[str, Meta(min_length=1)] | None,
        Meta(
            description="`parakeet` (the default with the neural extra), `wav2vec2`, `none`, "
            "or a CTC model's name on Hugging Face or its folder."
        ),
    ] = None

    # Live feeds
    x_token: Annotated[str | None, _secret("The bearer token for X.")] = None
    mastodon_token: Annotated[str | None, _secret("The access token for Mastodon.")] = None

    # Kafka
    broker: Annotated[
        str | None, Meta(description="Kafka's host:port, or several with commas.")
    ] = None
    topic_prefix: Annotated[
        str,
        Meta(pattern=r"^[\w.-]{1,200}$", description="Names the topics and the consumer group."),
    ] = "clamor"
    partitions: Annotated[int, Meta(ge=1, description="Partitions of a topic we create.")] = 12
    kafka_tls: Annotated[bool, Meta(description="Connect to Kafka over TLS.")] = False
    kafka_ca: Annotated[
        str | None, Meta(description="Trust the certificates in this PEM file. Implies TLS.")
    ] = None
    kafka_sasl: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None,
        Meta(description="Log in to Kafka with this mechanism."),
    ] = None
    kafka_username: Annotated[str | None, Meta(description="The SASL user.")] = None
    kafka_password: Annotated[str | None, _secret("The SASL password.")] = None

    # Server
    host: Annotated[
        str, Meta(min_length=1, description="The address to listen on. Past loopback, set a token.")
    ] = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535, description="The port. 0 picks a free one.")] = 8000
    allow_host: Annotated[
        tuple[str, ...], Meta(description="A name by which browsers reach the server.")
    ] = ()
    token: Annotated[str | None, _secret("What the server asks of every client.")] = None

    # Worker
    publish: Annotated[bool, Meta(description="Publish results to the result topics.")] = True
    retention: Annotated[
        str | None, Meta(description="Remove what was stored longer ago than this, such as 30d.")
    ] = None
    metrics: Annotated[
        str | None,
        Meta(description="[HOST:]PORT for metrics and health checks, or `off`."),
    ] = None
    log_format: Annotated[
        Literal["auto", "text", "json"],
        Meta(description="`auto` is JSON for a worker whose output is not a terminal."),
    ] = "auto"

    def secrets(self) -> list[str]:
        """The values that must never be shown."""
        return [value for name in SECRETS if (value := getattr(self, name))]

    def __repr__(self) -> str:
        return "Settings(...)"  # the fields hold passwords


def load_settings(options: Mapping[str, object], file: Path | None = None) -> Settings:
    """Options win over CLAMOR_* variables, which win over the file (default: ./clamor.toml)."""
    values: dict[str, object] = {}
    for layer in (_from_file(file), _from_environment(), options):
        if not _LENGTHS.isdisjoint(layer):
            values = {name: value for name, value in values.items() if name not in _LENGTHS}
        values |= {name: _as_meant(name, value) for name, value in layer.items()}
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise ClamorError(f"Bad setting: {str(error).replace('`$.', '`')}") from None


def choices(name: str) -> list[str]:
    """The values that a setting may have, if they are few."""
    kind = get_args(FIELDS[name].type)[0]
    literals = (each for each in (kind, *get_args(kind)) if get_origin(each) is Literal)
    return [value for literal in literals for value in get_args(literal)]


def _as_meant(name: str, value: object) -> object:
    """Take a value as people write it."""
    if name not in FIELDS:
        likely = "".join(f" Did you mean `{near}`?" for near in get_close_matches(name, FIELDS, 1))
        flat = " Settings stand at the top, under no [section]." * isinstance(value, dict)
        raise ClamorError(f"There is no setting `{name}`.{flat or likely}")
    if name in _LISTS:
        several = value if isinstance(value, list | tuple) else [value]
        return [_one(name, each) for each in several]
    return _one(name, value)


def _one(name: str, value: object) -> object:
    if isinstance(value, os.PathLike) or type(value) is int:
        value = str(value)  # as an option would give it, which suits a port as well as a count
    if not isinstance(value, str) or name in SECRETS:
        return value
    if re.search(r"[\0-\x1f]", value := value.strip()):
        raise ClamorError(
            f"The setting `{name}` has a control character. In TOML, put a Windows path in 'single "
            "quotes', or its backslashes become escapes."
        )
    if allowed := {choice.lower(): choice for choice in choices(name)}:
        if value.lower() not in allowed:
            raise ClamorError(f"`{name}` is one of {', '.join(allowed.values())}, not {value!r}.")
        return allowed[value.lower()]
    if isinstance(FIELDS[name].default, bool):
        return ConfigParser.BOOLEAN_STATES.get(value.lower(), value)
    return with_leading_zero(value) if name == "ratio" else value


def with_leading_zero(value: object) -> object:
    """msgspec takes 0.3 for a number, but not .3."""
    return f"0{value}" if isinstance(value, str) and value.startswith(".") else value


FIELDS = {field.name: field for field in msgspec.structs.fields(Settings)}
SECRETS = [name for name, field in FIELDS.items() if get_args(field.type)[1].extra]
_LISTS = [name for name, field in FIELDS.items() if isinstance(field.default, tuple)]
_LENGTHS = {"sentences", "words", "ratio"}
"""Three ways to say one thing, so each overrides the others."""


def _from_file(file: Path | None) -> dict[str, object]:
    if file is None and (named := os.environ.get("CLAMOR_CONFIG")):
        file = Path(named)
    if file is None:
        return _from_file(Path("clamor.toml")) if Path("clamor.toml").exists() else {}
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise ClamorError(f"Cannot read the settings in {file}: {error}") from None
    return {name.lower().replace("-", "_"): value for name, value in values.items()}


def _from_environment() -> dict[str, object]:
    known = [name.upper() for name in (*FIELDS, "config")]
    for name in (name.removeprefix("CLAMOR_") for name in os.environ if name.startswith("CLAMOR_")):
        if name not in known:
            near = "".join(f" Did you mean CLAMOR_{n}?" for n in get_close_matches(name, known, 1))
            logging.getLogger(__name__).warning("CLAMOR_%s is no setting.%s", name, near)
    return {
        name: value.split(",") if name in _LISTS else value
        for name in Settings.__struct_fields__
        if (value := os.environ.get(f"CLAMOR_{name.upper()}"))
    }

"""Posts alerts to a Standard Webhooks receiver (standardwebhooks.com) and to Slack.

A webhook's URL is a secret, so no error here repeats it, or anything that the server said.
"""

import hmac
import re
import ssl
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from urllib import request
from urllib.parse import urlsplit

from xxhash import xxh3_128_hexdigest

from clamor.errors import ClamorError, DeliveryFailed
from clamor.settings import Settings

TIMEOUT_SECONDS = 15
_LONGEST_PAUSE_SECONDS = 3600
_REFUSALS = {400, 410, 413, 422}
"""Statuses that no retry changes. Others, such as 401 or 404, pass once the receiver is mended."""
_MAKE_A_SECRET = 'Make one with: echo "whsec_$(openssl rand -base64 32)"'


def deliverers(settings: Settings) -> dict[str, Callable[[bytes], None]]:
    """For each destination that is set, a function that delivers one payload or raises."""
    found: dict[str, Callable[[bytes], None]] = {}
    if settings.webhook:
        receiver, key = _Receiver("webhook", settings.webhook), _key(settings.webhook_secret)
        found["webhook"] = lambda payload: receiver.post(payload, _signed(key, payload))
    if settings.slack_webhook:
        slack = _Receiver("slack_webhook", settings.slack_webhook)
        found["slack"] = lambda payload: slack.post(payload, {})
    return found


class _Receiver:
    def __init__(self, setting: str, url: str) -> None:
        self._url = url.strip()
        if not _is_web_address(self._url):
            raise ClamorError(
                f"The setting {setting} must be a URL such as https://example.com/hook, "
                "in ASCII, with no spaces and no user name or password."
            )
        # Without the stock handlers, no redirect is followed and every status is returned.
        self._opener = request.OpenerDirector()
        for handler in (request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler):
            self._opener.add_handler(handler())

    def post(self, payload: bytes, headers: Mapping[str, str]) -> None:
        headers = {"Content-Type": "application/json", "User-Agent": "clamor", **headers}
        message = request.Request(self._url, payload, headers)
        try:
            with self._opener.open(message, timeout=TIMEOUT_SECONDS) as answer:
                status, pause = answer.status, answer.headers.get("Retry-After", "")
        except (OSError, HTTPException) as error:
            raise DeliveryFailed(_cause(getattr(error, "reason", error), error)) from None
        if not 200 <= status < 300:
            hint = ", and redirects are not followed" if 300 <= status < 400 else ""
            reason = f"the receiver answered HTTP {status}{hint}"
            raise DeliveryFailed(reason, _seconds(pause), permanent=status in _REFUSALS)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        usable = bool(host) and parts.port != 0 and parts.username is None
    except ValueError:
        return False
    return usable and re.fullmatch(r"(?i:https?)://[!-~]+", url) is not None


def _key(secret: str | None) -> bytes:
    if not secret:
        raise ClamorError(
            "A webhook is set, but no secret to sign it with: set CLAMOR_WEBHOOK_SECRET. "
            + _MAKE_A_SECRET
        )
    if not secret.startswith("whsec_"):
        return secret.encode()
    try:
        key = b64decode(secret.removeprefix("whsec_") + "==")
    except ValueError:
        key = b""
    if not key:
        raise ClamorError(f"The setting webhook_secret needs base64 after whsec_. {_MAKE_A_SECRET}")
    return key


def _signed(key: bytes, payload: bytes) -> dict[str, str]:
    """The id follows from the payload, so it is the same on each attempt. The time is not."""
    message_id, timestamp = f"msg_{xxh3_128_hexdigest(payload)}", str(int(time.time()))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + payload, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }


def _cause(inner: object, outer: Exception) -> str:
    error = inner if isinstance(inner, Exception) else outer
    if isinstance(error, TimeoutError):
        return f"the receiver did not answer within {TIMEOUT_SECONDS} s"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason})"
    detail = error.strerror if isinstance(error, OSError) else None
    return f"the connection failed ({detail or type(error).__name__})"


def _seconds(retry_after: str) -> float | None:
    """Retry-After holds a number of seconds or a date."""
    try:
        if retry_after.isdecimal():
            seconds = float(retry_after)
        else:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0), _LONGEST_PAUSE_SECONDS)

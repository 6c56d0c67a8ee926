"""Requests that carry a token, and the two ways in which a stream's messages arrive."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import aiohttp
import msgspec
from aiohttp import ClientHandlerType, ClientRequest, ClientResponse, ClientSession, WSMsgType
from yarl import URL

from clamor.errors import ClamorError
from clamor.streams.feeds.address import is_loopback, is_secure
from clamor.streams.feeds.feed import Refusal
from clamor.streams.files.splitting import LineSplitter
from clamor.streams.formats import MAX_RECORD

_ANSWER_SECONDS = 20

Messages = AsyncIterator[list[bytes]]
"""An empty list shows only that the connection is alive."""


def new_session(url: URL) -> ClientSession:
    return ClientSession(
        headers={"User-Agent": "clamor"},
        timeout=aiohttp.ClientTimeout(total=None),
        middlewares=[_refuse_errors],
        trust_env=not is_loopback(url),  # for HTTPS_PROXY
    )


async def _refuse_errors(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
    """Sees each response, also the failed handshakes whose body `ws_connect` would drop."""
    response = await send(request)
    if response.status >= 400:
        async with response:
            body = await _start_of(response, 10_000)
        raise Refusal(response.status, body.decode(errors="replace"), response.headers)
    location = response.headers.get("Location")
    if location and 300 <= response.status < 400 and "Authorization" in request.headers:
        target = request.url.join(URL(location))
        if _server(target) != _server(request.url):
            response.close()
            raise ClamorError(
                f"The server redirects to {target.scheme}://{target.host_port_subcomponent}, which"
                " was not sent the token. If you trust it, give its address as --url."
            )
    return response


def _server(url: URL) -> tuple[object, ...]:
    return url.host, url.port, is_secure(url)


def _authorization(token: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}


async def _start_of(response: ClientResponse, limit: int) -> bytes:
    body = b""
    with suppress(TimeoutError, aiohttp.ClientError):
        async with asyncio.timeout(5):
            while len(body) < limit and (more := await response.content.readany()):
                body += more
    return body


async def fetch_json(
    session: ClientSession, url: URL, token: str | None = None, body: object = None
) -> object:
    """A GET, or with `body` a POST."""
    request = session.request(
        "GET" if body is None else "POST", url, json=body, headers=_authorization(token)
    )
    async with asyncio.timeout(_ANSWER_SECONDS), request as response:
        try:
            return msgspec.json.decode(await _start_of(response, MAX_RECORD))
        except (ValueError, msgspec.DecodeError, RecursionError):
            raise Refusal(200, "but not JSON") from None


@asynccontextmanager
async def open_stream(
    session: ClientSession, url: URL, token: str | None, protocols: Sequence[str]
) -> AsyncIterator[Messages]:
    headers = _authorization(token)
    if url.scheme in ("ws", "wss"):
        try:
            socket = await session.ws_connect(
                url,
                headers=headers,
                protocols=protocols,
                autoping=False,  # we must see the pings, to tell a quiet feed from a dead one
                max_msg_size=MAX_RECORD,
                timeout=aiohttp.ClientWSTimeout(ws_close=1),
            )
        except aiohttp.WSServerHandshakeError as error:
            raise Refusal(error.status, "but not a WebSocket") from None
        async with socket:
            yield _frames(socket)
    else:
        async with session.get(url, headers=headers) as response:
            if response.content_type == "text/html":
                raise Refusal(200, "with a web page")
            yield _lines(response)


async def _frames(socket: aiohttp.ClientWebSocketResponse) -> Messages:
    async for frame in socket:
        if frame.type is WSMsgType.ERROR:
            raise aiohttp.ClientError(str(frame.data))
        if frame.type is WSMsgType.PING:
            with suppress(ConnectionError):  # what arrived before the drop is still to be read
                await socket.pong(frame.data)
        if frame.type is WSMsgType.TEXT:
            yield [frame.data.encode()]
        else:
            yield [frame.data if frame.type is WSMsgType.BINARY else b""]


async def _lines(response: ClientResponse) -> Messages:
    splitter = LineSplitter()
    async for chunk in response.content.iter_any():
        yield splitter.feed(chunk)
    yield splitter.finish()

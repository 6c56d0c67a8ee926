"""Listens, and answers until SIGTERM or SIGINT."""

import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from clamor.errors import ClamorError
from clamor.settings import Settings

SHORTEST_TOKEN = 16


def run(settings: Settings, announce: Callable[[str], None]) -> None:
    # SQLite gives up Python's lock at every row, and would wait 5 ms for a busy thread each time.
    sys.setswitchinterval(0.0005)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn passes it on as it ends
    with suppress(KeyboardInterrupt), _listen(settings) as listener:
        _serve(settings, listener, announce)


def _serve(settings: Settings, listener: socket.socket, announce: Callable[[str], None]) -> None:
    import uvicorn  # only now, so that a wrong address is refused at once

    from clamor.storage.store import Store
    from clamor.streams.garbage import collect_seldom
    from clamor.web.app import create_app
    from clamor.web.site import Site

    host, port = listener.getsockname()[:2]
    host = f"[{host}]" if ":" in host else host
    with Store.open(settings.db) as store, Site(store, settings) as site:
        config = uvicorn.Config(
            create_app(site, host),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=30,
        )
        collect_seldom()
        announce(f"Serving {store.database.name} at http://{host}:{port}/ until Ctrl-C.")
        uvicorn.Server(config).run([listener])


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.host.strip("[]"), settings.port
    if settings.token and len(settings.token) < SHORTEST_TOKEN:
        raise ClamorError(f"The token needs {SHORTEST_TOKEN} characters or more.")
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not settings.token and not ip_address(address[0]).is_loopback:
            raise ClamorError(
                f"Other machines could reach {host}, so the server needs a token. "
                "Set CLAMOR_TOKEN to what this prints: openssl rand -hex 16"
            )
        listener = socket.create_server(address[:2], family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        raise ClamorError(
            f"Cannot listen on {host}:{port}: {error}. See --host and --port."
        ) from None
    # Connections inherit this. Without it, a short answer waits 40 ms for its headers' receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener

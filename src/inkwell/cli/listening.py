"""Runs an app on uvicorn."""

import errno
import logging
import signal
import socket
import sys
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from inkwell.accounts.key_guesses import UNGUESSABLE_LENGTH
from inkwell.cli.deadlines import HttpWithDeadlines
from inkwell.domain.errors import ConfigurationError
from inkwell.settings import MAKE_A_KEY, Settings, is_weak_key
from inkwell.web.guards import is_loopback

log = logging.getLogger(__name__)

_GRACE_SECONDS = 10
UNREAD_SECONDS = 120.0


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        remedy = (
            "Stop what uses it, or pass another --port"
            if error.errno == errno.EADDRINUSE
            else "Check --host and --port"
        )
        reason = (error.strerror or str(error)).partition(" (while")[0]
        raise ConfigurationError(f"Cannot listen on {host} port {port}: {reason}. {remedy}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":  # only the kernel knows whether a client still takes what it is sent
        with suppress(OSError):  # an emulated kernel may lack the option
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(UNREAD_SECONDS * 1000))
    return listener


def warn_if_open(settings: Settings, host: str) -> None:
    if not (settings.multi_tenant or settings.api_key or is_loopback(host)):
        log.warning(
            "NO KEY IS SET, and this server listens on %s. ANYONE WHO CAN REACH IT CAN READ AND CHANGE "
            "THIS MEMORY. Set INKWELL_API_KEY, or listen on 127.0.0.1.",
            host,
        )
    elif not settings.multi_tenant and settings.api_key and is_weak_key(settings.api_key):
        log.warning("INKWELL_API_KEY is easy to guess. %s", MAKE_A_KEY)
    elif not settings.multi_tenant and 0 < len(settings.api_key) < UNGUESSABLE_LENGTH:
        log.warning(
            "INKWELL_API_KEY has under %d characters, so whoever guesses at it shuts out the other clients at "
            "their address. Behind a proxy that is all of them, unless INKWELL_TRUSTED_PROXIES is set. %s",
            UNGUESSABLE_LENGTH,
            MAKE_A_KEY,
        )


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def http_config(app: ASGIApp) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        lifespan="on",
        log_config=None,
        access_log=False,  # URLs hold queries and one-time links
        proxy_headers=False,  # the app decides which proxies to believe
        server_header=False,
        http=HttpWithDeadlines,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )


def http_server(app: ASGIApp) -> uvicorn.Server:
    return uvicorn.Server(http_config(app))


def serve_until_signalled(app: ASGIApp, listener: socket.socket) -> None:
    server = http_server(app)

    def stop(*_: object) -> None:
        server.should_exit = True

    # Having shut down, uvicorn raises the signal again. This handler takes it, so that the exit code is 0.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    server.run([listener])

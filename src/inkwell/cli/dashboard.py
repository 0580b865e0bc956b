"""`inkwell dashboard`, and the dashboard beside a single user's MCP server."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import click

from inkwell.app import dashboard_app
from inkwell.cli.listening import http_server, listen, serve_until_signalled, url_of, warn_if_open
from inkwell.cli.logs import configure_logging
from inkwell.cli.opening import holds_teams
from inkwell.cli.options import data_path_option, json_option, model_option, settings_from
from inkwell.cli.output import show
from inkwell.domain.errors import ConfigurationError
from inkwell.settings import Settings
from inkwell.teams.single_user import SingleUser

log = logging.getLogger(__name__)

_PORTS = range(8193, 8293)
_STOP_SECONDS = 15


@click.command()
@data_path_option
@model_option
@click.option("--host", help="The address to listen on. [default: as the server's, 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: the first free port from 8193]")
@json_option
def dashboard(host: str | None, port: int | None, as_json: bool, **flags: Any) -> None:
    """Serve the dashboard and the REST routes of a single user's memory."""
    settings = settings_from(dashboard_host=host, dashboard_port=port, **flags)
    configure_logging(as_json=settings.log_format == "json")
    if holds_teams(settings):
        raise ConfigurationError(
            f"{settings.data_path} holds teams, and their server has the dashboard at /. "
            "Start that, or point --data-path at a single user's folder."
        )
    with _listen(settings) as listener, closing(SingleUser(settings)) as user:
        user.start()
        show({"url": url_of(listener)}, as_json, lambda reply: [f"The dashboard is at {reply['url']}"])
        serve_until_signalled(dashboard_app(user), listener)


@contextmanager
def dashboard_beside(user: SingleUser) -> Iterator[None]:
    """On a thread and a port of its own. If that port cannot be had, the agent still gets its memory."""
    try:
        listener = _listen(user.settings)
    except ConfigurationError as error:
        log.warning("No dashboard on a port of its own. %s", error.message)
        yield
        return
    server = http_server(dashboard_app(user))
    thread = threading.Thread(target=server.run, args=([listener],), name="dashboard", daemon=True)
    thread.start()
    log.info("The dashboard is at %s", url_of(listener))
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(_STOP_SECONDS)


def _listen(settings: Settings) -> socket.socket:
    host = settings.dashboard_host or settings.host
    warn_if_open(settings, host)
    *tried_first, last = _PORTS if settings.dashboard_port is None else [settings.dashboard_port]
    for port in tried_first:
        with suppress(ConfigurationError):
            return listen(host, port)
    return listen(host, last)

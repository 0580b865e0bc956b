"""`inkwell serve`."""

import logging
import os
import signal
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, TextIO

import click

from inkwell.cli.logs import configure_logging
from inkwell.cli.options import server_options, settings_from

if TYPE_CHECKING:
    from inkwell.settings import Settings
    from inkwell.teams.single_user import SingleUser

log = logging.getLogger(__name__)


@click.command()
@server_options
def serve(**flags: Any) -> None:
    """Serve MCP, as `inkwell` does with no command."""
    run_server(settings_from(**flags))


def run_server(settings: "Settings") -> None:
    configure_logging(as_json=settings.log_format == "json")
    if settings.multi_tenant:
        settings.check_multi_tenant()
    if settings.workers > 1:  # a stdio server need not wait for the import
        from inkwell.cli.workers.launch import check_workers

        check_workers(settings, with_teams=settings.multi_tenant)
    if settings.transport == "stdio":
        _serve_stdio(settings)
    else:
        _serve_network(settings)


def _serve_network(settings: "Settings") -> None:
    from inkwell.app import create_app
    from inkwell.cli.listening import listen, serve_until_signalled, url_of, warn_if_open
    from inkwell.cli.workers.launch import become_supervisor

    with listen(settings.host, settings.port) as listener:
        app = create_app(settings)
        warn_if_open(settings, settings.host)
        path = "/sse" if settings.transport == "sse" and not settings.multi_tenant else "/mcp"
        log.info("Serving %s at %s%s", settings.data_path, url_of(listener), path)
        if settings.workers > 1:
            become_supervisor(app.state.host, listener)
        with _dashboard(None if settings.multi_tenant else app.state.host):
            serve_until_signalled(app, listener)


def _serve_stdio(settings: "Settings") -> None:
    from inkwell.teams.single_user import SingleUser

    wire = _claim_stdout()
    user = SingleUser(settings)

    def shut_down(*_: object) -> None:
        # A thread is blocked on standard input, and an ordinary exit would wait for it.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        user.close()
        sys.stderr.flush()
        os._exit(0)

    user.start()  # the model loads while the SDK is imported
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, shut_down)

    import anyio

    from inkwell.mcp.server import build_server
    from inkwell.mcp.stdio import serve_stdio
    from inkwell.operations.dispatcher import Dispatcher

    if settings.sync_minutes:  # most sessions need not wait for its import
        from inkwell.operations.sync_timer import start_sync_timer

        start_sync_timer(user)
    with _dashboard(user):
        server = build_server(Dispatcher(user))
        anyio.run(serve_stdio, server, wire, backend_options={"use_uvloop": sys.platform != "win32"})
    shut_down()


def _dashboard(user: "SingleUser | None") -> AbstractContextManager[None]:
    if user is None or not user.settings.dashboard_on_own_port:
        return nullcontext()
    from inkwell.cli.dashboard import dashboard_beside

    return dashboard_beside(user)


def _claim_stdout() -> TextIO:
    """Keep the real standard output for the protocol; whatever a library prints goes to standard error."""
    wire = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    return wire

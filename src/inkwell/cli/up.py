"""`inkwell up`: a multi-tenant server for this computer, with no settings."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from inkwell.accounts.principals import teams_of
from inkwell.accounts.tokens import new_token
from inkwell.app import create_app
from inkwell.cli.listening import listen, serve_until_signalled, url_of
from inkwell.cli.logs import configure_logging
from inkwell.cli.options import (
    data_path_option,
    host_option,
    json_option,
    model_option,
    port_option,
    settings_from,
    workers_option,
)
from inkwell.cli.output import show
from inkwell.cli.workers.launch import become_supervisor, check_workers
from inkwell.domain.clients import setup_for
from inkwell.domain.principal import COMMAND_LINE
from inkwell.operations.admin.teams import create_team
from inkwell.operations.dispatcher import Dispatcher
from inkwell.store.durable import make_folder
from inkwell.store.failures import storage_errors

_ADMIN_KEY_FILE = ".admin-key"
_FIRST_TEAM = "default"


@click.command()
@data_path_option
@host_option
@port_option
@workers_option
@model_option
@json_option
def up(as_json: bool, **flags: Any) -> None:
    """Serve teams on this computer, making keys on the first run."""
    given = settings_from(**flags)
    configure_logging(as_json=given.log_format == "json")
    check_workers(given, with_teams=True)
    # The port comes first: keys are shown once, so none is made for a server that cannot start.
    with listen(given.host, given.port) as listener:
        key_file = None if given.admin_api_key else given.data_path / _ADMIN_KEY_FILE
        admin_key, is_new = _admin_key(key_file) if key_file else (given.admin_api_key, False)
        url = given.public_url or url_of(listener).replace("0.0.0.0", "127.0.0.1").replace("[::]", "[::1]")
        settings = settings_from(
            **flags, multi_tenant=True, transport="streamable-http", public_url=url, admin_api_key=admin_key
        )
        app = create_app(settings)
        instance = app.state.host
        with instance.database.reading() as session:
            is_first_run = not teams_of(session, COMMAND_LINE) and not instance.accounts_are_lost()
        team = (
            Dispatcher(instance).run(create_team, COMMAND_LINE, {"name": _FIRST_TEAM})
            if is_first_run
            else None
        )
        started = {
            "url": settings.public_url,
            "mcp_url": instance.mcp_url,
            "data_path": str(settings.data_path),
            "admin_key": admin_key if is_new else None,
            "admin_key_file": key_file and str(key_file),
            "team": team and team["name"],
            "api_key": team and team["api_key"],
        }
        show(started, as_json, _welcome)
        if settings.workers > 1:
            become_supervisor(instance, listener)
        serve_until_signalled(app, listener)


def _admin_key(path: Path) -> tuple[str, bool]:
    """The key, and whether it was made just now."""
    with storage_errors(f"keep the admin key in {path}"):
        if path.exists() and (kept := path.read_text("utf-8", "replace").strip()):
            return kept, False
        make_folder(path.parent, private=True)
        key = new_token()
        with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(key + "\n")
        return key, True


def _welcome(started: dict[str, Any]) -> Iterator[str]:
    yield "Inkwell is up. Stop it with Ctrl+C."
    yield ""
    yield f"  Dashboard  {started['url']}/"
    yield f"  Console    {started['url']}/admin"
    yield f"  MCP        {started['mcp_url']}"
    yield f"  Data       {started['data_path']}"
    yield ""
    kept = f"kept in {started['admin_key_file']}" if started["admin_key_file"] else "the one that you set"
    yield f"  Admin key  {started['admin_key']} ({kept})" if started["admin_key"] else f"  Admin key  {kept}"
    if started["api_key"]:
        yield f"  Team key   {started['api_key']} (team {started['team']}; shown only this once)"
    yield ""
    yield (
        "Connect Claude Code:" if started["api_key"] else "Connect Claude Code, with a key from the console:"
    )
    yield ""
    yield "  " + setup_for("claude-code", started["mcp_url"], started["api_key"] or "KEY").text
    yield ""

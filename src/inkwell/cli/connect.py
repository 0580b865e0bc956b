"""`connect`: prints what points an agent client at Inkwell."""

from dataclasses import asdict, replace
from typing import Any
from urllib.parse import urlsplit

import click

from inkwell.cli.opening import holds_teams
from inkwell.cli.options import data_path_option, json_option, port_option, settings_from
from inkwell.cli.output import show
from inkwell.domain.clients import (
    CLIENTS,
    HOSTED_CLIENTS,
    KEY_STAND_IN,
    Setup,
    hosted_setup,
    setup_for,
    stdio_setup,
)
from inkwell.domain.errors import InvalidArgument
from inkwell.settings import Settings


@click.command()
@click.argument("client", type=click.Choice([*CLIENTS, *HOSTED_CLIENTS], case_sensitive=False))
@click.option("--url", envvar="INKWELL_URL", help="The server. [default: the public URL, else this computer]")
@click.option("--key", envvar="INKWELL_KEY", help="A team's key. Safer in INKWELL_KEY.")
@click.option("--stdio", is_flag=True, help="No server: the client starts Inkwell on the data folder.")
@data_path_option
@port_option
@json_option
def connect(client: str, url: str | None, key: str | None, stdio: bool, as_json: bool, **flags: Any) -> None:
    """Print an agent client's configuration.

    The configuration goes to standard output, and what to do with it to standard error.
    """
    settings = settings_from(**flags)
    setup = _without_a_server(client, settings) if stdio else _over_http(client, url, key, settings)
    if not as_json:
        click.echo(f"{setup.title}: {setup.where}", err=True)
    show(asdict(setup), as_json, lambda reply: reply["text"].split("\n"))


def _over_http(client: str, url: str | None, key: str | None, settings: Settings) -> Setup:
    address = _mcp_url(url or settings.public_url or f"http://127.0.0.1:{settings.port}")
    if client in HOSTED_CLIENTS:
        return hosted_setup(client, address)
    key = key if key is not None else settings.api_key or None
    is_local = urlsplit(address).hostname in ("127.0.0.1", "localhost", "::1")
    if key is not None or (is_local and not holds_teams(settings)):
        return setup_for(client, address, (key or "").strip())
    setup = setup_for(client, address, KEY_STAND_IN)
    return replace(
        setup, where=f"{setup.where} Put a team's key for {KEY_STAND_IN}; `inkwell keys` makes one."
    )


def _without_a_server(client: str, settings: Settings) -> Setup:
    if client in HOSTED_CLIENTS:
        raise InvalidArgument(
            f"{HOSTED_CLIENTS[client]} cannot start a program. Leave out --stdio, and pass --url."
        )
    if holds_teams(settings):
        raise InvalidArgument(
            f"{settings.data_path} holds teams, which need HTTP. Leave out --stdio, or pass another --data-path."
        )
    return stdio_setup(client, settings.data_path)


def _mcp_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/mcp')}/mcp"
    except ValueError:
        pass
    raise InvalidArgument("--url must be the server's address, such as https://kb.example.com.")

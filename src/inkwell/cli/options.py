"""The flags that commands share, and how they become settings."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from inkwell.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])


def _note_json(context: click.Context, _: click.Parameter, as_json: bool) -> bool:
    context.meta["json"] = as_json  # so that a failure is printed as JSON too
    return as_json


data_path_option = click.option(
    "--data-path", metavar="DIR", help="The data folder. [default: ~/.inkwell/knowledge]"
)
model_option = click.option(
    "--embedding-model", metavar="MODELS", help="Hub ids or folders, in order of preference, or 'none'."
)
host_option = click.option("--host", help="The address to listen on. [default: 127.0.0.1]")
port_option = click.option("--port", type=int, help="The port to listen on. [default: 8192]")
workers_option = click.option(
    "--workers", type=int, metavar="N", help="Processes that serve HTTP. [default: 1]"
)
team_option = click.option("--team", metavar="NAME", help="The team, in a multi-tenant data folder.")
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_note_json, help="Print one JSON value."
)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


server_options = together(
    data_path_option,
    click.option(
        "--transport", type=click.Choice(["stdio", "sse", "streamable-http"]), help="[default: stdio]"
    ),
    host_option,
    port_option,
    workers_option,
    model_option,
    click.option("--multi-tenant", is_flag=True, default=None, help="Serve many teams, each by its keys."),
    click.option("--public-url", metavar="URL", help="The address that clients use."),
    click.option(
        "--admin-api-key", metavar="KEY", help="The operator's key. Safer in INKWELL_ADMIN_API_KEY."
    ),
)
memory_options = together(data_path_option, team_option, model_option, json_option)


def settings_from(**flags: Any) -> "Settings":
    """A command's own flags beat those before its name, which beat variables."""
    from inkwell.settings import load_settings

    given = {name: value for name, value in flags.items() if value is not None}
    return load_settings(**click.get_current_context().find_root().params | given)

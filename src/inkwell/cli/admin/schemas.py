"""`inkwell schema`."""

from typing import Any

import click

from inkwell.cli.admin.running import command
from inkwell.domain.errors import InvalidSchema
from inkwell.operations.admin.contents import reset_schema, save_schema, show_schema
from inkwell.store.encoding import Unreadable, decode_text

_FILE = [click.argument("file", type=click.File("rb"))]


def _read_file(_: object, arguments: dict[str, Any]) -> None:
    try:
        arguments["schema"] = decode_text(arguments.pop("file").read())
    except Unreadable as problem:
        raise InvalidSchema(f"The file cannot be read. {problem.reason}") from None


schema = click.Group(
    help="Show or replace a team's schema. A FILE of - is standard input.",
    commands={
        "show": command(show_schema, lambda reply: reply["text"].splitlines()),
        "set": command(
            save_schema, "Saved the schema.", own=_FILE, without=["text", "expected"], prepare=_read_file
        ),
        "reset": command(reset_schema, "The standard schema applies.", without=["expected"]),
    },
)

"""Every entrance follows from an operation's one declaration."""

from typing import Annotated, NotRequired

import click
from typing_extensions import TypedDict

from inkwell.cli.running import flags
from inkwell.domain.request import about
from inkwell.domain.roles import READER
from inkwell.memory.finding import SearchResult
from inkwell.memory.requests import SearchRequest
from inkwell.operations.declaration import flat_arguments, operation
from inkwell.web.api.openapi import openapi_document


class Source(TypedDict):
    space: str


class WiderRequest(SearchRequest):
    space: Annotated[str, about("Where to look")] = ""


class WiderResult(SearchResult):
    sources: NotRequired[list[Source]]


@operation(READER, "GET /api/wider")
def wider(call, request: WiderRequest) -> WiderResult:
    """Search more widely."""


def test_a_new_argument_and_field_reach_the_schemas_and_flags_with_no_other_change():
    argument = {"type": "string", "description": "Where to look"}
    assert flat_arguments(wider.request)["space"] == argument

    route = openapi_document((wider,))["paths"]["/api/wider"]["get"]
    assert {"name": "space", "in": "query", "required": False, "schema": argument} in route["parameters"]
    reply = route["responses"]["200"]["content"]["application/json"]["schema"]
    assert reply["properties"]["sources"]["items"]["required"] == ["space"]
    assert "count" in reply["required"] and "sources" not in reply["required"]

    command = click.command()(flags(wider, "query")(lambda **options: options))
    given = command.main(["walrus", "--space", "personal", "--limit", "3"], standalone_mode=False)
    assert (given["query"], given["space"], given["limit"]) == ("walrus", "personal", 3)

"""Serves the REST routes: admit the caller, gather the arguments, dispatch one operation."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from inkwell.domain.errors import InkwellError, InvalidArgument
from inkwell.domain.ids import parse_id
from inkwell.domain.wording import for_people
from inkwell.operations import context, curation, drafts, tools
from inkwell.operations.declaration import AnyOperation, declared_in
from inkwell.operations.demo import buttons
from inkwell.operations.dispatcher import Dispatcher
from inkwell.teams.host import Host
from inkwell.web.api.connecting import connecting
from inkwell.web.api.openapi import openapi_document
from inkwell.web.api.session import admit
from inkwell.web.replies import bearer_key, json_body

# The dashboard sends this, so that what people look at is not counted as what agents ask,
# and so that replies carry the wording for people.
_BROWSING_HEADER = "x-inkwell-browsing"
_OPERATIONS = tuple(
    each for each in declared_in(tools, curation, drafts, context, buttons).values() if each.path
)


def rest_routes(dispatcher: Dispatcher[Host]) -> list[Route]:
    by_path: dict[str, dict[str, AnyOperation]] = {}
    for operation in _OPERATIONS:
        by_path.setdefault(operation.path, {})[operation.method] = operation

    def document(request: Request) -> Response:
        admit(request, dispatcher.host)
        return JSONResponse(openapi_document(_OPERATIONS))

    return [
        *(_route(dispatcher, path, operations) for path, operations in by_path.items()),
        Route("/api/session", lambda request: JSONResponse(admit(request, dispatcher.host)[2])),
        Route("/api/connect", lambda request: JSONResponse(connecting(request, dispatcher.host))),
        Route("/api/openapi.json", document),
    ]


def _route(dispatcher: Dispatcher[Host], path: str, operations: Mapping[str, AnyOperation]) -> Route:
    async def answer(request: Request) -> Response:
        operation = operations["GET" if request.method == "HEAD" else request.method]
        await request.body()  # first, so that a key that ends while the body arrives is not let in
        _, access, _ = await run_in_threadpool(admit, request, dispatcher.host)
        if _BROWSING_HEADER in request.headers and bearer_key(request) is None:
            access = replace(access, browsing=True)
        try:
            result = await dispatcher.call(operation, access, await _arguments(request, operation))
        except InkwellError as error:
            if access.browsing and error.for_people:
                error.details["for_people"] = error.for_people
            raise
        reply = result.model_dump() if isinstance(result, BaseModel) else result
        if access.browsing and "warnings" in reply:
            plain_warnings = dict.fromkeys(filter(None, map(for_people, reply["warnings"])))
            reply = {**reply, "warnings_for_people": list(plain_warnings)}
        return JSONResponse(reply)

    return Route(path, answer, methods=list(operations))


async def _arguments(request: Request, operation: AnyOperation) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name in request.query_params.keys() - {"team"}:
        values = request.query_params.getlist(name)
        searching = name == "q" and "query" in operation.request.model_fields
        arguments["query" if searching else name] = values if len(values) > 1 else values[0]
    if operation.method != "GET":
        arguments |= await json_body(request)
    if entry_id := request.path_params.get("id"):
        if parse_id(str(arguments.get("entry_id") or entry_id)) != parse_id(entry_id):
            raise InvalidArgument(
                "entry_id differs from the id in the path. Leave it out.", argument="entry_id"
            )
        arguments["entry_id"] = entry_id
    return arguments

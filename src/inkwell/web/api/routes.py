"""Serves the REST routes: admit the caller, gather the arguments, run one operation."""

from collections.abc import Mapping
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from inkwell.domain.errors import InvalidArgument
from inkwell.domain.ids import parse_id
from inkwell.web.api.endpoints import ENDPOINTS, Endpoint
from inkwell.web.api.openapi import openapi_document
from inkwell.web.dashboard.gate import Admission, Gate
from inkwell.web.replies import json_body

# The dashboard sends this, so that what people look at is not counted as what agents ask.
_BROWSING_HEADER = "x-inkwell-browsing"


def rest_routes(admit: Gate) -> list[Route]:
    by_path: dict[str, dict[str, Endpoint]] = {}
    for endpoint in ENDPOINTS:
        by_path.setdefault(endpoint.path, {})[endpoint.method] = endpoint

    def session(request: Request) -> Response:
        return JSONResponse(describe_session(admit(request)))

    def document(request: Request) -> Response:
        admit(request)
        return JSONResponse(openapi_document())

    return [
        *(_route(path, endpoints, admit) for path, endpoints in by_path.items()),
        Route("/api/session", session),
        Route("/api/openapi.json", document),
    ]


def describe_session(admission: Admission) -> dict[str, Any]:
    access = admission.workspace.access
    return {
        "name": access.author,
        "team": access.team_name if admission.visitor else None,
        "team_id": access.team_id,
        "teams": list(admission.teams),
        "can_write": access.can_write,
        "csrf_token": admission.csrf_token,
    }


def _route(path: str, endpoints: Mapping[str, Endpoint], admit: Gate) -> Route:
    async def answer(request: Request) -> Response:
        endpoint = endpoints["GET" if request.method == "HEAD" else request.method]
        workspace = (await run_in_threadpool(admit, request)).workspace
        if _BROWSING_HEADER in request.headers and not _has_bearer_key(request):
            workspace = workspace.browsing()
        arguments = await _arguments(request, endpoint)
        return await run_in_threadpool(lambda: JSONResponse(endpoint.run(workspace, arguments)))

    return Route(path, answer, methods=list(endpoints))


def _has_bearer_key(request: Request) -> bool:
    return request.headers.get("authorization", "").lower().startswith("bearer")


async def _arguments(request: Request, endpoint: Endpoint) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name in request.query_params.keys() - {"team"}:
        values = request.query_params.getlist(name)
        searching = name == "q" and "query" in endpoint.request.model_fields
        arguments["query" if searching else name] = values if len(values) > 1 else values[0]
    if endpoint.method != "GET":
        arguments |= await json_body(request)
    if entry_id := request.path_params.get("id"):
        if parse_id(str(arguments.get("entry_id") or entry_id)) != parse_id(entry_id):
            raise InvalidArgument(
                "entry_id differs from the id in the path. Leave it out.", argument="entry_id"
            )
        arguments["entry_id"] = entry_id
    return arguments

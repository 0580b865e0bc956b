"""The OpenAPI document, derived from the operations' requests and results."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from inkwell import __version__
from inkwell.operations.declaration import AnyOperation, flat_arguments
from inkwell.web.api.connecting import Connecting
from inkwell.web.api.session import Session

Shape = dict[str, Any]

_TEAM = {
    "name": "team",
    "in": "query",
    "description": "For a login or admin key with several teams; by default the first.",
    "schema": {"type": "string"},
}
_ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string", "format": "uuid"}}
_WARNINGS = {
    "description": "Where an argument was not taken as it was sent.",
    "type": "array",
    "items": {"type": "string"},
}


class Error(TypedDict):
    error: str
    code: str


@cache
def openapi_document(operations: tuple[AnyOperation, ...]) -> Shape:
    paths: dict[str, Shape] = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _with_arguments(operation)
    paths["/api/session"] = {
        "get": _described("session", "Say who is calling and what they may do.", _shape_of(Session))
    }
    paths["/api/connect"] = {
        "get": _described("connect", "Say how to point an agent at this memory.", _shape_of(Connecting))
    }
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Inkwell",
            "version": __version__,
            "description": "One team's memory. These routes run the same operations as the MCP tools.",
        },
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Error": _shape_of(Error)},
        },
    }


def _described(name: str, summary: str, reply: Shape) -> Shape:
    return {
        "operationId": name,
        "summary": summary,
        "parameters": [_TEAM],
        "responses": {
            "200": {"description": "Done.", **_json(reply)},
            "default": {"description": "Refused or failed.", **_json({"$ref": "#/components/schemas/Error"})},
        },
    }


def _with_arguments(operation: AnyOperation) -> Shape:
    reply, fields = _shape_of(operation.result), flat_arguments(operation.request)
    if fields.keys() - operation.request.required():
        reply["properties"].setdefault("warnings", _WARNINGS)
    described = _described(operation.name, operation.summary, reply)
    if "{id}" in operation.path:
        described["parameters"].append(_ID)
        del fields["entry_id"]
    required = [name for name in operation.request.required() if name in fields]
    if operation.method in ("POST", "PATCH"):
        body = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
        return described | {"requestBody": {"required": bool(required), **_json(body)}}
    described["parameters"] += [
        {
            "name": "q" if name == "query" else name,
            "in": "query",
            "required": name in required,
            "schema": shape,
        }
        for name, shape in fields.items()
    ]
    return described


def _shape_of(result: type) -> Shape:
    """With each $ref written out, so that a reply's schema stands alone."""
    shape = TypeAdapter(result).json_schema(mode="serialization")
    parts = shape.pop("$defs", {})

    def whole(node: Any) -> Any:
        if isinstance(node, dict) and "$ref" in node:
            return whole(parts[node["$ref"].rpartition("/")[2]])
        if isinstance(node, dict):
            return {key: whole(value) for key, value in node.items()}
        return [whole(item) for item in node] if isinstance(node, list) else node

    return dict(whole(shape))


def _json(shape: Shape) -> Shape:
    return {"content": {"application/json": {"schema": shape}}}

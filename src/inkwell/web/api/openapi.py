"""The OpenAPI document. Arguments come from the operations' own request models."""

from functools import cache
from typing import Any

from inkwell import __version__
from inkwell.web.api.endpoints import ENDPOINTS, Endpoint
from inkwell.web.api.reply_shapes import ERROR, REPLIES, Shape

_ARGUMENTS = {
    "around": "Only this entry and its neighbours.",
    "as_of": "What was true at this ISO timestamp, or at the end of this day (UTC).",
    "content": "Markdown. Link to other entries with [label](kb://<id>).",
    "cursor": "The next_cursor of the page before.",
    "days": "How many days to cover, today included; up to 366.",
    "entry_id": "The entry to update or supersede.",
    "entry_type": "One of the schema's types.",
    "expand": "Hubs whose members stay in a collapsed graph.",
    "force": "Create even if an entry of this title, or this very fact, exists.",
    "history": "Add the entry's versions and earlier texts.",
    "hops": "1, or 2 to follow links one step further.",
    "if_revision": "Fail with a conflict unless the entry is still at this revision.",
    "include_superseded": "Take in old versions too.",
    "known_at": "What had been recorded by this ISO timestamp, or by the end of this day (UTC).",
    "limit": "The most items to return; clamped.",
    "max_nodes": "With more nodes than this, fold members into their hubs. 0 is no limit.",
    "part_of": "Ids of hubs. As a filter, all must match.",
    "purge": "Erase the text from history and the index too. This cannot be undone.",
    "query": "Words or a question.",
    "relations_limit": "The most relations in each direction; up to 100.",
    "resource": "A URI or path that the entry is about. An empty one clears it.",
    "revision": "The earlier text to bring back; by default the latest.",
    "supersede": "Write a new version, and keep the old one as history.",
    "tags": "As a filter, all must match.",
    "title": "One line that states the fact.",
    "valid_at": "When the fact became true; by default now.",
}
_TEAM = {
    "name": "team",
    "in": "query",
    "description": "For a login or admin key with several teams; by default the first.",
    "schema": {"type": "string"},
}
_ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string", "format": "uuid"}}


@cache
def openapi_document() -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in ENDPOINTS:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _with_arguments(endpoint)
    paths["/api/session"] = {"get": _operation("session", "Say who is calling and what they may do")}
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
            "schemas": {"Error": ERROR},
        },
    }


def _operation(name: str, summary: str) -> dict[str, Any]:
    return {
        "operationId": name,
        "summary": summary,
        "parameters": [_TEAM],
        "responses": {
            "200": {"description": "Done.", **_json(REPLIES[name])},
            "default": {"description": "Refused or failed.", **_json({"$ref": "#/components/schemas/Error"})},
        },
    }


def _with_arguments(endpoint: Endpoint) -> dict[str, Any]:
    operation = _operation(endpoint.name, endpoint.summary)
    model = endpoint.request.model_json_schema()
    fields = {name: _field(name, shape) for name, shape in model["properties"].items()}
    if "{id}" in endpoint.path:
        operation["parameters"].append(_ID)
        del fields["entry_id"]
    required = [name for name in model.get("required", ()) if name in fields and not endpoint.all_optional]
    if endpoint.has_body:
        body = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
        return operation | {"requestBody": {"required": bool(required), **_json(body)}}
    operation["parameters"] += [
        {
            "name": "q" if name == "query" else name,
            "in": "query",
            "required": name in required,
            "description": shape.pop("description"),
            "schema": shape,
        }
        for name, shape in fields.items()
    ]
    return operation


def _field(name: str, shape: Shape) -> Shape:
    """Without the null alternative, and without a date-time format, as a bare date will do too."""
    plain = shape.get("anyOf", [shape])[0]
    default = {"default": shape["default"]} if shape.get("default") else {}
    kept = {key: plain[key] for key in ("type", "items") if key in plain}
    return kept | default | {"description": _ARGUMENTS[name]}


def _json(shape: Shape) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": shape}}}

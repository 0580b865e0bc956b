"""Entries as kb:// resources, for a person to attach to a conversation."""

from mcp import types

from inkwell.memory.briefing import starting_points
from inkwell.teams.workspace import Workspace

_MARKDOWN = "text/markdown"
# Clients fetch every page of the list as they connect, so it is one page. The template reaches the rest.
_MOST_LISTED = 200
_SHOWN_FIELDS = (
    "id",
    "type",
    "tags",
    "part_of",
    "resource",
    "valid_at",
    "author",
    "superseded_by",
    "current_id",
)

TEMPLATES = [
    types.ResourceTemplate(
        name="entry", uri_template="kb://{id}", description="Any entry, by its id.", mime_type=_MARKDOWN
    )
]


def list_resources(workspace: Workspace) -> types.ListResourcesResult:
    with workspace.memory() as memory:
        entries = memory.read(lambda catalog: starting_points(catalog, memory.schema, _MOST_LISTED))
    return types.ListResourcesResult(
        resources=[
            types.Resource(
                uri=f"kb://{entry.id}", name=entry.title, description=entry.type or None, mime_type=_MARKDOWN
            )
            for entry in entries
        ]
    )


def read_resource(workspace: Workspace, uri: str) -> types.ReadResourceResult:
    entry = workspace.recall({"entry_id": uri, "relations_limit": 1})
    facts = [
        f"- {key}: {', '.join(value) if isinstance(value, list) else value}"
        for key in _SHOWN_FIELDS
        if (value := entry.get(key))
    ]
    text = "\n".join([f"# {entry['title']}", "", *facts, "", entry["content"], ""])
    return types.ReadResourceResult(
        contents=[types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=text)]
    )

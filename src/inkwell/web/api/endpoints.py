"""The REST routes as a table. It is both what is served and what the OpenAPI document describes."""

from collections.abc import Callable
from dataclasses import dataclass

from inkwell.domain.markdown import render_markdown
from inkwell.memory.amend import RetargetRequest
from inkwell.memory.graph_views import GraphRequest
from inkwell.memory.replies import Reply
from inkwell.memory.requests import (
    ForgetRequest,
    HistoryRequest,
    ListRequest,
    NoArguments,
    RecallRequest,
    RememberRequest,
    Request,
    SearchRequest,
    UndoRequest,
)
from inkwell.teams import curation
from inkwell.teams.workspace import Arguments, Workspace
from inkwell.usage.analytics import AnalyticsRequest


@dataclass(frozen=True, slots=True)
class Endpoint:
    method: str
    path: str  # `{id}` is the operation's `entry_id`
    name: str
    summary: str
    run: Callable[[Workspace, Arguments], Reply]
    request: type[Request]
    all_optional: bool = False

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH")


def _rendered(workspace: Workspace, entry: Reply) -> Reply:
    names = curation.names_in(workspace, entry)
    return entry | {"html": render_markdown(entry["content"], names), "names": names}


def _recall_rendered(workspace: Workspace, arguments: Arguments) -> Reply:
    return _rendered(workspace, workspace.recall(arguments))


def _preview(workspace: Workspace, arguments: Arguments) -> Reply:
    return _rendered(workspace, curation.review_draft(workspace, arguments))


_ALL, _ONE = "/api/entries", "/api/entries/{id}"

# fmt: off
ENDPOINTS = (
    Endpoint("GET", _ALL, "list", "List entries by title", Workspace.list, ListRequest),
    Endpoint("POST", _ALL, "remember", "Create, update or supersede an entry",
             Workspace.remember, RememberRequest),
    Endpoint("GET", _ONE, "recall", "Read an entry with its relations", Workspace.recall, RecallRequest),
    Endpoint("PATCH", _ONE, "amend", "Change some fields of an entry and keep the rest",
             curation.amend_entry, RememberRequest, all_optional=True),
    Endpoint("DELETE", _ONE, "forget", "Forget or purge an entry", Workspace.forget, ForgetRequest),
    Endpoint("GET", f"{_ONE}/rendered", "render", "Read an entry with its content as safe HTML",
             _recall_rendered, RecallRequest),
    Endpoint("GET", f"{_ONE}/history", "history", "Read an entry's versions and earlier texts",
             Workspace.history, HistoryRequest),
    Endpoint("POST", f"{_ONE}/undo", "undo", "Bring back an earlier text or a forgotten entry",
             Workspace.undo, UndoRequest),
    Endpoint("POST", f"{_ONE}/retarget", "retarget", "Point an entry's links at the current versions",
             curation.retarget_links, RetargetRequest),
    Endpoint("GET", "/api/search", "search", "Search by keywords and meaning", Workspace.search, SearchRequest),
    Endpoint("GET", "/api/titles", "titles", "Find entries by parts of their titles",
             curation.find_titles, SearchRequest),
    Endpoint("GET", "/api/tags", "tags", "Count the tags in use", Workspace.tags, NoArguments),
    Endpoint("GET", "/api/hubs", "hubs", "List every hub", curation.all_hubs, NoArguments),
    Endpoint("GET", "/api/graph", "graph", "Read entries as nodes and edges", Workspace.graph, GraphRequest),
    Endpoint("GET", "/api/schema", "schema", "Read the schema in force", curation.describe_schema, NoArguments),
    Endpoint("POST", "/api/preview", "preview", "Render and check a draft without saving it",
             _preview, RememberRequest, all_optional=True),
    Endpoint("GET", "/api/doctor", "doctor", "Check the files", Workspace.doctor, NoArguments),
    Endpoint("GET", "/api/findings", "findings", "Check the files, with titles and details",
             curation.list_findings, NoArguments),
    Endpoint("GET", "/api/forgotten", "forgotten", "List what undo can bring back",
             Workspace.forgotten, NoArguments),
    Endpoint("GET", "/api/analytics", "analytics", "Report calls, misses and recalls",
             curation.report_usage, AnalyticsRequest),
)
# fmt: on

"""The operations that people need beside the agents' own. They take raw arguments, as a workspace's do."""

from inkwell.domain.links import find_links
from inkwell.memory.amend import RetargetRequest, amend, parse_amendment, retarget
from inkwell.memory.replies import Reply
from inkwell.memory.requests import NoArguments, SearchRequest
from inkwell.memory.review import parse_draft, review
from inkwell.memory.titles import complete_title, list_hubs, names_of
from inkwell.memory.worklist import worklist
from inkwell.teams.workspace import Arguments, Workspace
from inkwell.usage.analytics import AnalyticsRequest, analytics


def amend_entry(workspace: Workspace, arguments: Arguments) -> Reply:
    with workspace.operation("remember", writes=True) as call:
        memory, (request, kept) = call.memory, parse_amendment(arguments)
        memory.check_for_secrets(request)
        reply = memory.write(lambda writing: amend(writing, memory.schema, request, kept), workspace.writer)
        call.entry_id, call.change = reply["id"], reply["action"]
        return reply


def retarget_links(workspace: Workspace, arguments: Arguments) -> Reply:
    with workspace.operation("remember", writes=True) as call:
        memory, request = call.memory, RetargetRequest.parse(arguments)
        reply = memory.write(lambda writing: retarget(writing, memory.schema, request), workspace.writer)
        call.entry_id, call.change = reply["id"], "updated" if reply["retargeted"] else ""
        return reply


def review_draft(workspace: Workspace, arguments: Arguments) -> Reply:
    draft = parse_draft(arguments)
    with workspace.memory() as memory:
        advice = memory.read_index(lambda catalog, index: review(catalog, index.search, memory.schema, draft))
    return advice | {"content": draft.content, "size": draft.size}


def names_in(workspace: Workspace, entry: Reply) -> dict[str, Reply]:
    """The title and type of everything that a recalled entry, or a draft, mentions."""
    relations = entry.get("relations", {})
    ids = [link.target for link in find_links(entry["content"])] + entry.get("part_of", [])
    ids += [relation["id"] for relation in relations.get("out", []) + relations.get("in", [])]
    with workspace.memory() as memory:
        return memory.read(lambda catalog: names_of(catalog, memory.schema, ids))


def find_titles(workspace: Workspace, arguments: Arguments) -> Reply:
    request = SearchRequest.parse(arguments)
    with workspace.memory() as memory:
        return memory.read(lambda catalog: complete_title(catalog, memory.schema, request))


def all_hubs(workspace: Workspace, arguments: Arguments) -> Reply:
    NoArguments.parse(arguments)
    with workspace.memory() as memory:
        return memory.read(lambda catalog: list_hubs(catalog, memory.schema))


def describe_schema(workspace: Workspace, arguments: Arguments) -> Reply:
    NoArguments.parse(arguments)
    schema = workspace.schema()
    types = {name: rule.model_dump() | {"template": rule.template} for name, rule in schema.types.items()}
    return schema.model_dump() | {"types": types}


def list_findings(workspace: Workspace, arguments: Arguments) -> Reply:
    with workspace.operation("doctor") as call:
        NoArguments.parse(arguments)
        memory = call.memory
        findings = memory.findings(workspace.activity.last_read(workspace.access.team_id))
        return memory.read(lambda catalog: worklist(catalog, memory.schema, findings))


def report_usage(workspace: Workspace, arguments: Arguments) -> Reply:
    days = AnalyticsRequest.parse(arguments).span
    usage = workspace.activity.report(workspace.access.team_id, days)
    with workspace.memory() as memory:
        return memory.read(lambda catalog: analytics(catalog, memory.schema, usage, days))

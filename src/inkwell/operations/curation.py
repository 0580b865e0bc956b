"""The operations that people need beside the agents' tools."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from inkwell.domain.errors import Forbidden
from inkwell.domain.links import find_links
from inkwell.domain.markdown import render_markdown
from inkwell.domain.roles import READER, WRITER
from inkwell.memory import agenda as judging
from inkwell.memory import changes as changing
from inkwell.memory import doctor_reports, listing, requests, timeline
from inkwell.memory import reinstate as reinstating
from inkwell.memory import retarget as retargeting
from inkwell.memory import surroundings as surrounding
from inkwell.memory import titles as naming
from inkwell.memory import undo as undoing
from inkwell.memory.advice import Advice
from inkwell.memory.arguments import Id
from inkwell.memory.graph import GraphView, graph_view
from inkwell.memory.recall import Recalled
from inkwell.memory.remember import Remembered
from inkwell.memory.replies import Changed, Named
from inkwell.memory.review import DraftRequest, review
from inkwell.memory.space import Circle
from inkwell.operations import tools
from inkwell.operations.declaration import operation
from inkwell.operations.dispatcher import MemoryCall
from inkwell.usage import analytics as usage


class Rendering(TypedDict):
    html: str
    names: dict[str, Named]  # of all that the entry mentions


class Rendered(Recalled, Rendering, surrounding.Surroundings):
    pass


class Preview(Advice, Rendering):
    content: str


class Job(TypedDict):
    stage: str
    done: int
    total: int


class Jobs(TypedDict):
    jobs: list[Job]


class PatchRequest(requests.AmendRequest):
    # Required, or a path that ends in "undefined" would count as naming no entry, and create one.
    entry_id: Id


@operation(WRITER, "PATCH /api/entries/{id}", counts_as="remember")
def amend(call: MemoryCall, request: PatchRequest) -> Remembered:
    """Change some fields of an entry and keep the rest."""
    return tools.store(call, request)


@operation(READER, "GET /api/entries/{id}/rendered", counts_as="recall")
def render(call: MemoryCall, request: requests.RecallRequest) -> Rendered:
    """Read an entry with its content as safe HTML."""
    entry = tools.recall.handler(call, request)
    related = (item["id"] for item in entry["relations"]["out"] + entry["relations"].get("in", []))
    return {
        **entry,
        **_rendering(call, entry["content"], [*entry["part_of"], *related]),
        **call.space.read(surrounding.surroundings, entry["id"], request),
    }


@operation(READER, "GET /api/entries/{id}/links", counts_as="")
def links(call: MemoryCall, request: surrounding.LinksRequest) -> surrounding.Links:
    """List an entry's backlinks, or its own links, a hundred at a time."""
    return call.space.read(surrounding.links, request)


@operation(READER, "POST /api/preview", counts_as="")
def preview(call: MemoryCall, request: DraftRequest) -> Preview:
    """Render and check a draft without saving it."""
    return {
        **call.space.read(review, request),
        "content": request.content,
        **_rendering(call, request.content),
    }


@operation(READER, "GET /api/entries/{id}/history")
def history(call: MemoryCall, request: requests.EntryRequest) -> timeline.Timeline:
    """Read an entry's versions and earlier texts."""
    return call.space.read(timeline.timeline, request.entry_id)


@operation(READER, "GET /api/forgotten", counts_as="history")
def forgotten(call: MemoryCall, request: requests.ForgottenRequest) -> timeline.ForgottenEntries:
    """List what undo can bring back."""
    return call.space.read(timeline.forgotten_entries, request.max_entries)


@operation(WRITER, "POST /api/entries/{id}/undo")
def undo(call: MemoryCall, request: requests.UndoRequest) -> Changed:
    """Bring back an earlier text or a forgotten entry, or take back its last verdict."""
    call.record.entry_id, call.record.change = request.entry_id, "restored"
    reply = call.memory.write(undoing.undo, request, writer=call.access.writer)
    call.record.change = "unresolved" if reply["action"] == "undone" else "restored"
    return reply


@operation(WRITER, "POST /api/entries/{id}/reinstate", counts_as="undo")
def reinstate(call: MemoryCall, request: requests.ReinstateRequest) -> reinstating.Reinstated:
    """Make the version before a mistaken one current again."""
    call.record.entry_id, call.record.change = request.entry_id, "reinstated"
    return call.memory.write(reinstating.reinstate, request, writer=call.access.writer)


@operation(READER, "GET /api/changes", counts_as="history")
def changes(call: MemoryCall, request: requests.ChangesRequest) -> changing.Changes:
    """List what was done lately, by whom, and how to take it back."""
    return call.space.read(changing.changes, request)


@operation(READER, "GET /api/agenda", counts_as="doctor", lane="checks")
def agenda(call: MemoryCall, request: requests.InSpace) -> judging.Agenda:
    """List disputed and unjudged pairs, and entries that are about to expire."""
    return call.read_at_length(judging.agenda)


@operation(WRITER, "POST /api/entries/{id}/retarget", counts_as="remember")
def retarget(call: MemoryCall, request: requests.RetargetRequest) -> retargeting.Retargeted:
    """Point an entry's links at the current versions."""
    reply = retargeting.retarget(call.space, request, call.access.writer)
    call.record.entry_id, call.record.change = reply["id"], "updated" if reply["retargeted"] else ""
    return reply


@operation(READER, "GET /api/titles", counts_as="")
def titles(call: MemoryCall, request: requests.SearchRequest) -> naming.TitleMatches:
    """Find entries by parts of their titles."""
    return call.space.read(naming.complete_title, request)


@operation(READER, "GET /api/tags/matching", counts_as="")
def matching_tags(call: MemoryCall, request: requests.MatchingTagsRequest) -> listing.TagsResult:
    """Find tags by a part of their names."""
    return call.space.read(listing.matching_tags, request)


@operation(READER, "GET /api/hubs", counts_as="")
def hubs(call: MemoryCall, request: requests.HubsRequest) -> naming.Hubs:
    """List the hubs."""
    return call.space.read(naming.list_hubs, request)


@operation(READER, "GET /api/graph", lane="surveys")
def graph(call: MemoryCall, request: requests.GraphRequest) -> GraphView:
    """Read entries as nodes and edges."""
    return call.read_at_length(graph_view, request)


@operation(READER, "GET /api/findings", counts_as="doctor", lane="checks")
def findings(call: MemoryCall, request: requests.InSpace) -> doctor_reports.Worklist:
    """Check the files, with titles and details."""
    call.memory.upkeep.reread(call.progress)
    return call.read_at_length(doctor_reports.worklist, call.usage.last_read(call.access.team_id))


# A lane of its own, since the others may be full of calls that wait for the very job.
@operation(READER, "GET /api/activity", counts_as="", lane="activity")
def activity(call: MemoryCall, request: requests.InSpace) -> Jobs:
    """Say how far each long job on the memory is."""
    running = call.memory.activities.current()
    return {"jobs": [{"stage": job.stage, "done": job.done, "total": job.total} for job in running]}


@operation(READER, "GET /api/analytics", counts_as="", lane="surveys")
def analytics(call: MemoryCall, request: usage.AnalyticsRequest) -> usage.Analytics:
    """Report calls, misses and recalls."""
    _require_own_usage(call)
    return call.space.read(
        usage.analytics, call.usage.report(call.access.team_id, request.days), request.days
    )


@operation(WRITER, "POST /api/analytics/dismiss", counts_as="")
def dismiss(call: MemoryCall, request: usage.DismissRequest) -> usage.Dismissed:
    """Take a missed search off the list, until it is missed again."""
    _require_own_usage(call)
    return {"dismissed": call.usage.store().dismiss(call.access.team_id, request.query)}


def _require_own_usage(call: MemoryCall) -> None:
    if call.space.circle == Circle.SHARED:
        raise Forbidden(
            f"Team {call.space.name} shares its entries, not its usage. Open it as one of its members."
        )


def _rendering(call: MemoryCall, content: str, others: Iterable[str] = ()) -> Rendering:
    names = call.space.read(naming.names_of, [*(link.target for link in find_links(content)), *others])
    return {"html": render_markdown(content, names), "names": names}

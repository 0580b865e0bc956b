"""The operations that agents have as tools, in the order in which they are offered."""

from operator import itemgetter

from typing_extensions import TypedDict

from inkwell.domain.errors import InvalidArgument
from inkwell.domain.roles import READER, WRITER
from inkwell.domain.secrets import redact
from inkwell.memory import doctor_reports, finding, listing, requests
from inkwell.memory import forget as forgetting
from inkwell.memory import move as moving
from inkwell.memory import recall as recalling
from inkwell.memory import remember as remembering
from inkwell.memory import resolve as resolving
from inkwell.memory.reading import Reading
from inkwell.memory.space import read_together
from inkwell.operations.declaration import Tool, operation
from inkwell.operations.dispatcher import MemoryCall
from inkwell.store.failures import partly_done


class Rebuilt(TypedDict):
    success: bool
    entries_indexed: int
    schema_warnings: dict[str, int]


_SEARCH = Tool(
    "Search the team's memory by meaning and keyword. Call this first: before a task, a diagnosis, a design "
    "choice or remember. Ask a whole question, in any language, or give an identifier. Leading hits carry text, "
    "whole if complete: judge by it whether they answer. A hit with newer or disputed_by may be outdated: "
    'read those too. unmatched: your words that no entry holds. confidence "low": probably not stored.',
    typed=True,
    always_loaded=True,
)
_RECALL = Tool(
    "Read one entry, or one section of it, with its links both ways. A hub gives a digest of its project. "
    "A replaced version names the current one in current_id.",
    unlisted=("space",),
    always_loaded=True,
)
_REMEMBER = Tool(
    "Store one fact that cannot be rediscovered from code, history or docs. Search first. Keep it short, with "
    "no credentials. A new entry needs title, content and entry_type; add tags and asked_as. "
    "Link as [label](kb://<id>#<type>) or kb://<id>#<type>:<edge>. The same title, type and "
    "hubs updates that entry. If the reply has same_subject, compare and call resolve.",
    typed=True,
    always_loaded=True,
)
_RESOLVE = Tool(
    "Settle two entries on one subject. replaces: entry_id is true now, and other_id becomes its old version. "
    "same: other_id repeats entry_id and is merged into it. both_hold: no conflict. "
    "still_holds: vouch for entry_id alone.",
    unlisted=("space", "if_revision", "if_other_revision"),
    always_loaded=True,
)
_LIST = Tool(
    "Browse entries: all hubs, one project's, what changed lately. To answer a question, use search."
)
_TAGS = Tool("The tags in use, most used first. Reuse these before inventing one.")
_FORGET = Tool(
    "Remove an entry that is wrong or worthless; a person can bring it back. "
    "For a fact that has changed, use remember with supersede.",
    unlisted=("space", "if_revision"),
    destructive=True,
)
_REBUILD = Tool("Rebuild the search index from the files. Rarely needed: edits are picked up unasked.")
_DOCTOR = Tool("Check for broken links and files, schema gaps, secrets, unjudged pairs and expiring entries.")


@operation(READER, "GET /api/search", tool=_SEARCH)
def search(call: MemoryCall, request: requests.SearchRequest) -> finding.SearchResult:
    """Search by keywords and meaning."""
    spaces = [call.space] if request.space else [call.space, *call.space.others]
    found = read_together(spaces, finding.search, request, [space.name for space in spaces], urgent=True)
    call.record.query, call.record.low_confidence = redact(request.query), found["confidence"] == "low"
    call.record.returned_ids = tuple(hit["id"] for hit in found["results"])
    by_name = {space.name: call.in_space(space).access for space in spaces}
    call.record.searched = tuple(by_name.values())
    call.record.returned_from = tuple(by_name[hit["space"]] for hit in found["results"])
    return found


@operation(READER, "GET /api/entries/{id}", tool=_RECALL)
def recall(call: MemoryCall, request: requests.RecallRequest) -> recalling.Recalled:
    """Read an entry with its relations."""
    call.record.entry_id = request.entry_id
    return call.space.read(recalling.recall, request, urgent=True)


@operation(WRITER, "POST /api/entries", tool=_REMEMBER)
def remember(call: MemoryCall, request: requests.RememberRequest) -> remembering.Remembered:
    """Create, update or supersede an entry."""
    return store(call, request)


def store(call: MemoryCall, request: requests.AmendRequest) -> remembering.Remembered:
    if not call.memory.allow_secrets:
        request.refuse_secrets()
    if source := _moving_from(call, request):
        source.require(WRITER)
        leaving = moving.Side(source.space, source.access.writer)
        stored = moving.move(leaving, moving.Side(call.space, call.access.writer), request)
        call.record.also_changed = ((source.access, "moved_out"),)
    else:
        stored = remembering.remember(call.space, request, call.access.writer)
    call.record.entry_id, call.record.change = stored["id"], "moved_in" if source else stored["action"]
    stored["space"] = call.space.name
    return stored


def _moving_from(call: MemoryCall, request: requests.AmendRequest) -> MemoryCall | None:
    """The call as it would be in the space that has the entry, if the caller has named another."""
    entry_id = request.entry_id
    if not (entry_id and request.space and call.space.others):
        return None
    if call.space.read(_has, entry_id) and not call.space.read(moving.is_half_moved, entry_id):
        return None
    holders = (space for space, has_it in call.space.ask_others(_has, entry_id) if has_it)
    return next(map(call.in_space, holders), None)


def _has(reading: Reading, entry_id: str) -> bool:
    return bool(reading.catalog.summaries([entry_id]))


@operation(WRITER, "POST /api/entries/{id}/resolve", tool=_RESOLVE)
def resolve(call: MemoryCall, request: requests.ResolveRequest) -> resolving.Resolved:
    """Give a verdict on a pair of entries or on one, or take it back."""
    if request.other_id and not call.space.read(_has, request.other_id):
        for space, _ in filter(itemgetter(1), call.space.ask_others(_has, request.other_id)):
            raise InvalidArgument(
                f"The entries are in two spaces, {call.space.name} and {space.name}, and a verdict is written into "
                "both files. Move one to the other's space with remember, or change or forget the one that is wrong.",
                for_people="The entries are in two spaces. Move one to the other's space first.",
                argument="other_id",
            )
    reply = call.memory.write(resolving.resolve, request, writer=call.access.writer)
    call.record.entry_id, call.record.detail = (
        request.entry_id,
        f"{request.verdict} {request.other_id or ''}".strip(),
    )
    call.record.change = "" if "unchanged" in reply else "unresolved" if request.undo else "resolved"
    return reply


@operation(READER, "GET /api/entries", tool=_LIST)
def list_(call: MemoryCall, request: requests.ListRequest) -> listing.ListResult:
    """List entries by title or by date."""
    return call.space.read(listing.list_entries, request, urgent=True)


@operation(READER, "GET /api/tags", tool=_TAGS)
def tags(call: MemoryCall, request: requests.InSpace) -> listing.TagsResult:
    """Count the tags in use."""
    return call.space.read(listing.count_tags)


@operation(WRITER, "DELETE /api/entries/{id}", tool=_FORGET)
def forget(call: MemoryCall, request: requests.ForgetRequest) -> forgetting.Forgotten:
    """Forget or purge an entry."""
    call.record.entry_id, call.record.change = request.entry_id, "purged" if request.purge else "forgotten"
    call.record.detail = "all versions" * request.all_versions
    reply = call.memory.write(forgetting.forget, request, writer=call.access.writer, erases=request.purge)
    if request.purge:
        _purge_where_it_was(call, request, reply)
    return reply


def _purge_where_it_was(
    call: MemoryCall, request: requests.ForgetRequest, reply: forgetting.Forgotten
) -> None:
    """A move leaves the text in the history of the space that it came from."""
    for space, _ in filter(itemgetter(1), call.space.ask_others(moving.was_moved_out, request.entry_id)):
        former = call.in_space(space)
        if not former.access.can_write:
            reply["not_reached"] += f" Nor its earlier text in {space.name}, which you may only read."
            continue
        with partly_done(f"It is purged here, but {space.name} still has its earlier text."):
            former.memory.write(forgetting.forget, request, writer=former.access.writer, erases=True)
        call.record.also_changed += ((former.access, "purged"),)


@operation(WRITER, tool=_REBUILD)
def rebuild(call: MemoryCall, request: requests.InSpace) -> Rebuilt:
    """Build the index and its vectors again from the files."""
    call.access.confirm()  # it takes no write lock, under which that is done
    memory, call.record.change = call.memory, "rebuilt"
    memory.upkeep.rebuild(call.progress)
    warnings = call.read_at_length(doctor_reports.count_structural)
    memory.upkeep.complete_vectors(call.progress)  # last, as a server embeds in the background meanwhile
    indexed = memory.read(lambda reading: reading.catalog.size().entries)
    return {"success": True, "entries_indexed": indexed, "schema_warnings": warnings}


@operation(READER, "GET /api/doctor", tool=_DOCTOR, lane="checks")
def doctor(call: MemoryCall, request: requests.InSpace) -> doctor_reports.DoctorReport:
    """Check the files."""
    call.memory.upkeep.reread(call.progress)
    return call.read_at_length(doctor_reports.report, call.usage.last_read(call.access.team_id))

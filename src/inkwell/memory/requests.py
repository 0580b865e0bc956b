"""The arguments of the operations on entries."""

import hashlib
from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import BeforeValidator

from inkwell.domain import limits
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.placeholders import is_blank, is_placeholder
from inkwell.domain.request import CLEARABLE, PROSE, Arguments, Request, about
from inkwell.domain.secrets import refuse_secrets
from inkwell.index.catalog import Order
from inkwell.memory.arguments import (
    Content,
    DayEnd,
    End,
    Id,
    Ids,
    IfRevision,
    Past,
    Questions,
    Resource,
    Since,
    Tags,
    TagsAsSent,
    Title,
    Until,
    Word,
    clamped,
    line_of,
)
from inkwell.store.deeds import Verdict

_ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def _require_a_period(since: datetime | None, until: datetime | None) -> None:
    if since and until and until < since:
        raise InvalidArgument(
            "until lies before since, so nothing can match. Swap them.",
            for_people="The period ends before it begins.",
            argument="until",
        )


class InSpace(Request):
    space: Annotated[Word, about('A team\'s name, or "personal"')] = ""


class AmendRequest(InSpace):
    """What is left out keeps its stored value."""

    title: Title = ""
    content: Content = ""
    tags: Annotated[TagsAsSent | None, CLEARABLE, about("Topics")] = None
    asked_as: Annotated[
        Questions | None,
        CLEARABLE,
        about("Up to 5 questions or symptoms that it answers, in other words than its own"),
    ] = None
    entry_type: Word = ""
    entry_id: Annotated[Id | None, about("To update or supersede; what is left out is kept")] = None
    force: Annotated[bool, about("Create even if a like entry exists")] = False
    resource: Annotated[Resource | None, CLEARABLE, about("URI or path that it is about")] = None
    supersede: Annotated[bool, about("The fact has changed: write a new version and keep the old")] = False
    part_of: Annotated[Ids | None, CLEARABLE, about("Its project hubs, by id or title")] = None
    valid_at: Annotated[Past | None, about("ISO date or time it became true; default now")] = None
    valid_until: Annotated[
        End | None, CLEARABLE, about("ISO date or time after which it no longer holds")
    ] = None
    pinned: Annotated[bool | None, about("Always in the briefing")] = None
    if_revision: IfRevision = ""

    def fixed_id(self) -> str:
        """The id of the entry that it creates, if that is settled beforehand."""
        return ""

    def refuse_secrets(self) -> None:
        refuse_secrets(title=self.title, content=self.content, resource=self.resource or "")
        refuse_secrets(tags="\n".join(self.tags or ()), asked_as="\n".join(self.asked_as or ()))


class RememberRequest(AmendRequest):
    @classmethod
    def for_call(cls, arguments: Arguments) -> type["RememberRequest"]:
        named = arguments.get("entry_id")
        return _NewEntryRequest if named is None or is_blank(named) or is_placeholder(named) else cls


class _NewEntryRequest(RememberRequest):
    title: Title
    content: Content


class NewDraftRequest(AmendRequest):
    title: Title
    content: Content
    draft_id: Annotated[str, line_of(200, required=True), about("Random, and the same in every attempt")]

    def fixed_id(self) -> str:
        # A digest, so that no caller can choose the id of an entry in another space.
        return str(UUID(bytes=hashlib.sha256(self.draft_id.encode()).digest()[:16], version=4))


class TimedRequest(InSpace):
    as_of: Annotated[DayEnd | None, about("ISO date or time: what was true then")] = None
    known_at: Annotated[DayEnd | None, about("ISO date or time: what had been recorded by then")] = None


class RecallRequest(TimedRequest):
    entry_id: Id
    section: Annotated[str, line_of(500), about("Only the part under this heading")] = ""
    relations_limit: Annotated[int, clamped(1, 100), about("Each way, up to 100")] = 20
    hops: Annotated[int, clamped(1, 2), about("1 or 2")] = 1
    history: Annotated[bool, about("Add its versions and earlier texts")] = False


class FilteredRequest(TimedRequest):
    tags: Annotated[Tags, about("All must match")] = ()
    include_superseded: Annotated[bool, about("Also replaced and expired ones")] = False
    entry_type: Word = ""
    part_of: Annotated[Ids, about("Hub ids or titles; all must match")] = ()
    since: Annotated[Since | None, about("valid_at from: a date, a month, yesterday, 7d")] = None
    until: Annotated[Until | None, about("valid_at up to")] = None

    @classmethod
    def parse(cls, arguments: Arguments) -> Self:
        request = super().parse(arguments)
        _require_a_period(request.since, request.until)
        return request


class SearchRequest(FilteredRequest):
    query: Annotated[str, line_of(limits.QUERY_CHARS, required=True), PROSE]
    limit: Annotated[int, clamped(1, 100), about("Up to 100")] = 10


class ListRequest(FilteredRequest):
    changed_since: Annotated[Since | None, about("Written or edited from then on")] = None
    author: Annotated[str, line_of(limits.NAME_CHARS)] = ""
    sort: Annotated[Order, _ANY_CASE, about("Dates go newest first")] = "title"
    limit: Annotated[int, clamped(1, 500), about("Up to 500")] = 50
    cursor: Annotated[str, line_of(8000), about("next_cursor of the last page")] = ""


class GraphRequest(FilteredRequest):
    around: Annotated[Id | None, about("Only this entry and its neighbours")] = None
    hops: Annotated[int, about("1 or 2")] = 1
    max_nodes: Annotated[int, about("Above this, fold members into their hubs; 0 is no limit")] = 0
    max_folded_links: Annotated[
        int,
        clamped(0, 10**9),
        about("Of the links that hubs take over, only the most repeated; 0 is no limit"),
    ] = 0
    expand: Annotated[Ids, about("Hubs whose members stay in a collapsed graph")] = ()
    with_hubs: Annotated[bool, about("Also the hubs that part_of names")] = False


class HubsRequest(InSpace):
    query: Annotated[str, line_of(limits.QUERY_CHARS), about("Only those with each word in their title")] = ""
    max_hubs: Annotated[int, clamped(0, 10**9), about("Only the first so many; 0 is no limit")] = 0
    also: Annotated[Ids, about("Hubs to list whatever the other arguments say")] = ()


class ForgottenRequest(InSpace):
    max_entries: Annotated[int, clamped(0, 10**9), about("Only the last so many; 0 is no limit")] = 0


class MatchingTagsRequest(InSpace):
    query: Annotated[str, line_of(limits.QUERY_CHARS), about("Part of a tag")] = ""


class EntryRequest(InSpace):
    entry_id: Id


class ForgetRequest(EntryRequest):
    purge: Annotated[bool, about("Erase its text for good, history included")] = False
    all_versions: Annotated[bool, about("Its other versions too")] = False
    if_revision: IfRevision = ""


class ResolveRequest(EntryRequest):
    verdict: Annotated[Verdict, _ANY_CASE]
    other_id: Annotated[Id | None, about("Not for still_holds")] = None
    undo: Annotated[bool, about("Take this verdict back")] = False
    if_revision: IfRevision = ""
    if_other_revision: Annotated[Word, about("The same for the other entry")] = ""


class ReinstateRequest(EntryRequest):
    in_place_of: Annotated[Id | None, about("Go on only if this is still the version after it")] = None
    if_other_revision: Annotated[Word, about("Forget the version after it only at this revision")] = ""


class ChangesRequest(InSpace):
    since: Annotated[Since | None, about("A date, a month, yesterday, 7d; by default 30d")] = None
    until: Annotated[Until | None, about("The same; by default now")] = None
    author: Annotated[str, line_of(limits.NAME_CHARS), about("Only what this key or person did")] = ""
    limit: Annotated[int, clamped(1, 200), about("Up to 200")] = 50

    @classmethod
    def parse(cls, arguments: Arguments) -> Self:
        request = super().parse(arguments)
        _require_a_period(request.since, request.until)
        return request


class RetargetRequest(EntryRequest):
    if_revision: IfRevision = ""


class UndoRequest(EntryRequest):
    revision: Annotated[Word, about("The earlier text to bring back; by default the latest")] = ""
    if_revision: IfRevision = ""

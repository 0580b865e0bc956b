"""`recall`: one entry, with its relations and, if asked, its past."""

from datetime import UTC, datetime

from typing_extensions import TypedDict

from inkwell.domain import limits
from inkwell.domain.entry import Properties
from inkwell.domain.errors import InvalidArgument, NotFound
from inkwell.domain.request import shown
from inkwell.domain.sections import Section, sections_named, sections_of
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import Stored
from inkwell.index.scope import Scope
from inkwell.index.search.passages import SHORT, size_of
from inkwell.memory.elsewhere import found_elsewhere
from inkwell.memory.notices import Notices, notices
from inkwell.memory.reading import Reading
from inkwell.memory.relations import Relations, RelationsOf
from inkwell.memory.replies import compact, cut_to_fit
from inkwell.memory.requests import RecallRequest
from inkwell.memory.timeline import Text, Timeline, text_of, timeline
from inkwell.memory.writing import not_found, require_readable
from inkwell.store.history import History

# However long an entry's own content is, this much is left for the rest of the reply.
_ROOM_BESIDE_CONTENT = 8000
_MOST_SECTIONS = 100
_LONGEST_PAST_TEXT = 4000
_MOST_PAST_BYTES = 2_000_000  # more than a reply can show, even of texts that are cut


class _Past(TypedDict, total=False):
    current_id: str | None
    expired: bool
    history: Timeline


class _Parts(TypedDict, total=False):
    properties: Properties
    sections: list[str]
    section: str
    complete: bool


class Recalled(Text, _Past, _Parts, Notices):
    space: str
    size: int
    last_modified: str
    relations: RelationsOf
    relations_truncated: bool


def recall(reading: Reading, request: RecallRequest) -> Recalled:
    catalog, schema = reading.catalog, reading.schema
    scope = Scope(as_of=request.as_of, known_at=request.known_at)
    stored = _choose(catalog, reading.history, request.entry_id, scope)
    entry, file = stored.entry, catalog.file(stored.path)
    text, past = text_of(schema, entry, stored.revision), _Past()
    if not stored.current:
        chain = catalog.chain(entry.id)
        successors = sorted(new for old, new in catalog.successions([entry.id]) if old == entry.id)
        text.setdefault("superseded_by", next(iter(successors), chain[-1]))
        past["current_id"] = chain[-1] if catalog.summaries(chain[-1:]) else _moved_head(reading, entry.id)
    if not entry.supersedes and (retired := _retired_into(catalog, entry.id)):
        text["supersedes"] = retired
    if entry.has_expired(catalog.now):
        past["expired"] = True
    parts: _Parts = {"properties": stored.properties} if stored.properties else {}
    is_long = size_of(entry.content) > SHORT
    sections = sections_of(entry.content) if is_long or request.section else []
    if sections and is_long:
        parts["sections"] = [section.name for section in sections[:_MOST_SECTIONS]]
    if request.section:
        section = _one_section(sections, request.section)
        text["content"] = entry.content[section.start : section.end].rstrip()
        parts |= {"section": section.name, "complete": text["content"] == entry.content}
    summary = catalog.summaries([entry.id])[entry.id]
    relations, cut = Relations(reading, scope).of(summary, request.hops, request.relations_limit)
    reply: Recalled = {
        **text,
        **past,
        **parts,
        **notices(reading, [summary], scope)[entry.id],
        "space": reading.space.name,
        "size": entry.size,
        "last_modified": datetime.fromtimestamp(file.modified if file else 0, UTC).date().isoformat(),
        "relations": relations,
        "relations_truncated": cut,
    }

    own = len(compact([text["content"], parts]))
    allowance = max(0, own + _ROOM_BESIDE_CONTENT - limits.REPLY_CHARS)
    samples = [group["sample"] for group in relations.get("in_digest", {}).values()]
    if request.history:
        reply["history"] = timeline(reading, entry.id, _MOST_PAST_BYTES)
        _fit_history(reply, reply["history"], allowance)
    if cut_to_fit(reply, [relations["out"], relations.get("in", []), *samples], allowance):
        reply["relations_truncated"] = True
    return reply


def _choose(catalog: Catalog, history: History, entry_id: str, scope: Scope) -> Stored:
    if scope.as_of or scope.known_at:
        version = catalog.version_in(entry_id, scope)
        if version and (stored := catalog.get(version.id)):
            return stored
        if catalog.summaries(catalog.chain(entry_id)):
            raise NotFound(
                f"No version of entry {entry_id} was true and known at that time. "
                "Recall it with history=true to see its dates.",
                for_people="No version of this entry was true at that time.",
                id=entry_id,
            )
    elif stored := catalog.get(entry_id):
        return stored
    require_readable(catalog, entry_id)
    if current := catalog.get(catalog.head(entry_id)):
        raise NotFound(
            f"Version {entry_id} is gone. Recall the current one, {current.entry.id}.",
            id=entry_id,
            current_id=current.entry.id,
        )
    if history.newest(entry_id):
        raise NotFound(
            f"Entry {entry_id} was forgotten. `inkwell undo` or the dashboard brings it back.", id=entry_id
        )
    raise not_found(entry_id)


def _moved_head(reading: Reading, entry_id: str) -> str | None:
    return next((foreign.head.id for foreign in found_elsewhere(reading, [entry_id]).values()), None)


def _retired_into(catalog: Catalog, entry_id: str) -> str:
    """A verdict is written only into the entry that it retires."""
    older = catalog.get_many(old for old, new in catalog.successions([entry_id]) if new == entry_id)
    return min((id_ for id_, stored in older.items() if stored.entry.judged_as), default="")


def _one_section(sections: list[Section], name: str) -> Section:
    found = sections_named(sections, name)
    if len(found) == 1:
        return found[0]
    names = [section.name for section in (found or sections)[:_MOST_SECTIONS]]
    cause = f"Several sections match {shown(name)}" if found else f"The entry has no section {shown(name)}"
    remedy = (
        "Pass one of `sections`, or leave section out." if names else "It has no headings: leave section out."
    )
    raise InvalidArgument(f"{cause}. {remedy}", argument="section", sections=names)


def _fit_history(reply: Recalled, past: Timeline, allowance: int) -> None:
    if len(compact(reply)) <= limits.REPLY_CHARS + allowance:
        return
    past["truncated"] = True
    for text in (*past["versions"], *past["earlier_texts"]):
        if len(text["content"]) > _LONGEST_PAST_TEXT:
            text["content"], text["content_truncated"] = text["content"][:_LONGEST_PAST_TEXT], True
    # The oldest versions go first, and they are at the front.
    past["versions"].reverse()
    cut_to_fit(reply, [past["versions"], past["earlier_texts"], past["events"]], allowance)
    past["versions"].reverse()

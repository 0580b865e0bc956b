"""An entry's past: its chain of versions, and the texts that edits in place and `forget` replaced."""

from heapq import nlargest
from itertools import islice
from typing import NotRequired

from typing_extensions import TypedDict

from inkwell.domain.entry import Entry
from inkwell.domain.schema import Schema
from inkwell.domain.times import iso
from inkwell.index import survey
from inkwell.memory.events import Event, events_of
from inkwell.memory.past import PastText, past_texts
from inkwell.memory.reading import Reading
from inkwell.memory.replies import EntryFields, entry_fields
from inkwell.memory.writing import not_found
from inkwell.store.failures import storage_errors

_MOST_EVENTS = 200


class Text(EntryFields):
    content: str
    revision: str


class _Standing(TypedDict):
    current: bool
    forgotten_at: NotRequired[str]
    expired: NotRequired[bool]
    content_truncated: NotRequired[bool]


class _Replacement(TypedDict):
    replaced_at: str
    content_truncated: NotRequired[bool]


class Version(Text, _Standing):
    pass


class ReplacedText(Text, _Replacement):
    pass


class Timeline(TypedDict):
    versions: list[Version]
    earlier_texts: list[ReplacedText]
    events: list[Event]
    truncated: bool


class ForgottenEntry(EntryFields):
    forgotten_at: str
    forgotten_by: str | None
    moved: bool  # to another space


class ForgottenEntries(TypedDict):
    count: int
    total: int
    entries: list[ForgottenEntry]


def timeline(reading: Reading, entry_id: str, most_bytes: int = 20_000_000) -> Timeline:
    """`versions` oldest first; `earlier_texts`, of all versions, newest first, until `most_bytes` are read."""
    schema, chain = reading.schema, reading.catalog.chain(entry_id)
    present = reading.catalog.get_many(chain)
    gone = gone_of(reading, chain)
    versions: list[Version] = []
    earlier: list[PastText] = []
    truncated = False
    for id_ in reversed(chain):
        stored = present.get(id_)
        if stored:
            standing = _Standing(current=stored.current)
            if stored.entry.has_expired(reading.catalog.now):
                standing = _Standing(current=False, expired=True)
            versions.insert(0, {**text_of(schema, stored.entry, stored.revision), **standing})
        for age, text in enumerate(past_texts(reading.history, id_)):
            if age == 0 and id_ in gone:
                forgotten = _Standing(current=False, forgotten_at=iso(text.replaced_at))
                versions.insert(0, {**text_of(schema, text.entry, text.revision), **forgotten})
            if most_bytes <= 0:
                truncated = True
                break
            # A crash between the two steps of an edit leaves a copy of the text that is still there.
            if age or not stored or text.revision != stored.revision:
                earlier.append(text)
                most_bytes -= len(text.data)
    if not versions:
        raise not_found(entry_id)
    earlier.sort(key=lambda text: text.replaced_at, reverse=True)
    happenings = list(islice(events_of(reading, chain), _MOST_EVENTS + 1))
    return {
        "versions": versions,
        "events": [happening.event for happening in happenings[:_MOST_EVENTS]],
        "truncated": truncated or len(happenings) > _MOST_EVENTS,
        "earlier_texts": [
            {**text_of(schema, text.entry, text.revision), **_Replacement(replaced_at=iso(text.replaced_at))}
            for text in earlier
        ],
    }


def gone_of(reading: Reading, ids: list[str]) -> list[str]:
    """Those that no file has. Half an index cannot tell, and `not_found` has the call wait for the rest."""
    gone = survey.absent(reading.catalog, ids)
    if gone and reading.catalog.expected() is not None:
        raise not_found(gone[0])
    return gone


def forgotten_entries(reading: Reading, most: int = 0) -> ForgottenEntries:
    """What `undo` can bring back, last forgotten first."""
    catalog, history, schema = reading.catalog, reading.history, reading.schema
    with storage_errors("read the history/ folder"):
        gone = [id_ for id_ in gone_of(reading, history.ids()) if not catalog.unreadable_file_of(id_)]
        left_out = 0
        if 0 < most < len(gone):
            dated = [(last.replaced_at, id_) for id_ in gone if (last := history.newest(id_))]
            gone, left_out = [id_ for _, id_ in nlargest(most, dated)], max(0, len(dated) - most)
    found: list[ForgottenEntry] = []
    for text in filter(None, (next(past_texts(history, id_), None) for id_ in reading.index.pace.bulk(gone))):
        deed = next((moment.deed for moment in history.moments(text.entry.id) if moment.text), None)
        by = deed.by if deed and deed.action in ("forgotten", "moved_out") else ""
        found.append(
            {
                **entry_fields(schema, text.entry),
                "forgotten_at": iso(text.replaced_at),
                "forgotten_by": by or None,
                "moved": bool(deed and deed.action == "moved_out"),
            }
        )
    return {
        "count": len(found),
        "total": len(found) + left_out,
        "entries": sorted(found, key=lambda item: item["forgotten_at"], reverse=True),
    }


def text_of(schema: Schema, entry: Entry, revision: str) -> Text:
    return {**entry_fields(schema, entry), "content": entry.content, "revision": revision}

"""An entry's past: its chain of versions, and the texts that edits in place and `forget` replaced."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NotRequired

from typing_extensions import TypedDict

from inkwell.domain.entry import Entry
from inkwell.domain.schema import Schema
from inkwell.domain.times import iso
from inkwell.memory.reading import Reading
from inkwell.memory.replies import EntryFields, entry_fields
from inkwell.memory.writing import not_found
from inkwell.store.decode import decode, revision_of
from inkwell.store.encoding import Unreadable
from inkwell.store.failures import storage_errors
from inkwell.store.history import History


class Text(EntryFields):
    content: str
    revision: str


class _Standing(TypedDict):
    current: bool
    forgotten_at: NotRequired[str]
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
    truncated: bool


class ForgottenEntry(EntryFields):
    forgotten_at: str


class ForgottenEntries(TypedDict):
    count: int
    entries: list[ForgottenEntry]


@dataclass(frozen=True, slots=True)
class PastText:
    entry: Entry
    data: bytes
    replaced_at: datetime

    @property
    def revision(self) -> str:
        return revision_of(self.data)


def past_texts(history: History, entry_id: str) -> Iterator[PastText]:
    """Newest first."""
    with storage_errors("read the entry's history"):
        for text in history.texts(entry_id):
            try:
                data = text.path.read_bytes()
                entry = decode(data, history.origin(entry_id)).entry
            except (FileNotFoundError, Unreadable):
                continue
            yield PastText(replace(entry, id=entry_id), data, text.replaced_at)


def timeline(reading: Reading, entry_id: str, most_bytes: int = 20_000_000) -> Timeline:
    """`versions` oldest first; `earlier_texts`, of all versions, newest first, until `most_bytes` are read."""
    schema, chain = reading.schema, reading.catalog.chain(entry_id)
    present = reading.catalog.get_many(chain)
    versions: list[Version] = []
    earlier: list[PastText] = []
    truncated = False
    for id_ in reversed(chain):
        stored = present.get(id_)
        if stored:
            versions.insert(
                0, {**text_of(schema, stored.entry, stored.revision), **_Standing(current=stored.current)}
            )
        for age, text in enumerate(past_texts(reading.history, id_)):
            if age == 0 and not stored:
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
    return {
        "versions": versions,
        "truncated": truncated,
        "earlier_texts": [
            {**text_of(schema, text.entry, text.revision), **_Replacement(replaced_at=iso(text.replaced_at))}
            for text in earlier
        ],
    }


def forgotten_entries(reading: Reading) -> ForgottenEntries:
    """What `undo` can bring back, last forgotten first."""
    catalog, history, schema = reading.catalog, reading.history, reading.schema
    with storage_errors("read the history/ folder"):
        ids = history.ids()
    present = catalog.summaries(ids)
    gone = [id_ for id_ in ids if id_ not in present and not catalog.unreadable_file_of(id_)]
    latest = (next(past_texts(history, id_), None) for id_ in gone)
    found: list[ForgottenEntry] = [
        {**entry_fields(schema, text.entry), "forgotten_at": iso(text.replaced_at)} for text in latest if text
    ]
    return {
        "count": len(found),
        "entries": sorted(found, key=lambda item: item["forgotten_at"], reverse=True),
    }


def text_of(schema: Schema, entry: Entry, revision: str) -> Text:
    return {**entry_fields(schema, entry), "content": entry.content, "revision": revision}

"""The catalog's tables: what the files say, and what follows from that, in a form that answers queries."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import compress
from operator import attrgetter
from typing import Any, NamedTuple

from inkwell.domain.entry import Entry, Properties
from inkwell.domain.links import CONTRADICTS
from inkwell.domain.times import iso
from inkwell.domain.versions import ALWAYS, NEVER

FORMAT = 7
ENDING = f"expires < {NEVER}"  # as the index on it has it
DISPUTING = f"'{CONTRADICTS}' IN (edge, lower(links.type))"
COUNTED = "SELECT (SELECT count(*) FROM entries), coalesce(sum(bytes), 0) FROM files WHERE +id IS NOT NULL"

SCHEMA = (
    # Every file seen, also those that are no entry or lost to another with their id.
    """CREATE TABLE files (
        path TEXT PRIMARY KEY, stamp INTEGER NOT NULL, revision TEXT NOT NULL, id TEXT,
        bytes INTEGER NOT NULL, modified REAL NOT NULL, problem TEXT, line INTEGER, claimed_id TEXT,
        last_moment INTEGER NOT NULL
    ) WITHOUT ROWID""",
    "CREATE INDEX files_by_id ON files (id)",
    "CREATE INDEX files_with_problems ON files (problem) WHERE problem IS NOT NULL",
    # `expected` is set while the index has only a part of the files: to their number, or 0 if that is unknown.
    "CREATE TABLE totals (entries INTEGER NOT NULL, bytes INTEGER NOT NULL, expected INTEGER)",
    "INSERT INTO totals VALUES (0, 0, NULL)",
    # What search has seen of a row never changes: a changed entry gets a new, higher one.
    # The INTEGER times are microseconds; see domain/versions.py. `current` is about the chain, whatever `expires` says.
    # `other_fields` holds the entry's remaining fields as JSON.
    """CREATE TABLE entries (
        row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, current INTEGER NOT NULL,
        valid_from INTEGER NOT NULL, known_from INTEGER NOT NULL,
        valid_to INTEGER NOT NULL, known_to INTEGER NOT NULL, expires INTEGER NOT NULL,
        changed INTEGER NOT NULL, changed_by TEXT NOT NULL, touched INTEGER NOT NULL,
        confirmed INTEGER NOT NULL, pinned INTEGER NOT NULL, holds_beside TEXT NOT NULL,
        type TEXT NOT NULL, title_key TEXT NOT NULL, title TEXT NOT NULL, tags TEXT NOT NULL,
        part_of TEXT NOT NULL, author TEXT NOT NULL, author_key TEXT NOT NULL, changed_by_key TEXT NOT NULL,
        other_fields TEXT NOT NULL,
        path TEXT NOT NULL, revision TEXT NOT NULL, properties TEXT NOT NULL, asked_as TEXT NOT NULL,
        content TEXT NOT NULL
    )""",
    "CREATE INDEX entries_by_title ON entries (title_key, id, current, expires)",
    "CREATE INDEX entries_by_type ON entries (type, current, expires)",
    "CREATE INDEX entries_by_date ON entries (valid_from)",
    "CREATE INDEX entries_by_change ON entries (changed)",
    "CREATE INDEX judged_entries ON entries (touched) WHERE touched > changed",
    "CREATE INDEX pinned_entries ON entries (row) WHERE pinned",
    f"CREATE INDEX ending_entries ON entries (expires) WHERE {ENDING}",
    "CREATE INDEX superseded_entries ON entries (row) WHERE NOT current",
    "CREATE TABLE entry_tags (tag TEXT, row INTEGER, PRIMARY KEY (tag, row)) WITHOUT ROWID",
    # `hub` and `target` are ids as written; `versions` leads from them to the current one.
    "CREATE TABLE memberships (hub TEXT, row INTEGER, PRIMARY KEY (hub, row)) WITHOUT ROWID",
    """CREATE TABLE links (
        row INTEGER, position INTEGER, target TEXT NOT NULL, type TEXT NOT NULL, edge TEXT NOT NULL,
        PRIMARY KEY (row, position)
    ) WITHOUT ROWID""",
    "CREATE INDEX links_by_target ON links (target)",
    f"CREATE INDEX disputing_links ON links (target) WHERE {DISPUTING}",
    "CREATE TABLE successions (older TEXT, newer TEXT, row INTEGER, PRIMARY KEY (older, newer, row)) WITHOUT ROWID",
    "CREATE INDEX successions_by_newer ON successions (newer)",
    # Only ids in a chain of two or more, with or without a file.
    """CREATE TABLE versions (
        id TEXT PRIMARY KEY, head TEXT NOT NULL, position INTEGER NOT NULL, tangled INTEGER NOT NULL
    ) WITHOUT ROWID""",
    "CREATE INDEX versions_by_head ON versions (head, position)",
    # For each id that some part_of names: its current version, and that one's title if it has a file.
    "CREATE TABLE hubs (id TEXT PRIMARY KEY, head TEXT NOT NULL, title TEXT) WITHOUT ROWID",
    # Ids whose text may linger in the search tables or in free pages. '' stands for any.
    "CREATE TABLE traces (id TEXT PRIMARY KEY) WITHOUT ROWID",
)

STORED_COLUMNS = (
    "row, current, path, revision, properties, changed, changed_by, touched, "
    "id, title, content, type, author, tags, part_of, asked_as, other_fields"
)
ORDERS = {
    "title": "title_key, id",
    "changed": "changed DESC, id DESC",
    "valid_at": "valid_from DESC, id DESC",
    "recorded": "known_from DESC, title_key, id",
}
_OTHER_FIELDS = [field.name for field in fields(Entry) if field.name not in STORED_COLUMNS.split(", ")]
_other_values = attrgetter(*_OTHER_FIELDS)
ANY_OF = "(SELECT value FROM json_each(?))"  # takes `as_json(values)`, so no list is too long to bind


class LastChange(NamedTuple):
    at: int = ALWAYS
    by: str = ""
    touched: int = ALWAYS  # later than `at` after a verdict that changed no fact


@dataclass(frozen=True, slots=True)
class Stored:
    """An entry as the index holds it."""

    row: int
    current: bool
    path: str
    revision: str
    properties: Properties
    entry: Entry
    change: LastChange = LastChange()  # noqa: RUF009

    @property
    def other_keys(self) -> tuple[str, ...]:
        return tuple(key.lower() for key in self.properties)


@dataclass(frozen=True, slots=True)
class FileRecord:
    path: str
    stamp: int
    revision: str = ""
    id: str | None = None
    bytes: int = 0
    modified: float = 0
    problem: str | None = None
    line: int | None = None
    claimed_id: str | None = None  # the id that it states; if it is unreadable, the one it seems to have
    last_moment: int = ALWAYS  # in its entry's history/


def other_fields(entry: Entry) -> str:
    values = _other_values(entry)
    pairs = [
        f'"{name}": "{iso(value)}"' if isinstance(value, datetime) else f'"{name}": {json.dumps(value)}'
        for name, value in compress(zip(_OTHER_FIELDS, values, strict=True), values)
    ]
    return f"{{{', '.join(pairs)}}}" if pairs else ""


def stored_from(columns: Sequence[Any]) -> Stored:
    row, current, path, revision, properties, *change = columns[:8]
    id_, title, content, type_, author, tags, part_of, asked_as, others = columns[8:]
    entry = Entry(
        id=id_,
        title=title,
        content=content,
        tags=split_lines(tags),
        type=type_,
        part_of=split_lines(part_of),
        asked_as=split_lines(asked_as),
        author=author,
        **{name: _field(name, value) for name, value in (json.loads(others) if others else {}).items()},
    )
    kept = json.loads(properties) if properties else {}
    return Stored(row, bool(current), os.fsdecode(path), revision, kept, entry, LastChange(*change))


def _field(name: str, value: Any) -> Any:
    if name.endswith(("_at", "_until")):
        return datetime.fromisoformat(value)
    return tuple(value) if isinstance(value, list) else value


def split_lines(column: str) -> tuple[str, ...]:
    """List columns hold one item a line."""
    return tuple(column.split("\n")) if column else ()


def as_json(values: Iterable[str] | Iterable[int]) -> str:
    return json.dumps(list(values))


def path_column(path: str) -> str | bytes:
    """A name that is not UTF-8 is kept as bytes."""
    try:
        path.encode()
    except UnicodeEncodeError:
        return os.fsencode(path)
    return path

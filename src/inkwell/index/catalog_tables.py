"""The catalog's tables: what the files say, and what follows from that, in a form that answers queries."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from inkwell.domain.entry import Entry, Properties

FORMAT = 3

SCHEMA = (
    # Every file seen, also those that are no entry or lost to another with their id.
    """CREATE TABLE files (
        path TEXT PRIMARY KEY, stamp INTEGER NOT NULL, revision TEXT NOT NULL, id TEXT,
        bytes INTEGER NOT NULL, modified REAL NOT NULL, problem TEXT, line INTEGER, claimed_id TEXT
    ) WITHOUT ROWID""",
    "CREATE INDEX files_by_id ON files (id)",
    "CREATE INDEX files_with_problems ON files (problem) WHERE problem IS NOT NULL",
    "CREATE TABLE totals (entries INTEGER NOT NULL, bytes INTEGER NOT NULL)",
    "INSERT INTO totals VALUES (0, 0)",
    # A row never changes once search has seen it: a changed entry gets a new, higher one.
    # The four *_from and *_until columns are microseconds; see domain/versions.py.
    """CREATE TABLE entries (
        row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, current INTEGER NOT NULL,
        valid_from INTEGER NOT NULL, known_from INTEGER NOT NULL,
        valid_until INTEGER NOT NULL, known_until INTEGER NOT NULL,
        type TEXT NOT NULL, title_key TEXT NOT NULL, title TEXT NOT NULL, tags TEXT NOT NULL,
        part_of TEXT NOT NULL, resource TEXT NOT NULL, author TEXT NOT NULL,
        supersedes TEXT NOT NULL, superseded_by TEXT NOT NULL, version_chain TEXT NOT NULL,
        valid_at TEXT, recorded_at TEXT, successor_valid_at TEXT, successor_recorded_at TEXT,
        path TEXT NOT NULL, revision TEXT NOT NULL, properties TEXT NOT NULL, asked_as TEXT NOT NULL,
        content TEXT NOT NULL
    )""",
    "CREATE INDEX entries_by_title ON entries (title_key, id, current)",
    "CREATE INDEX entries_by_type ON entries (type, current)",
    "CREATE INDEX superseded_entries ON entries (row) WHERE NOT current",
    "CREATE TABLE entry_tags (tag TEXT, row INTEGER, PRIMARY KEY (tag, row)) WITHOUT ROWID",
    # `hub` and `target` are ids as written; `versions` leads from them to the current one.
    "CREATE TABLE memberships (hub TEXT, row INTEGER, PRIMARY KEY (hub, row)) WITHOUT ROWID",
    """CREATE TABLE links (
        row INTEGER, position INTEGER, target TEXT NOT NULL, type TEXT NOT NULL, edge TEXT NOT NULL,
        PRIMARY KEY (row, position)
    ) WITHOUT ROWID""",
    "CREATE INDEX links_by_target ON links (target)",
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
    "row, current, path, revision, properties, id, title, content, tags, type, resource, part_of, author, "
    "supersedes, superseded_by, version_chain, asked_as, "
    "valid_at, recorded_at, successor_valid_at, successor_recorded_at"
)
ANY_OF = "(SELECT value FROM json_each(?))"  # takes `as_json(values)`, so no list is too long to bind


@dataclass(frozen=True, slots=True)
class Stored:
    """An entry as the index holds it."""

    row: int
    current: bool
    path: str
    revision: str
    properties: Properties
    entry: Entry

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


def stored_from(columns: Sequence[Any]) -> Stored:
    row, current, path, revision, properties, id_, title, content, tags, type_, resource, part_of = columns[
        :12
    ]
    author, supersedes, superseded_by, version_chain, asked_as = columns[12:17]
    valid, recorded, successor_valid, successor_recorded = (
        written and datetime.fromisoformat(written) for written in columns[17:]
    )
    entry = Entry(
        id=id_,
        title=title,
        content=content,
        tags=split_lines(tags),
        type=type_,
        resource=resource,
        part_of=split_lines(part_of),
        asked_as=split_lines(asked_as),
        author=author,
        valid_at=valid,
        recorded_at=recorded,
        supersedes=supersedes,
        superseded_by=superseded_by,
        successor_valid_at=successor_valid,
        successor_recorded_at=successor_recorded,
        version_chain=split_lines(version_chain),
    )
    return Stored(
        row, bool(current), os.fsdecode(path), revision, json.loads(properties) if properties else {}, entry
    )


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

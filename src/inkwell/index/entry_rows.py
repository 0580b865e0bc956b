"""An entry as rows of the index. Working them out needs no index, so another process can do it."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from inkwell.domain.entry import Entry, Properties
from inkwell.domain.links import find_links
from inkwell.domain.text import fold
from inkwell.domain.versions import NEVER, Succession, micros, start_times, successions
from inkwell.index.catalog_tables import FileRecord, LastChange, Stored, other_fields, path_column
from inkwell.index.documents import HubLabel, document_of
from inkwell.index.search.tables import Analysed, analyse

State = tuple[bool, int, int]  # current, valid_to, known_to
CURRENT_STATE: State = (True, NEVER, NEVER)


class EntryRows(NamedTuple):
    """The catalog's, all without the entry's row number."""

    id: str
    columns: tuple[object, ...]  # of `entries`
    tags: tuple[str, ...]
    hubs: tuple[str, ...]
    links: list[tuple[int, str, str, str]]
    successions: list[Succession]


class NewEntry(NamedTuple):
    path: str
    stamp: int
    bytes: int
    file: tuple[object, ...]  # its row of `files`
    rows: EntryRows
    analysed: Analysed
    # What the analysis took for granted. If the index says otherwise, it is done again.
    hub_titles: tuple[str, ...]
    labels: Collection[str]


def rows_of(
    entry: Entry, path: str, revision: str, properties: Properties, change: LastChange, state: State
) -> EntryRows:
    columns = (
        *(entry.id, int(state[0]), *start_times(entry), *state[1:], micros(entry.valid_until, NEVER)),
        *(*change, micros(entry.confirmed_at), int(entry.pinned), "\n".join(entry.holds_beside)),
        *(entry.type, fold(entry.title), entry.title, "\n".join(entry.tags)),
        *("\n".join(entry.part_of), entry.author, fold(entry.author), fold(change.by)),
        other_fields(entry),
        *(path_column(path), revision, json.dumps(properties) if properties else ""),
        *("\n".join(entry.asked_as), entry.content),
    )
    links = [(at, link.target, link.type, link.edge) for at, link in enumerate(find_links(entry.content))]
    return EntryRows(entry.id, columns, entry.tags, entry.part_of, links, successions(entry))


def file_row(file: FileRecord) -> tuple[object, ...]:
    return (
        *(path_column(file.path), file.stamp, file.revision, file.id, file.bytes, file.modified),
        *(file.problem, file.line, file.claimed_id, file.last_moment),
    )


def new_entry(
    file: FileRecord,
    entry: Entry,
    properties: Properties,
    change: LastChange,
    hubs: Iterable[HubLabel],
    labels: Collection[str],
    state: State = CURRENT_STATE,
) -> NewEntry:
    document = document_of(Stored(0, state[0], file.path, file.revision, properties, entry), hubs)
    rows = rows_of(entry, file.path, file.revision, properties, change, state)
    analysed = analyse(document, labels)
    return NewEntry(
        file.path, file.stamp, file.bytes, file_row(file), rows, analysed, document.hub_titles, labels
    )

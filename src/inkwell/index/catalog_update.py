"""Changes the catalog, derives what follows (chains, hub titles) and tells search, in one transaction."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import astuple
from itertools import islice

from inkwell.domain.entry import Entry, Properties
from inkwell.domain.links import find_links
from inkwell.domain.schema import LABEL
from inkwell.domain.text import fold
from inkwell.domain.versions import NEVER, Succession, derive_chains, micros, start_times, successions
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import (
    ANY_OF,
    FileRecord,
    LastChange,
    Stored,
    as_json,
    other_fields,
    path_column,
)
from inkwell.index.documents import document_of
from inkwell.index.pace import Pace
from inkwell.index.search import SearchIndex

_BATCH = 200
_State = tuple[bool, int, int]  # current, valid_to, known_to
_CURRENT: _State = (True, NEVER, NEVER)


class CatalogUpdate:
    """Call `finish` last."""

    def __init__(self, db: sqlite3.Connection, search: SearchIndex, pace: Pace) -> None:
        self._pace = pace
        self.catalog = Catalog(db)
        self._db = db
        self._search = search
        self._last_searchable_row = self.catalog.last_row()
        self._touched: set[str] = set()
        self._hubs_named: set[str] = set()
        self._more_entries = self._more_bytes = 0

    def clear(self) -> None:
        """Empty the catalog. Search keeps its vectors, which are keyed by content."""
        rows = [row for (row,) in self._db.execute("SELECT row FROM entries")]
        for start in self._pace.bulk(range(0, len(rows), _BATCH)):
            self._search.update(self._db, rows[start : start + _BATCH], [])
        self._db.execute("INSERT OR IGNORE INTO traces SELECT id FROM entries")
        for table in (
            "files",
            "entries",
            "entry_tags",
            "memberships",
            "links",
            "successions",
            "versions",
            "hubs",
        ):
            self._db.execute(f"DELETE FROM {table}")
        self._db.execute("UPDATE totals SET entries = 0, bytes = 0")

    def set_file(self, old: FileRecord | None, new: FileRecord | None) -> None:
        self._more_bytes += (new.bytes if new and new.id else 0) - (old.bytes if old and old.id else 0)
        if new:
            self._db.execute(
                "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    path_column(new.path),
                    new.stamp,
                    new.revision,
                    new.id,
                    new.bytes,
                    new.modified,
                    new.problem,
                    new.line,
                    new.claimed_id,
                    new.last_moment,
                ),
            )
        elif old:
            self._db.execute("DELETE FROM files WHERE path = ?", (path_column(old.path),))

    def add(
        self,
        entry: Entry,
        path: str,
        revision: str,
        properties: Properties,
        change: LastChange,
        state: _State = _CURRENT,
    ) -> None:
        row = self._db.execute(
            f"INSERT INTO entries VALUES (NULL{', ?' * 27})",
            (
                *(entry.id, state[0], *start_times(entry), *state[1:], micros(entry.valid_until, NEVER)),
                *(*change, micros(entry.confirmed_at), entry.pinned, "\n".join(entry.holds_beside)),
                *(entry.type, fold(entry.title), entry.title, "\n".join(entry.tags)),
                *("\n".join(entry.part_of), entry.author, fold(entry.author), fold(change.by)),
                other_fields(entry),
                *(path_column(path), revision, json.dumps(properties) if properties else ""),
                *("\n".join(entry.asked_as), entry.content),
            ),
        ).lastrowid
        links = [(row, position, *astuple(link)) for position, link in enumerate(find_links(entry.content))]
        self._for_each("INSERT INTO links VALUES (?, ?, ?, ?, ?)", links)
        self._for_each("INSERT INTO entry_tags VALUES (?, ?)", [(tag, row) for tag in entry.tags])
        self._for_each("INSERT INTO memberships VALUES (?, ?)", [(hub, row) for hub in entry.part_of])
        self._for_each(
            "INSERT INTO successions VALUES (?, ?, ?)", [(*pair, row) for pair in successions(entry)]
        )
        self._hubs_named.update(entry.part_of)
        self._touched.add(entry.id)
        self._more_entries += 1

    def set_change(self, stored: Stored, change: LastChange) -> None:
        if change != stored.change:  # a new row, since a pack has the old one's times
            self.remove(stored)
            self.add(stored.entry, stored.path, stored.revision, stored.properties, change)

    def remove(self, stored: Stored) -> None:
        entry, row = stored.entry, stored.row
        if row <= self._last_searchable_row:
            self._search.update(self._db, [row], [])
        self._db.execute("DELETE FROM entries WHERE row = ?", (row,))
        self._db.execute("INSERT OR IGNORE INTO traces VALUES (?)", (entry.id,))
        self._db.execute("DELETE FROM links WHERE row = ?", (row,))
        self._for_each("DELETE FROM entry_tags WHERE tag = ? AND row = ?", [(tag, row) for tag in entry.tags])
        self._for_each(
            "DELETE FROM memberships WHERE hub = ? AND row = ?", [(hub, row) for hub in entry.part_of]
        )
        pairs = successions(entry)
        self._for_each(
            "DELETE FROM successions WHERE older = ? AND newer = ? AND row = ?",
            [(*pair, row) for pair in pairs],
        )
        self._touched.update([entry.id], *pairs)
        self._more_entries -= 1

    def relabel(self, labels: set[str]) -> None:
        """Take in the schema's labels, which are not searched. Entries with one that came or went are renewed."""
        if changed := labels ^ self._search.labels(self._db):
            self._search.set_labels(self._db, labels)
            labelled = self._db.execute("SELECT id, content FROM entries WHERE instr(content, '**')")
            stale = [
                id_ for id_, content in labelled if changed.intersection(map(fold, LABEL.findall(content)))
            ]
            for id_ in self._pace.bulk(stale):
                self._renew(id_)

    def finish(self) -> None:
        if self._touched:
            self._derive_versions()
            self._derive_hubs()
            self._make_searchable()
        self._db.execute(
            "UPDATE totals SET entries = entries + ?, bytes = bytes + ?",
            (self._more_entries, self._more_bytes),
        )

    def _derive_versions(self) -> None:
        pairs: set[Succession] = set()
        frontier = set(self._touched)
        while frontier:
            found = self.catalog.successions(frontier)
            pairs |= found
            frontier = {id_ for pair in found for id_ in pair} - self._touched
            self._touched |= frontier
        touched = (as_json(self._touched),)
        formerly_chained = self._db.execute(
            f"SELECT id FROM versions WHERE id IN {ANY_OF}", touched
        ).fetchall()
        self._db.execute(f"DELETE FROM versions WHERE id IN {ANY_OF}", touched)
        states = {id_: _CURRENT for (id_,) in formerly_chained}
        for chain in derive_chains(pairs, self.catalog.entries_of(pairs) if pairs else {}):
            rows = [(id_, chain.head, position, chain.tangled) for position, id_ in enumerate(chain.ids)]
            self._for_each("INSERT INTO versions VALUES (?, ?, ?, ?)", rows)
            states |= {id_: (id_ == chain.head, *chain.ends[id_]) for id_ in chain.ids}
        for id_, state in states.items():
            self._renew(id_, state)

    def _derive_hubs(self) -> None:
        labels = self.catalog.hub_labels(self._touched | self._hubs_named)
        for id_ in labels.keys() | self._hubs_named:
            head = self.catalog.head(id_)
            title = self._db.execute("SELECT title FROM entries WHERE id = ?", (head,)).fetchone()
            label = (head, title[0] if title else None)
            if label == labels.get(id_):
                continue
            self._db.execute("INSERT OR REPLACE INTO hubs VALUES (?, ?, ?)", (id_, *label))
            members = self._db.execute(
                "SELECT id FROM memberships JOIN entries USING (row) WHERE hub = ? AND row <= ?",
                (id_, self._last_searchable_row),
            )
            for (member,) in members.fetchall():
                self._renew(member)

    def _renew(self, entry_id: str, state: _State | None = None) -> None:
        """Give an entry a new row: for this state if it differs, or without one so that it is searched anew."""
        query = "SELECT current, valid_to, known_to FROM entries WHERE id = ?"
        present = self._db.execute(query, (entry_id,)).fetchone()
        if present != state and (stored := self.catalog.get(entry_id)):
            self.remove(stored)
            self.add(
                stored.entry, stored.path, stored.revision, stored.properties, stored.change, state or present
            )

    def _make_searchable(self) -> None:
        new = self.catalog.entries_after(self._last_searchable_row)
        for batch in self._pace.bulk(iter(lambda: list(islice(new, _BATCH)), [])):
            labels = self.catalog.hub_labels({hub for stored in batch for hub in stored.entry.part_of})
            documents = [
                document_of(stored, map(labels.__getitem__, stored.entry.part_of)) for stored in batch
            ]
            self._search.update(self._db, [], documents)

    def _for_each(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self._db.executemany(statement, rows)

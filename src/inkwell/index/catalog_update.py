"""Changes the catalog, derives what follows (chains, hub titles) and tells search, in one transaction."""

import sqlite3
from collections.abc import Collection, Sequence

from inkwell.domain.entry import Entry, Properties
from inkwell.domain.schema import LABEL
from inkwell.domain.text import fold
from inkwell.domain.versions import Succession, derive_chains, successions
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import ANY_OF, COUNTED, FileRecord, LastChange, Stored, as_json, path_column
from inkwell.index.documents import document_of, hub_titles, labels_among
from inkwell.index.entry_rows import CURRENT_STATE, EntryRows, NewEntry, State, file_row, rows_of
from inkwell.index.inserting import insert
from inkwell.index.pace import Pace
from inkwell.index.search import SearchIndex, tables

_BATCH = 256


class CatalogUpdate:
    """Call `finish` last."""

    def __init__(self, db: sqlite3.Connection, search: SearchIndex, pace: Pace) -> None:
        self._pace = pace
        self.catalog = Catalog(db)
        self._db = db
        self._search = search
        self._last_row = self._last_searchable_row = self.catalog.last_row()
        self._prepared: dict[int, NewEntry] = {}  # by row
        self._touched: set[str] = set()
        self._hubs_named: set[str] = set()
        self._doubted: set[str] = set()  # their state may be wrong, though they are in no chain
        self._more_entries = self._more_bytes = 0

    def expect(self, entries: int | None) -> None:
        """See `Catalog.expected`."""
        self._db.execute("UPDATE totals SET expected = ?", (entries,))

    def set_file(self, old: FileRecord | None, new: FileRecord | None) -> None:
        self._more_bytes += (new.bytes if new and new.id else 0) - (old.bytes if old and old.id else 0)
        if new:
            self._db.execute(f"INSERT OR REPLACE INTO files VALUES (?{', ?' * 9})", file_row(new))
        elif old:
            self._db.execute("DELETE FROM files WHERE path = ?", (path_column(old.path),))

    def add(
        self,
        entry: Entry,
        path: str,
        revision: str,
        properties: Properties,
        change: LastChange,
        state: State = CURRENT_STATE,
    ) -> None:
        self._insert([rows_of(entry, path, revision, properties, change, state)])

    def add_new(self, entries: Sequence[NewEntry]) -> set[str]:
        """Add those whose path and id are both new, with their files. Returns their paths."""
        ids, paths = as_json(new.rows.id for new in entries), as_json(new.path for new in entries)
        known = self._db.execute(
            f"""SELECT id FROM files WHERE id IN {ANY_OF} UNION ALL SELECT id FROM entries WHERE id IN {ANY_OF}
                UNION ALL SELECT path FROM files WHERE path IN {ANY_OF}""",
            (ids, ids, paths),
        )
        taken, added = {name for (name,) in known}, []
        for new in entries:
            # JSON cannot ask for a name that is not UTF-8.
            if new.rows.id not in taken and new.path not in taken and isinstance(new.file[0], str):
                taken.update((new.rows.id, new.path))
                added.append(new)
        insert(self._db, "files", [new.file for new in added])
        self._more_bytes += sum(new.bytes for new in added)
        self._prepared.update(enumerate(added, self._last_row + 1))
        self._insert([new.rows for new in added])
        return {new.path for new in added}

    def _insert(self, entries: Sequence[EntryRows]) -> None:
        db, numbered = self._db, list(enumerate(entries, self._last_row + 1))
        insert(db, "entries", [(row, *one.columns) for row, one in numbered])
        insert(db, "links", [(row, *link) for row, one in numbered for link in one.links])
        insert(db, "entry_tags", [(tag, row) for row, one in numbered for tag in one.tags])
        insert(db, "memberships", [(hub, row) for row, one in numbered for hub in one.hubs])
        insert(db, "successions", [(*pair, row) for row, one in numbered for pair in one.successions])
        self._hubs_named.update(hub for one in entries for hub in one.hubs)
        self._touched.update(one.id for one in entries)
        self._last_row += len(entries)
        self._more_entries += len(entries)

    def set_change(self, stored: Stored, change: LastChange) -> None:
        if change != stored.change:  # a new row, since a pack has the old one's times
            self.remove(stored)
            self.add(stored.entry, stored.path, stored.revision, stored.properties, change)

    def remove(self, stored: Stored) -> None:
        entry, row = stored.entry, stored.row
        if row <= self._last_searchable_row:
            self._search.update(self._db, [row], [])
        self._prepared.pop(row, None)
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

    def discard(self, ids: Collection[str]) -> None:
        """Remove these entries without relying on what is stored of them. It reads whole tables."""
        found = self._db.execute(f"SELECT row FROM entries WHERE id IN {ANY_OF}", (as_json(ids),))
        rows = [row for (row,) in found]
        self._search.update(self._db, rows, [])
        pairs = self._db.execute(
            f"SELECT older, newer FROM successions WHERE row IN {ANY_OF}", (as_json(rows),)
        )
        self._touched.update(ids, *pairs)
        for table in ("entries", "links", "entry_tags", "memberships", "successions"):
            self._db.execute(f"DELETE FROM {table} WHERE row IN {ANY_OF}", (as_json(rows),))
        self._for_each("INSERT OR IGNORE INTO traces VALUES (?)", [(id_,) for id_ in ids])
        self._more_entries -= len(rows)

    def derive_again(self, chained: Collection[str], hubs: Collection[str]) -> None:
        """Only the entries for which something else comes out are renewed."""
        self._doubted.update(chained)
        self._touched.update(chained, hubs)
        self._hubs_named.update(hubs)

    def count_again(self) -> None:
        self._db.execute(f"UPDATE totals SET (entries, bytes) = ({COUNTED})")
        self._more_entries = self._more_bytes = 0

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
        states = dict.fromkeys([*(id_ for (id_,) in formerly_chained), *self._doubted], CURRENT_STATE)
        for chain in derive_chains(pairs, self.catalog.entries_of(pairs) if pairs else {}):
            rows = [(id_, chain.head, position, chain.tangled) for position, id_ in enumerate(chain.ids)]
            self._for_each("INSERT INTO versions VALUES (?, ?, ?, ?)", rows)
            states |= {id_: (id_ == chain.head, *chain.ends[id_]) for id_ in chain.ids}
        for id_, state in states.items():
            self._renew(id_, state)

    def _derive_hubs(self) -> None:
        labels = self.catalog.hub_labels(self._touched | self._hubs_named)
        for id_ in (labels.keys() & self._touched) | (self._hubs_named - labels.keys()):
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

    def _renew(self, entry_id: str, state: State | None = None) -> None:
        """Give an entry a new row: for this state if it differs, or without one so that it is searched anew."""
        query = "SELECT current, valid_to, known_to FROM entries WHERE id = ?"
        present = self._db.execute(query, (entry_id,)).fetchone()
        if present != state and (stored := self.catalog.get(entry_id)):
            self.remove(stored)
            self.add(
                stored.entry, stored.path, stored.revision, stored.properties, stored.change, state or present
            )

    def _make_searchable(self) -> None:
        labels, hubs = self._search.labels(self._db), self.catalog.hub_labels(self._hubs_named)
        ready = {
            row: new.analysed
            for row, new in self._prepared.items()
            if new.labels == labels and new.hub_titles == hub_titles(labels_among(hubs, new.rows.hubs))
        }
        tables.add(self._db, list(ready.items()))
        others = [row for row in range(self._last_searchable_row + 1, self._last_row + 1) if row not in ready]
        for start in self._pace.bulk(range(0, len(others), _BATCH)):
            batch = self.catalog.entries_in(others[start : start + _BATCH])
            documents = [document_of(stored, labels_among(hubs, stored.entry.part_of)) for stored in batch]
            self._search.update(self._db, [], documents)

    def _for_each(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self._db.executemany(statement, rows)

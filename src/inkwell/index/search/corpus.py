"""The indexed entries as arrays, at one moment. An entry's place in them is its slot."""

import sqlite3
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inkwell.index.numbers import Ints, Mask, Scores, integers, locate

COLUMNS = (
    "row",
    "id_order",
    "digest",
    "current",
    "title_end",
    "head_end",
    "body_end",
    "passage_count",
    "day",
    "hubs",
    "type",
    "valid_from",
)


class Lengths(NamedTuple):
    """The averages of a memory's current entries, in terms."""

    entry: float
    passage: float  # together with its entry's head


class Corpus:
    """Never changes, so that a search keeps the view of its own transaction."""

    def __init__(self, seq: int, columns: Ints, lengths: Lengths | None = None) -> None:
        """`lengths` are the whole memory's, if these are only some of its entries."""
        self.seq = seq
        self.columns = columns
        self._lengths = lengths
        self.rows: Ints = columns[0]  # ascending
        self.id_order: Ints = columns[1]
        self.digests: Ints = columns[2]
        self.current: Mask = columns[3].astype(bool)
        self.title_end: Ints = columns[4]
        self.head_end: Ints = columns[5]
        self.body_end: Ints = columns[6]
        self.passage_counts: Ints = columns[7]
        self.days: Ints = columns[8]  # of valid_at, as ordinals; 0 for none
        self.hubs: Ints = columns[9]  # see circles.hub_bits
        self.types: Ints = columns[10]  # hashed
        self.valid_from: Ints = columns[11]
        self.size = len(self.rows)
        self.last_row = int(self.rows[-1]) if self.size else 0
        self.current_count = int(np.count_nonzero(self.current))

    @classmethod
    def read(
        cls, db: sqlite3.Connection, earlier: "Corpus | None", past: int = 0, lengths: Lengths | None = None
    ) -> "Corpus":
        """The entries past a row, as `db` sees them. Reads only what changed since `earlier`, if it can."""
        (seq,) = db.execute("SELECT coalesce(max(seq), 0) FROM search_changes").fetchone()
        if earlier and earlier.seq == seq:
            return earlier
        if earlier and earlier.seq < seq:
            changes = db.execute(
                "SELECT removed FROM search_changes WHERE seq > ?", (earlier.seq,)
            ).fetchall()
            if len(changes) == seq - earlier.seq:
                gone = earlier.slots(integers(",".join(removed for (removed,) in changes if removed)))
                kept = np.delete(earlier.columns, gone, axis=1) if len(gone) else earlier.columns
                added = _rows_after(db, max(earlier.last_row, past))
                return cls(seq, np.concatenate([kept, added], axis=1), lengths)
        return cls(seq, _rows_after(db, past), lengths)

    @cached_property
    def lengths(self) -> Lengths:
        if self._lengths:
            return self._lengths
        entry = self.body_end[self.current].mean() if self.current_count else 1.0
        terms = self.body_end + self.head_end * (self.passage_counts - 1)
        passage = terms[self.current].sum() / max(self.passage_counts[self.current].sum(), 1)
        return Lengths(max(float(entry), 1.0), max(float(passage), 1.0))

    @cached_property
    def relative_length(self) -> Scores:
        return self.body_end / self.lengths.entry

    @cached_property
    def term_count(self) -> int:
        return int(self.body_end.sum())

    def locate(self, rows: Ints) -> tuple[Ints, Mask]:
        """Each row's slot, and whether the row is here at all."""
        return locate(self.rows, rows)

    def slots(self, rows: Ints) -> Ints:
        slots, present = self.locate(rows)
        return slots[present]

    def mask(self, rows: Ints | None) -> Mask:
        if rows is None:
            return self.current
        mask = np.zeros(self.size, bool)
        mask[self.slots(rows)] = True
        return mask

    def best(self, scores: Scores, allowed: Mask, count: int) -> Ints:
        """The allowed slots with the highest positive scores, best first. Ties break by id."""
        slots = np.flatnonzero((scores > 0) & allowed)
        values = scores[slots]
        if len(slots) > count:
            enough = values >= np.partition(values, -count)[-count]
            slots, values = slots[enough], values[enough]
        return slots[np.lexsort((self.id_order[slots], -values))[:count]]


def _rows_after(db: sqlite3.Connection, row: int) -> Ints:
    lists = ", ".join(f"group_concat({column})" for column in COLUMNS)
    found = db.execute(f"SELECT {lists} FROM search_documents WHERE row > ?", (row,)).fetchone()
    columns = np.array([integers(listed) for listed in found])
    return np.ascontiguousarray(columns[:, np.argsort(columns[0], kind="stable")])

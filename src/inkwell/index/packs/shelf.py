"""Which pack each reader of an index sees."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from inkwell.index.numbers import Ints, Mask, integers, locate
from inkwell.index.packs.file import PackFile

T = TypeVar("T")

# `model` is '' for the file of rows and words. Each other one has a model's vectors for those rows.
SCHEMA = ("CREATE TABLE packs (model TEXT PRIMARY KEY, name TEXT NOT NULL, layout TEXT NOT NULL)",)
ROWS = ""
MOST_UNPACKED = 60_000  # entries whose vectors a process will hold by itself
_SHORTEST_TAIL, _TAIL_SHARE = 1000, 200


@dataclass(eq=False)
class Pack:
    """An entry's place in its arrays is its slot."""

    file: PackFile
    vectors: Mapping[str, PackFile]  # by the model's identity
    _parts: dict[object, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rows: Ints = self.file["rows"]
        self.size = len(self.rows)
        self.last_row: int = self.file.facts["last_row"]

    def part(self, read: Callable[["Pack"], T]) -> T:
        """What `read` makes of this pack, made once. It must not hold on to the pack, or that stays mapped."""
        if read not in self._parts:
            self._parts[read] = read(self)
        part: T = self._parts[read]
        return part

    def slots(self, rows: Ints) -> Ints:
        slots, present = locate(self.rows, rows)
        return slots[present]

    def embedded_by(self, model: str) -> int:
        return int(self.vectors[model].facts["embedded"]) if model in self.vectors else 0

    @property
    def files(self) -> list[PackFile]:
        return [self.file, *self.vectors.values()]


@dataclass(frozen=True, eq=False)
class Packed:
    """A pack as one transaction sees it."""

    pack: Pack
    seq: int  # of search_changes
    alive: Mask  # not removed since
    tail_size: int
    is_published: bool

    @cached_property
    def current(self) -> Mask:
        current: Mask = self.alive & self.pack.file["current"]
        return current

    @cached_property
    def current_count(self) -> int:
        return int(np.count_nonzero(self.current))

    @cached_property
    def alive_count(self) -> int:
        return int(np.count_nonzero(self.alive))

    def is_embedded_by(self, model: str) -> bool:
        file = self.pack.vectors.get(model)
        return bool(file and file["embedded"][self.alive].all())

    def is_better_with(self, model: str, than: str) -> bool:
        """The counts alone would favour an earlier model for good, as it also has the entries removed since."""
        return self.pack.embedded_by(model) > self.pack.embedded_by(than) and not self.is_embedded_by(than)

    @property
    def is_due(self) -> bool:
        """To be written anew: each call pays for the tail, and packing for the whole."""
        changes = self.seq - self.pack.file.facts["seq"]  # a few for each write
        behind: int = max(self.tail_size, self.pack.size - self.alive_count, changes // 4)
        return not self.is_published or behind > max(_SHORTEST_TAIL, self.pack.size // _TAIL_SHARE)


class Shelf:
    """Thread-safe."""

    def __init__(self, index: Path, exact_up_to: int) -> None:
        self.exact_up_to = exact_up_to
        self._index = index
        self._lock = threading.Lock()
        self._latest: Packed | None = None
        self._seen: dict[sqlite3.Connection, Packed | None] = {}

    @contextmanager
    def reading(self, db: sqlite3.Connection) -> Iterator[Packed | None]:
        """Must make the transaction's first query."""
        # Snapshots begin in the order of this lock, so none is older than the latest.
        with self._lock:
            packed = self._seen[db] = self._latest = self._look(db)
        try:
            yield packed
        finally:
            del self._seen[db]

    def seen_by(self, db: sqlite3.Connection) -> Packed | None:
        return self._seen.get(db)

    def _look(self, db: sqlite3.Connection) -> Packed | None:
        size, seq, listed = db.execute(
            """SELECT entries, (SELECT coalesce(max(seq), 0) FROM search_changes),
                      (SELECT group_concat(name, '/') FROM packs) FROM totals"""
        ).fetchone()
        if size <= self.exact_up_to:
            return None
        known, names = self._latest, set(listed.split("/")) if listed else set()
        if known and not all(file.is_intact for file in known.pack.files):
            known = None
        if known and {file.path.name for file in known.pack.files} == names:
            published: Pack | None = known.pack
        else:
            published = self._open(db, known.pack if known else None)
        # After a purge, the one in memory serves until there is a new one.
        if not (pack := published or (known and known.pack)):
            return None
        if known and (known.pack, known.seq, known.is_published) == (pack, seq, bool(published)):
            return known
        alive = _alive(db, pack, seq, known if known and known.pack.file is pack.file else None)
        tail_size = size - int(np.count_nonzero(alive))
        if tail_size > max(MOST_UNPACKED, pack.size // 4):
            return None
        return Packed(pack, seq, alive, tail_size, bool(published))

    def _open(self, db: sqlite3.Connection, known: Pack | None) -> Pack | None:
        """Without the files that are damaged, which are then written anew."""
        at_hand, files = {file.path.name: file for file in (known.files if known else ())}, {}
        for model, name, layout in db.execute("SELECT model, name, layout FROM packs"):
            with suppress(OSError, ValueError):
                files[model] = at_hand.get(name) or PackFile(self._index.with_name(name), layout)
        if not (rows := files.pop(ROWS, None)):
            return None
        return known if known and (known.file, known.vectors) == (rows, files) else Pack(rows, files)


def _alive(db: sqlite3.Connection, pack: Pack, seq: int, known: Packed | None) -> Mask:
    since, alive = (known.seq, known.alive) if known else (pack.file.facts["seq"], np.ones(pack.size, bool))
    count, removed = db.execute(
        "SELECT count(*), group_concat(nullif(removed, '')) FROM search_changes WHERE seq > ?", (since,)
    ).fetchone()
    if count != seq - since:  # they are no longer all on record
        (rows,) = db.execute("SELECT group_concat(row) FROM search_documents").fetchone()
        return np.isin(pack.rows, integers(rows))
    if removed:
        alive = alive.copy()
        alive[pack.slots(integers(removed))] = False
    return alive

"""In which order one index's bulk work is done."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from inkwell.domain.errors import Unavailable
from inkwell.index import sqlite
from inkwell.index.activity import Activity
from inkwell.index.bulk.embedding import backlog, embed_rows
from inkwell.index.bulk.packing import pack
from inkwell.index.index import Index
from inkwell.index.models import Embedder, ModelLoader
from inkwell.index.pace import Pace

EMBEDDING, PACKING = "Embedding", "Packing"
_TURN_SECONDS = 0.5
_FLOOD = 200  # new rows a second, which would outdate a pack before it is written
_LONG_BACKLOG_SECONDS = 30
_MORE_TO_SHOW = 1.5  # during a long backlog, vectors are packed each time that they have grown by this much


class Job(NamedTuple):
    name: str  # new for each run
    path: Path
    file: sqlite.Identity | None
    exact_up_to: int
    model_name: str
    model: str  # its identity; empty for none


_begun: dict[Path, tuple[Job, Generator[Activity]]] = {}


def advance(job: Job) -> Activity | None:
    """Works for a moment, and says how far it is. None when it is done."""
    earlier, steps = _begun.pop(job.path, (job, _run(job)))
    if earlier != job:  # its snapshot would hold up a purge, and its half-written pack would stay
        steps.close()
        steps = _run(job)
    until = time.monotonic() + _TURN_SECONDS
    for activity in steps:
        if time.monotonic() >= until:
            _begun[job.path] = job, steps
            return activity
    return None


def _run(job: Job) -> Generator[Activity]:
    index = Index.open(job.path, ModelLoader("none"), Pace(), job.exact_up_to)
    with closing(index.database):
        yield from _Run(job, index).steps()


class _Run:
    def __init__(self, job: Job, index: Index) -> None:
        self._job, self._index = job, index
        self._done = self._total = self._packed_when_done = 0
        with index.reading() as catalog:
            self._looked = time.monotonic(), catalog.last_row()

    def steps(self) -> Iterator[Activity]:
        seen, is_calm = self._embedded_up_to(), False
        while not is_calm:
            time.sleep(_TURN_SECONDS / 2)
            is_calm = self._is_calm()
            if self._job.model:
                rows, seen = backlog(self._index.database, self._job.model, seen)
                yield from self._embed(rows)
            yield Activity(EMBEDDING, self._done, self._total)
            is_calm = is_calm and self._is_calm()
        yield from self._pack(least_growth=1)

    def _embed(self, rows: list[int]) -> Iterator[Activity]:
        if not rows:
            return
        self._total += len(rows)
        yield Activity(EMBEDDING, self._done, self._total)
        embedder = _embedder(self._job.model_name, self._job.model)
        began, before = time.monotonic(), self._done
        for count in embed_rows(self._index.database, embedder, rows):
            self._done += count
            yield Activity(EMBEDDING, self._done, self._total)
            worked = time.monotonic() - began
            left = worked * (self._total - self._done) / (self._done - before)
            if worked > 4 * _TURN_SECONDS and left > _LONG_BACKLOG_SECONDS and self._is_calm():
                paused = time.monotonic()
                yield from self._pack(_MORE_TO_SHOW)
                began += time.monotonic() - paused

    def _pack(self, least_growth: float) -> Iterator[Activity]:
        with self._index.reading() as catalog:
            size, packed = catalog.size().entries, self._index.shelf.seen_by(catalog.db)
        if size <= self._job.exact_up_to:
            return
        rows = None
        if packed and not packed.is_due:
            embedded, added = packed.pack.embedded_by(self._job.model), self._done - self._packed_when_done
            if not self._job.model or packed.is_embedded_by(self._job.model):
                return
            if added < (least_growth - 1) * max(embedded, size // 50):
                return
            rows = packed.pack.file
        self._packed_when_done = self._done
        for share in pack(self._index.database, self._job.model, rows):
            yield Activity(PACKING, int(share * size), size)

    def _embedded_up_to(self) -> int:
        with self._index.reading() as catalog:
            packed = self._index.shelf.seen_by(catalog.db)
        return packed.pack.last_row if packed and packed.is_embedded_by(self._job.model) else 0

    def _is_calm(self) -> bool:
        (then, before), now = self._looked, time.monotonic()
        with self._index.reading() as catalog:
            last_row, is_whole = catalog.last_row(), catalog.expected() is None
        self._looked = now, last_row
        return is_whole and last_row - before <= _FLOOD * max(now - then, _TURN_SECONDS)


@lru_cache(maxsize=1)
def _embedder(name: str, identity: str) -> Embedder:
    if not (embedder := ModelLoader("none", bulk=True).former(name, identity)):
        raise Unavailable(
            f"The files of the model {name} have changed or gone. Restart the server to load it anew."
        )
    return embedder

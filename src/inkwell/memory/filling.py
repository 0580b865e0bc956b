"""Indexes many new files in batches. Several are read at once without the lock, and stored in turn under it.

The process that has read a batch also stores it, so a large memory's entries never pass through the server.
"""

import secrets
from bisect import bisect_left
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from inkwell.index.catalog_tables import FileRecord
from inkwell.index.documents import HubLabel, labels_among
from inkwell.index.entry_rows import NewEntry, new_entry
from inkwell.index.index import Index
from inkwell.index.search import tables
from inkwell.memory.examining import examine, last_change
from inkwell.memory.folder_job import READING, FolderJob
from inkwell.memory.reconcile import index_paths
from inkwell.store.decode import Decoded
from inkwell.store.entry_files import EntryFiles

# A commit rewrites pages all over the index, so batches grow with it. The first come early, to be searched.
_SMALLEST_BATCH, _LARGEST_BATCH = 1024, 16384
_BATCH_BYTES = 12 * 1024 * 1024
_MOST_HUB_VERSIONS = 100

_Read = dict[str, tuple[FileRecord, Decoded]]  # by path
_held: dict[str, list[NewEntry]] = {}  # between reading and storing, by the name of the hand


class _Batch(NamedTuple):
    taken: int  # of the files that were asked for, as many as there was room for
    hubs: list[str]  # the paths of others that came along


class _Hand:
    """One of the job's processes, with the files that it is reading."""

    def __init__(self, job: FolderJob, number: int) -> None:
        self._job, self._number, self._name = job, number, secrets.token_hex(8)
        self._paths: list[str] = []
        self._reading: Future[_Batch] = Future()

    def begin(self, threads: ThreadPoolExecutor, paths: list[str]) -> None:
        self._paths = paths
        self._reading = threads.submit(lambda: self._job.ask(_prepare, self._name, paths, hand=self._number))

    def store(self, wanted: list[str]) -> tuple[set[str], list[str]]:
        """Returns the hubs that came along, which must be among the `wanted` paths, and the files left over."""
        taken, read = self._reading.result()
        hubs = {path for path in read if _is_among(wanted, path)}
        with self._job.turn():
            self._job.ask(_store, self._name, sorted(hubs.union(self._paths[:taken])), hand=self._number)
        return hubs, self._paths[taken:]

    def give_up(self) -> None:
        self._reading.add_done_callback(lambda _: _held.pop(self._name, None))


def fill(job: FolderJob, paths: list[str], *, are_many: bool) -> None:
    """`paths` are sorted. Unless they `are_many`, the team goes on writing, so the lock is held only briefly."""
    entries = _entries(job)
    total, begun, early = entries + len(paths), 0, set[str]()  # the hubs that came before their turn
    hands = [_Hand(job, number) for number in range(job.hands if are_many else 1)]
    largest = _LARGEST_BATCH if are_many else _SMALLEST_BATCH
    idle, busy, threads = hands[::-1], deque[_Hand](), ThreadPoolExecutor(len(hands), "inkwell-filling")
    try:
        while busy or begun < len(paths):
            job.progress(READING, min(entries, total), total)
            while idle and begun < len(paths):
                size = min(max(_SMALLEST_BATCH, entries // 4), largest)
                busy.append(idle.pop())
                busy[-1].begin(threads, [path for path in paths[begun : begun + size] if path not in early])
                begun += size
            hand = busy.popleft()
            hubs, left = hand.store(paths)
            if left:
                hand.begin(threads, left)
            (busy if left else idle).append(hand)
            early |= hubs
            entries = _entries(job)
        job.progress(READING, total, total)
    finally:
        threads.shutdown(wait=False)  # closing the job ends their calls
        for hand in hands:
            hand.give_up()


def _entries(job: FolderJob) -> int:
    with job.index.reading() as catalog:
        return catalog.size().entries


def _is_among(paths: list[str], path: str) -> bool:
    at = bisect_left(paths, path)
    return paths[at : at + 1] == [path]


def _prepare(index: Index, files: EntryFiles, name: str, paths: list[str]) -> _Batch:
    """Hubs that the index lacks come along, since their members would otherwise be indexed twice."""
    read: _Read = {}
    count, room = 0, _BATCH_BYTES
    for path in index.pace.bulk(paths):
        count += 1
        if _read(files, path, read) and (room := room - read[path][0].bytes) <= 0:
            break
    named, own = {hub for _, decoded in read.values() for hub in decoded.entry.part_of}, len(read)
    with index.reading() as catalog:
        hubs, labels = catalog.hub_labels(named), tables.labels(catalog.db)
    hubs |= {id_: _likely_label(files, id_, read) for id_ in named if id_ not in hubs or not hubs[id_][1]}
    along, entries = list(read)[own:], []
    for path in index.pace.bulk(list(read)):
        file, decoded = read.pop(path)  # so that the batch is not held twice
        entry, its_hubs = decoded.entry, labels_among(hubs, decoded.entry.part_of)
        entries.append(
            new_entry(file, entry, decoded.properties, last_change(files, file, entry), its_hubs, labels)
        )
    _held[name] = entries
    return _Batch(count, along)


def _store(index: Index, files: EntryFiles, name: str, paths: list[str]) -> None:
    """A process that was started anew holds nothing, and reads the files again."""
    wanted = set(paths)
    index_paths(index, files, paths, prepared=[new for new in _held.pop(name, ()) if new.path in wanted])


def _read(files: EntryFiles, path: str, read: _Read) -> bool:
    if path not in read:
        file, decoded = examine(files, path, None)
        if file and decoded:
            read[path] = file, decoded
    return path in read


def _likely_label(files: EntryFiles, hub_id: str, read: _Read) -> HubLabel:
    """From the files that are named after their ids, as all are that Inkwell has made."""
    for _ in range(_MOST_HUB_VERSIONS):
        if not _read(files, path := f"{hub_id}.md", read):
            break
        hub = read[path][1].entry
        if not hub.superseded_by:
            return hub_id, hub.title
        hub_id = hub.superseded_by
    return hub_id, None

"""Indexes many new files in batches. While one batch is written, the next is read without the lock."""

from bisect import bisect_left
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import FileRecord
from inkwell.index.database import Database
from inkwell.index.documents import HubLabel, labels_among
from inkwell.index.entry_rows import NewEntry, new_entry
from inkwell.index.search import tables
from inkwell.memory.examining import examine, last_change
from inkwell.memory.folder_job import READING, FolderJob
from inkwell.memory.reconcile import index_paths
from inkwell.store.decode import Decoded
from inkwell.store.entry_files import EntryFiles

# A commit rewrites pages all over the index, so batches grow with it. The first come early, to be searched.
_SMALLEST_BATCH, _LARGEST_BATCH = 1024, 8192
_BATCH_BYTES = 8 * 1024 * 1024
_MOST_HUB_VERSIONS = 100

_Read = dict[str, tuple[FileRecord, Decoded]]  # by path


class _Batch(NamedTuple):
    paths: list[str]
    prepared: list[NewEntry]
    end: int  # how many of all the files are done after it


def fill(job: FolderJob, paths: list[str]) -> None:
    """`paths` are sorted."""
    with job.index.reading() as catalog:
        before = catalog.size().entries
    job.progress(READING, before, before + len(paths))
    batches = _batches(job, paths, before)
    for batch in job.index.pace.bulk(_one_ahead(batches) if job.apart else batches):
        with job.turn():
            index_paths(job.index, job.files, batch.paths, prepared=batch.prepared)
        job.progress(READING, before + batch.end, before + len(paths))


def _batches(job: FolderJob, paths: list[str], before: int) -> Iterator[_Batch]:
    start, early = 0, set[str]()  # the hubs that came before their turn
    while start < len(paths):
        size = min(max(_SMALLEST_BATCH, (before + start) // 4), _LARGEST_BATCH)
        end, room, prepared = start, _BATCH_BYTES, dict[str, NewEntry]()
        for _ in job.index.pace.bulk(range(size // job.files_a_call)):
            wanted = paths[end : end + job.files_a_call]
            if not wanted or room <= 0:
                break
            count, entries = job.ask(_prepare, wanted, early.intersection(wanted), room)
            prepared |= {new.path: new for new in entries if new.path not in early}
            end, room = end + count, room - sum(new.bytes for new in entries)
        own = set(paths[start:end]) - early
        hubs = {path for path in prepared.keys() - own if _is_among(paths, path, end)}
        early |= hubs
        yield _Batch(
            sorted(own | hubs), [new for path, new in prepared.items() if path in own or path in hubs], end
        )
        start = end


def _is_among(paths: list[str], path: str, start: int) -> bool:
    at = bisect_left(paths, path, start)
    return paths[at : at + 1] == [path]


def _one_ahead(batches: Iterator[_Batch]) -> Iterator[_Batch]:
    reader = ThreadPoolExecutor(1, "inkwell-filling")
    try:
        coming = reader.submit(next, batches, None)
        while batch := coming.result():
            coming = reader.submit(next, batches, None)
            yield batch
    finally:
        reader.shutdown(wait=False)  # closing the job ends its call


def _prepare(
    database: Database, files: EntryFiles, paths: list[str], done: set[str], room: int
) -> tuple[int, list[NewEntry]]:
    """How many of the files it got through, and their entries.

    Hubs that the index lacks come along, since their members would otherwise be indexed twice.
    """
    read: _Read = {}
    count = 0
    for path in paths:
        count += 1
        if path not in done and _read(files, path, read):
            room -= read[path][0].bytes
            if room <= 0:
                break
    named = {hub for _, decoded in read.values() for hub in decoded.entry.part_of}
    with database.read() as db:
        hubs, labels = Catalog(db).hub_labels(named), tables.labels(db)
    hubs |= {id_: _likely_label(files, id_, read) for id_ in named if id_ not in hubs or not hubs[id_][1]}
    entries = []
    for file, decoded in read.values():
        entry = decoded.entry
        own = labels_among(hubs, entry.part_of)
        entries.append(
            new_entry(file, entry, decoded.properties, last_change(files, file, entry), own, labels)
        )
    return count, entries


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

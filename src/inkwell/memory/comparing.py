"""Finds the files that differ from what the index knows. Needs no lock."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import FileRecord
from inkwell.index.index import Index
from inkwell.memory.examining import differs
from inkwell.memory.folder_job import FolderJob
from inkwell.store.entry_files import UNSETTLED, EntryFiles, Scan

COMPARING = "Comparing files"
# Of these files of the index, the paths that need another look.
Sieve = Callable[[Catalog, EntryFiles, list[FileRecord]], list[str]]


class Stale(NamedTuple):
    new: list[str]  # sorted
    known: list[str]  # changed or gone

    @property
    def paths(self) -> list[str]:
        return sorted(self.new + self.known)


def stale_among(catalog: Catalog, files: EntryFiles, paths: Iterable[str]) -> Stale:
    """By their bytes."""
    stale = Stale([], [])
    for path in sorted(set(paths)):
        if differs(files, path, known := catalog.file(path)):
            (stale.known if known else stale.new).append(path)
    return stale


def stale_by_stamp(index: Index, files: EntryFiles) -> Stale:
    """Of all files. One whose stamp is unchanged is not read."""
    with index.database.read() as db:
        catalog, scan, unmatched = Catalog(db), Scan(), []
        # A hash takes a third of the memory that a path and its stamp would.
        unseen = set(map(hash, catalog.stamps()))
        for file in files.walk(scan, stamped=bool(unseen)):
            try:
                unseen.remove(hash(file))
            except KeyError:
                unmatched.append(file[0])
        known = {file[0]: file[1] for file in catalog.stamps() if hash(file) in unseen} if unseen else {}
        present = known.keys() & unmatched
        changed = [
            path for path in present if known[path] != UNSETTLED or differs(files, path, catalog.file(path))
        ]
    gone = [path for path in known.keys() - present if not scan.missed(path)]
    return Stale(sorted(path for path in unmatched if path not in known), sorted(changed) + sorted(gone))


def sifted(job: FolderJob, sieve: Sieve) -> Iterator[list[str]]:
    """Goes through every file that the index knows, a snapshot for each few."""
    with job.index.reading() as catalog:
        total = catalog.size().entries
    done, last = 0, ""
    for _ in job.index.pace.bulk(iter(int, 1)):
        job.progress(COMPARING, min(done, total), total)
        paths, last = job.ask(_sift, sieve, last, job.files_a_call)
        if not last:
            break
        done += job.files_a_call
        if paths:
            yield paths
    job.progress(COMPARING, total, total)


def with_other_bytes(catalog: Catalog, files: EntryFiles, records: list[FileRecord]) -> list[str]:
    return [known.path for known in records if differs(files, known.path, known)]


def _sift(index: Index, files: EntryFiles, sieve: Sieve, after: str, most: int) -> tuple[list[str], str]:
    with index.database.read() as db:
        catalog = Catalog(db)
        records = catalog.files_after(after, most)
        return (sieve(catalog, files, records), records[-1].path) if records else ([], "")

"""Decides which files an index has to read, wherever that index is."""

import time
from collections.abc import Collection
from contextlib import closing, nullcontext, suppress
from typing import NamedTuple

from inkwell.domain.errors import InkwellError
from inkwell.index.activity import Progress, no_progress
from inkwell.index.index import Index
from inkwell.memory.comparing import Stale, sifted, stale_among, stale_by_stamp, with_other_bytes
from inkwell.memory.examining import loses_an_entry
from inkwell.memory.filling import fill
from inkwell.memory.folder_job import FolderJob, Lock
from inkwell.memory.reconcile import index_paths
from inkwell.store.entry_files import EntryFiles
from inkwell.store.schema_file import SchemaFile

LARGE = 10_000  # entries. Above this, a memory is built and checked in the background
_ONE_TRANSACTION = 512  # files
# An editor that saves by rename, or empties the file first, is done within this.
_SAVE_SECONDS = 0.3


class Checked(NamedTuple):
    changed: bool
    seconds: float  # what a scan that finds nothing takes; 0 if that is unknown


class Indexer:
    def __init__(self, files: EntryFiles, schema_file: SchemaFile) -> None:
        self.files = files
        self._schema_file = schema_file

    def is_large(self, index: Index) -> bool:
        with index.reading() as catalog:
            return catalog.size().entries > LARGE or catalog.expected() is not None

    def has_many_files(self, beyond: int = 0) -> bool:
        return self.files.more_than(LARGE + beyond)

    def job(self, index: Index, lock: Lock = nullcontext, progress: Progress = no_progress) -> FolderJob:
        """Without a `lock`, the caller holds the write lock."""
        return FolderJob(index, self.files, lock, progress, apart=self.is_large(index))

    def refresh(self, index: Index, among: Collection[str] | None) -> None:
        """Index all that has changed. The caller holds the write lock."""
        with closing(self.job(index)) as job:
            self._take_in(job, self._stale(job, among))

    def reconcile(self, job: FolderJob, among: Collection[str] | None, *, patient: bool = False) -> list[str]:
        """Index what has changed, and return its paths. The lock is taken only if something has.

        If a scan finds very many new files, or the index has only a part anyway, they are left to `complete`.
        """
        stale = self._stale(job, among)
        with job.index.reading() as catalog:
            mid_save = patient and any(loses_an_entry(catalog, self.files, path) for path in stale.known)
            is_partial = catalog.expected() is not None
        if mid_save:
            time.sleep(_SAVE_SECONDS)
            return self.reconcile(job, among if job.apart else None)
        if among is None and (is_partial or len(stale.new) > LARGE):
            self.expect(job, len(stale.new))
            stale = Stale([], stale.known)
        self._take_in(job, stale)
        return stale.paths

    def complete(self, job: FolderJob) -> Checked:
        """Make the index whole, however much it lacks."""
        with job.one_of(job.index.pace.checks):
            started = time.monotonic()
            stale = self._stale(job, None)
            seconds = time.monotonic() - started
        is_a_build = len(stale.new) > LARGE
        with job.index.reading() as catalog:
            is_partial = catalog.expected() is not None or is_a_build
        if is_partial:
            self.expect(job, len(stale.new))
        with job.one_of(job.index.pace.builds) if is_a_build else nullcontext():
            self._take_in(job, stale)
        if is_partial:
            with job.turn(), job.index.updating() as update:
                update.expect(None)
        return Checked(any(stale), seconds)

    def expect(self, job: FolderJob, more: int | None) -> None:
        """Mark the index as having only a part of the files."""
        with job.turn(), job.index.updating() as update:
            update.expect(0 if more is None else update.catalog.size().entries + more)

    def reread(self, job: FolderJob) -> None:
        """Compare the files that the index knows by their bytes."""
        for paths in sifted(job, with_other_bytes):
            self._take_in(job, Stale([], paths))

    def _stale(self, job: FolderJob, among: Collection[str] | None) -> Stale:
        if among is None:
            return job.ask(stale_by_stamp)
        with job.index.reading() as catalog:
            return stale_among(catalog, self.files, among)

    def _take_in(self, job: FolderJob, stale: Stale) -> None:
        index, labels = job.index, self._labels()
        with index.reading() as catalog:
            relabel = labels is not None and labels != index.search.labels(catalog.db)
            is_empty = not catalog.size().entries
        in_batches = len(stale.new) + len(stale.known) > _ONE_TRANSACTION or (is_empty and not stale.known)
        if relabel or (any(stale) and not in_batches):
            with job.turn():
                index_paths(index, self.files, () if in_batches else stale.paths, labels=self._labels())
        if in_batches and any(stale):
            # The new ones first, so that an entry whose file was renamed is there throughout.
            fill(job, stale.new, are_many=len(stale.new) > LARGE)
            for start in range(0, len(stale.known), _ONE_TRANSACTION):
                job.progress("Reading changed files", start, len(stale.known))
                with job.turn():
                    index_paths(index, self.files, stale.known[start : start + _ONE_TRANSACTION])

    def _labels(self) -> set[str] | None:
        """None while schema.json is broken, which the calls that need it report."""
        with suppress(InkwellError):
            return self._schema_file.load().labels
        return None

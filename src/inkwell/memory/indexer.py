"""Decides which files an index has to read, wherever that index is."""

import time
from collections.abc import Collection
from contextlib import AbstractContextManager, suppress

from inkwell.domain.errors import InkwellError
from inkwell.index.activity import Progress
from inkwell.index.catalog import Catalog
from inkwell.index.index import Index
from inkwell.memory.reconcile import index_paths, loses_an_entry, stale_paths
from inkwell.store.entry_files import EntryFiles
from inkwell.store.schema_file import SchemaFile

# An editor that saves by rename, or empties the file first, is done within this.
_SAVE_SECONDS = 0.3


class Indexer:
    """Except in `reconcile`, the caller holds the write lock."""

    def __init__(self, files: EntryFiles, schema_file: SchemaFile) -> None:
        self._files = files
        self._schema_file = schema_file
        self._last_row_when_built: int | None = None

    def fill(self, index: Index, paths: Collection[str], progress: Progress) -> None:
        """Read these files into a new index."""
        index_paths(index, self._files, paths, labels=self._labels(), progress=progress)
        with index.reading() as catalog:
            self._last_row_when_built = catalog.last_row()

    def forget_build(self) -> None:
        self._last_row_when_built = None

    def refresh(self, index: Index, among: Collection[str] | None) -> None:
        """Index what has changed."""
        with index.reading() as catalog:
            stale = stale_paths(catalog, self._files, index.pace, among)
            relabel = self._new_labels(index, catalog)
        if stale or relabel is not None:
            index_paths(index, self._files, stale, labels=relabel)

    def reconcile(
        self,
        index: Index,
        lock: AbstractContextManager[None],
        among: Collection[str] | None,
        *,
        by_content: bool = False,
        patient: bool = False,
    ) -> list[str]:
        """Index what has changed, and return its paths. The lock is taken only if something has."""
        with index.reading() as catalog:
            stale = stale_paths(catalog, self._files, index.pace, among, by_content=by_content)
            mid_save = patient and any(loses_an_entry(catalog, self._files, path) for path in stale)
            relabel = self._new_labels(index, catalog)
        if mid_save:
            time.sleep(_SAVE_SECONDS)
            return self.reconcile(index, lock, None)
        if stale or relabel is not None:
            with lock:
                index_paths(index, self._files, stale, labels=self._labels())
        return stale

    def rebuild(self, index: Index, progress: Progress, *, waited_for_it: bool) -> None:
        """Derive the index again from every file, in one transaction, so that readers see old or new."""
        with index.reading() as catalog:
            just_built = catalog.last_row() == self._last_row_when_built
            if just_built and waited_for_it:  # that build has read every file for this call
                self.forget_build()
                self.refresh(index, None)
                return
            scan = self._files.scan()
            # Starting from nothing would drop the entries in a folder that cannot be listed just now.
            anew = not just_built and not scan.unreadable_folders
            paths = (
                sorted(scan.stamps)
                if anew
                else stale_paths(catalog, self._files, index.pace, by_content=True)
            )
        self.forget_build()
        index_paths(index, self._files, paths, labels=self._labels(), anew=anew, progress=progress)

    def _labels(self) -> set[str] | None:
        """None while schema.json is broken, which the calls that need it report."""
        with suppress(InkwellError):
            return self._schema_file.load().labels
        return None

    def _new_labels(self, index: Index, catalog: Catalog) -> set[str] | None:
        labels = self._labels()
        return None if labels == index.search.labels(catalog.db) else labels

"""Opens or builds an index at a given path, and keeps the checks of each that is open."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from pathlib import Path

from inkwell.index.activity import Activities, Progress, no_progress
from inkwell.index.database import IndexDamaged
from inkwell.index.index import Index
from inkwell.index.models import ModelLoader
from inkwell.index.pace import Pace
from inkwell.memory.folder_checks import FolderChecks
from inkwell.memory.folder_job import FolderJob, Lock
from inkwell.memory.indexer import Checked, Indexer
from inkwell.store.failures import storage_errors

log = logging.getLogger(__name__)


class Opener:
    """A small index comes out up to date. A large one is left to its checks."""

    def __init__(
        self,
        indexer: Indexer,
        activities: Activities,
        locked: Callable[[Index], AbstractContextManager[None]],
        models: ModelLoader,
        pace: Pace,
        exact_up_to: int,
    ) -> None:
        self._indexer, self._activities, self._locked = indexer, activities, locked
        self._settings = models, pace, exact_up_to
        self._checks: dict[Index, FolderChecks] = {}
        self.last_row_when_built: int | None = None  # if this process has built the index from nothing

    def open(self, path: Path, damaged: Index | None, *, holding_lock: bool = False) -> Index | None:
        """The file that is there, unless it is the one known to be damaged."""
        if damaged and not damaged.database.replaced:
            return None
        try:
            index = Index.open(path, *self._settings)
        except IndexDamaged:
            return None
        self._checks[index] = self._new_checks(index)
        try:
            self._catch_up_if_small(index, nullcontext if holding_lock else partial(self._locked, index))
        except BaseException as error:
            self.discard(index)
            if isinstance(error, IndexDamaged):
                return None
            raise
        return index

    def build(self, path: Path, progress: Progress) -> Index:
        """At home, for the holder of the write lock."""
        # A folder that cannot be listed must not cost the index that is there.
        self._indexer.files.more_than(0)
        log.info("Building the index at %s", path)
        with storage_errors("create the index"):
            index = Index.create(path, *self._settings)
        self._checks[index] = self._new_checks(index)
        try:
            self._catch_up_if_small(index, nullcontext, progress)
            self._note_build(index)
        except BaseException:
            self.discard(index)
            raise
        return index

    def checks_of(self, index: Index) -> FolderChecks:
        if not (checks := self._checks.get(index)):  # a call in progress has outlasted its index
            checks = self._new_checks(index)
            checks.close()
        return checks

    def job(self, index: Index, progress: Progress) -> FolderJob:
        return self._indexer.job(index, partial(self._locked, index), progress)

    def discard(self, index: Index) -> None:
        self._checks.pop(index).close()
        self.last_row_when_built = None
        index.database.close()

    def _catch_up_if_small(self, index: Index, lock: Lock, progress: Progress = no_progress) -> None:
        self._indexer.files.check_present()
        with closing(self._indexer.job(index, lock, progress)) as job:
            if job.apart:
                return
            with index.reading() as catalog:
                entries = catalog.size().entries
            if self._indexer.has_many_files(beyond=entries):
                self._indexer.expect(job, None)
            else:
                self._indexer.reconcile(job, None)

    def _new_checks(self, index: Index) -> FolderChecks:
        return FolderChecks(index, partial(self.job, index), self._complete, self._activities)

    def _complete(self, job: FolderJob) -> Checked:
        with job.index.reading() as catalog:
            from_nothing = not catalog.last_row()
        checked = self._indexer.complete(job)
        if from_nothing:
            self._note_build(job.index)
        return checked

    def _note_build(self, index: Index) -> None:
        with index.reading() as catalog:
            self.last_row_when_built = catalog.last_row()

"""Keeps one memory's index open and whole, at home or in a spare place, and says which lock guards it."""

import logging
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

from inkwell.domain.errors import InkwellError, NotFound, StorageError, Unavailable
from inkwell.domain.wording import plain
from inkwell.index.activity import Activities, Progress, no_progress
from inkwell.index.catalog import Catalog
from inkwell.index.database import IndexDamaged, remove_index
from inkwell.index.index import Index
from inkwell.index.models import ModelLoader
from inkwell.index.pace import Pace
from inkwell.memory.index_places import Home, Spare
from inkwell.memory.indexer import Indexer
from inkwell.store.coordinator import Coordinator
from inkwell.store.durable import temporary_files
from inkwell.store.entry_files import EntryFiles
from inkwell.store.failures import storage_errors
from inkwell.store.reserve import Reserve
from inkwell.store.schema_file import SchemaFile

log = logging.getLogger(__name__)
T = TypeVar("T")

_AWAY_SECONDS = 30  # between two tries of a read to leave the spare index


class LiveIndex:
    def __init__(
        self,
        path: Path,
        files: EntryFiles,
        schema_file: SchemaFile,
        models: ModelLoader,
        pace: Pace,
        coordinator: Coordinator,
        reserve: Reserve,
        exact_up_to: int,
    ) -> None:
        self.home = Home(path, files.root.parent)
        self.activities = Activities(path.parent)
        self._spare: Spare | None = None
        self._away_until = 0.0
        self._why_away = ""
        self._reserve = reserve
        self._exact_up_to = exact_up_to
        self.files = files
        self.indexer = Indexer(files, schema_file)
        self.models = models
        self.pace = pace
        self.coordinator = coordinator
        self._index: Index | None = None
        self._opening = threading.Lock()  # taken before the write lock, never after
        self._closed = False

    @property
    def is_away(self) -> bool:
        return self._spare is not None

    def use(self, operation: Callable[[Index], T], progress: Progress = no_progress) -> T:
        """Run the operation; if the index turns out damaged, build it anew and run it again."""
        damaged = None
        for _ in range(3):
            index = None
            try:
                index = self._ready(damaged, progress)
                return operation(index)
            except IndexDamaged as error:
                damaged, failure = index, error
        raise failure

    def reading(self, index: Index) -> AbstractContextManager[Catalog]:
        """A snapshot that has what other machines have written."""
        if self._is_home(index) and self.coordinator.behind():
            with self.locked(index):
                pass
        return index.reading()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        # Taking the lock would make a deleted team's folder again.
        if not self.files.root.parent.is_dir():
            raise NotFound(plain("This memory's folder is gone. Restore it, or ask the operator."))
        with nullcontext() if self.home.is_read_only else self.coordinator.exclusive():
            yield

    @contextmanager
    def locked(self, index: Index) -> Iterator[None]:
        """Hold the write lock, with every earlier holder's files indexed."""
        if not self._is_home(index):
            with self._spare_turn(index):
                yield
            return
        with self.exclusive():
            if index.database.replaced:
                raise IndexDamaged("it was replaced")
            unindexed = self.coordinator.unindexed()
            if unindexed is None or unindexed:
                self.indexer.refresh(index, unindexed)
            if self.coordinator.must_erase():
                index.erase_removed_text()
            self.coordinator.indexed()
            yield

    @contextmanager
    def room_to_write(self, *, erases: bool) -> Iterator[None]:
        """Goes around a write's `use`. Raises StorageError, unless the index is at home or the write `erases`."""
        self.home.require_writable()
        if not erases:
            self._return_home()
            yield
            return
        with self._reserve.lent(urgent=True):
            with suppress(StorageError):
                self._return_home()
            if not self.home.has_room_to_erase:
                with self._opening:
                    self._leave_home("The disk has too little space to rewrite it for a purge.")
            yield

    @contextmanager
    def writing(self, index: Index, *, erases: bool) -> Iterator[None]:
        """Hold the write lock for a change to the entries."""
        if self._is_home(index):
            with self.locked(index):
                yield
        elif erases:
            # Deleting the index erases its text too, and needs no space.
            with self.exclusive(), self._spare_turn(index):
                with storage_errors("remove the index"):
                    remove_index(self.home.path)
                self.indexer.refresh(index, None)
                yield
        else:
            raise StorageError(self._why_away)

    def reconcile(
        self,
        index: Index,
        among: Collection[str] | None = None,
        *,
        by_content: bool = False,
        patient: bool = False,
    ) -> list[str]:
        return self.indexer.reconcile(
            index, self.locked(index), among, by_content=by_content, patient=patient
        )

    def rebuild(self, progress: Progress) -> None:
        found_open = self._index

        def run(index: Index) -> None:
            index.database.check()
            with self.locked(index):
                self.indexer.rebuild(index, progress, waited_for_it=index is not found_open)

        self.use(run, progress)

    def sweep(self) -> None:
        """Remove the temporary files of killed writers. The lock is taken only if there are any."""
        folder = self.files.root.parent
        try:
            if os.access(folder, os.W_OK) and (found := temporary_files(folder)):
                with self.exclusive():
                    for path in found:
                        path.unlink(missing_ok=True)
        except (OSError, InkwellError) as error:  # they cost only space, so reads go on
            log.warning("Could not remove temporary files from %s: %s", folder, error)

    def close(self) -> None:
        with self._opening:
            self._closed = True
            self._drop()
            self._remove_spare()

    def _ready(self, damaged: Index | None, progress: Progress) -> Index:
        if self._spare and time.monotonic() > self._away_until:
            with suppress(InkwellError):
                self._return_home()
        index = self._index
        if index and index is not damaged and not index.database.replaced:
            return index
        with self._opening:
            if self._closed:
                raise Unavailable("This memory has just been closed. Try again.")
            if self._index and self._index is not damaged and not self._index.database.replaced:
                return self._index  # another thread got here first
            self._drop()
            self.sweep()
            self._index = self._open_anywhere(damaged, progress)
            return self._index

    def _open_anywhere(self, damaged: Index | None, progress: Progress) -> Index:
        if not self._spare:
            try:
                return self._open_at_home(damaged, progress)
            except StorageError as error:
                self.files.check_present()  # which no other place would cure
                self._leave_home(error.message)
        assert self._spare
        return self._build(self._spare.renew(), progress)

    def _open_at_home(self, damaged: Index | None, progress: Progress) -> Index:
        self.home.require_writable()
        path = self.home.path
        with self._reserve.lent():  # even for reading, SQLite makes side files
            if index := self._open(path, damaged):
                return index
        with self.exclusive():  # whose last holder may have built it
            return self._open(path, damaged, holding_lock=True) or self._build(path, progress)

    def _leave_home(self, why: str) -> None:
        """For the holder of `_opening`."""
        self._away_until, self._why_away = time.monotonic() + _AWAY_SECONDS, why
        if not self._spare and not self._closed:
            self._spare = Spare(self.home)
            self._drop()
            log.warning("Reading from a temporary index in place of %s. %s", self.home.path, why)

    def _return_home(self) -> None:
        """Reads go on from the spare index meanwhile. Raises StorageError."""
        if not self._spare:
            return
        self._away_until = time.monotonic() + _AWAY_SECONDS
        with self._opening:
            if self._spare:
                self.home.require_writable()
                self.home.require_room_for(self._spare)
                index = self._open_at_home(None, no_progress)
                self._drop()
                self._remove_spare()
                self._index = index
                log.info("The index at %s is in use again", self.home.path)

    def _is_home(self, index: Index) -> bool:
        return index.database.path == self.home.path

    def _spare_turn(self, index: Index) -> AbstractContextManager[object]:
        spare = self._spare
        if not spare or index.database.replaced:
            raise IndexDamaged("it was replaced")
        return spare.turn

    def _remove_spare(self) -> None:
        spare, self._spare = self._spare, None
        if spare:
            spare.remove()

    def _open(self, path: Path, damaged: Index | None, *, holding_lock: bool = False) -> Index | None:
        """The file that is there, brought up to date, unless it is the one known to be damaged."""
        if damaged and not damaged.database.replaced:
            return None
        try:
            index = Index.open(path, self.models, self.pace, self._exact_up_to)
        except IndexDamaged:
            return None
        try:
            if holding_lock:
                self.indexer.refresh(index, None)
            else:
                self.reconcile(index)
        except BaseException as error:
            index.database.close()
            if isinstance(error, IndexDamaged):
                return None
            raise
        return index

    def _build(self, path: Path, progress: Progress) -> Index:
        """At home, for the holder of the write lock."""
        paths = sorted(self.files.scan().stamps)
        log.info("Building the index at %s from %d files", path, len(paths))
        with storage_errors("create the index"):
            index = Index.create(path, self.models, self.pace, self._exact_up_to)
        try:
            self.indexer.fill(index, paths, progress)
        except BaseException:
            index.database.close()
            raise
        return index

    def _drop(self) -> None:
        index, self._index = self._index, None
        self.indexer.forget_build()
        if index:
            index.database.close()

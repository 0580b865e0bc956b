"""Keeps one memory's index open and whole, at home or in a spare place, and says which lock guards it."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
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
from inkwell.memory.folder_job import Lock, closed
from inkwell.memory.index_places import Home, Spare
from inkwell.memory.indexer import Checked, Indexer
from inkwell.memory.opener import Opener
from inkwell.memory.sweeping import is_slow_to_sweep, sweep
from inkwell.store.coordinator import Coordinator
from inkwell.store.entry_files import EntryFiles
from inkwell.store.failures import storage_errors
from inkwell.store.reserve import Reserve, is_full
from inkwell.store.schema_file import SchemaFile

log = logging.getLogger(__name__)
T = TypeVar("T")

_AWAY_SECONDS = 30  # between two tries of a read to leave the spare index
WAIT_SECONDS = 30  # of a server's call that needs the whole index. Clients give up after about a minute


class NotWhole(Exception):
    """Found once the write lock was held. Let go of it, wait, and start over."""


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
        serving: Callable[[], bool],
    ) -> None:
        self.home = Home(path, files.root.parent)
        self.activities = Activities(path.parent)
        self._spare: Spare | None = None
        self._away_until = 0.0
        self._why_away = ""
        self._home_failed_its_check = False
        self._reserve = reserve
        self.files = files
        self.indexer = Indexer(files, schema_file)
        self.models = models
        self.pace = pace
        self.coordinator = coordinator
        self.serving = serving
        self.opener = Opener(self.indexer, self.activities, self.locked, models, pace, exact_up_to)
        self._index: Index | None = None
        self._opening = threading.Lock()  # taken before the write lock, never after
        self._closed = False

    @property
    def is_away(self) -> bool:
        return self._spare is not None

    @property
    def opened(self) -> Index | None:
        return self._index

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

    def is_unchecked(self, index: Index) -> bool:
        return self.opener.checks_of(index).is_owed

    def gap(self, index: Index, catalog: Catalog) -> str:
        """Why a snapshot may lack entries, or "" if it has them all."""
        return self.opener.checks_of(index).gap(catalog)

    def wait_until_whole(
        self, index: Index, seconds: float | None = WAIT_SECONDS, progress: Progress = no_progress
    ) -> None:
        """A server raises Unavailable after that long. A command waits for as long as it takes."""
        try:
            self.opener.checks_of(index).wait(seconds if self.serving() else None, progress)
        except Unavailable:
            if index.database.replaced:
                raise IndexDamaged("it was replaced") from None
            raise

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
            unindexed, must_erase = self.coordinator.unindexed(), self.coordinator.must_erase()
            if unindexed:
                self.indexer.refresh(index, unindexed)
            elif unindexed is None:
                if self.coordinator.is_new() and not must_erase and self.indexer.is_large(index):
                    self.opener.checks_of(index).owe()
                else:
                    self._reconcile(index, None, nullcontext)
            if must_erase:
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
                with index.reading() as catalog:
                    if self.gap(index, catalog):
                        raise NotWhole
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
        self, index: Index, among: Collection[str] | None = None, *, patient: bool = False
    ) -> list[str]:
        """Without `among`, the index is whole afterwards."""
        if among is None:
            self.wait_until_whole(index)
        paths = self.take_in_changes(index, among, patient=patient)
        if among is None:
            self.wait_until_whole(index)
        return paths

    def take_in_changes(
        self, index: Index, among: Collection[str] | None = None, *, patient: bool = False
    ) -> list[str]:
        """Waits for no check. Very many new files are left to one."""
        return self._reconcile(index, among, partial(self.locked, index), patient=patient)

    def patrol(self, index: Index, since: float, *, by_events: bool) -> Future[Checked]:
        """The watcher's scan. For a large memory it is only begun, and one begun after `since` counts for it."""
        if self.indexer.is_large(index):
            return self.opener.checks_of(index).watch(since, by_events=by_events)
        started, done = time.thread_time(), Future[Checked]()
        changed = bool(self.take_in_changes(index, patient=True))
        # What indexing took says nothing about the next scan.
        done.set_result(Checked(changed, 0 if changed else time.thread_time() - started))
        return done

    def check_soon(self, index: Index) -> None:
        self.opener.checks_of(index).ask(time.time())

    def close(self) -> None:
        with self._opening:
            self._closed = True
            self._drop()
            self._remove_spare()

    def _ready(self, damaged: Index | None, progress: Progress) -> Index:
        if self._spare and time.monotonic() > self._away_until:
            with suppress(InkwellError):
                self._return_home()
        self._leave_home_if_stuck()
        index = self._index
        if index and index is not damaged and not index.database.replaced:
            return index
        with self._opening:
            if self._closed:
                raise closed()
            if self._index and self._index is not damaged and not self._index.database.replaced:
                return self._index  # another thread got here first
            self._drop()
            if not (self.serving() and is_slow_to_sweep(self.indexer)):  # which the caretaker does
                sweep(self.indexer, self.exclusive)
            self._index = self._open_anywhere(damaged, progress)
            return self._index

    def _open_anywhere(self, damaged: Index | None, progress: Progress) -> Index:
        if not self._spare:
            try:
                return self._started(self._open_at_home(damaged, progress), progress)
            except StorageError as error:
                self.files.check_present()  # which no other place would cure
                self._leave_home(error.message)
        assert self._spare
        return self._started(self.opener.build(self._spare.renew(), progress), progress)

    def _open_at_home(self, damaged: Index | None, progress: Progress) -> Index:
        self.home.require_writable()
        path = self.home.path
        with self._reserve.lent():  # even for reading, SQLite makes side files
            if index := self.opener.open(path, damaged):
                return index
        with self.exclusive():  # whose last holder may have built it
            return self.opener.open(path, damaged, holding_lock=True) or self.opener.build(path, progress)

    def _leave_home(self, why: str) -> None:
        """For the holder of `_opening`."""
        self._away_until, self._why_away = time.monotonic() + _AWAY_SECONDS, why
        if not self._spare and not self._closed:
            self._spare = Spare(self.home)
            self._drop()
            log.warning("Reading from a temporary index in place of %s. %s", self.home.path, why)

    def _leave_home_if_stuck(self) -> None:
        """A large index is filled or checked after it has been opened, and so meets a full disk only then."""
        if self._spare or not (index := self._index):
            return
        failure = self.opener.checks_of(index).failure
        if isinstance(failure, StorageError) and is_full(self.home.path):
            with self._opening, suppress(StorageError):  # with no other place, what is there still serves
                if self._index is index:
                    self.files.check_present()
                    self._leave_home(failure.message)
                    self._home_failed_its_check = True

    def _return_home(self) -> None:
        """Reads go on from the spare index meanwhile. Raises StorageError."""
        if not self._spare:
            return
        self._away_until = time.monotonic() + _AWAY_SECONDS
        with self._opening:
            if self._spare:
                self.home.require_writable()
                self.home.require_room_for(self._spare)
                index = self._started(self._open_at_home(None, no_progress), no_progress)
                self._drop()
                self._remove_spare()
                self._index, self._home_failed_its_check = index, False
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

    def _started(self, index: Index, progress: Progress) -> Index:
        """A large one is checked from here on. Only a server's own index answers before that is done."""
        try:
            if self.indexer.is_large(index):
                is_home = self._is_home(index)
                if is_home and self.coordinator.is_new():
                    # Only a check that begins after this finds its place in the feed.
                    with self.locked(index):
                        pass
                else:
                    self.opener.checks_of(index).owe(unless_watched=self.serving())
                # A spare index is not given up for one that may get stuck again.
                if not (is_home and self.serving()) or self._home_failed_its_check:
                    self.opener.checks_of(index).wait(None, progress)
        except IndexDamaged:
            pass  # its first use meets that again, and then knows which index to replace
        except BaseException:
            self.opener.discard(index)
            raise
        return index

    def _reconcile(
        self, index: Index, among: Collection[str] | None, lock: Lock, *, patient: bool = False
    ) -> list[str]:
        with closing(self.indexer.job(index, lock)) as job:
            paths = self.indexer.reconcile(job, among, patient=patient)
        with index.reading() as catalog:
            if among is None and catalog.expected() is not None:
                self.opener.checks_of(index).owe()
        return paths

    def _drop(self) -> None:
        index, self._index = self._index, None
        if index:
            self.opener.discard(index)

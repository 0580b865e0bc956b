"""Compares a large memory's folder with its index in the background, and says while that is still owed.

The processes that share an index take turns, and none repeats a check that began late enough for it too.
"""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress

from filelock import FileLock, Timeout

from inkwell.domain.errors import InkwellError, Unavailable
from inkwell.domain.wording import plain
from inkwell.index.activity import Activities, Progress, no_progress
from inkwell.index.catalog import Catalog
from inkwell.index.database import IndexDamaged
from inkwell.index.index import Index
from inkwell.memory.folder_job import READING, FolderJob, closed
from inkwell.memory.indexer import Checked

log = logging.getLogger(__name__)

CHECKING = "the folder is being checked for files that changed while no server ran"
_HEAD_START_SECONDS = 1  # for the first answer, and for the watcher, whose first scan this check then is
_RETRY_SECONDS = 10
_LOOK_SECONDS = 0.1


class FolderChecks:
    """For one open index. A small memory's never has anything to do."""

    def __init__(
        self,
        index: Index,
        new_job: Callable[[Progress], FolderJob],
        check: Callable[[FolderJob], Checked],
        activities: Activities,
    ) -> None:
        self._index = index
        self._new_job = new_job
        self._check = check
        self._activities = activities
        folder = index.database.path.parent
        self._note = folder / "checked.json"
        self._turn = FileLock(folder / "checking.lock", thread_local=False, blocking=False)
        # Held by one process whose watcher has kept the index up to date since a check.
        self._watched = FileLock(folder / "watched.lock", thread_local=False, blocking=False)
        self._thread = ThreadPoolExecutor(1, "inkwell-check")
        self._guard = threading.RLock()
        self._awaited, self._closed = threading.Event(), threading.Event()
        self._job: FolderJob | None = None
        self._owed: Future[Checked] | None = None
        self._owed_since = self._retry_at = 0.0
        self._damage: IndexDamaged | None = None

    def owe(self, *, unless_watched: bool = False) -> None:
        """Any file may have changed until now."""
        with self._guard:
            self._owed_since = time.time()
            self._owed = self._submit(self._owed_since, unless_watched, head_start=True)

    def ask(self, since: float) -> Future[Checked]:
        """A check that has begun after this moment of the clock."""
        return self._submit(since, False)

    def watch(self, since: float, *, by_events: bool) -> Future[Checked]:
        """The same for a watcher. With events, it then spares the other processes their checks."""
        if time.monotonic() < self._retry_at:  # a watcher asks often, and each try starts a process
            skipped: Future[Checked] = Future()
            skipped.set_result(Checked(False, 0))
            return skipped
        return self._submit(since, by_events, then_watched=by_events)

    @property
    def is_owed(self) -> bool:
        owed = self._owed
        return bool(owed and (not owed.done() or owed.exception()))

    @property
    def failure(self) -> BaseException | None:
        """Of the check that is owed."""
        owed = self._owed
        return owed.exception() if owed and owed.done() else None

    def gap(self, catalog: Catalog, *, retry: bool = False) -> str:
        """What the index may lack. Resumes a build whose process is gone."""
        with self._guard:
            if self._damage:
                raise self._damage
            owed = self._owed
            failure = owed.exception() if owed and owed.done() else None
            if owed and owed.done() and not failure:
                owed = self._owed = None
        expected = catalog.expected()
        if (expected is not None and not owed) or (failure and (retry or time.monotonic() > self._retry_at)):
            with self._guard:
                if self._owed is owed:
                    self._owed = self._submit(self._owed_since, False)
        if expected is None and not owed:
            return ""
        gap = CHECKING if expected is None else _building(catalog.size().entries, expected)
        return f"{gap} (held up: {failure.message})" if isinstance(failure, InkwellError) else gap

    def wait(self, seconds: float | None, progress: Progress = no_progress) -> None:
        """Until the index is whole and checked. Raises Unavailable after that long, or what the check raised."""
        began = time.monotonic()
        while True:
            with self._index.reading() as catalog:
                if not (gap := self.gap(catalog, retry=True)):
                    return
                if expected := catalog.expected():
                    progress(READING, min(catalog.size().entries, expected), expected)
            if seconds is not None and time.monotonic() - began >= seconds:
                raise Unavailable(
                    plain(f"This has to wait, since {gap}. Nothing was changed; try again soon.")
                )
            self._awaited.set()
            if (owed := self._owed) and wait([owed], _LOOK_SECONDS).done:
                owed.result()

    def close(self) -> None:
        with self._guard:
            self._closed.set()
            self._awaited.set()
            job = self._job
        if job:
            job.close()
        self._thread.shutdown()
        self._watched.release(force=True)

    def _submit(
        self, since: float, unless_watched: bool, *, head_start: bool = False, then_watched: bool = False
    ) -> Future[Checked]:
        with self._guard:
            if not self._closed.is_set():
                return self._thread.submit(self._run, since, unless_watched, head_start, then_watched)
        refused: Future[Checked] = Future()
        refused.set_exception(closed())
        return refused

    def _run(self, since: float, unless_watched: bool, head_start: bool, then_watched: bool) -> Checked:
        try:
            with self._own_turn():
                checked = self._check_if_needed(since, unless_watched, head_start)
                if then_watched and not self._watched.is_locked:
                    with suppress(OSError):  # Timeout is one
                        self._watched.acquire()
                return checked
        except Exception as error:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            if self._closed.is_set():
                raise closed() from None
            if isinstance(error, IndexDamaged):
                self._damage = error
            elif head_start or not isinstance(error, InkwellError):
                log.warning("Could not bring %s up to date: %s", self._index.database.path, error)
            raise

    def _check_if_needed(self, since: float, unless_watched: bool, head_start: bool) -> Checked:
        last_began, seconds = self._last_check()
        with self._index.reading() as catalog:
            is_whole = catalog.expected() is None
        if is_whole and (last_began >= since or (unless_watched and self._is_watched_by_another())):
            return Checked(False, seconds)
        if is_whole and head_start:
            self._awaited.wait(_HEAD_START_SECONDS)
        with self._activities.running() as progress, closing(self._new_job(progress)) as job:
            with self._guard:
                if self._closed.is_set():
                    raise closed()
                self._job = job
            began = time.time()
            checked = self._check(job)
        with suppress(OSError):
            self._note.write_text(json.dumps([began, checked.seconds]))
        return checked

    def _last_check(self) -> tuple[float, float]:
        with suppress(OSError, ValueError, TypeError):
            began, seconds = map(float, json.loads(self._note.read_text()))
            if began <= time.time():  # or the clock has been set back
                return began, seconds
        return 0, 0

    def _is_watched_by_another(self) -> bool:
        try:
            with self._watched:
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    @contextmanager
    def _own_turn(self) -> Iterator[None]:
        while not self._closed.is_set():
            if self._index.database.replaced:  # the lock would make a deleted folder again
                raise IndexDamaged("it was replaced")
            try:
                self._turn.acquire()
            except Timeout:
                self._closed.wait(_LOOK_SECONDS)
                continue
            except OSError:
                pass  # as on a full disk. Taking turns only saves work
            try:
                yield
            finally:
                self._turn.release(force=True)
            return
        raise closed()


def _building(entries: int, expected: int) -> str:
    share = f"{entries} of about {max(entries, expected)}" if expected else str(entries)
    return f"the index is being built, and has {share} entries so far"

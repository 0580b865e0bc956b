"""Work on all of a memory's files. For a large memory it is done in helper processes."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from inkwell.domain.errors import Unavailable
from inkwell.index.activity import Progress, no_progress
from inkwell.index.helper import Helper
from inkwell.index.index import Index
from inkwell.index.models import ModelLoader
from inkwell.index.models.cores import usable_cores
from inkwell.index.pace import Pace
from inkwell.index.search.analysis import remember_more_pieces
from inkwell.store.entry_files import EntryFiles

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
Lock = Callable[[], AbstractContextManager[None]]

READING, WAITING = "Reading files", "Waiting for other memories"
_FILES_A_CALL_HERE, _FILES_A_CALL_APART = 128, 1024
_MOST_HANDS = 4  # storing is a quarter of the work and takes turns, so more would only queue
_LOOK_SECONDS = 0.1
_HANDOVER_SECONDS = 0.005  # another process tries for the write lock more often than this


class FolderJob:
    def __init__(
        self, index: Index, files: EntryFiles, lock: Lock, progress: Progress = no_progress, *, apart: bool
    ) -> None:
        self.index = index
        self.files = files
        self.progress = progress
        self.files_a_call = _FILES_A_CALL_APART if apart else _FILES_A_CALL_HERE
        self.apart = apart
        self.hands = min(usable_cores(), _MOST_HANDS) if apart else 1
        self._lock = lock
        self._helpers = [Helper() for _ in range(self.hands)]
        self._closed = threading.Event()

    def ask(self, question: Callable[[Index, EntryFiles, *Ts], T], *arguments: *Ts, hand: int = 0) -> T:
        """`question` stands at the top of a module. It may write to the index only during a `turn`."""
        self._require_open()
        if not self.apart:
            return question(self.index, self.files, *arguments)
        helper = self._helpers[hand]
        try:
            return helper.call(_answer, self.index.database.path, self.files.root, question, arguments)
        finally:
            if self._closed.is_set():  # perhaps just before the call started its process
                helper.close()

    @contextmanager
    def one_of(self, places: threading.Semaphore) -> Iterator[None]:
        """Waits for a place, with no process running meanwhile. Never for the holder of the write lock."""
        while not places.acquire(timeout=_LOOK_SECONDS):
            self._end_helpers()
            self._require_open()
            with self.index.reading() as catalog:
                self.progress(WAITING, 0, catalog.expected() or catalog.size().entries)
        try:
            yield
        finally:
            places.release()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """The write lock, for one batch."""
        self._require_open()
        with self._lock():
            yield
        if self.apart:
            self.index.database.shorten_log()
            time.sleep(_HANDOVER_SECONDS)

    def close(self) -> None:
        """From any thread. A job in progress fails at its next step."""
        self._closed.set()
        self._end_helpers()

    def _end_helpers(self) -> None:
        for helper in self._helpers:
            helper.close()

    def _require_open(self) -> None:
        if self._closed.is_set():
            raise closed()


def closed() -> Unavailable:
    return Unavailable("This memory has just been closed. Try again.")


def _answer(path: Path, root: Path, question: Callable[..., T], arguments: tuple[object, ...]) -> T:
    remember_more_pieces()
    gc.set_threshold(500_000)  # a call makes many objects, and hardly any cycle
    index = Index.open(path, ModelLoader("none"), Pace(), exact_up_to=sys.maxsize)  # so it maps no pack
    with closing(index.database):
        return question(index, EntryFiles(root), *arguments)

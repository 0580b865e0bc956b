"""Work on all of a memory's files. For a large memory the reading is done in a helper process."""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from inkwell.domain.errors import Unavailable
from inkwell.index.activity import Progress, no_progress
from inkwell.index.database import Database
from inkwell.index.helper import Helper
from inkwell.index.index import FORMAT, Index
from inkwell.index.search.analysis import remember_more_pieces
from inkwell.store.entry_files import EntryFiles

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
Lock = Callable[[], AbstractContextManager[None]]

READING = "Reading files"
_FILES_A_CALL_HERE, _FILES_A_CALL_APART = 128, 1024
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
        self._lock = lock
        self._helper = Helper()
        self._closed = threading.Event()

    def ask(self, question: Callable[[Database, EntryFiles, *Ts], T], *arguments: *Ts) -> T:
        """`question` stands at the top of a module, and only reads."""
        self._require_open()
        if not self.apart:
            return question(self.index.database, self.files, *arguments)
        try:
            return self._helper.call(_answer, self.index.database.path, self.files.root, question, arguments)
        finally:
            if self._closed.is_set():  # perhaps just before the call started its process
                self._helper.close()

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
        self._helper.close()

    def _require_open(self) -> None:
        if self._closed.is_set():
            raise closed()


def closed() -> Unavailable:
    return Unavailable("This memory has just been closed. Try again.")


def _answer(index: Path, root: Path, question: Callable[..., T], arguments: tuple[object, ...]) -> T:
    remember_more_pieces()
    gc.set_threshold(100_000)  # a call makes many objects, and hardly any cycle
    with closing(Database(index, FORMAT)) as database:
        return question(database, EntryFiles(root), *arguments)

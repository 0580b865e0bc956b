"""Work on a memory as a whole: its index, its vectors, its schema, and many files at once."""

from collections.abc import Callable, Collection, Generator
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from datetime import datetime

from inkwell.index.activity import Progress, no_progress
from inkwell.index.bulk.jobs import EMBEDDING
from inkwell.index.helper import Helper
from inkwell.index.index import Index
from inkwell.memory import rebuilding
from inkwell.memory.bulk import bulk_steps
from inkwell.memory.indexer import Checked
from inkwell.memory.live_index import WAIT_SECONDS, LiveIndex
from inkwell.memory.sweeping import sweep
from inkwell.store.entry_files import is_entry_path
from inkwell.store.failures import storage_errors
from inkwell.store.history import History
from inkwell.store.schema_file import SchemaFile

_EMBEDDING_BATCH = 128


@dataclass(frozen=True, slots=True)
class Upkeep:
    _live: LiveIndex
    _history: History
    _schema_file: SchemaFile

    def rebuild(self, progress: Progress = no_progress) -> None:
        self._live.models.start()
        rebuilding.rebuild(self._live, progress)

    def reconcile(self, touched: Collection[str] | None = None) -> list[str]:
        """Take in changes made by hand, to the files or folders `touched` or to any. Returns their paths.

        What is below a large memory's touched folders follows in the background.
        """

        def run(index: Index) -> list[str]:
            if touched is None:
                return self._live.reconcile(index, patient=True)
            with index.reading() as catalog:
                root = self._live.files.root
                has_folders = any((root / path).is_dir() or catalog.has_files_under(path) for path in touched)
            if has_folders and not self._live.indexer.is_large(index):
                return self._live.reconcile(index, patient=True)
            if has_folders:
                self._live.check_soon(index)
            return self._live.reconcile(index, list(filter(is_entry_path, touched)), patient=True)

        return self._live.use(run)

    def patrol(self, since: float, *, by_events: bool) -> Future[Checked]:
        return self._live.use(lambda index: self._live.patrol(index, since, by_events=by_events))

    def reread(self, progress: Progress = no_progress) -> None:
        """Compare every file by its bytes, whatever its stamp says."""
        self._live.use(lambda index: rebuilding.reread(self._live, index, progress))

    def wait_until_whole(self, seconds: float = WAIT_SECONDS) -> None:
        """While a large memory is built or checked. A server raises Unavailable after that long."""
        self._live.use(lambda index: self._live.wait_until_whole(index, seconds))

    def complete_vectors(self, progress: Progress = no_progress) -> None:
        """Wait for the model, embed all that lacks a vector, and pack a large index."""
        self._live.models.wait()
        with closing(Helper()) as helper:
            for _ in self.bulk_steps(helper, progress):
                pass
        done, total = 0, self.pending_vectors()
        for embedded in self._live.pace.bulk(iter(lambda: self.embed_pending(_EMBEDDING_BATCH), 0)):
            done += embedded
            progress(EMBEDDING, min(done, total), total)

    def bulk_steps(self, helper: Helper, progress: Progress = no_progress) -> Generator[None]:
        return bulk_steps(self._live, helper, progress)

    def embed_pending(self, most: int, *, unless_bulk: bool = False) -> int:
        return self._live.use(lambda index: index.search.embed_pending(most, unless_bulk=unless_bulk))

    def pending_vectors(self) -> int:
        def count(index: Index) -> int:
            with self._live.reading(index) as catalog:
                return index.search.pending(catalog.db)

        # A large index learns of new vectors only when they are packed.
        under_way = [
            one.total - one.done for one in self._live.activities.current() if one.stage == EMBEDDING
        ]
        return under_way[0] if under_way else self._live.use(count)

    def sweep(self) -> None:
        sweep(self._live.indexer, self._live.exclusive)

    def prune_history(self, before: datetime) -> None:
        if not self._live.home.is_read_only:
            with self.frozen(), storage_errors("remove old history"):
                pruned = self._history.prune(before)
            if pruned:  # their history dated their last change
                self._live.use(lambda index: self._live.reconcile(index, _paths_of(index, pruned)))

    def save_schema(self, text: str | None, confirm: Callable[[], None] = lambda: None) -> None:
        """`confirm` runs once the lock is held, and raises to refuse the change."""
        self.require_writable()
        with self.frozen():
            confirm()
            self._schema_file.save(text)
        self.reconcile(())  # its labels decide what is searched

    def replace_files(self, replace: Callable[[], None]) -> None:
        """Run a change to any number of files under the write lock. Its next holder indexes them."""
        self.require_writable()
        with self.frozen():
            self._live.coordinator.announce(None)
            replace()

    def frozen(self) -> AbstractContextManager[None]:
        """Hold off every writer, as for a consistent copy of the folder."""
        return self._live.exclusive()

    def require_writable(self) -> None:
        self._live.home.require_writable_folder()


def _paths_of(index: Index, ids: Collection[str]) -> list[str]:
    with index.reading() as catalog:
        return [file.path for id_ in ids for file in catalog.files_of(id_)]

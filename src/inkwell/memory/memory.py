"""One memory: the operations that every entrance ends in."""

import logging
import os
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from inkwell.domain.errors import InkwellError, StorageError
from inkwell.domain.quota import Size, Writer
from inkwell.domain.schema import Schema
from inkwell.domain.secrets import refuse_secrets
from inkwell.index.catalog import Catalog
from inkwell.index.index import Index
from inkwell.index.models import ModelLoader
from inkwell.index.pace import paced, urgent
from inkwell.memory import doctor, finding, timeline
from inkwell.memory.forget import forget
from inkwell.memory.graph_views import GraphRequest, graph_view
from inkwell.memory.live_index import LiveIndex
from inkwell.memory.recall import recall
from inkwell.memory.reconcile import Progress, no_progress
from inkwell.memory.remember import remember
from inkwell.memory.replies import Reply
from inkwell.memory.requests import (
    ForgetRequest,
    HistoryRequest,
    ListRequest,
    RecallRequest,
    RememberRequest,
    SearchRequest,
    UndoRequest,
)
from inkwell.memory.undo import undo
from inkwell.memory.writing import Writing
from inkwell.store.coordinator import Coordinator, FolderCoordinator
from inkwell.store.durable import make_folder
from inkwell.store.entry_files import EntryFiles, is_entry_path
from inkwell.store.failures import storage_errors
from inkwell.store.history import History
from inkwell.store.schema_file import SchemaFile

log = logging.getLogger(__name__)
T = TypeVar("T")

INDEX_FILE = "inkwell.db"
_ANONYMOUS = Writer()
_EMBEDDING_BATCH = 256


class Memory:
    """Thread-safe, and safe beside other processes on the same folder. The index opens at first use."""

    def __init__(
        self,
        folder: Path,
        models: ModelLoader,
        *,
        index_folder: Path | None = None,
        inherited_schemas: Sequence[Path] = (),
        coordinator: Coordinator | None = None,
        allow_secrets: bool = False,
    ) -> None:
        self.folder = folder
        self.files = EntryFiles(folder / "entries")
        self.history = History(folder / "history")
        self.allow_secrets = allow_secrets
        self._models = models
        self._schema = SchemaFile(folder / "schema.json", inherited_schemas)
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        if os.access(folder, os.W_OK):
            with storage_errors("create the entries/ folder"):
                make_folder(self.files.root)
        else:
            # A read-only folder can still be searched, through an index of this process's own.
            self._scratch = tempfile.TemporaryDirectory(prefix="inkwell-")
            index_folder = Path(self._scratch.name)
            coordinator = FolderCoordinator(index_folder)
        self._coordinator = coordinator or FolderCoordinator(folder)
        self._live = LiveIndex(
            (index_folder or folder / "index") / INDEX_FILE, self.files, models, self._coordinator
        )

    def close(self) -> None:
        self._live.close()
        if self._scratch:
            self._scratch.cleanup()

    # The two ways in

    def read(self, operation: Callable[[Catalog], T]) -> T:
        """Run a question against one snapshot. It may run twice, if the index has to be healed."""
        return self.read_index(lambda catalog, _: operation(catalog))

    def write(self, operation: Callable[[Writing], T], writer: Writer = _ANONYMOUS) -> T:
        """Run a change under the write lock. It may run twice too; its first run is then taken back."""
        self._require_writable()

        def locked(index: Index) -> T:
            with self._live.locked(index), storage_errors("write to the data folder"):
                return operation(
                    Writing(index, writer, self.files, self.history, self._live, self._coordinator)
                )

        result = self._live.use(locked)
        try:
            self.embed_pending(2)
        except InkwellError as error:  # the write stands, and the vector comes later
            log.warning("Could not store a vector: %s", error)
        return result

    # Reading

    def recall(self, request: RecallRequest) -> Reply:
        return self._answer(lambda catalog, _: recall(catalog, self.history, self.schema, request))

    def search(self, request: SearchRequest) -> Reply:
        return self._answer(
            lambda catalog, index: finding.search(catalog, index.search, self.schema, request)
        )

    def list_entries(self, request: ListRequest) -> Reply:
        return self._answer(lambda catalog, _: finding.list_entries(catalog, self.schema, request))

    def tags(self) -> Reply:
        return self.read(finding.count_tags)

    def graph(self, request: GraphRequest) -> Reply:
        return self.read(lambda catalog: graph_view(catalog, self.schema, request))

    def timeline(self, request: HistoryRequest) -> Reply:
        return self.read(
            lambda catalog: timeline.timeline(catalog, self.history, self.schema, request.entry_id)
        )

    def forgotten(self) -> list[Reply]:
        return self.read(lambda catalog: timeline.forgotten_entries(catalog, self.history, self.schema))

    def size(self) -> Size:
        return self.read(Catalog.size)

    def findings(self, last_read: Mapping[str, datetime]) -> list[doctor.Finding]:
        """Reads every file first, so that it judges what is on disk."""
        self._live.use(lambda index: self._live.reconcile(index, by_content=True))
        folders = [doctor.unreadable(*problem) for problem in self.files.scan().unreadable_folders.items()]

        def examine(catalog: Catalog, index: Index) -> list[doctor.Finding]:
            checks = doctor.Doctor(catalog, self.schema)
            secrets = checks.secrets(self.files, self.history)
            return [*folders, *checks.structure(), *secrets, *checks.contents(index.search, last_read)]

        return self.read_index(examine)

    def doctor(self, last_read: Mapping[str, datetime]) -> Reply:
        return doctor.report(self.findings(last_read), self.size().entries, self.schema)

    # Writing

    def remember(self, request: RememberRequest, writer: Writer = _ANONYMOUS) -> Reply:
        self.check_for_secrets(request)
        return self.write(lambda writing: remember(writing, self.schema, request), writer)

    def check_for_secrets(self, request: RememberRequest) -> None:
        if not self.allow_secrets:
            refuse_secrets(title=request.title, content=request.content, resource=request.resource or "")
            refuse_secrets(tags="\n".join(request.tags or ()))

    def forget(self, request: ForgetRequest) -> Reply:
        return self.write(lambda writing: forget(writing, request))

    def undo(self, request: UndoRequest, writer: Writer = _ANONYMOUS) -> Reply:
        return self.write(lambda writing: undo(writing, request), writer)

    def frozen(self) -> AbstractContextManager[None]:
        """Hold off every writer, for a consistent copy of the folder."""
        return self._live.exclusive()

    def replace_files(self, replace: Callable[[], None]) -> None:
        """Run a change to any number of files under the write lock, then index it."""
        self._require_writable()
        with self._live.exclusive():
            self._coordinator.announce(None)
            replace()
        self.write(lambda _: None)  # whoever takes the lock indexes what was announced

    # The schema

    @property
    def schema(self) -> Schema:
        return self._schema.load()

    def schema_text(self) -> str:
        return self._schema.text()

    def save_schema(self, text: str | None) -> None:
        self._require_writable()
        with self._live.exclusive():
            self._schema.save(text)

    # Upkeep

    def rebuild(self, progress: Progress = no_progress) -> Reply:
        self._models.start()
        self._live.rebuild(progress)
        warnings = self.read(
            lambda catalog: doctor.count_by_kind(doctor.Doctor(catalog, self.schema).structure())
        )
        self.complete_vectors(progress)  # last, as a server has been embedding in the background meanwhile
        return {"success": True, "entries_indexed": self.size().entries, "schema_warnings": warnings}

    def complete_vectors(self, progress: Progress = no_progress) -> None:
        """Wait for the model, and embed all that lacks a vector."""
        if self._models.wait() is None:
            return
        done, total = 0, self.pending_vectors()
        for embedded in paced(iter(lambda: self.embed_pending(_EMBEDDING_BATCH), 0)):
            done += embedded
            progress("Embedding", min(done, total), total)

    def embed_pending(self, most: int) -> int:
        return self._live.use(lambda index: index.search.embed_pending(most))

    def pending_vectors(self) -> int:
        return self.read_index(lambda catalog, index: index.search.pending(catalog.db))

    def reconcile(self, touched: Collection[str] | None = None) -> list[str]:
        """Take in changes made by hand, to the files or folders `touched` or to any. Returns their paths."""

        def run(index: Index) -> list[str]:
            with index.reading() as catalog:
                everything = touched is None or any(
                    (self.files.root / path).is_dir() or catalog.has_files_under(path) for path in touched
                )
            among = None if everything else [path for path in touched or () if is_entry_path(path)]
            return self._live.reconcile(index, among, patient=True)

        return self._live.use(run)

    def prune_history(self, before: datetime) -> None:
        if not self._scratch:
            with self._live.exclusive(), storage_errors("remove old history"):
                self.history.prune(before)

    def read_index(self, operation: Callable[[Catalog, Index], T]) -> T:
        """Like `read`, for a question that needs the search index too."""

        def run(index: Index) -> T:
            self._live.catch_up(index)
            with index.reading() as catalog:
                return operation(catalog, index)

        return self._live.use(run)

    def _answer(self, question: Callable[[Catalog, Index], Reply]) -> Reply:
        """A read that an agent waits for."""

        def run(catalog: Catalog, index: Index) -> Reply:
            with urgent():
                return question(catalog, index)

        return self.read_index(run)

    def _require_writable(self) -> None:
        if self._scratch:
            raise StorageError(
                "The data folder is read-only for this server. Nothing was changed. "
                "Make it writable for the server's user, then restart."
            )

"""One folder of entries, and the three ways to it: `read`, `write` and `upkeep`."""

import logging
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from inkwell.domain.errors import InkwellError
from inkwell.domain.quota import Writer
from inkwell.index.index import Index
from inkwell.index.models import ModelLoader
from inkwell.index.pace import Pace
from inkwell.memory.live_index import LiveIndex
from inkwell.memory.reading import Reading
from inkwell.memory.upkeep import Upkeep
from inkwell.memory.writing import ScanFirst, Writing
from inkwell.store.coordinator import Coordinator
from inkwell.store.durable import make_folder
from inkwell.store.entry_files import EntryFiles
from inkwell.store.failures import storage_errors
from inkwell.store.history import History
from inkwell.store.schema_file import SchemaFile
from inkwell.store.scratch import scratch_folder

log = logging.getLogger(__name__)
T = TypeVar("T")
Ts = TypeVarTuple("Ts")

INDEX_FILE = "inkwell.db"
_ANONYMOUS = Writer()


class Memory:
    """Thread-safe, and safe beside other processes on the same folder. The index opens at first use."""

    def __init__(
        self,
        folder: Path,
        models: ModelLoader,
        pace: Pace,
        *,
        index_folder: Path | None = None,
        inherited_schemas: Sequence[Path] = (),
        coordinator: Coordinator | None = None,
        allow_secrets: bool = False,
    ) -> None:
        self.folder = folder
        self.files = EntryFiles(folder / "entries")
        self.history = History(folder / "history")
        self.schema_file = SchemaFile(folder / "schema.json", inherited_schemas)
        self.allow_secrets = allow_secrets
        self._scratch = ExitStack()
        writable = os.access(folder, os.W_OK)
        if writable:
            with storage_errors("create the entries/ folder"):
                make_folder(self.files.root)
        else:
            # A read-only folder can still be searched, through an index of this process's own.
            index_folder = self._scratch.enter_context(
                scratch_folder(Path(tempfile.gettempdir()), "inkwell-index-")
            )
            coordinator = Coordinator(index_folder)
        index_path = (index_folder or folder / "index") / INDEX_FILE
        self._live = LiveIndex(index_path, self.files, models, pace, coordinator or Coordinator(folder))
        self.upkeep = Upkeep(self._live, self.history, self.schema_file, read_only=not writable)

    def read(self, question: Callable[[Reading, *Ts], T], *arguments: *Ts, urgent: bool = False) -> T:
        """Ask one snapshot; twice, if the index has to be healed. Bulk work gives way to what is `urgent`."""

        def attempt(index: Index) -> T:
            with self._live.reading(index) as catalog, index.pace.urgent() if urgent else nullcontext():
                return question(
                    Reading(catalog, index, self.files, self.history, self.schema_file), *arguments
                )

        return self._live.use(attempt)

    def write(self, change: Callable[[Writing, *Ts], T], *arguments: *Ts, writer: Writer = _ANONYMOUS) -> T:
        """Run a change under the write lock. It may run more than once; only its last run has an effect."""
        self.upkeep.require_writable()

        def run(index: Index, *, scanned: bool) -> T:
            with self._live.locked(index), storage_errors("write to the data folder"):
                writer.confirm()
                writing = Writing(
                    index, writer, self.files, self.history, self.schema_file, self._live, scanned
                )
                return change(writing, *arguments)

        def attempt(index: Index) -> T:
            with suppress(ScanFirst):
                return run(index, scanned=False)
            self._live.reconcile(index)
            return run(index, scanned=True)

        result = self._live.use(attempt)
        try:
            self.upkeep.embed_pending(2)
        except InkwellError as error:  # the write stands, and the vector comes later
            log.warning("Could not store a vector: %s", error)
        return result

    def close(self) -> None:
        self._live.close()
        self._scratch.close()

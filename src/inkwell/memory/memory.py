"""One folder of entries, and the three ways to it: `read`, `write` and `upkeep`."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from inkwell.domain.errors import InkwellError
from inkwell.domain.quota import Writer
from inkwell.index.index import Index
from inkwell.index.models import ModelLoader
from inkwell.index.pace import Pace
from inkwell.memory.live_index import LiveIndex, NotWhole
from inkwell.memory.reading import Reading
from inkwell.memory.space import Space
from inkwell.memory.upkeep import Upkeep
from inkwell.memory.writing import ScanFirst, Writing
from inkwell.settings import EXACT_SEARCH_UP_TO
from inkwell.store.coordinator import Coordinator
from inkwell.store.durable import make_folder
from inkwell.store.entry_files import EntryFiles
from inkwell.store.failures import storage_errors
from inkwell.store.history import History
from inkwell.store.reserve import Reserve
from inkwell.store.schema_file import SchemaFile

log = logging.getLogger(__name__)
T = TypeVar("T")
Ts = TypeVarTuple("Ts")

INDEX_FILE = "inkwell.db"
_ANONYMOUS = Writer()


class Memory:
    """Thread-safe, and safe beside other processes on the same folder. The index opens at first use.

    While its process is `serving`, a large one answers before its index is whole. Otherwise every use waits.
    """

    def __init__(
        self,
        folder: Path,
        models: ModelLoader,
        pace: Pace,
        *,
        index_folder: Path | None = None,
        inherited_schemas: Sequence[Path] = (),
        coordinator: Coordinator | None = None,
        reserve: Reserve | None = None,
        allow_secrets: bool = False,
        exact_up_to: int = EXACT_SEARCH_UP_TO,
        serving: Callable[[], bool] = lambda: False,
    ) -> None:
        self.folder = folder
        self.files = EntryFiles(folder / "entries")
        self.history = History.beside(self.files.root)
        self.schema_file = SchemaFile(folder / "schema.json", inherited_schemas)
        self.allow_secrets = allow_secrets
        index_path = (index_folder or folder / "index") / INDEX_FILE
        self._live = LiveIndex(
            index_path,
            self.files,
            self.schema_file,
            models,
            pace,
            coordinator or Coordinator(folder),
            reserve or Reserve(folder),
            exact_up_to,
            serving,
        )
        if not self._live.home.is_read_only:
            with storage_errors("create the entries/ folder"):
                make_folder(self.files.root)
        self.activities = self._live.activities
        self.upkeep = Upkeep(self._live, self.history, self.schema_file)

    @property
    def has_private_index(self) -> bool:
        """Whether it reads from a temporary index, which no other process knows."""
        return self._live.is_away

    def read(
        self,
        question: Callable[[Reading, *Ts], T],
        *arguments: *Ts,
        urgent: bool = False,
        space: Space | None = None,
    ) -> T:
        """Ask one snapshot; twice, if the index has to be healed. Bulk work gives way to what is `urgent`.

        Only a caller's `space` is answered from a part of the index, and is told so. Other work waits.
        """
        seen_as = space or Space(lambda: self)

        def attempt(index: Index) -> T:
            while True:
                was_unchecked = self._live.is_unchecked(index)
                with self._live.reading(index) as catalog:
                    gap = self._live.gap(index, catalog)
                    if was_unchecked and not gap:
                        continue  # the check may have ended after this snapshot began
                    if not gap or (space and not space.is_written and self._live.serving()):
                        seen_as.gap = gap or seen_as.gap
                        reading = Reading(
                            catalog, index, self.files, self.history, self.schema_file, seen_as, gap
                        )
                        with index.pace.urgent() if urgent else nullcontext():
                            return question(reading, *arguments)
                self._live.wait_until_whole(index)

        return self._live.use(attempt)

    def write(
        self,
        change: Callable[[Writing, *Ts], T],
        *arguments: *Ts,
        writer: Writer = _ANONYMOUS,
        erases: bool = False,
    ) -> T:
        """Run a change under the write lock. It may run more than once; only its last run has an effect.

        One that `erases` is let through on a full disk.
        """

        def run(index: Index, *, scanned: bool) -> T:
            while True:
                # Only the whole index can tell a twin, a successor or a full quota.
                self._live.wait_until_whole(index)
                with (
                    suppress(NotWhole),
                    self._live.writing(index, erases=erases),
                    storage_errors("write to the data folder"),
                ):
                    writer.confirm()
                    writing = Writing(
                        index, writer, self.files, self.history, self.schema_file, self._live, scanned
                    )
                    return change(writing, *arguments)

        def attempt(index: Index) -> T:
            try:
                return run(index, scanned=False)
            except ScanFirst as unknown:
                usual_name = f"{unknown.entry_id}.md"
            # A large memory's other files are left to the watcher: a mistyped id must not cost a scan.
            is_costly = not erases and self._live.indexer.is_large(index)
            self._live.reconcile(index, [usual_name] if is_costly else None)
            return run(index, scanned=True)

        with self._live.room_to_write(erases=erases):
            result = self._live.use(attempt)
        try:
            self.upkeep.embed_pending(2)
        except InkwellError as error:  # the write stands, and the vector comes later
            log.warning("Could not store a vector: %s", error)
        return result

    def close(self) -> None:
        self._live.close()

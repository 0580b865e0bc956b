"""The open memories of a process: a bounded set that shares one model and one watcher."""

import shutil
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from inkwell.domain.access import LOCAL_TEAM
from inkwell.domain.errors import InkwellError, NotFound, Unavailable
from inkwell.domain.quota import Size
from inkwell.domain.wording import plain
from inkwell.index.activity import Activity
from inkwell.index.models import ModelLoader
from inkwell.index.pace import Pace
from inkwell.memory.caretaker import Caretaker
from inkwell.memory.index_places import remove_abandoned_spares
from inkwell.memory.memory import Memory
from inkwell.memory.watcher import Watcher
from inkwell.memory.worker import Worker
from inkwell.settings import Settings
from inkwell.store.coordinator import Coordinator
from inkwell.store.entry_files import EntryFiles
from inkwell.store.git_notes import write_ignore_file
from inkwell.store.reserve import reserve_of
from inkwell.store.scratch import RESTORE_PREFIX, remove_abandoned
from inkwell.teams.adopter import OPEN_FOLDERS, Adopter
from inkwell.teams.crew import Crew
from inkwell.teams.trimmer import Trimmer

_DRAIN_SECONDS = 20
_LET_GO = "let go of a memory"


class OpenMemories:
    def __init__(self, settings: Settings, crew: Crew | None = None) -> None:
        self.models = ModelLoader(settings.embedding_model)
        # Set before the first lease, where writers on other machines have to be reckoned with.
        self.coordinator_for: Callable[[str, Path, Path], Coordinator] | None = None
        self._settings = settings
        self.index_root = settings.index_path
        self._pace = Pace()
        self._memories: OrderedDict[str, Memory] = OrderedDict()
        self._leases: Counter[Memory] = Counter()
        self._changed = threading.Condition()
        self.workers: list[Worker] = []  # closed with the memories
        self._closed = False
        self._serving = threading.Event()
        self._crew = crew or Crew()
        self._crew.answers |= {OPEN_FOLDERS: self._folders, _LET_GO: self._let_go}
        self._adopted: set[str] = set()  # open in other workers, so they stay open here

    def start(self) -> None:
        """What a server needs and a one-off command does not: the model, the watcher and upkeep."""
        self._serving.set()
        self.models.start()
        remove_abandoned(self._settings.data_path, RESTORE_PREFIX)
        remove_abandoned_spares()
        self.workers += [
            Watcher(self._tended, always_poll=self._settings.watch == "poll"),
            Caretaker(self._tended, self._pace, self._settings.history_retention_days),
            Trimmer(),
        ]
        if not self._crew.is_alone:
            self.workers.append(Adopter(self._crew, self._adopt))

    @contextmanager
    def lease(self, team_id: str, folder: Path) -> Iterator[Memory]:
        """A memory is not closed while it is leased."""
        with self._changed:
            if self._closed:
                raise Unavailable("The server is shutting down. Try again in a moment.")
            memory = self._memories.get(team_id) or self._open(team_id, folder)
            self._memories.move_to_end(team_id)
            self._leases[memory] += 1
            surplus = self._take_surplus()
        try:
            for idle in surplus:
                idle.close()
            yield memory
        finally:
            with self._changed:
                self._leases -= Counter([memory])
                self._changed.notify_all()

    def all(self) -> list[Memory]:
        with self._changed:
            return list(self._memories.values())

    def team_ids(self) -> list[str]:
        with self._changed:
            return list(self._memories)

    def pending_vectors(self) -> int:
        pending = 0
        for memory in self.all():
            with suppress(InkwellError):  # closed just now, or its trouble is logged elsewhere
                pending += memory.upkeep.pending_vectors()
        return pending

    def activities(self) -> list[Activity]:
        return [activity for memory in self.all() for activity in memory.activities.current()]

    def size(self, team_id: str, folder: Path) -> Size:
        """Opens nothing: a memory that is closed, or not all indexed yet, is measured by its files."""
        if team_id in self._memories:
            with self.lease(team_id, folder) as memory, suppress(Unavailable):
                memory.upkeep.wait_until_whole(0)
                return memory.read(lambda reading: reading.catalog.size())
        files = EntryFiles(folder / "entries")
        paths = files.scan().stamps if files.root.is_dir() else {}
        total = 0
        for path in paths:
            with suppress(OSError):
                total += (files.root / path).lstat().st_size
        return Size(len(paths), total)

    def drop(self, team_id: str) -> None:
        """For a team that is deleted or replaced: close its memory, and remove an index kept outside its folder."""
        self._crew.ask_others(_LET_GO, team_id, seconds=_DRAIN_SECONDS)
        self._let_go(team_id)
        if team_id != LOCAL_TEAM and (outside := self._index_folder(team_id)):
            shutil.rmtree(outside, ignore_errors=True)

    def close(self) -> None:
        """Lets the calls in progress finish."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._leases, _DRAIN_SECONDS)
        for worker in self.workers:
            worker.close()
        for memory in self.all():
            memory.close()

    def _let_go(self, team_id: str) -> None:
        with self._changed:
            memory = self._memories.pop(team_id, None)
            self._changed.wait_for(lambda: memory not in self._leases, _DRAIN_SECONDS)
        if memory:
            memory.close()

    def _tended(self) -> list[Memory]:
        """The leading worker tends every index but the temporary ones of the others, which it cannot reach."""
        return [memory for memory in self.all() if self._crew.leads or memory.has_private_index]

    def _folders(self) -> dict[str, Path]:
        with self._changed:
            return {team_id: memory.folder for team_id, memory in self._memories.items()}

    def _adopt(self, folders: Mapping[str, Path]) -> None:
        with self._changed:
            self._adopted = set(folders)
            unopened = self._adopted - self._memories.keys()
        for team_id in unopened:
            # It was deleted just now, or the calls for it report the trouble.
            with suppress(InkwellError, OSError), self.lease(team_id, folders[team_id]):
                pass

    def _open(self, team_id: str, folder: Path) -> Memory:
        if not folder.is_dir():
            raise NotFound(
                plain("This memory's folder is missing. The operator can restore it, or create it empty.")
            )
        write_ignore_file(folder)
        index_folder = self._index_folder(team_id) or folder / "index"
        memory = self._memories[team_id] = Memory(
            folder,
            self.models,
            self._pace,
            index_folder=index_folder,
            inherited_schemas=[self._settings.data_path / "schema.json"],
            coordinator=self.coordinator_for(team_id, folder, index_folder) if self.coordinator_for else None,
            reserve=reserve_of(self._settings.data_path),
            serving=self._serving.is_set,
            allow_secrets=self._settings.allow_secrets,
            exact_up_to=self._settings.exact_search_up_to,
        )
        return memory

    def _index_folder(self, team_id: str) -> Path | None:
        return self.index_root if not self.index_root or team_id == LOCAL_TEAM else self.index_root / team_id

    def _take_surplus(self) -> list[Memory]:
        if len(self._memories) <= self._settings.max_open_bases:
            return []
        own = [team_id for team_id in self._memories if team_id not in self._adopted]
        excess = max(0, len(own) - self._settings.max_open_bases)
        idle = [team_id for team_id in own if self._memories[team_id] not in self._leases]
        return [self._memories.pop(team_id) for team_id in idle[:excess]]

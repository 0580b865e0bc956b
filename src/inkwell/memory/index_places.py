"""Where a memory's index is: at home, or in a spare folder of this process while home cannot be written."""

import os
import tempfile
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from inkwell.domain.errors import StorageError
from inkwell.index import sqlite
from inkwell.store.failures import storage_errors
from inkwell.store.reserve import free_bytes, is_full
from inkwell.store.scratch import remove_abandoned, scratch_folder

_PREFIX = "inkwell-index-"
_IN_MEMORY = "/dev/shm"  # for when the temporary folder is on the same full disk
_COPIES_WHILE_ERASING = 3  # the rebuilt search tables, VACUUM's copy, and that copy again in the WAL
_PLENTY_BYTES = 1024**3


@dataclass(frozen=True, slots=True)
class Home:
    """The index that all the processes on a memory share."""

    path: Path
    memory_folder: Path

    @property
    def is_read_only(self) -> bool:
        return not os.access(self.memory_folder, os.W_OK) and self.memory_folder.is_dir()

    def require_writable_folder(self) -> None:
        if self.is_read_only:
            raise StorageError(
                "The data folder is read-only for this server. Nothing was changed. "
                "Make it writable for the server's user, then try again."
            )

    def require_writable(self) -> None:
        self.require_writable_folder()
        if not sqlite.is_writable(self.path):
            raise StorageError(
                "This server cannot write the memory's index. Nothing was changed. Make index/ and its files "
                "writable for the server's user, or delete it, or set INKWELL_INDEX_PATH; then try again."
            )

    def require_room_for(self, spare: "Spare") -> None:
        lacking = _bytes_of(spare.path) - _bytes_of(self.path)
        if is_full(self.path) or free_bytes(self.path) < 2 * lacking:
            raise StorageError(
                "The disk has no space left for the memory's index. Nothing was changed. "
                "Free some disk space, then try again."
            )

    @property
    def has_room_to_erase(self) -> bool:
        return not is_full(self.path) and free_bytes(self.path) > _COPIES_WHILE_ERASING * _bytes_of(self.path)


class Spare:
    """An index holds the entries' text, so its folder is closed to other users and does not outlast its use."""

    path: Path

    def __init__(self, home: Home) -> None:
        self.turn = threading.Lock()  # stands in for the write lock, as no other process knows this index
        self._name = home.path.name
        self._folder = ExitStack()
        self.renew()

    def renew(self) -> Path:
        """Moves to a new, empty folder. Once a cleaner has removed the old one, any user can take its name."""
        self.remove()
        with storage_errors("make a temporary index"):
            self.path = self._folder.enter_context(scratch_folder(_roomiest_place(), _PREFIX)) / self._name
        return self.path

    def remove(self) -> None:
        self._folder.close()


def remove_abandoned_spares() -> None:
    for place in _places():
        remove_abandoned(place, _PREFIX)


def _bytes_of(index: Path) -> int:
    return max(sqlite.size(index), sqlite.size(f"{index}-wal"))


def _places() -> list[Path]:
    places = [_IN_MEMORY]
    with suppress(FileNotFoundError):  # no temporary folder can be written
        places.insert(0, tempfile.gettempdir())
    return [Path(place) for place in places if os.access(place, os.W_OK)]


def _roomiest_place() -> Path:
    """The temporary folder unless that is nearly full, since the other place takes up memory."""
    places = [place for place in _places() if not is_full(place)]
    if not places:
        raise StorageError(
            "Neither the memory's index nor a temporary one can be written. "
            "Free some disk space, or set TMPDIR to a writable folder that has some."
        )
    return places[0] if free_bytes(places[0]) > _PLENTY_BYTES else max(places, key=free_bytes)
